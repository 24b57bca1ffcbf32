import contextlib
import logging
import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import TextIO

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from sidecar import logs
from sidecar.cli import reconcile_report
from sidecar.cli.common import INCOMPLETE, CannotRun, database_errors, load_config, open_engine
from sidecar.cli.reading import json_option
from sidecar.context import DAY, Context
from sidecar.engine import order_index
from sidecar.engine.core import Engine, scratch_engine
from sidecar.engine.reconciler import FIRST_LOOK_BACK, Reconciler, Run
from sidecar.errors import RemoteError
from sidecar.ledger import deliveries, findings, orders, outages, outbox, payments, services, shop, work
from sidecar.ledger.database import Database
from sidecar.ops import alerts, database_alarm, upkeep
from sidecar.ops.availability import ServiceDown
from sidecar.views import weekly
from sidecar.web import wp_admin

DISAGREES = 1
_LINGER = 10
_WAIT_FOR_THE_SERVICE = 60
_LONGEST_BLOCK = 600


def _moment(context: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    """A time with no zone stays naive: it means the shop's zone, which the store may have yet to tell."""
    if text is None:
        return None
    if ago := re.fullmatch(r"(\d{1,5})([dh])", text):
        return datetime.now(UTC) - timedelta(hours=int(ago[1]) * (24 if ago[2] == "d" else 1))
    try:
        whole_day = option.name == "until" and len(text) <= len("2027-01-31")
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise click.BadParameter("write it as 2027-01-31, 2027-01-31T09:00+01:00, 7d or 12h.") from None
    return moment + timedelta(whole_day and moment.date() < date.max)


def _period(ctx: Context, *moments: datetime | None) -> tuple[float | None, float | None]:
    zone, now = shop.zone(ctx.ledger.read()), ctx.now()
    since, until = (min(now + DAY, m.replace(tzinfo=m.tzinfo or zone).timestamp()) if m else None for m in moments)
    if since and since >= (until or now):
        raise click.UsageError("--since must be in the past, and before --until.")
    return since, until


@contextlib.contextmanager
def _engine(*, dry_run: bool) -> Iterator[Engine]:
    if dry_run:
        logs.configure(logging.ERROR)
        with database_errors(), scratch_engine(load_config()) as engine:
            yield engine
        return
    with open_engine(unattended=True) as engine:
        engine.ctx.ledger.check(pages=True)
        engine.begin()
        database_alarm.reset(engine.ctx.config)
        try:
            engine.get_ready(engine.ctx.gateways)
            yield engine
        finally:
            with engine.ctx.ledger.write() as db:
                engine.reclaim(db)  # after Ctrl-C, the next run need not wait for the leases to end
            engine.end()


def _order_id(ctx: Context, text: str) -> int:
    try:
        return order_index.id_of(ctx, text)
    except order_index.NoSuchNumber as error:
        raise CannotRun(str(error)) from None
    except (ServiceDown, RemoteError) as error:
        click.echo(f"Not finished: {error}", err=True)
        raise SystemExit(INCOMPLETE) from None


def _block_to_wait_out(ctx: Context) -> float | None:
    """Seconds until a gateway's rate limit may have lifted. A dry run waits, since no later run can resume it."""
    db, now = ctx.ledger.read(), ctx.now()
    for name, outage in outages.current(db).items():
        throttled = (services.cursor(db, name).throttled_at or 0) >= outage.since - 1
        if (
            throttled
            and outage.due_at < outage.since + _LONGEST_BLOCK
            and work.unread(db, [name], now, background=True)
        ):
            return max(0, outage.due_at - now)
    return None


def _run(engine: Engine, start: datetime | None, end: datetime | None, order_id: int | None) -> Run:
    ctx, console = engine.ctx, Console(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), TextColumn("{task.completed:,.0f}"))
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        reading = {what: bar.add_task(f"Reading {what}", total=None) for what in ("orders", "payments", "events")}
        reconciler = Reconciler(ctx, lambda what, more: bar.advance(reading[what], more))
        since, until = _period(ctx, start, end)
        if order_id is not None:
            run = reconciler.order(order_id)
        elif since or until or ctx.dry_run:
            run = reconciler.period(since or (until or ctx.now()) - FIRST_LOOK_BACK, until, asked=bool(since))
        else:
            run = reconciler.scheduled()
        total = work.count_due(ctx.ledger.read(), ctx.now())
        comparing = bar.add_task("Comparing", total=total)

        queued_at, beside_a_service = ctx.now(), ctx.ledger.has_a_service()
        engine.sweeps_first = beside_a_service

        def enough() -> bool:
            db, now = ctx.ledger.read(), ctx.now()
            if console.is_terminal:
                bar.update(comparing, completed=max(0, total - work.count_due(db, now)))
            # A busy service's queue is never empty, so wait only for the work that this run queued.
            return beside_a_service and now > queued_at + _LINGER and not work.waits_since(db, queued_at)

        engine.drain(enough)
        while ctx.dry_run and (until_probe := _block_to_wait_out(ctx)) is not None:
            ctx.runtime.sleep(until_probe)
            engine.drain(enough)
    if order_id is not None and beside_a_service and not _wait_for_the_service(engine, order_id):
        run.failures["work"] = "The running service is still checking this order."
    db = ctx.ledger.read()
    run.failures |= {name: outage.cause for name, outage in outages.current(db).items() if _matters(db, name, order_id)}
    if errors := findings.errors(db, order_id):
        run.failures["work"] = " ".join(errors)
    return run


