"""The weekly summary. A healthy shop gets it too, so that silence means something."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta, tzinfo

from sidecar.config import Config
from sidecar.context import Context
from sidecar.ledger import reports, shop, state, summaries, work
from sidecar.ledger.database import Database
from sidecar.ops import alerts
from sidecar.rules import times
from sidecar.views import status, words
from sidecar.views.cases import Case
from sidecar.wording import Text, joined, say, say_as, sentences

_WEEK = timedelta(7)
_MORNING = time(8)
_TO_CATCH_UP = 3600  # after that, the summary says what is holding things up
_DEADLINES = 5
_NONE = say_as("in place of a count of 0", "none")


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
    headline, covered = _headline(found), found.coverage
    deadlines = [
        _deadline(case, case.deadline, zone) for case in found.outstanding.deadlines[:_DEADLINES] if case.deadline
    ]
    parts: list[Iterable[str]] = [
        [words.full_stop(headline), found.detail],
        _money(db, days, zone),
        [line for line in covered.lines() if line not in found.detail] if covered else [],
        _as_of_now(found),
        [say("The next deadlines:"), *deadlines] if deadlines else [say("No open case has a deadline.")],
    ]
    body = joined("\n\n", (joined("\n", part) for part in parts))
    return say("weekly summary: {headline}", headline=headline), body


def _money(db: Database, days: list[date], zone: tzinfo) -> Iterator[Text]:
    totals = reports.totals(db, days, zone)
    paid, refunded, lost, rescued = (status.added_up(totals, what) for what in ("paid", "refunded", "lost", "rescued"))
    first, last = (times.day(times.midnight(day, zone), zone) for day in (days[0], days[-1]))
    yield say("{first_day} to {last_day}", first_day=first, last_day=last)
    yield say("Paid, and verified with the gateway: {orders}.", orders=paid.text if paid.orders else _NONE)
    if refunded.value:
        yield say("Of that, refunded: {amount}.", amount=words.sums(refunded.value))
    if lost.value:
        yield say("Of that, lost to disputes or returned debits: {amount}.", amount=words.sums(lost.value))
    yield say(
        "Rescued, that is, marked paid by the sidecar: {orders}.", orders=rescued.text if rescued.orders else _NONE
    )


def _deadline(case: Case, deadline: datetime, zone: tzinfo) -> Text:
    at = times.moment(deadline, zone)
    if case.order_number:
        return say(
            "{time}: {title}, case {id}, order {number}",
            time=at,
            title=case.title,
            id=case.id,
            number=case.order_number,
        )
    return say("{time}: {title}, case {id}", time=at, title=case.title, id=case.id)


def _headline(found: status.Status) -> str:
    if found.verdict != "right" or found.counts["differing"]:
        return found.headline
    if found.coverage and found.coverage.unchecked:
        return say("All is well with the sales that are checked")
    return say("All is well")


def _as_of_now(found: status.Status) -> Iterator[Text]:
    for label, tally in found.outstanding.tallies.items():
        number = words.number(tally.count) if tally.count else _NONE
        if tally.value:
            yield say("{label}: {number}, for {amount}.", label=label, number=number, amount=tally.amount)
        else:
            yield say("{label}: {number}.", label=label, number=number)
    if found.paused_at:
        yield sentences(say("The sidecar is paused."), words.PAUSED)
    yield from (say("Health: {problem}", problem=check.text) for check in found.health if not check.ok)
