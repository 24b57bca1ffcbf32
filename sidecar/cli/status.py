import time
from datetime import UTC, datetime, tzinfo
from pathlib import Path

import click

from sidecar import config, layout
from sidecar.cli import users
from sidecar.cli.common import CannotRun, config_errors, database_errors, shop_folders, shops_option
from sidecar.cli.reading import heading, json_option, print_case, print_json, reading, say
from sidecar.ledger import integrity, reports, shop
from sidecar.ops import health
from sidecar.rules import times
from sidecar.views import outstanding, shops, status, words

_COLOURS = {"right": "green", "attention": "yellow", "unsure": "yellow", "paused": "cyan", "fault": "red"}


def _print_outstanding(found: status.Status, zone: tzinfo) -> None:
    wrong = found.outstanding
    for name, tally in wrong.tallies.items():
        if tally.count:
            say(f"  {name:<27}{words.number(tally.count)}" + (f", {tally.amount}" if tally.value else ""))
    for title, listed, count, option in (
        ("Deadlines", wrong.deadlines[: outstanding.DEADLINES_SHOWN], len(wrong.deadlines), " --deadline"),
        ("Needs attention", found.undated, wrong.open.count - len(wrong.deadlines), ""),
        (outstanding.NAMES["dismissed"], found.dismissed, wrong.dismissed.count, " --state dismissed"),
    ):
        if listed:
            heading(title)
        for case in listed:
            print_case(case, zone)
        if count > len(listed):
            say(f"  `woo-sidecar cases{option}` lists the rest.")
    if found.failures:
        heading(outstanding.NAMES["failing"])
    for row in found.failures:
        order = f"Order {row.order_number}: " if row.order_number else ""
        say(f"  {order}{words.failure(row, datetime.now(UTC), paused=bool(found.paused_at))}")
    if wrong.failing.count > len(found.failures):
        say("  The dashboard lists the rest.")


def _print_unsettled(found: status.Status) -> None:
    for name, orders in (("disagreeing", found.disagreements), ("differing", found.differences)):
        if orders:
            heading(status.COUNTS[name])
        for order in orders:
            say(f"  Order {order.number}: {order.reason}")
    if planned := [action for action in found.actions if not action.error]:
        heading("What would be done" if found.paused_at else "Being done")
        for action in planned:
            amount = words.money(action.amount, action.currency)
            say(f"  Order {action.order_number}, {amount}: {action.text}")
        if found.counts["actions"] > len(found.actions):
            say("  The dashboard lists the rest.")


def _print_health(found: status.Status) -> None:
    heading("Health")
    for check in found.health:
        label = "PROBLEM" if not check.ok else "failing" if check.retrying else "ok"
        say(f"  {label:<9}{check.text}", fg=None if check.ok else "red")
    say(f"  {'ok     ' if found.guard.present and not found.guard.outdated else 'note   '}  {found.guard.text}")


def _print_figures(found: status.Status) -> None:
    if found.coverage:
        heading("Sales that are checked")
        for line in found.coverage.lines():
            say(f"  {line}")
    heading("In progress")
    for name in ("waiting", "retrying", "actions"):
        say(f"  {status.COUNTS[name]:<20}{words.number(found.counts[name])}")
    heading(f"In {status.RECENT_DAYS} days")
    say(f"  {'Rescued':<20}{found.rescued.text}")
    say(f"  {'Paid':<20}{found.paid.text}")
    for name, values in (("Of that, refunded", found.paid.refunded), ("Lost or returned", found.paid.lost)):
        if values:
            say(f"  {name:<20}{words.sums(values)}")
    for name in ("unmatched", "foreign", "ignored"):
        say(f"  {status.COUNTS[name]:<20}{words.number(found.counts[name])}")


def _faults(settings: config.Config) -> list[health.Check]:
    cause = integrity.failing(settings.database)
    return [health.Check("database", False, integrity.takes_no_changes(cause))] if cause else []


def _summary(folder: Path) -> shops.Summary:
    with users.as_owner_of(folder):
        if why := layout.why_idle(folder):
            return shops.idle(folder.name, why)
        try:
            with config_errors(), database_errors():
                settings = config.load_among_shops(folder)
                with reports.existing(settings.database) as db:
                    return shops.summary(folder.name, settings, db, time.time(), _faults(settings))
        except CannotRun as error:
            return shops.failed(folder.name, error.message)


def _print_all(parent: Path, *, as_json: bool) -> None:
    found = shops.worst_first(map(_summary, shop_folders(parent)))
    if as_json:
        print_json({"shops": found})
        return
    say(shops.headline(found), bold=True)
    width = max(len(each.name) for each in found)
    for each in found:
        stake = f" At stake: {each.at_stake.amount}." if each.at_stake else ""
        deadline = f" Deadline: {each.deadline_text}." if each.deadline else ""
        label = shops.LABELS[each.verdict]
        say(f"  {each.name:<{width}}  {label:<11}  {each.headline}{stake}{deadline}", fg=_COLOURS.get(each.verdict))


@click.command("status")
@json_option
@shops_option
def command(as_json: bool, parent: Path | None) -> None:
    """Say whether the money is right, and what needs you. With --shops, in a line for each shop, the worst first."""
    if parent:
        _print_all(parent, as_json=as_json)
        return
    with reading() as (settings, db):
        found, zone = status.status(settings, db, time.time(), _faults(settings)), shop.zone(db)
    if as_json:
        print_json(found)
        return
    say(f"{found.shop}: {found.headline}", bold=True, fg=_COLOURS[found.verdict])
    say(found.detail)
    if found.paused_at:
        say(f"Paused since {times.moment(found.paused_at, zone)}. {words.PAUSED}", fg="cyan")
    _print_outstanding(found, zone)
    _print_unsettled(found)
    _print_health(found)
    _print_figures(found)
