"""Rows in a shop owner's words."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING

from sidecar import gateways, wording
from sidecar.ledger import outbox, work
from sidecar.ledger.reports import MOST_COUNTED
from sidecar.ledger.reports_rows import ActionRow, EventRow, FailureRow, WorkRow
from sidecar.rules import times
from sidecar.rules.facts import VERBS
from sidecar.rules.money import plain
from sidecar.rules.payment import Payment
from sidecar.wording import NOTHING, Text, counted, joined, listing, say, say_as, sentences, value

if TYPE_CHECKING:
    pass

SOURCES = {
    "event": say_as("source of a line in a timeline", "Message"),
    "gateway": say("Gateway"),
    "store": say_as("source of a line in a timeline", "Store"),
    "decision": say_as("source of a line in a timeline", "Decision"),
    "attempt": say_as("source of a line in a timeline", "Attempt"),
    "change": say_as("source of a line in a timeline", "Change"),
    "delivery": say_as("source of a line in a timeline", "Delivery"),
    "case": say_as("source of a line in a timeline", "Case"),
    "person": say_as("source of a line in a timeline", "Staff"),
}
STATES = {
    "open": say_as("payment state", "Not finished"),
    "declined": say_as("payment state", "Declined"),
    "underway": say_as("payment state", "On its way"),
    "authorised": say_as("payment state", "Authorised"),
    "captured": say_as("payment state", "Captured"),
    "failed": say_as("payment state", "Failed"),
}
CASE_STATES = {
    "open": say_as("case state", "Open"),
    "dismissed": say_as("case state", "Dismissed"),
    "closed": say_as("case state", "Closed"),
}
CASE_TABS = {
    "open": say_as("tab of cases", "Open"),
    "dismissed": say_as("tab of cases", "Dismissed"),
    "closed": say_as("tab of cases", "Closed"),
}
_STATUSES = {
    "pending": say_as("order status", "Pending"),
    "failed": say_as("order status", "Failed"),
    "on-hold": say_as("order status", "On hold"),
    "processing": say_as("order status", "Processing"),
    "completed": say_as("order status", "Completed"),
    "refunded": say_as("order status", "Refunded"),
    "cancelled": say_as("order status", "Cancelled"),
    "trash": say_as("order status", "Trash"),
}
_PAYMENT_TONES = {"captured": "good", "underway": "warn", "authorised": "warn", "failed": "bad"}
DEBIT_RETURNED = say("Direct debit returned")
PAUSED = say("Events are still received and checked, but no order is changed and nothing is sent to a target.")
DECIDED_AGAIN = say("The order is then decided again on fresh facts.")
PROBING = say("Whatever is down will be tried next.")
NAMED_BY = say("Payments that may be for this order")


def number(count: int) -> Text:
    """A count that stopped at its limit says so."""
    return joined("", (wording.number(count), "+" if count == MOST_COUNTED else ""))


def full_stop(label: str) -> Text:
    """A headline where a sentence is wanted."""
    return joined("", (label, "."))


def order(number: str) -> Text:
    return say("Order {number}", number=number)


def queued(at: datetime, now: datetime) -> Text:
    return say("Queued {when}", when=from_now(at, now))


def in_the_store(name: str) -> Text:
    # Translators: {status} is the order's, such as "On hold".
    return say("{status} in the store", status=status(name))


def orders(count: int) -> Text:
    return counted("{count} order", "{count} orders", count)


def leftovers(differing: int, dismissed: int) -> Text:
    """Differences that have no open case. They are named so that nobody reads silence as agreement."""
    differs = counted(
        "The money differs from the total on {count} paid order.",
        "The money differs from the total on {count} paid orders.",
        differing,
    )
    remains = counted(
        "The cause of {count} dismissed case is still there.",
        "The cause of {count} dismissed cases is still there.",
        dismissed,
    )
    return sentences(differs if differing else "", remains if dismissed else "")


def sums(values: Mapping[str, str]) -> Text:
    return listing(money(Decimal(amount), currency) for currency, amount in values.items())


def money(amount: Decimal | None, currency: str | None) -> Text:
    """As `show`, but commands print it with its thousands apart."""
    if amount is None or not currency:
        return NOTHING
    exact = plain(amount, currency)
    return value(f"{Decimal(exact):,} {currency}", "money", exact, currency)


def status(name: str) -> str:
    """An order's, as wp-admin writes it. A custom one is known only by its code."""
    return _STATUSES.get(name, name)


