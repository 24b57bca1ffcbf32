"""Turns a checkout, with its authorisations, captures, refunds and disputes, into one Payment."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from msgspec.structs import replace

from sidecar.gateways.method_names import method_named
from sidecar.gateways.paypal.shapes import Checkout, DisputeRecord, Movement, Movements
from sidecar.rules.money import ZERO, total
from sidecar.rules.order import hash_key
from sidecar.rules.payment import OTHER_SHOP, Claim, Dispute, Payment, Reason, Refund, Stage, State, Sum, identifier
from sidecar.wording import NOTHING, Text, say

_CHECKOUT_LIFE = 3 * 3600
_AT_ONCE = 60  # a capture that was declined later than this had been pending
_SETTLING = 300  # the refund that ends a dispute can be dated a little after its end
_OTHERS_TURN = ("UNDER_REVIEW", "WAITING_FOR_BUYER_RESPONSE")
_CUSTOM_ID = re.compile(r"([1-9]\d{0,14})(?::(\S+))?", re.ASCII)
_FROM_CART = "pcp_customer_"
_ARRIVED = ("COMPLETED", "PARTIALLY_REFUNDED", "REFUNDED", "REVERSED")
# With these reasons PENDING means that the money did arrive, and was then frozen or taken back.
_FROZEN, _TAKEN_BACK = ("BUYER_COMPLAINT",), ("CHARGEBACK", "REFUNDED")
_DELAYED = ("ECHECK", "PENDING_REVIEW", "TRANSACTION_APPROVED_AWAITING_FUNDING")
_NEEDS = {
    "RECEIVING_PREFERENCE_MANDATES_MANUAL_ACTION": say("Accept or deny it in your PayPal account."),
    "INTERNATIONAL_WITHDRAWAL": say("Accept or deny it in your PayPal account."),
    "UNILATERAL": say("Add and confirm the email address that it was sent to in your PayPal account."),
    "VERIFICATION_REQUIRED": say("Verify your PayPal account."),
}
_REFUND: dict[str, Literal["succeeded", "failed", "cancelled"]] = {
    "COMPLETED": "succeeded",
    "FAILED": "failed",
    "CANCELLED": "cancelled",
}
_DECIDED_FOR_THE_SHOP = ("RESOLVED_SELLER_FAVOUR", "DENIED")
# RESOLVED_WITH_PAYOUT and NONE do not say who paid the buyer. If the shop did, its capture shows a reversal.
_TOOK_NOTHING = (*_DECIDED_FOR_THE_SHOP, "CANCELED_BY_BUYER", "RESOLVED_WITH_PAYOUT", "NONE")
_REASONS = {
    "MERCHANDISE_OR_SERVICE_NOT_RECEIVED": Reason.NOT_RECEIVED,
    "MERCHANDISE_OR_SERVICE_NOT_AS_DESCRIBED": Reason.NOT_AS_DESCRIBED,
    "UNAUTHORISED": Reason.UNAUTHORISED,
    "CREDIT_NOT_PROCESSED": Reason.NOT_REFUNDED,
    "DUPLICATE_TRANSACTION": Reason.PAID_TWICE,
    "PAYMENT_BY_OTHER_MEANS": Reason.PAID_TWICE,
    "INCORRECT_AMOUNT": Reason.WRONG_AMOUNT,
    "CANCELED_RECURRING_BILLING": Reason.CANCELLED,
}
_CHANNELS: dict[str, Stage] = {"INTERNAL": "claim", "EXTERNAL": "chargeback"}
_FEES = ("DISPUTE_FEE", "CHARGEBACK_FEE")


def _pending(capture: Movement, reasons: Sequence[str]) -> bool:
    return capture.status == "PENDING" and capture.status_details.reason in reasons


def arrived(movements: Movements) -> list[Movement]:
    return [c for c in movements.captures if c.status in _ARRIVED or _pending(c, _FROZEN + _TAKEN_BACK)]


def claim_of(checkout: Checkout, prefixes: Collection[str]) -> Claim:
    unit, *others = checkout.purchase_units
    found = claim(unit.custom_id, unit.invoice_id, prefixes)
    billed_by_paypal = any(capture.id == checkout.id for capture in unit.payments.captures)
    if unit.custom_id.startswith(_FROM_CART):
        return OTHER_SHOP if billed_by_paypal else found
    return Claim() if others else found


def claim(custom_id: str, invoice_id: str, prefixes: Collection[str]) -> Claim:
    """The plugin sends the order's id, which other shops have too. Only the invoice prefix tells them apart."""
    if custom_id.startswith(_FROM_CART):  # as with a saved PayPal account: it names no order and no shop
        customer = _CUSTOM_ID.fullmatch(custom_id.removeprefix(_FROM_CART))  # a guest has a session's id instead
        return Claim(by_plugin=True, here=True, customer_id=int(customer[1]) if customer else 0)
    if not (named := _CUSTOM_ID.fullmatch(custom_id)):
        return Claim()
    if named[2]:
        return Claim(number=named[1], key_hash=hash_key(named[2]))
    invoice_prefix = max(filter(invoice_id.startswith, prefixes), key=len, default="")
    if invoice_id and prefixes and not invoice_prefix:
        return OTHER_SHOP
    number = identifier(invoice_id.removeprefix(invoice_prefix)) if invoice_prefix else ""
    # With the prefix "AB", the invoice "ABC-12" may be of another shop, whose prefix is "ABC-".
    here = number.isdecimal() or bool(invoice_id and not invoice_prefix[-1:].isalnum())
    return Claim(order_id=int(named[1]), number=number, by_plugin=True, here=here)


