"""Every write that the sidecar may make to an order. These rows are what runs, and the docs are printed from them."""

from collections.abc import Callable, Iterator
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules import detachment, reinstatement
from sidecar.rules.facts import Action, ActionKind, Hold, HoldState
from sidecar.rules.holds import SHORT
from sidecar.rules.money import show, shows_as, total
from sidecar.rules.order import Effect
from sidecar.rules.payment import Payment, Refund, State
from sidecar.rules.purchase import UNPAID, Position, Purchase
from sidecar.wording import NOTHING, Text, say, sentences


class Change(Struct, frozen=True):
    """One occasion for a transition."""

    key: str
    reason: Text
    payment: Payment
    at: float  # when its cause arose
    amount: Decimal | None = None  # if not the payment's
    hold: Hold | None = None  # the one that it places
    not_before: float = 0  # until then a plugin may still make the same change
    takes_back: tuple[str, ...] = ()  # as in Action


# The conditions.


def _pay(purchase: Purchase, reason: Text) -> Change:
    balance = purchase.balance
    payment = balance.kept[0]
    amount = total(p.amount for p in purchase.own_kept if p.currency == payment.currency)
    return Change(payment.key, reason, payment, balance.changed_at, amount)


def paid_in_full(purchase: Purchase) -> Iterator[Change]:
    if purchase.paid_in_full and purchase.balance.stands:
        yield _pay(purchase, say("{payment} succeeded.", payment=purchase.balance.label))


def accepted(purchase: Purchase) -> Iterator[Change]:
    if purchase.wrong_amount and purchase.balance.stands:
        paid, due = purchase.balance.shown, purchase.total
        change = _pay(purchase, say("A person accepted {amount} for this order of {total}.", amount=paid, total=due))
        yield replace(change, key=SHORT) if purchase.order.paid else change


def reinstated(purchase: Purchase) -> Iterator[Change]:
    balance = purchase.balance
    if balance.stands:
        reason = say("A person reinstated the order, for which {payment} stands.", payment=balance.net_label)
        is_unrefundable = purchase.order.ever_paid and purchase.obstacle(balance.kept[0])
        warning = _refund_at_the_gateway(balance.kept[0]) if is_unrefundable else ""
        yield _pay(purchase, sentences(reason, shortfall(purchase), warning))


def shortfall(purchase: Purchase) -> Text:
    """What someone who reinstates the order must know."""
    balance, order = purchase.balance, purchase.whole
    if balance.other_currency:
        return say("It was paid in another currency.")
    missing = order.total - order.refunded - balance.net
    if missing > 0 and not purchase.paid_in_full:
        return say("It is {amount} short.", amount=show(missing, order.currency))
    return NOTHING


def _refund_at_the_gateway(payment: Payment) -> Text:
    return say("Any refund must be made at {gateway}.", gateway=payment.title)


def timed_out(purchase: Purchase) -> Iterator[Change]:
    if reinstatement.applies(purchase):
        reason = say(
            "The unpaid-order timer had cancelled it, but {payment} succeeded and the stock is there.",
            payment=purchase.balance.label,
        )
        yield _pay(purchase, reason)


def under_way(purchase: Purchase) -> Iterator[Change]:
    balance, holds = purchase.balance, {(c.kind, c.payment.key): c.hold() for c in purchase.causes if c.stands}
    if purchase.waits_for_money:
        payment = awaited(purchase)
        reason, hold = stage(payment), holds["under_way", payment.key]
        yield Change(payment.key, reason, payment, payment.changed_at, hold=hold)
    elif purchase.paid_in_full and balance.in_review and not balance.disputed:
        payment = next(payment for payment in balance.kept if payment.review == "open")
        reason, hold = say("{payment} is in fraud review.", payment=balance.label), holds["review", payment.key]
        yield Change(payment.key, reason, payment, payment.changed_at, hold=hold)


def awaited(purchase: Purchase) -> Payment:
    return max(purchase.balance.promised, key=lambda p: (bool(p.ids & purchase.meta(p).ids), p.changed_at))


