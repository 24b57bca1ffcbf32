"""The rows of PayPal's transaction report that changed the balance in a period."""

from collections.abc import Collection, Iterator
from decimal import Decimal

from msgspec.structs import replace

from sidecar.gateways.movements import Caveat, Entry, Kind, Movement, Payout, PayoutStatus, Period
from sidecar.gateways.paypal import report, snapshot
from sidecar.gateways.paypal.api import Api
from sidecar.gateways.paypal.shapes import BadRow, Money, Transaction
from sidecar.rules import times
from sidecar.rules.money import ZERO
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, State, identifier

# By event code, or else by its group.
_KINDS: dict[str, tuple[Kind, str]] = {
    "T00": ("payment", ""),
    "T01": ("fee", ""),
    "T0106": ("fee", "for a chargeback"),
    "T02": ("other", "currency conversion"),
    "T03": ("other", "from the bank"),
    "T1101": ("other", "a withdrawal came back"),
    "T1106": ("dispute", "reversed by PayPal"),
    "T1107": ("refund", ""),
    "T1108": ("fee", "given back"),
    "T1109": ("fee", "given back"),
    "T1110": ("dispute", "held"),
    "T1111": ("dispute", "the hold ended"),
    "T1201": ("dispute", "chargeback"),
    "T1202": ("dispute", "the money came back"),
    "T1205": ("dispute", "the money came back"),
    "T1207": ("dispute", "chargeback"),
    "T1208": ("dispute", "the money came back"),
}
_WITHDRAWALS = ("T04", "T17")
_STATUS: dict[str, PayoutStatus] = {"S": "paid", "P": "pending"}
_NO_TIE = "PayPal ties no sale to a withdrawal."
_CANNOT = f"{_NO_TIE} It dates a withdrawal when it leaves, so the bank may show it some days later."


def entries(api: Api, period: Period, prefixes: Collection[str], *, live: bool) -> Iterator[Entry]:
    yield Caveat(_CANNOT)
    if period.since < api.clock() - report.KEPT:
        yield Caveat("PayPal's report goes back only three years.", incomplete=True)
    reached, seen = 0.0, set[int]()
    about: dict[str, Payment] = {}  # the payment behind a hold or a chargeback, since its undoing names only that
    for page in report.pages(api, period.since, period.until - 1, balance_only=True):
        reached = page.reached(api.clock())
        for row in page.rows:
            if isinstance(row, BadRow):
                yield Caveat(
                    f"A row of PayPal's report cannot be read: {identifier(row.transaction_id)}.", incomplete=True
                )
                continue
            if not (money := row.transaction_amount) or hash(row) in seen:  # two searches share their last second
                continue
            seen.add(hash(row))
            movement = _movement(row, money, period)
            if row.transaction_event_code.startswith(_WITHDRAWALS):
                yield from _withdrawal(movement, row, period)
                continue
            payment = about.get(row.paypal_reference_id) or _payment(row, movement, prefixes, live=live)
            if payment and movement.kind == "dispute":
                about[row.transaction_id] = payment
            # A row that names no order may still undo a sale that does.
            unnamed = movement.kind != "payment" and not (row.custom_field or row.invoice_id)
            yield replace(movement, payment=payment, partial=bool(payment and (payment.claim.here or unnamed)))
    if reached < min(period.until - 1, api.clock()):
        reach = f"reaches only to {times.moment(reached, period.zone)}" if reached else "has not reached this period"
        yield Caveat(f"PayPal's report {reach}. It is usually up to 3 hours behind.", incomplete=True)


def _movement(row: Transaction, money: Money, period: Period) -> Movement:
    code, gross = row.transaction_event_code, Decimal(money.value)
    kind, note = _KINDS.get(code) or _KINDS.get(code[:3], ("other", f"event code {code}"))
    if kind == "payment" and gross < 0:
        kind, note = "other", "a payment that this account made"
    began, changed = row.transaction_initiation_date, row.transaction_updated_date
    at = (changed if changed and began.timestamp() < period.since else began).timestamp()
    fee = Decimal(row.fee_amount.value) if row.fee_amount else ZERO  # PayPal signs it as we do
    return Movement(identifier(row.transaction_id), at, kind, gross, fee, money.currency_code, note=note)


def _withdrawal(movement: Movement, row: Transaction, period: Period) -> Iterator[Entry]:
    status, day = _STATUS.get(row.transaction_status, "failed"), period.day_of(movement.at)
    yield Payout(movement.id, day, -movement.gross, movement.currency, status, explanation=_NO_TIE)
    if movement.fee:
        yield replace(movement, kind="fee", gross=ZERO, note="for a withdrawal")


def _payment(row: Transaction, movement: Movement, prefixes: Collection[str], *, live: bool) -> Payment | None:
    """The report has no checkout id, which is what an order holds. So the capture's id stands in as a signature."""
    follows = row.paypal_reference_id if row.paypal_reference_id_type == "TXN" else ""
    capture = movement.id if movement.kind == "payment" else identifier(follows)
    if not (capture and row.transaction_amount) or (
        movement.kind == "other" and row.transaction_event_code[:3] != "T02"
    ):
        return None
    claim = replace(snapshot.claim(row.custom_field, row.invoice_id, prefixes), signature=capture, customer_id=0)
    amount, at = abs(movement.gross), movement.at
    return Payment("paypal", "PayPal", capture, State.CAPTURED, live, movement.currency, amount, at, at, claim=claim)


def signs(payment: Payment, order: Order) -> bool:
    """The order's transaction id alone is no proof, since the plugin may have taken it from another shop's event."""
    claim = payment.claim
    invoiced = claim.here and claim.order_id == order.id and claim.number in (order.number, str(order.id))
    return invoiced and bool(claim.signature) and claim.signature == order.transaction_id