def _stage(checkout: Checkout) -> tuple[State, Sequence[Movement]]:
    """The state, and the movements that put it there."""
    movements = checkout.movements
    if captured := arrived(movements):
        return State.CAPTURED, captured
    if pending := [c for c in movements.captures if c.status == "PENDING"]:
        return State.UNDERWAY, pending
    if alive := [a for a in movements.authorizations if a.status in ("CREATED", "PENDING")]:
        return State.AUTHORISED, [max(alive, key=lambda a: a.created_at)]  # a renewed one replaces the first
    if not (tried := movements.captures or movements.authorizations):
        return (State.DECLINED if checkout.status == "VOIDED" else State.OPEN), ()
    last = max(tried, key=lambda movement: movement.created_at)
    was_promised = last.status_details.reason in _DELAYED or last.updated_at > last.created_at + _AT_ONCE
    refused = last.status in ("DECLINED", "DENIED", "FAILED") and not was_promised
    return (State.DECLINED if refused else State.FAILED), [last]


def _stage_of(record: DisputeRecord) -> Stage:
    """PayPal calls every stage after the inquiry a chargeback or an appeal, even where no bank is involved."""
    if record.dispute_life_cycle_stage == "INQUIRY":
        return "inquiry"
    return _CHANNELS.get(record.dispute_channel, "") if record.dispute_life_cycle_stage else ""


def _debited(record: DisputeRecord, reasons: Sequence[str]) -> Sum | None:
    """What the shop has paid for these reasons, less what it got back. A hold is not listed, so none is unknown."""
    ours = [m for m in record.money_movements if m.affected_party == "SELLER" and m.reason in reasons]
    sums = [(m.amount.amount * (1 if m.type == "DEBIT" else -1), m.amount.currency_code) for m in ours if m.amount]
    net = total(amount for amount, _ in sums)
    return Sum(net, sums[0][1]) if net > 0 and len({currency for _, currency in sums}) == 1 else None


def _dispute(record: DisputeRecord, paid: Decimal, currency: str, refunds: Sequence[Refund]) -> Dispute:
    opened_at, changed_at = record.create_time.timestamp(), record.update_time.timestamp()
    stake = record.dispute_outcome.amount_refunded or record.dispute_amount
    amount = min(paid, stake.amount) if stake and stake.currency_code == currency else paid
    opened = Dispute(
        record.dispute_id,
        amount,
        "open",
        opened_at,
        opened_at,
        reason=_REASONS.get(record.reason, Reason.UNKNOWN),
        stage=_stage_of(record),
        taken=_debited(record, ("DISPUTE_SETTLEMENT",)),
        fee=_debited(record, _FEES),
    )
    if record.status != "RESOLVED":
        due = record.seller_response_due_date.timestamp() if record.seller_response_due_date else None
        return replace(opened, respond_by=due, answered=record.status in _OTHERS_TURN)
    # A seller who gives in makes one refund or several, and that money must not be counted twice.
    made = sorted((r for r in refunds if r.state in ("succeeded", "pending")), key=lambda r: r.created_at)
    # If refunds and the dispute together exceed the payment, they are the same money, however late the refunds came.
    overlap = total(r.amount for r in made) + amount > paid
    during = [
        r.amount for r in made if opened_at < r.created_at and (overlap or r.created_at <= changed_at + _SETTLING)
    ]
    refunded = amount in (*during, *accumulate(during))
    outcome = record.dispute_outcome.outcome_code
    return replace(
        opened,
        state="won" if refunded or outcome in _TOOK_NOTHING else "lost",
        changed_at=changed_at,
        refunded=refunded and outcome not in _DECIDED_FOR_THE_SHOP,
    )