def stage(payment: Payment) -> Text:
    if payment.state is State.AUTHORISED:
        return say("{payment} is authorised, and not yet captured.", payment=payment.label)
    return say("{payment} is under way.", payment=payment.label)


def paid_with(purchase: Purchase) -> Text:
    paid = purchase.balance.net_label
    return say("The order's total is {total}, but it was paid with {payment}.", total=purchase.total, payment=paid)


def in_doubt(purchase: Purchase) -> Iterator[Change]:
    """A hold is placed once for each cause: whoever ends it can see why it was there."""
    order = purchase.order
    for cause in (cause for cause in purchase.causes if cause.stands and not purchase.hold(cause.key)):
        payment = cause.payment
        if cause.kind == "amount" and purchase.mismatch == "short":
            reason = paid_with(purchase)
        elif cause.kind == "dispute" and order.paid and payment.is_debit and not payment.disputed:
            reason = say("The buyer's bank returned {payment}.", payment=payment.label)
        elif cause.kind == "dispute" and (order.paid or payment.disputed):
            reason = say("{payment} is disputed.", payment=payment.label)
        elif cause.kind == "review" and order.paid:
            reason = say("{payment} is in fraud review.", payment=payment.label)
        else:
            continue
        at = max(cause.at, order.paid_at or 0)  # an old doubt is news on an order that has only now gone ahead
        yield Change(cause.key, reason, payment, at, hold=cause.hold(order.status if order.paid else ""))


def failed(purchase: Purchase) -> Iterator[Change]:
    for payment in purchase.failed_payments:
        if not purchase.facts.done.get(f"fail:{payment.key}"):
            reason = say("{payment} failed for good.", payment=payment.label)
            yield Change(payment.key, reason, payment, payment.changed_at)


def end_of_hold(purchase: Purchase) -> Change:
    balance, causes = purchase.balance, {hold.cause for hold in purchase.active_holds}
    disputes = [dispute for payment in purchase.facts.payments for dispute in payment.disputes]
    last = max(disputes, key=lambda dispute: dispute.changed_at, default=None)
    if last and not any(last in payment.disputes for payment in balance.kept):
        reason = say("{payment} covers the order, and is not the payment that was disputed.", payment=balance.label)
    elif last and last.state == "lost":
        reason = say(
            "The loss in the dispute on {payment} is accounted for, and {amount} is left.",
            payment=balance.label,
            amount=balance.shown,
        )
    elif "amount" in causes or not causes & {"dispute", "review"}:
        in_full = say("The order is now paid in full, by {payment}.", payment=balance.label)
        # A person may have accepted less.
        reason = in_full if balance.exact or balance.settled else paid_with(purchase)
    elif last and last.outcome == "refunded":
        reason = say(
            "The dispute on {payment} ended with your refund, and {amount} is left.",
            payment=balance.label,
            amount=balance.shown,
        )
    elif last:
        reason = say("The dispute on {payment} ended in your favour.", payment=balance.label)
    else:
        reason = say("The fraud review on {payment} ended in your favour.", payment=balance.label)
    at = max(balance.changed_at, last.changed_at if last else 0)
    return Change(last.round if last else balance.kept[0].key, reason, balance.kept[0], at)


def cleared(purchase: Purchase) -> Iterator[Change]:
    if purchase.releases_itself:
        yield end_of_hold(purchase)


def released(purchase: Purchase) -> Iterator[Change]:
    change = end_of_hold(purchase)
    yield replace(change, reason=sentences(change.reason, say("A person released the order.")))


def refund_change(payment: Payment, refund: Refund, amount: Decimal) -> Change:
    given = show(refund.amount, payment.currency)
    reason = say("{amount} was refunded at {gateway} ({id}).", amount=given, gateway=payment.title, id=refund.id)
    return Change(refund.id, reason, payment, refund.changed_at, amount)


