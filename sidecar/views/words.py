"""Rows in a shop owner's words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from sidecar import gateways
from sidecar.ledger import outbox, work
from sidecar.ledger.reports import MOST_COUNTED
from sidecar.ledger.reports_rows import ActionRow, EventRow, FailureRow, WorkRow
from sidecar.ops.health import span
from sidecar.rules.facts import VERBS
from sidecar.rules.money import plain
from sidecar.rules.payment import Payment

if TYPE_CHECKING:
    from sidecar.fulfilment.questions import Pending

SOURCES = {
    "event": "Message",
    "gateway": "Gateway",
    "store": "Store",
    "decision": "Decision",
    "attempt": "Attempt",
    "change": "Change",
    "delivery": "Delivery",
    "case": "Case",
    "person": "Staff",
}
STATES = {
    "open": "Not finished",
    "declined": "Declined",
    "underway": "On its way",
    "authorised": "Authorised",
    "captured": "Captured",
    "failed": "Failed",
}
PAUSED = "Events are still received and checked, but no order is changed and nothing is sent to a target."
OVERTAKEN = "Still paused: what waits has changed since you were asked, so look at it again."
DECIDED_AGAIN = "The order is then decided again on fresh facts."
RESUMED = "Resumed. Everything that waited is decided again on fresh facts."
PROBING = "Whatever is down will be tried next."
NAMED_BY = "Payments that may be for this order"


def number(count: int) -> str:
    """A count that stopped at its limit says so."""
    return f"{count:,}{'+' if count == MOST_COUNTED else ''}"


def plural(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def leftovers(differing: int, dismissed: int) -> str:
    """Differences that have no open case. They are named so that nobody reads silence as agreement."""
    said = [f"The money differs from the total on {plural(differing, 'paid order')}."] if differing else []
    if dismissed:
        said.append(f"The cause of {plural(dismissed, 'dismissed case')} is still there.")
    return " ".join(said)


def sums(values: Mapping[str, str]) -> str:
    return " and ".join(f"{grouped(amount)} {currency}" for currency, amount in values.items())


def money(amount: Decimal | None, currency: str | None) -> str:
    return "" if amount is None or not currency else sums({currency: plain(amount, currency)})


def grouped(amount: str) -> str:
    return f"{Decimal(amount):,}"


def status(name: str) -> str:
    """An order's, much as wp-admin writes it."""
    return name.replace("-", " ").capitalize()


def payment_state(payment: Payment) -> str:
    """What became of its money, if any has gone back."""
    if payment.refunded:
        return "Refunded" if payment.refunded == payment.amount else "Refunded in part"
    return "Lost in a dispute" if payment.lost else STATES[payment.state]


def relative(at: datetime, now: datetime) -> str:
    """Rounded down, so that a deadline never seems further off than it is."""
    seconds = (now - at).total_seconds()
    if abs(seconds) < 60:
        return "just now" if seconds >= 0 else "in a moment"
    return f"{span(seconds)} ago" if seconds > 0 else f"in {span(-seconds)}"


def _task(channel: str, kind: str) -> str:
    if channel == outbox.ALERT:
        return "send an alert"
    if channel == outbox.STORE:
        return VERBS[kind][0]
    if channel == outbox.NOTE:
        return "add a private note to the order"
    return f"send {kind} to {channel.removeprefix(outbox.TARGET)}"


def failure(row: FailureRow, now: datetime, *, paused: bool) -> str:
    if row.channel != "check":
        what = _task(row.channel, row.kind)
    elif row.kind == work.ORDERS:
        what = "check the order" if row.order_number else f"check order id {row.ref}"
    else:
        what = f"check payment {row.ref}"
    tries = f" in {plural(row.attempts, 'try', 'tries')}" if row.attempts else ""
    when = relative(row.due_at, now) if row.due_at > now else "due"
    if paused and row.channel not in ("check", outbox.ALERT):
        when = "once you resume"
    return f"Could not {what}{tries}. {row.error} The next try is {when}."


def action(row: ActionRow, *, paused: bool) -> str:
    what = _task(row.channel, row.kind)
    if row.channel == outbox.ALERT:
        return f"Will {what}."
    if row.state == "unknown":
        return f"Tried to {what}, and has yet to confirm it."
    return f"{'Would' if paused else 'Will'} {what}."


def look(row: WorkRow, now: datetime) -> str:
    what = "the order" if row.order_number else f"order id {row.ref}"
    what = what if row.queue == work.ORDERS else f"payment {row.ref}"
    if row.due_at is None:
        return f"Gave up checking {what} after {plural(row.attempts, 'try', 'tries')}."
    when = "next" if row.due_at <= now else relative(row.due_at, now)
    return f"Will check {what} {when}" + (
        f", after {plural(row.attempts, 'failed try', 'failed tries')}." if row.error else "."
    )


def ignored(row: EventRow) -> str:
    name = f"{row.type} ({row.id})"
    if row.ignored == "other_mode":
        return f"{name} was ignored: it is a {row.mode} event, and this sidecar is not in {row.mode} mode."
    return f"{name} was ignored: it belongs to another account, {row.account}."


def retried(cases: int) -> str:
    spent = (
        f"{plural(cases, 'case')} whose retries were used up will be tried again."
        if cases
        else "Nothing had used up its retries."
    )
    return f"{spent} {PROBING}"


def piled_up(pile: Sequence["Pending"]) -> str:
    """The question on resuming."""
    counts, numbers = Counter(p.target for p in pile), dict.fromkeys(p.order_number for p in pile)
    piles = " and ".join(f"{plural(count, 'delivery', 'deliveries')} to {name}" for name, count in counts.items())
    unplaced = ", ".join(dict.fromkeys(p.order_number for p in pile if p.has_case))
    return (
        f"{piles} waited during the pause, for {plural(len(numbers), 'order')}: {', '.join(numbers)}. "
        "If you have seen to those orders by hand, sending could ship them twice."
    ) + (f" Nothing is sent for {unplaced} until the case about the order's status is settled." if unplaced else "")


def service(name: str) -> str:
    if name.startswith(outbox.TARGET):
        return f"The target {name.removeprefix(outbox.TARGET)}"
    if name in gateways.names():
        return gateways.setup(name).title
    return {"store": "The store", "clock": "This machine's clock"}.get(name, name.capitalize())
