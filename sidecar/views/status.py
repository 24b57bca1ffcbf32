"""The answer to "is my money right?"."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict

from sidecar import plugin
from sidecar.config import Config
from sidecar.ledger import outages, outbox, reports, shop, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.reports import MOST_COUNTED, Total
from sidecar.ledger.reports_rows import ActionRow, FailureRow, OrderRow
from sidecar.ops import health
from sidecar.rules import times
from sidecar.rules.money import plain
from sidecar.views import cases, words
from sidecar.views.cases import Case
from sidecar.views.coverage import Coverage, coverage
from sidecar.views.outstanding import Outstanding, Tally, outstanding
from sidecar.wording import NOTHING, Text, counted, joined, say, sentences

DAY = 86400
RECENT_DAYS = 30
CHART_DAYS = 14
SHOWN = 5
Verdict = Literal["right", "attention", "unsure", "paused"]
_Answer = tuple[Verdict, Text, Text]  # with its headline and its detail
COUNTS = {
    "open_cases": say("Open cases"),
    "waiting": say("Checks to come"),
    "retrying": say("Being retried"),
    "actions": say("Actions waiting"),
    "unmatched": say("Unmatched payments"),
    "foreign": say("Foreign payments"),
    "ignored": say("Ignored events"),
    "disagreeing": say("Disagreements that may yet pass"),
    "differing": say("Paid orders with a difference"),
    "dismissed": say("Dismissed cases"),
}


class Outage(Struct, frozen=True):
    service: str
    cause: str
    since: datetime


class Check(Struct, frozen=True):
    name: str
    ok: bool
    text: str
    retrying: bool


class Guard(Struct, frozen=True):
    present: bool | None  # None until the store has answered
    text: str
    outdated: bool = False


class Sum(Struct, frozen=True):
    orders: int
    value: dict[str, str]  # by currency, the most used first

    @property
    def text(self) -> str:
        return joined(", ", (words.orders(self.orders), words.sums(self.value)))


class Takings(Sum, frozen=True):
    """Money captured for orders, and what of it has gone back."""

    refunded: dict[str, str]
    lost: dict[str, str]  # in disputes


class Day(Struct, frozen=True):
    day: date
    paid: int
    rescued: int


class Planned(ActionRow, frozen=True):
    text: str


class Status(Struct, frozen=True):
    shop: str
    verdict: Verdict
    headline: str
    detail: str
    paused_at: datetime | None
    reconciled_at: datetime | None
    counts: dict[str, int]  # each stops at MOST_COUNTED
    capped: list[str]  # those that did
    outstanding: Outstanding
    cases: list[Case]  # deadlines first
    undated: list[Case]  # the first of those with no deadline
    failures: list[FailureRow]
    dismissed: list[Case]  # and still wrong
    disagreements: list[OrderRow]
    differences: list[OrderRow]
    actions: list[Planned]
    outages: list[Outage]
    health: list[Check]
    guard: Guard
    paid: Takings
    rescued: Sum
    days: list[Day]
    coverage: Coverage | None  # None until the month's orders have been listed


def queues(config: Config) -> tuple[list[str], list[str], list[int]]:
    """Every queue and every lane, in the foreground and the background."""
    return [work.ORDERS, *config.gateways], [work.NO_GATEWAY, *config.gateways, work.EVERY_GATEWAY], [0, 1]


def channels(config: Config) -> list[str]:
    """Where actions that the owner would notice go. Notes and alerts only tell of those."""
    return [outbox.STORE, *(outbox.TARGET + name for name in config.targets)]


def current_outages(db: Database) -> list[Outage]:
    return [Outage(o.service, o.cause, datetime.fromtimestamp(o.since, UTC)) for o in outages.current(db).values()]


def _time(db: Database, key: state.Number) -> datetime | None:
    return datetime.fromtimestamp(at, UTC) if (at := state.get(db, key)) else None


def _guard(header: str | None) -> Guard:
    if header is None:
        return Guard(None, say("Not yet known whether the guard is installed."))
    if not header:
        text = say(
            "The guard is not installed, so a plugin that completes an order in the same instant could process it "
            "twice. `woo-sidecar guard` gives you the file."
        )
        return Guard(False, text)
    if "locks=no" in header:
        return Guard(
            False, say("The guard is installed, but the shop's database gives it no locks. Ask your host why.")
        )
    if working := plugin.older_version(header):
        text = say(
            "The guard in WordPress is the old version {old}. Upload version {new} in its place.",
            old=working,
            new=plugin.version(),
        )
        return Guard(True, text, outdated=True)
    return Guard(True, say("The guard is installed in WordPress."))


def added_up(totals: list[Total], what: str) -> Sum:
    rows, sums = [total for total in totals if total.what == what and total.thousandths], {}
    for currency in {row.currency for row in rows}:
        own = [row for row in rows if row.currency == currency]
        sums[currency] = (sum(row.orders for row in own), Decimal(sum(row.thousandths for row in own)) / 1000)
    ranked = sorted(sums, key=lambda currency: (-sums[currency][0], currency))
    return Sum(sum(row.orders for row in rows), {currency: plain(sums[currency][1], currency) for currency in ranked})


def _day(totals: list[Total], day: date) -> Day:
    paid, rescued = (sum(t.orders for t in totals if t.day == day and t.what == what) for what in ("paid", "rescued"))
    return Day(day, max(paid, rescued), rescued)


def _over(tally: Tally) -> Text:
    return say("That concerns {amount}.", amount=tally.amount) if tally.value else NOTHING


def _deadlines(found: list[Case], now: datetime) -> Text:
    """Counts passed deadlines apart, so that they do not hide the next one that can still be met."""
    ahead, said = [case.deadline for case in found if case.deadline and case.deadline > now], []
    if ahead:
        said.append(
            counted(
                "{count} has a deadline, which is {when}.",
                "{count} have deadlines. The first is {when}.",
                len(ahead),
                when=words.from_now(ahead[0], now),
            )
        )
    if passed := len(found) - len(ahead):
        said.append(counted("{count} deadline has passed.", "{count} deadlines have passed.", passed))
    return sentences(*said)


def _trouble(wrong: Outstanding, counts: dict[str, int], now: datetime) -> _Answer | None:
    if count := wrong.open.count:
        usual = say("The sidecar does not guess about money. Each case says what to do.")
        headline = counted("{number} case needs you", "{number} cases need you", count, number=words.number(count))
        return "attention", headline, _deadlines(wrong.deadlines, now) or usual
    if count := wrong.failing.count:
        headline = counted("{number} task is failing", "{number} tasks are failing", count, number=words.number(count))
        return "unsure", headline, sentences(_over(wrong.failing), say("Each is tried again by itself."))
    if count := counts["disagreeing"]:
        headline = counted(
            "{number} order disagrees with the gateway",
            "{number} orders disagree with the gateway",
            count,
            number=words.number(count),
        )
        return "unsure", headline, say("Staff may still be at work on it. If it lasts, a case opens.")
    return None


def _without_trouble(
    wrong: Outstanding, counts: dict[str, int], *, paused: bool, healthy: bool, compared: bool
) -> _Answer:
    if not compared:
        detail = say("The first comparison of your orders with their payments has not finished.")
        return "unsure", say("Not known yet"), detail
    if not healthy:
        return (
            "unsure",
            say("Cannot be sure right now"),
            say("No case is open, but something under Health needs a look."),
        )
    if paused:
        detail = say("No case is open. What would be done waits until you resume.")
        return "paused", say("Watching, and changing nothing"), detail
    if count := wrong.dismissed.count:
        headline = counted(
            "{number} dismissed case is still wrong",
            "{number} dismissed cases are still wrong",
            count,
            number=words.number(count),
        )
        detail = sentences(_over(wrong.dismissed), say("Dismissing silences a case, and puts nothing right."))
        return "unsure", headline, detail
    if counts["differing"]:
        lacking = say("Not collected: {amount}", amount=wrong.uncollected.amount)
        return (
            "right",
            lacking if wrong.uncollected.count else say("No case is open"),
            words.leftovers(counts["differing"], 0),
        )
    if counts["actions"] or counts["waiting"]:
        return (
            "right",
            say("Nothing needs you"),
            say("Some payments are still being followed, which happens by itself."),
        )
    return "right", say("Nothing needs you"), say("No disagreement between your orders and their payments is open.")


def _as_far_as_checked(answer: _Answer, covered: Coverage | None) -> _Answer:
    """That nothing is wrong can be said only of the sales that are checked."""
    verdict, headline, detail = answer
    if verdict != "right" or not covered or not covered.unchecked:
        return answer
    if covered.mostly_blind:
        headline = (
            say("Most of your sales are not checked") if covered.checked else say("None of your sales are checked")
        )
        return "unsure", headline, sentences(covered.sentence, say("No case is open about those."))
    return verdict, headline, sentences(detail, covered.sentence)


def knows_the_sales(db: Database) -> bool:
    return bool(state.get(db, "deep_at") and state.get(db, "sales_listed_at"))


def status(config: Config, db: Database, now: float, faults: Sequence[health.Check] = ()) -> Status:
    """`faults` are what only the running service can know of itself."""
    zone, recent = shop.zone(db), now - RECENT_DAYS * DAY
    days = [times.local(now, zone).date() - timedelta(back) for back in reversed(range(RECENT_DAYS))]
    paused_at, reconciled_at = _time(db, "paused"), _time(db, "reconciled_at")
    wrong = outstanding(db)
    counts = {
        "open_cases": wrong.open.count,
        "waiting": reports.WORK.count(db, *queues(config)),
        "retrying": wrong.failing.count,
        "actions": reports.ACTIONS.count(db, channels(config)),
        "unmatched": reports.PAYMENTS.count(db, "unmatched", since=recent),
        "foreign": reports.PAYMENTS.count(db, "foreign", since=recent),
        "ignored": reports.IGNORED.count(db, since=recent),
        "disagreeing": reports.DISAGREEING.count(db),
        "differing": reports.DIFFERING.count(db),
        "dismissed": reports.CASES.count(db, "dismissed"),
    }
    down = current_outages(db)
    checks = [*faults, *health.report(config, db, now)]
    healthy = not down and all(check.ok for check in checks)
    totals = reports.totals(db, days, zone)
    paid = added_up(totals, "paid")
    first = reports.CASES.page(db, "open", size=len(wrong.deadlines) + SHOWN).rows
    covered, moment = coverage(config, db, now) if knows_the_sales(db) else None, datetime.fromtimestamp(now, UTC)
    answer = _trouble(wrong, counts, moment) or _without_trouble(
        wrong, counts, paused=bool(paused_at), healthy=healthy, compared=bool(reconciled_at)
    )
    return Status(
        config.store.url,
        *_as_far_as_checked(answer, covered),
        paused_at=paused_at,
        reconciled_at=reconciled_at,
        counts=counts,
        capped=[name for name, count in counts.items() if count == MOST_COUNTED],
        outstanding=wrong,
        cases=[cases.told(db, row) for row in first[:SHOWN]],
        undated=[cases.told(db, row) for row in first if not row.deadline],
        failures=reports.FAILING.page(db, size=SHOWN).rows,
        dismissed=[cases.told(db, row) for row in reports.STILL_WRONG.page(db, size=SHOWN).rows],
        disagreements=reports.DISAGREEING.page(db, size=SHOWN).rows,
        differences=reports.DIFFERING.page(db, size=SHOWN).rows,
        actions=[
            Planned(**asdict(row), text=words.action(row, paused=bool(paused_at)))
            for row in reports.ACTIONS.page(db, channels(config), size=SHOWN).rows
        ],
        outages=down,
        health=[Check(check.name, check.ok, check.text, check.retrying) for check in checks],
        guard=_guard(state.get(db, "guard")),
        paid=Takings(paid.orders, paid.value, added_up(totals, "refunded").value, added_up(totals, "lost").value),
        rescued=added_up(totals, "rescued"),
        days=[_day(totals, day) for day in days[-CHART_DAYS:]],
        coverage=covered,
    )