def _refunded(*, whole: bool, again: bool = False) -> Callable[[Purchase], Iterator[Change]]:
    def condition(purchase: Purchase) -> Iterator[Change]:
        left = purchase.order.total - purchase.order.refunded
        # Of combined orders, only a person knows which one a refund is for.
        for payment, refund, amount in () if purchase.facts.combination else purchase.missing_records:
            fits = shows_as(amount, left) if whole else amount < left and not shows_as(amount, left)
            if fits and purchase.had_record(refund) == again:
                # WooCommerce itself refuses a second record of all that is left.
                yield replace(refund_change(payment, refund, amount), not_before=0 if whole else refund.retried_until)

    return condition


def misnamed(purchase: Purchase) -> Iterator[Change]:
    for extra in purchase.misnamed:
        kept, at = purchase.balance.kept[0], max(payment.changed_at for payment in purchase.balance.surplus)
        reason = say(
            "{kept} is kept, so that refunding {surplus} leaves the order as it is.",
            kept=kept.label,
            surplus=extra.label,
        )
        yield Change(f"{kept.key}:{extra.key}", reason, kept, at)


def claimed_by_another(purchase: Purchase) -> Iterator[Change]:
    order, balance, facts = purchase.order, purchase.balance, purchase.facts
    paying = (*balance.kept, *(balance.promised if balance.rest_is_coming else ()))
    # An id that we cannot place may be a payment at a gateway that is not in the config.
    placed = not order.transaction_id or any(order.transaction_id in p.ids for p in facts.payments)
    claimed = set(facts.claimed_by) - {payment.gateway for payment in paying}
    paid = purchase.verified and balance.net and not facts.shared
    # The money is right either way, so an order from before the first start is not worth a case.
    if claimed and placed and paid and not purchase.is_history(balance.changed_at):
        kept = balance.kept[0]
        reason = say(
            "{payment} paid for it, but another gateway's plugin still treated the order as its own.",
            payment=kept.label,
        )
        if kept.obstacle and order.transaction_id not in kept.ids:
            reason = sentences(reason, _refund_at_the_gateway(kept))
        yield Change(kept.key, reason, kept, balance.changed_at)


def _linked_to_it(purchase: Purchase) -> list[Payment]:
    """The payments that pay for the order and whose ids it may hold, since they are no other order's."""
    balance = purchase.balance
    return [payment for payment in (*balance.kept, *balance.promised) if payment.key not in purchase.facts.shared]


def _names_a_detached_payment(*, has_its_own: bool) -> Callable[[Purchase], Iterator[Change]]:
    def condition(purchase: Purchase) -> Iterator[Change]:
        order, facts = purchase.order, purchase.facts
        in_use = order.paid or purchase.position is Position.AWAITING
        paying = _linked_to_it(purchase) if in_use else ()
        own = next((payment for payment in paying if not purchase.obstacle(payment)), None)
        for detached in facts.detached if bool(own) == has_its_own else ():
            if ids := detachment.ids_left_on(order, detached, facts):
                reason = say(
                    "{payment} is not this order's, so a refund of this order must not reach it.",
                    payment=detached.label,
                )
                yield Change(f"without:{detached.key}", reason, own or detached, facts.now, takes_back=ids)

    return condition


def attached_again(purchase: Purchase) -> Iterator[Change]:
    facts = purchase.facts
    for payment in () if purchase.order.transaction_id else _linked_to_it(purchase):
        if facts.done.get(f"unlink:without:{payment.key}"):
            reason = sentences(
                say("{payment} was detached, and is this order's again.", payment=payment.label),
                _refund_at_the_gateway(payment) if purchase.obstacle(payment) else "",
            )
            yield Change(f"again:{payment.key}", reason, payment, facts.now)


def _needs_relay(purchase: Purchase, payment: Payment) -> bool:
    # The plugin compares no amounts, and dates the order paid even on an authorisation.
    fits = not payment.promised or purchase.balance.rest_is_coming
    # The buyer could relay too, so the guard lets none through to an order that has been paid before.
    return bool(payment.relay_id and purchase.obstacle(payment)) and fits and not purchase.order.ever_paid


# The table.


