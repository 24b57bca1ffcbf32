import contextlib
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from sidecar import logs
from sidecar.cli import users
from sidecar.cli.common import INCOMPLETE, CannotRun, database_errors, load_config
from sidecar.cli.reading import heading, json_option, say
from sidecar.context import Context
from sidecar.ledger import names, shop
from sidecar.statement import files, periods, reader, view
from sidecar.statement.rows import Statement

_PRINTED = Path("-")
_PROGRESS_EVERY = 5


def _progress() -> reader.Progress:
    """A line every few seconds, so that a short run says nothing and a log can follow a long one."""
    counts, said_at = Counter[str](), time.monotonic()

    def advance(what: str, more: int) -> None:
        nonlocal said_at
        counts[what] += more
        if time.monotonic() > said_at + _PROGRESS_EVERY:
            said_at = time.monotonic()
            click.echo(view.progress(counts), err=True)

    return advance


def _print_table(table: view.Table) -> None:
    heading(table.title)
    say(table.about, dim=True)
    cells = [table.columns, *((line.name, *line.figures) for line in table.lines)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for (name, *figures), remark in zip(cells, ("", *(line.remark for line in table.lines)), strict=True):
        say(f"  {name:<{first}}" + "".join(f"  {text:>{width}}" for text, width in zip(figures, widths, strict=True)))
        if remark:
            say(f"    {remark}", dim=True)


def print_summary(summary: view.Summary) -> None:
    for text in summary.missing:
        say(f"Incomplete: {text}", fg="red", bold=True)
    say(f"Statement for {summary.title}", bold=True)
    say(summary.headline)
    say(summary.about, dim=True)
    for table in summary.tables:
        _print_table(table)
    if summary.notes:
        heading("Notes")
    for text in summary.notes:
        say(f"  {text}")


def _write(path: Path, lines: Iterator[str]) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}", err=True)


def _payout_id(ctx: Context, asked: str) -> str:
    """Takes an id, or an amount that only one recent payout has."""
    if not names.amounts(asked):
        return names.tidy(asked)
    recent = reader.recent_payouts(ctx)
    fitting = view.found_payouts(recent.payouts, recent.titles, asked)
    if recent.missing:
        raise reader.NoSuchPayout(recent.missing)
    if len(fitting.lines) == 1:
        return fitting.lines[0].payout_id
    if not fitting.lines:
        raise click.ClickException(f"No payout of the last {reader.SEARCHED_DAYS} days has that amount.")
    listed = "".join(f"\n  {line.name}: {line.remark}" for line in fitting.lines)
    raise click.ClickException(f"Several payouts have that amount. Give the id of one:{listed}")


def _read(stack: contextlib.ExitStack, payout: str | None, **days: str) -> Statement:
    ctx = stack.enter_context(reader.scratch(load_config()))
    try:
        if payout is not None:
            return stack.enter_context(reader.read_payout(ctx, _payout_id(ctx, payout), _progress()))
        period = periods.asked_for(ctx.now(), shop.zone(ctx.ledger.read()), **days)
        return stack.enter_context(reader.read(ctx, period, _progress()))
    except periods.BadPeriod as error:
        raise click.UsageError(str(error)) from None
    except reader.NoSuchPayout as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(1 if error.is_sure else INCOMPLETE) from None


def _put_out(found: Statement, as_json: bool, csv_path: Path | None, comma: bool | None) -> None:
    rows = files.csv_lines(found, decimal_comma=found.decimal_comma if comma is None else comma)
    if as_json or csv_path == _PRINTED:
        for text in found.missing:
            click.echo(f"Incomplete: {text}", err=True)
        sys.stdout.writelines(files.json_lines(found) if as_json else rows)
    else:
        print_summary(view.summary(found))
    if csv_path and csv_path != _PRINTED:
        with users.as_caller():
            _write(csv_path / f"{files.stem(found)}.csv" if csv_path.is_dir() else csv_path, rows)


@click.command("statement")
@click.option("--month", default="", metavar="YYYY-MM", help="The shop's own month. Default: the last one.")
@click.option("--since", default="", metavar="DATE", help="The first day, such as 2026-12-01.")
@click.option("--until", default="", metavar="DATE", help="The last day. Default: today.")
@click.option("--payout", metavar="ID", help="One payout with all its rows, in place of a period. Its amount will do.")
@json_option
@click.option(
    "--csv",
    "csv_path",
    type=click.Path(allow_dash=True, path_type=Path),
    is_flag=False,
    flag_value="-",
    help="Print the rows as CSV, or write them to this file. In a folder, the file is named for what it holds.",
)
@click.option(
    "--decimal-comma/--decimal-point",
    "comma",
    default=None,
    help="Write the CSV with 12,50 and semicolons, or 12.50 and commas. Default: as the shop writes its prices.",
)
def command(payout: str | None, as_json: bool, csv_path: Path | None, comma: bool | None, **days: str) -> None:
    """Show a month's money at the gateways, tied to payouts and to WooCommerce.

    It changes nothing. Exits with 0 if the statement is complete, 1 if there is no such
    payout, 2 if it could not start, and 3 if it is incomplete.
    """
    if payout is not None and any(days.values()):
        raise click.UsageError("Give a payout or a period, but not both.")
    if as_json and csv_path == _PRINTED:
        raise click.UsageError("--json and --csv cannot both print. Give --csv a file.")
    if comma is not None and not csv_path:
        raise click.UsageError("--decimal-comma and --decimal-point need --csv.")
    if csv_path and not csv_path.parent.is_dir():
        raise CannotRun(f"There is no folder {csv_path.parent}.")
    logs.configure(logging.ERROR)
    with database_errors(), contextlib.ExitStack() as stack:
        found = _read(stack, payout, **days)
        _put_out(found, as_json, csv_path, comma)
    raise SystemExit(INCOMPLETE if found.missing else 0)