def _reversal(captures: Sequence[Movement], refunds: Sequence[Refund], disputes: Sequence[Dispute]) -> list[Dispute]:
    """Money that is gone from a capture though no refund or dispute accounts for it."""
    gone = [c for c in captures if c.status in ("REFUNDED", "REVERSED") or _pending(c, _TAKEN_BACK)]
    left = total(c.amount.amount for c in gone) - total(
        r.amount for r in refunds if r.state in ("succeeded", "pending")
    )
    if left <= 0 or any(dispute.state != "won" for dispute in disputes):
        return []
    return [Dispute(f"{gone[0].id}-reversal", left, "lost", gone[0].updated_at, gone[0].updated_at)]


def _details(checkout: Checkout, current: Sequence[Movement]) -> dict[str, str]:
    details = {"intent": checkout.intent, "source": next(iter(checkout.payment_source), "")}
    if current:
        fee, net = (b := current[0].seller_receivable_breakdown).paypal_fee, b.net_amount
        if len(current) == 1 and fee and net and fee.currency_code == current[0].amount.currency_code:
            details |= {"gross_amount": current[0].amount.value, "paypal_fee": fee.value, "net_amount": net.value}
    return {name: value for name, value in details.items() if value}


def _amount(checkout: Checkout, current: Sequence[Movement]) -> tuple[Decimal, str]:
    """Of the movements that count or, while there are none, of what the checkout asks for."""
    sums = [movement.amount for movement in current] or [unit.amount for unit in checkout.purchase_units]
    currency = sums[0].currency_code
    return total(money.amount for money in sums if money.currency_code == currency), currency


def _refund(made: Movement) -> Refund:
    return Refund(made.id, made.amount.amount, _REFUND.get(made.status, "pending"), made.created_at, made.updated_at)


def _is_frozen(current: Sequence[Movement], disputes: Sequence[Dispute]) -> bool:
    """PayPal can freeze the money before it lists the dispute, and the parcel must wait from the freeze."""
    return any(_pending(capture, _FROZEN) for capture in current) and all(d.state == "won" for d in disputes)


def _changed_at(current: Sequence[Movement], created_at: float, *, amended: bool) -> float:
    """A refund or a dispute moves a capture's update time too, so an `amended` one is dated by its creation."""
    return max((movement.created_at if amended else movement.updated_at for movement in current), default=created_at)


def _authorised_before_capture(movements: Movements, state: State) -> Decimal:
    return movements.authorizations[-1].amount.amount if movements.authorizations and state is State.CAPTURED else ZERO


def _lapses_at(state: State, current: Sequence[Movement]) -> float | None:
    expires = current[0].expiration_time if state is State.AUTHORISED else None
    return expires.timestamp() if expires else None


def _needs(state: State, current: Sequence[Movement]) -> Text:
    """What the owner must do at PayPal before a pending payment can arrive."""
    reasons = [capture.status_details.reason for capture in current] if state is State.UNDERWAY else []
    return next((_NEEDS[reason] for reason in reasons if reason in _NEEDS), NOTHING)


def payment(
    checkout: Checkout, records: Sequence[DisputeRecord], *, live: bool, prefixes: Collection[str], read_at: float
) -> Payment:
    movements, (state, current) = checkout.movements, _stage(checkout)
    amount, currency = _amount(checkout, current)
    refunds = [_refund(refund) for refund in movements.refunds]
    disputes = [_dispute(record, amount, currency, refunds) for record in records]
    disputes += _reversal(arrived(movements), refunds, disputes)
    frozen, authorised = _is_frozen(current, disputes), _authorised_before_capture(movements, state)
    every = (*movements.captures, *movements.authorizations, *movements.refunds)
    began = checkout.create_time.timestamp() if checkout.create_time else 0
    # The checkout's own time is the last resort: a checkout begun from the cart is older than its order.
    created_at = min((movement.created_at for movement in every), default=began or read_at)
    return Payment(
        gateway="paypal",
        title="PayPal",
        id=checkout.id,
        state=state,
        live=live,
        currency=currency,
        amount=amount,
        created_at=created_at,
        changed_at=_changed_at(current, created_at, amended=bool(refunds or disputes or frozen)),
        read_at=read_at,
        # Refunds too: the plugin writes a refund's id over the order's transaction id.
        aliases=tuple(movement.id for movement in every if movement.id != checkout.id),
        claim=claim_of(checkout, prefixes),
        refunds=tuple(refunds),
        disputes=tuple(disputes),
        was_authorised=bool(authorised),
        released=max(ZERO, authorised - amount),
        open_until=began + _CHECKOUT_LIFE if began and state is State.OPEN else 0,
        shown_as=current[0].id if current else "",
        review="open" if frozen else "",
        lapses_at=_lapses_at(state, current),
        saves_method=any(source.attributes.vault for source in checkout.payment_source.values()),
        method=method_named(next(iter(checkout.payment_source), "")),
        needs=_needs(state, current),
        details=_details(checkout, current),
    )