class Target(Struct, frozen=True):
    """Where a transition leads, and what is written to get there."""

    kind: ActionKind
    name: str
    status: Callable[[Purchase], str] | None = None
    set_paid: bool = False
    payment_ids: bool = False
    record: bool = False
    relay: bool = False  # the gateway's plugin makes the change, on a webhook that the sidecar passes to it
    renewals: bool = False  # whether it is safe on a subscription's renewal order
    effects: tuple[Effect, ...] = ()  # what a gateway's plugin may answer by moving money


def _payable_status(purchase: Purchase) -> str:
    # set_paid does nothing to a held or cancelled order, and "processing" skips the payment's completion.
    return "" if purchase.order.status in ("pending", "failed") else "pending"


def _pending_status(purchase: Purchase) -> str:
    return "" if purchase.order.status == "pending" else "pending"


def _earlier_status(purchase: Purchase) -> str:
    known = (hold.return_to for hold in purchase.active_holds if hold.return_to)
    return next(known, "completed" if purchase.order.completed_at else "processing")


_PAYS: tuple[Effect, ...] = ("marked paid",)
PAID = Target("pay", "paid", _payable_status, set_paid=True, payment_ids=True, renewals=True, effects=_PAYS)
AWAITING = Target("await", "awaiting", lambda _: "on-hold", payment_ids=True)
HELD_UNPAID = Target("hold", "awaiting", lambda _: "on-hold", payment_ids=True)
HELD = Target("hold", "held after payment", lambda _: "on-hold")
FAILED = Target("fail", "failed", lambda _: "failed")
RELEASED = Target("release", "its earlier status", _earlier_status, payment_ids=True, effects=_PAYS)
REFUNDED = Target(
    "refund", "refunded, with a refund record", record=True, effects=("refund recorded", "marked refunded")
)
PART_REFUNDED = Target(
    "refund", "the same, with a refund record", record=True, renewals=True, effects=("refund recorded",)
)
RELINKED = Target("link", "the same, naming the kept payment", payment_ids=True, renewals=True)
DETACHED = Target("link", "the same, under the method that paid", payment_ids=True, renewals=True)
UNLINKED = Target("unlink", "the same, without that payment's ids", renewals=True)
# What takes a target's place where only the plugin can record the payment.
_RELAYED = {
    PAID: Target("pay", "paid, by the plugin", _pending_status, relay=True, renewals=True, effects=_PAYS),
    AWAITING: Target("await", "on-hold, by the plugin", _pending_status, relay=True, effects=_PAYS),
}


class Transition(Struct, frozen=True):
    sources: tuple[Position, ...]
    target: Target
    condition: Callable[[Purchase], Iterator[Change]]
    only_when: str
    choice: str = ""  # what a person must have chosen on a case
    urgent: bool = False  # it does not give the plugin a head start
    has_case: bool = False  # its cause has a case of its own, so a refusal needs no second one

    def changes(self, purchase: Purchase) -> Iterator[Change]:
        """A row and its relayed twin never both apply."""
        for change in self.condition(purchase):
            if not (self.target in _RELAYED or self.target.relay) or (
                self.target.relay == _needs_relay(purchase, change.payment)
            ):
                yield change

    def action(self, purchase: Purchase, change: Change, case: tuple[str, str] | None) -> Action:
        order, target, payment = purchase.order, self.target, change.payment
        goes_ahead = target.kind in ("pay", "release")
        ended = (replace(h, state=HoldState.RELEASED, ended_at=purchase.facts.now) for h in purchase.active_holds)
        to_be_saved = payment.saves_method or purchase.meta(payment).saves_method
        overtakes_plugin = purchase.memory.plugin and not order.renewal and order.status != "on-hold"
        return Action(
            target.kind,
            f"{target.kind}:{change.key}",
            change.reason,
            payment.key,
            payment.amount if change.amount is None else change.amount,
            payment.currency,
            was=order.status,
            status=target.status(purchase) if target.status else "",
            set_paid=target.set_paid,
            payment_ids=target.payment_ids and payment.key not in purchase.facts.shared,
            relay=payment.relay_id if target.relay else "",
            refund=change.key if target.record else "",
            takes_back=change.takes_back,
            case=case,
            holds=(change.hold,) if change.hold else tuple(ended) if goes_ahead else (),
            # Without the guard, an edit can overtake a relay. The next look compares the amounts again.
            verifies=purchase.balance.keys if goes_ahead and (self.choice or not target.relay) else (),
            unsaved=target in (PAID, AWAITING) and to_be_saved and overtakes_plugin,
            total=order.total,
        )


