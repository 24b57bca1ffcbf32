"""The weekly summary. A healthy shop gets it too, so that silence means something."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from sidecar.config import Config
from sidecar.context import Context
from sidecar.ledger import reports, shop, state, summaries, work
from sidecar.ledger.database import Database
from sidecar.ops import alerts
from sidecar.rules import times
from sidecar.views import status, words

_WEEK = timedelta(7)
_MORNING = time(8)
_TO_CATCH_UP = 3600  # after that, the summary says what is holding things up
_DEADLINES = 5


def queue_if_due(ctx: Context) -> None:
    config, db, now = ctx.config, ctx.ledger.read(), ctx.now()
    if not (config.alerts.urls and config.alerts.weekly_summary and (week := _due(db, now))):
        return
    title, body = summary(config, db, now, week)
    with ctx.ledger.write() as db:
        if summaries.add(db, week):
            alerts.queue(config, db, f"summary {week}", title, body, now)
    ctx.outbox_wakeup.notify()


def _due(db: Database, now: float) -> date | None:
    """The Monday that began the last whole week, from the next Monday's morning on."""
    zone = shop.zone(db)
    today = times.local(now, zone).date()
    monday = today - timedelta(today.weekday())
    due_at = datetime.combine(monday, _MORNING, zone).timestamp()
    if not state.get(db, "cut_off", now) < due_at <= now or summaries.has(db, monday - _WEEK):
        return None
    caught_up = state.get(db, "reconciled_at", 0) >= due_at and not work.waits_since(db, now)
    waited = not 0 <= now - max(due_at, state.get(db, "started_at", 0)) < _TO_CATCH_UP
    return monday - _WEEK if caught_up or waited else None


def summary(config: Config, db: Database, now: float, week: date) -> tuple[str, str]:
    """Its title and text. The money is the week's, and what is wrong is as of now."""
    found, zone = status.status(config, db, now), shop.zone(db)
    days = [week + timedelta(later) for later in range(_WEEK.days)]
    totals = reports.totals(db, days, zone)
    paid, refunded, lost, rescued = (status.added_up(totals, what) for what in ("paid", "refunded", "lost", "rescued"))
    first, last = (times.day(times.midnight(day, zone), zone) for day in (days[0], days[-1]))
    money = [
        f"{first} to {last}",
        f"Paid, and verified with the gateway: {paid.text if paid.orders else 'none'}.",
        refunded.value and f"Of that, refunded: {words.sums(refunded.value)}.",
        lost.value and f"Of that, lost in disputes: {words.sums(lost.value)}.",
        f"Rescued, that is, marked paid by the sidecar: {rescued.text if rescued.orders else 'none'}.",
    ]
    deadlines = [
        f"{times.moment(case.deadline, zone)}: {case.title}, case {case.id}"
        + (f", order {case.order_number}" if case.order_number else "")
        for case in found.outstanding.deadlines[:_DEADLINES]
        if case.deadline
    ]
    headline, covered = _headline(found), found.coverage
    parts = (
        [f"{headline}.", found.detail],
        money,
        [line for line in covered.lines() if line not in found.detail] if covered else [],
        list(_as_of_now(found)),
        ["The next deadlines:", *deadlines] if deadlines else ["No open case has a deadline."],
    )
    body = "\n\n".join("\n".join(str(line) for line in part if line) for part in parts if part)
    return f"weekly summary: {headline[0].lower()}{headline[1:]}", body


def _headline(found: status.Status) -> str:
    if found.verdict != "right" or found.counts["differing"]:
        return found.headline
    if found.coverage and found.coverage.unchecked:
        return "All is well with the sales that are checked"
    return "All is well"


def _as_of_now(found: status.Status) -> Iterator[str]:
    for label, tally in found.outstanding.tallies.items():
        amount = f", for {tally.amount}" if tally.value else ""
        yield f"{label}: {words.number(tally.count) if tally.count else 'none'}{amount}."
    if found.paused_at:
        yield f"The sidecar is paused. {words.PAUSED}"
    yield from (f"Health: {check.text}" for check in found.health if not check.ok)