def _wait_for_the_service(engine: Engine, order_id: int) -> bool:
    """It may have taken the order's check before this command could. Says whether that has ended."""
    ctx = engine.ctx

    def is_in_hand() -> bool:
        db = ctx.ledger.read()
        linked = [payment for entry in orders.with_id(db, order_id) for payment in payments.of_order(db, entry.ref)]
        items = [(work.ORDERS, str(order_id)), *((payment.gateway, payment.id) for payment in linked)]
        return any(work.is_leased(db, queue, ref) for queue, ref in items)

    give_up_at = ctx.now() + _WAIT_FOR_THE_SERVICE
    while is_in_hand():
        if ctx.now() >= give_up_at:
            return False
        ctx.runtime.sleep(0.1)
        engine.drain(lambda: not work.is_unfinished(ctx.ledger.read(), work.ORDERS, str(order_id), ctx.now()))
    return True


def _matters(db: Database, service: str, order_id: int | None) -> bool:
    """A target that is down keeps no order from being checked, unless that order has something to send to it."""
    if order_id is None or not service.startswith(outbox.TARGET):
        return True
    planned = (d for entry in orders.with_id(db, order_id) for d in deliveries.of_order(db, entry.ref))
    return any(outbox.TARGET + d.target == service and d.state in deliveries.ACTIVE for d in planned)


def _show(report: reconcile_report.Report, csv_file: TextIO | None, *, as_json: bool) -> None:
    if csv_file:
        report.write_csv(csv_file)
    if as_json:
        report.print_json()
    elif not csv_file or csv_file.name != "<stdout>":
        report.print_text()


def _do_the_services_chores(ctx: Context, *, complete: bool) -> None:
    """A timer may run this command in place of the service."""
    if complete:
        upkeep.send_heartbeat(ctx)
        if not ctx.ledger.has_a_service():
            upkeep.back_up_daily(ctx)
    upkeep.prune_daily(ctx)
    alerts.watch(ctx)
    weekly.queue_if_due(ctx)
    while alerts.step(ctx):
        pass


def _exit_code(run: Run, report: reconcile_report.Report, *, exit_zero: bool) -> int:
    if run.failures:
        return INCOMPLETE
    return DISAGREES if report.disagrees and not exit_zero else 0


@click.command("reconcile")
@click.option("--dry-run", is_flag=True, help="Change nothing, and show what disagrees in the last 30 days.")
@click.option("--since", callback=_moment, metavar="WHEN", help="Go back to then, and act on history too.")
@click.option("--until", callback=_moment, metavar="WHEN", help="Stop there. A date includes its whole day.")
@click.option("--order", metavar="NUMBER", help="One order, however old. id:900 names it by id.")
@click.option("--exit-zero", is_flag=True, help="Exit with 0 in place of 1. For timers, since a broken Python gives 1.")
@json_option
@click.option(
    "--csv",
    "csv_file",
    type=click.File("w", encoding="utf-8"),
    is_flag=False,
    flag_value="-",
    help="Print CSV, or write it to this file.",
)
def command(
    exit_zero: bool,
    dry_run: bool,
    since: datetime | None,
    until: datetime | None,
    order: str | None,
    as_json: bool,
    csv_file: TextIO | None,
) -> None:
    """Compare payments and orders once, and put right what can be.

    WHEN is a date or time on the shop's clock (2027-01-31), or so long ago (7d, 12h).

    Exits with 0 if all agrees, 1 if something needs a person or would be changed,
    2 if it could not start, and 3 if it could not finish.
    """
    if order and (since or until):
        raise click.UsageError("--order cannot be combined with --since or --until.")
    routine = not (dry_run or order or since or until)  # the same run that the service makes
    with _engine(dry_run=dry_run) as engine:
        ctx = engine.ctx
        began, order_id = ctx.now(), _order_id(ctx, order) if order else None
        run = _run(engine, since, until, order_id)
        if unknown := run.failures.get("order"):
            raise CannotRun(unknown)
        if routine and not ctx.ledger.has_a_service():
            wp_admin.visit(engine)
        report = reconcile_report.Report(ctx, run, began, order_id)
        _show(report, csv_file, as_json=as_json)
        for cause in dict.fromkeys(run.failures.values()):
            click.echo(f"Not finished: {cause}", err=True)
        if not dry_run:
            _do_the_services_chores(ctx, complete=routine and not run.failures)
    raise SystemExit(_exit_code(run, report, exit_zero=exit_zero))