_OPEN = (Position.PENDING, Position.FAILED)
_SET_ASIDE = (Position.ON_HOLD, Position.CANCELLED, Position.REOPENED)
REFUNDABLE = (Position.PROCESSING, Position.COMPLETED, Position.HELD, Position.REFUNDED)
_ANY_PAID = (*REFUNDABLE, Position.CUSTOM)
_ANY_PLACED = (*UNPAID, *_SET_ASIDE, *_ANY_PAID)
_STANDS = "the money still stands"
_DELETED = "the refund's record was deleted"


def _with_relays(*rows: Transition) -> tuple[Transition, ...]:
    table = []
    for row in rows:
        table.append(row)
        if relayed := _RELAYED.get(row.target):
            table.append(replace(row, target=relayed))
    return tuple(table)


# One write at a time, so an earlier row goes first.
TABLE = _with_relays(
    Transition(UNPAID, PAID, accepted, _STANDS, choice="accept"),
    Transition(_SET_ASIDE, PAID, reinstated, _STANDS, choice="reinstate"),
    Transition((Position.HELD,), RELEASED, accepted, _STANDS, choice="accept"),
    Transition((Position.HELD,), RELEASED, released, "the hold's cause has ended", choice="release"),
    Transition(_ANY_PAID, PART_REFUNDED, _refunded(whole=False, again=True), _DELETED, choice="record"),
    Transition(REFUNDABLE, REFUNDED, _refunded(whole=True, again=True), _DELETED, choice="record"),
    Transition(UNPAID, PAID, paid_in_full, "it is paid in full, with no open dispute or fraud review"),
    Transition(
        (Position.CANCELLED,),
        PAID,
        timed_out,
        "it was paid [after the timer](#money-after-the-unpaid-order-timer) cancelled it, and you allow that",
    ),
    Transition(_OPEN, AWAITING, under_way, "the money is authorised, in fraud review, or on its way"),
    Transition(_OPEN, HELD_UNPAID, in_doubt, "the money falls short, or is disputed", has_case=True),
    Transition(
        (Position.PROCESSING,),
        HELD,
        in_doubt,
        "the money was short when the order was marked paid, or is disputed or in fraud review",
        urgent=True,
        has_case=True,
    ),
    Transition(
        (Position.PENDING, Position.AWAITING),
        FAILED,
        failed,
        "the current delayed payment or authorisation failed for good, and no other attempt is alive",
    ),
    Transition(
        (Position.HELD,), RELEASED, cleared, "the sidecar held it, and the dispute was won or the review approved"
    ),
    Transition(_ANY_PAID, PART_REFUNDED, _refunded(whole=False), "a partial refund has no record"),
    Transition(REFUNDABLE, REFUNDED, _refunded(whole=True), "a refund of all that is left has no record"),
    Transition(
        _ANY_PAID,
        RELINKED,
        misnamed,
        "it is paid twice, and names the surplus payment",
        urgent=True,
        has_case=True,
    ),
    Transition(
        (Position.AWAITING, *_ANY_PAID),
        RELINKED,
        _names_a_detached_payment(has_its_own=True),
        "it names a payment that you detached, and has another of its own",
        urgent=True,
    ),
    Transition(
        _ANY_PLACED,
        UNLINKED,
        _names_a_detached_payment(has_its_own=False),
        "it names a payment that you detached",
        urgent=True,
    ),
    Transition(
        (Position.ON_HOLD, *_ANY_PAID), DETACHED, attached_again, "you attached a detached payment again", urgent=True
    ),
    Transition(_ANY_PAID, DETACHED, claimed_by_another, "the plugin of a gateway that did not pay still claims it"),
)
