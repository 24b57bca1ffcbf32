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
from sidecar.views import fitting, words
from sidecar.wording import NOTHING, Text, say, sentences

Tone = Literal["good", "warn", "bad", "plain"]
PAID = say("Paid")
NOT_CHECKED = say("Not checked yet")
_LOST, _LOST_IN_PART = say("Lost in a dispute"), say("Lost in part in a dispute")
_UNPAID = say("Unpaid")
_NOT_FOUND = say("Marked paid, but no payment found")


class Headline(Struct, frozen=True):
    title: str  # such as "Refunded in part"
    tone: Tone  # "good" only for verified money that nothing puts in doubt
    figures: str  # such as "20.00 EUR was paid. 5.00 EUR was refunded. You hold 15.00 EUR."

    @property
    def is_unchecked(self) -> bool:
        return self.title is NOT_CHECKED

    @property
    def denies_any_money(self) -> bool:
        return self.title is _UNPAID or self.title is _NOT_FOUND


def of_order(db: Database, order_ref: int) -> Headline:
    entry = orders.get(db, order_ref)
    lines, linked = balances.of_order(db, order_ref), payments.of_order(db, order_ref)
    found = headline(entry, lines, debit_returned=words.only_debits_lost(linked))
    in_review = any(each.net_amount and each.review == "open" for each in linked)
    if in_review and found.tone != "bad":
        return replace(found, title=say("In fraud review"), tone="warn")
    if found.tone == "good" and any(case.state == "open" for case in cases.standing(db, f"order:{order_ref}")):
        return replace(found, tone="warn")
    if entry.gone or any(line.net or line.promised for line in lines):
        return found
    named = fitting.named_or_suggested(db, entry)
    if strays := [known.payment for known in named if known.payment.at_stake or known.payment.promised]:
        amount = show_sum((payment.at_stake or payment.amount, payment.currency) for payment in strays)
        said = say("{amount} may be for this order, but is not linked to it.", amount=amount)
        return Headline(say("Payment not confirmed"), "warn", said)
    return found


def headline(order: Entry, lines: Sequence[Line], *, debit_returned: bool = False) -> Headline:
    if not lines:
        return Headline(say("No longer in the store") if order.gone else NOT_CHECKED, "plain", "")
    title, tone = _with_money(order, lines) if any(each.net for each in lines) else _without_money(order, lines)
    if debit_returned and title in (_LOST, _LOST_IN_PART):
        title = words.DEBIT_RETURNED
    doubted = order.standing != "confirmed" or any(line.difference for line in lines)
    return Headline(
        title, "warn" if tone == "good" and doubted else tone, _figures(order, lines, debit_returned=debit_returned)
    )


def _with_money(order: Entry, lines: Sequence[Line]) -> tuple[str, Tone]:
    line, marked_paid = lines[0], counts_as_paid(order.status, order.paid_at)
    if any(each.disputed for each in lines):
        return say("Disputed"), "bad"
    if order.gone:
        return say("Paid, and no longer in the store"), "warn"
    if order.status == "cancelled":
        return (say("Pays for another order"), "plain") if line.due else (say("Paid, but cancelled"), "bad")
    if any(each.net for each in lines[1:]):
        return say("Paid in two currencies") if line.net else say("Paid in another currency"), "warn"
    if not line.due and Decimal(order.total):
        return say("Paid, and perhaps another way too"), "warn"
    if line.difference > 0:
        return say("Overpaid") if line.net > line.due else say("Paid, with a refund only in the store"), "warn"
    if line.net >= line.due:
        return (PAID, "good") if marked_paid else (say("Paid, but not marked paid"), "warn")
    if line.lost:
        return _LOST_IN_PART, "warn"
    return (
        (say("Refunded in part"), "good") if line.captured + line.shared >= line.due else (say("Paid in part"), "warn")
    )


def _without_money(order: Entry, lines: Sequence[Line]) -> tuple[str, Tone]:
    line, marked_paid = lines[0], counts_as_paid(order.status, order.paid_at)
    if any(each.promised for each in lines):
        return say("Waiting for the money"), "warn"
    if any(each.disputed for each in lines):
        return say("Disputed"), "bad"
    if any(each.lost for each in lines):
        return _LOST, "bad"
    if marked_paid and not (line.due or order.gone):
        return say("No payment to check") if Decimal(order.total) else say("Nothing to pay"), "plain"
    if any(each.refunded for each in lines):
        return say("Refunded"), "warn" if marked_paid and line.difference else "plain"
    return (_NOT_FOUND, "bad") if marked_paid else (_UNPAID, "plain")


def _sum(lines: Sequence[Line], field: str) -> Text:
    return show_sum((amount, line.currency) for line in lines if (amount := getattr(line, field)))


def _figures(order: Entry, lines: Sequence[Line], *, debit_returned: bool) -> Text:
    said = {
        ("captured",): say("{amount} was paid.", amount=_sum(lines, "captured")),
        ("shared",): say("{amount} was paid on other orders of this purchase.", amount=_sum(lines, "shared")),
        ("refunded",): say("Refunds come to {amount}.", amount=_sum(lines, "refunded")),
        ("lost",): words.loss(_sum(lines, "lost"), is_debit=debit_returned),
        ("refunded", "lost"): say("You hold {amount}.", amount=_sum(lines, "net")),
        ("disputed",): say("{amount} is disputed.", amount=_sum(lines, "disputed")),
        ("promised",): say("{amount} is authorised or on its way.", amount=_sum(lines, "promised")),
    }
    parts = [text for fields, text in said.items() if any(getattr(each, name) for each in lines for name in fields)]
    line = lines[0]
    if line.recorded > line.refunded + line.lost:
        parts.append(say("The store shows {amount} as refunded.", amount=show(line.recorded, line.currency)))
    return sentences(*parts, _beside_the_total(order, lines))


def _beside_the_total(order: Entry, lines: Sequence[Line]) -> Text:
    line = lines[0]
    if any(each.net for each in lines[1:]):
        return say("The order is for {amount}.", amount=show(Decimal(order.total), order.currency))
    owed = min(line.due - line.captured - line.shared, -line.difference) - line.promised
    if owed > 0 and order.status != "trash":
        if line.captured or line.shared or counts_as_paid(order.status, order.paid_at):
            return say("{amount} not collected.", amount=show(owed, line.currency))
        return say("{amount} is due.", amount=show(owed, line.currency))
    if line.due and line.net > line.due:
        return say("That is {amount} more than the total.", amount=show(line.net - line.due, line.currency))
    return NOTHING
