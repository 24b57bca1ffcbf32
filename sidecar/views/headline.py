"""An order's money in a few words and a sentence, from its balance. Every screen shows these."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.ledger import balances, cases, orders, payments
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.rules.facts import Line
from sidecar.rules.money import show, show_sum
from sidecar.rules.order import counts_as_paid

Tone = Literal["good", "warn", "bad", "plain"]


class Headline(Struct, frozen=True):
    title: str  # such as "Refunded in part"
    tone: Tone  # "good" only for verified money that nothing puts in doubt
    figures: str  # such as "20.00 EUR was paid. 5.00 EUR was refunded. You hold 15.00 EUR."


def of_order(db: Database, order_ref: int) -> Headline:
    entry = orders.get(db, order_ref)
    found = headline(entry, lines := balances.of_order(db, order_ref))
    in_review = any(each.net_amount and each.review == "open" for each in payments.of_order(db, order_ref))
    if in_review and found.tone != "bad":
        return replace(found, title="In fraud review", tone="warn")
    if found.tone == "good" and any(case.state == "open" for case in cases.standing(db, f"order:{order_ref}")):
        return replace(found, tone="warn")
    if entry.gone or any(line.net or line.promised for line in lines):
        return found
    named = payments.naming(db, entry.id, entry.number, entry.key_hash, entry.reason)
    if strays := [known.payment for known in named if known.payment.at_stake or known.payment.promised]:
        amount = show_sum((payment.at_stake or payment.amount, payment.currency) for payment in strays)
        return Headline("Payment not confirmed", "warn", f"{amount} may be for this order, but is not linked to it.")
    return found


def headline(order: Entry, lines: Sequence[Line]) -> Headline:
    if not lines:
        return Headline("No longer in the store" if order.gone else "Not checked yet", "plain", "")
    title, tone = _with_money(order, lines) if any(each.net for each in lines) else _without_money(order, lines)
    doubted = order.standing != "confirmed" or any(line.difference for line in lines)
    return Headline(title, "warn" if tone == "good" and doubted else tone, _figures(order, lines))


def _with_money(order: Entry, lines: Sequence[Line]) -> tuple[str, Tone]:
    line, marked_paid = lines[0], counts_as_paid(order.status, order.paid_at)
    if any(each.disputed for each in lines):
        return "Disputed", "bad"
    if order.gone:
        return "Paid, and no longer in the store", "warn"
    if order.status == "cancelled":
        return "Paid, but cancelled", "bad"
    if any(each.net for each in lines[1:]):
        return "Paid in two currencies" if line.net else "Paid in another currency", "warn"
    if not line.due and Decimal(order.total):
        return "Paid, and perhaps another way too", "warn"
    if line.difference > 0:
        return "Overpaid" if line.net > line.due else "Paid, with a refund only in the store", "warn"
    if line.net >= line.due:
        return ("Paid", "good") if marked_paid else ("Paid, but not marked paid", "warn")
    if line.lost:
        return "Lost in part in a dispute", "warn"
    return ("Refunded in part", "good") if line.captured + line.shared >= line.due else ("Paid in part", "warn")


def _without_money(order: Entry, lines: Sequence[Line]) -> tuple[str, Tone]:
    line, marked_paid = lines[0], counts_as_paid(order.status, order.paid_at)
    if any(each.promised for each in lines):
        return "Waiting for the money", "warn"
    if any(each.disputed for each in lines):
        return "Disputed", "bad"
    if marked_paid and not (line.due or order.gone):
        return "No payment to check" if Decimal(order.total) else "Nothing to pay", "plain"
    if any(each.lost for each in lines):
        return "Lost in a dispute", "bad"
    if any(each.refunded for each in lines):
        return "Refunded", "warn" if marked_paid and line.difference else "plain"
    return ("Marked paid, but no payment found", "bad") if marked_paid else ("Unpaid", "plain")


def _figures(order: Entry, lines: Sequence[Line]) -> str:
    def said(field: str, sentence: str) -> list[str]:
        amounts = [(amount, line.currency) for line in lines if (amount := getattr(line, field))]
        return [sentence.format(show_sum(amounts))] if amounts else []

    line = lines[0]
    parts = [
        *said("captured", "{} was paid."),
        *said("shared", "{} was paid on its sub-orders."),
        *said("refunded", "Refunds come to {}."),
        *said("lost", "{} was lost in a dispute."),
    ]
    if any(each.refunded or each.lost for each in lines):
        parts.append(f"You hold {show_sum((each.net, each.currency) for each in lines if each.net)}.")
    parts += said("disputed", "{} is disputed.") + said("promised", "{} is authorised or on its way.")
    if line.recorded > line.refunded + line.lost:
        parts.append(f"The store shows {show(line.recorded, line.currency)} as refunded.")
    owed = min(line.due - line.captured - line.shared, -line.difference) - line.promised
    if any(each.net for each in lines[1:]):
        parts += said("due", "The order is for {}.")
    elif owed > 0 and order.status != "trash":
        expected = line.captured or line.shared or counts_as_paid(order.status, order.paid_at)
        parts.append(f"{show(owed, line.currency)} {'not collected' if expected else 'is due'}.")
    elif line.due and line.net > line.due:
        parts.append(f"That is {show(line.net - line.due, line.currency)} more than the total.")
    return " ".join(parts)