def payment_state(payment: Payment) -> Text:
    """What became of its money, if any has gone back."""
    if payment.refunded:
        return say("Refunded") if payment.refunded == payment.amount else say("Refunded in part")
    if payment.lost:
        return DEBIT_RETURNED if payment.is_debit else say("Lost in a dispute")
    return STATES[payment.state]


def only_debits_lost(payments: Iterable[Payment]) -> bool:
    """A debit that the buyer's bank takes back is no dispute that was lost."""
    return {payment.is_debit for payment in payments if payment.lost} == {True}


def loss(amount: str, *, is_debit: bool) -> Text:
    if is_debit:
        return say("{amount} was taken back by the buyer's bank.", amount=amount)
    return say("{amount} was lost in a dispute.", amount=amount)


def payment_tone(state: str, *, is_whole: bool) -> str:
    return _PAYMENT_TONES.get(state, "") if is_whole else ""


def from_now(at: datetime, now: datetime) -> Text:
    return times.relative((at - now).total_seconds())


def _task(channel: str, kind: str) -> Text:
    if channel == outbox.ALERT:
        # Translators: this and the like fill the {task} of "Will {task}." and "Could not {task}."
        return say("send an alert")
    if channel == outbox.STORE:
        return VERBS[kind][0]
    if channel == outbox.NOTE:
        return say("add a private note to the order")
    return say("send {event} to {target}", event=kind, target=channel.removeprefix(outbox.TARGET))


def _check(queue: str, ref: str, order_number: str | None) -> Text:
    if queue != work.ORDERS:
        return say("check payment {id}", id=ref)
    return say("check the order") if order_number else say("check order id {id}", id=ref)


def failure(row: FailureRow, now: datetime, *, paused: bool) -> Text:
    task = _check(row.kind, row.ref, row.order_number) if row.channel == "check" else _task(row.channel, row.kind)
    if row.attempts:
        what = counted(
            "Could not {task} in {count} try.", "Could not {task} in {count} tries.", row.attempts, task=task
        )
    else:
        # Translators: {task} is such as "mark the order paid". A colon before it is fine.
        what = say("Could not {task}.", task=task)
    if paused and row.channel not in ("check", outbox.ALERT):
        then = say("The next try is once you resume.")
    elif row.due_at > now:
        then = say("The next try is {when}.", when=from_now(row.due_at, now))
    else:
        then = say("The next try is due.")
    return sentences(what, row.error, then)


def action(row: ActionRow, *, paused: bool) -> Text:
    task, is_alert = _task(row.channel, row.kind), row.channel == outbox.ALERT
    if row.state == "unknown" and not is_alert:
        return say("Tried to {task}, and has yet to confirm it.", task=task)
    # Translators: the sidecar is the subject, and {task} is such as "mark the order paid". A colon before it is fine.
    return say("Would {task}.", task=task) if paused and not is_alert else say("Will {task}.", task=task)


def look(row: WorkRow, now: datetime) -> Text:
    task = _check(row.queue, row.ref, row.order_number)
    if row.due_at is None:
        return counted(
            "Gave up trying to {task} after {count} try.",
            "Gave up trying to {task} after {count} tries.",
            row.attempts,
            task=task,
        )
    when = say_as("when something will be done", "next") if row.due_at <= now else from_now(row.due_at, now)
    if not row.error:
        # Translators: {task} is such as "check the order", and {when} is such as "in 3 hours" or "next".
        return say("Will {task} {when}.", task=task, when=when)
    return counted(
        "Will {task} {when}, after {count} failed try.",
        "Will {task} {when}, after {count} failed tries.",
        row.attempts,
        task=task,
        when=when,
    )


def ignored(row: EventRow) -> Text:
    name = f"{row.type} ({row.id})"
    if row.ignored != "other_mode":
        return say("{event} was ignored: it belongs to another account, {account}.", event=name, account=row.account)
    if row.mode == "live":
        return say("{event} was ignored: it is a live event, and this sidecar is not in live mode.", event=name)
    return say("{event} was ignored: it is a test event, and this sidecar is not in test mode.", event=name)


def retried(cases: int) -> Text:
    spent = counted(
        "{count} case whose retries were used up will be tried again.",
        "{count} cases whose retries were used up will be tried again.",
        cases,
    )
    return sentences(spent if cases else say("Nothing had used up its retries."), PROBING)


def service(name: str) -> str:
    if name.startswith(outbox.TARGET):
        return say("The target {name}", name=name.removeprefix(outbox.TARGET))
    if name in gateways.names():
        return gateways.setup(name).title
    return {"store": say("The store"), "clock": say("This machine's clock")}.get(name, name)


def unusable(name: str) -> Text:
    return say("{service} cannot be used.", service=service(name))
