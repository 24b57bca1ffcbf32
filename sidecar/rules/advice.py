"""Makes a case's advice fit its facts. Advice that would lose the shop money is worse than none."""

from collections.abc import Iterable

from msgspec.structs import replace

from sidecar.rules.cases import KINDS, Problem, advice_for
from sidecar.rules.facts import HoldState
from sidecar.rules.money import ZERO, show, show_sum
from sidecar.rules.payment import Payment
from sidecar.rules.purchase import Purchase

_WAIT_FOR_THE_DISPUTE = "Give no money back until the open dispute has ended, or you may lose it twice."
_UNWANTED_MONEY = (
    "wrong_amount",
    "paid_twice",
    "paid_offline_too",
    "paid_after_cancel",
    "not_applied",
    "paid_but_not_placed",
)


def safe_in_a_dispute(problem: Problem, payments: Iterable[Payment]) -> Problem:
    disputed = any(payment.disputed for payment in payments)
    return replace(problem, advice=_WAIT_FOR_THE_DISPUTE) if disputed and KINDS[problem.kind].may_refund else problem


def advise(purchase: Purchase, problem: Problem) -> Problem:
    fitting = _ADVISERS.get(problem.kind)
    advised = replace(problem, advice=fitting(purchase, problem)) if fitting else problem
    return safe_in_a_dispute(_with_a_later_order_in_mind(purchase, advised), purchase.facts.payments)


def _with_a_later_order_in_mind(purchase: Purchase, problem: Problem) -> Problem:
    """A plugin that reuses an order's payment or checkout for a later order may credit the money to the first."""
    rival = purchase.facts.rivals.get(problem.payment)
    if not rival or problem.kind not in _UNWANTED_MONEY:
        return problem
    cancel = " and cancel this order" if problem.kind == "wrong_amount" else ""
    return replace(
        problem,
        advice=f"Unpaid order #{rival.number} shares this payment's checkout and has its amount. If the buyer meant "
        f"that one, detach the payment{cancel}. Attach it to #{rival.number} unless it goes there by itself. "
        f"Otherwise: {advice_for(problem.kind, problem.advice)}",
    )


def _gone_out(purchase: Purchase) -> bool:
    """Whether the goods may have left already."""
    order = purchase.order
    return order.status == "completed" or order.completed_at is not None or (order.custom and order.paid)


def _about_the_parcel(purchase: Purchase, problem: Problem) -> str:
    order, hold = purchase.order, purchase.hold(problem.key) or purchase.hold(f"review:{problem.key}")
    to_ship = order.status in ("processing", "on-hold") and not _gone_out(purchase)
    decided = hold and hold.state is HoldState.LIFTED
    if not to_ship or decided or problem.payment not in purchase.balance.keys:
        return ""
    # A marketplace's vendors ship from their own sub-orders, and a hold on the parent may not reach those.
    family = purchase.facts.family
    parts = family.sub_orders if family and family.parent.order.id == order.id else ()
    going = " and ".join(f"#{part.order.number}" for part in parts if part.order.status == "processing")
    return " Keep the parcel back." + (f" Tell whoever ships its sub-orders too: {going}." if going else "")


def _dispute(purchase: Purchase, problem: Problem) -> str:
    return problem.advice + _about_the_parcel(purchase, problem)


def _review(purchase: Purchase, problem: Problem) -> str:
    return "Approve or refund the payment at the gateway." + _about_the_parcel(purchase, problem)


def _dispute_lost(purchase: Purchase, problem: Problem) -> str:
    if problem.currency != purchase.order.currency or not purchase.order.paid_at:
        return "Ask the buyer to pay, or cancel the order. Send no money back: the buyer has had it."
    if any(p.net_amount >= (problem.amount or 0) and p.currency == problem.currency for p in purchase.balance.surplus):
        return "Record nothing: another payment covers the loss. Refund only what the case about that payment says."
    nothing_left = not purchase.balance.net and not _gone_out(purchase)
    order = purchase.order
    amount = show(min(problem.amount or order.total, order.total - order.refunded), problem.currency)
    record = f'In wp-admin, record {amount} with "Refund manually"'
    return f"{record}, which moves no money{', or cancel the order' if nothing_left else ''}."


def _wrong_amount(purchase: Purchase, problem: Problem) -> str:
    balance = purchase.balance
    gap = show(abs(balance.difference), purchase.order.currency)
    if not purchase.wrong_amount and purchase.order.paid:
        return "What was paid has been lost in a dispute. Ask the buyer to pay, or cancel the order."
    if not purchase.wrong_amount:
        return "The money is not in yet. Correct the order's total, or ask the buyer for the rest."
    if purchase.unconfirmed_rest:
        return "First see to that payment's case: confirm it if it is this order's, and dismiss it if not."
    if balance.other_currency:
        return "Accept the amount, or refund the payment and ask for it in the order's currency."
    if (too_much := balance.net - purchase.order.total) > 0:
        surplus = show(too_much, purchase.order.currency)
        return f"Refund the {surplus} that was paid too much, at the gateway and not in wp-admin. Or accept the amount."
    if balance.difference > 0:  # a gateway's plugin records any refund on the order, that of a surplus too
        return f"The surplus has gone back, so send no more. In wp-admin, take {gap} off the order's refund records."
    return f"Collect the missing {gap}, or accept the amount" + ("." if _gone_out(purchase) else ", or refund it.")


def _paid_twice(purchase: Purchase, problem: Problem) -> str:
    surplus = [payment for payment in purchase.balance.surplus if payment.net_amount]
    amount = show(problem.amount, problem.currency) if problem.amount else ""
    if any(payment.currency != problem.currency for payment in surplus):
        amount = show_sum((payment.net_amount, payment.currency) for payment in surplus)
    which = " and ".join(f"{payment.title} payment {payment.shown_as or payment.id}" for payment in surplus)
    return f"Refund {amount} of {which} at the gateway, not in wp-admin."


def shortfall(purchase: Purchase) -> str:
    """What someone who reinstates the order must know."""
    balance, order = purchase.balance, purchase.order
    if balance.other_currency:
        return " It was paid in another currency."
    missing = order.total - order.refunded - balance.net
    return f" It is {show(missing, order.currency)} short." if missing > 0 and not purchase.paid_in_full else ""


def _set_aside(purchase: Purchase, problem: Problem) -> str:
    order = purchase.order
    if order.refunds and order.status == "cancelled":
        shown = f"The store shows {show(order.refunded, order.currency)} as refunded already."
        return f"{shown} If the buyer has had all that is theirs, dismiss this. If not, refund only what is still owed."
    if _gone_out(purchase):
        return (
            "It was completed before. If the goods have gone, set it to completed again. If they came back, refund it."
        )
    return f"{shortfall(purchase)} Reinstate the order, or refund the payment.".strip()


def _no_money(purchase: Purchase, problem: Problem) -> str:
    return "Find the money, or ask the buyer to pay." if _gone_out(purchase) else ""


def _refund_unmatched(purchase: Purchase, problem: Problem) -> str:
    if (owed := purchase.balance.difference or problem.amount or ZERO) <= 0:
        return "The customer has had more than the store shows. Correct the records in wp-admin, and send no more."
    owed = min(owed, problem.amount or owed)
    made = {r.amount for payment in purchase.balance.kept for r in payment.refunds if r.state == "succeeded"}
    if all(record.amount in made for record in purchase.balance.refunds.unexplained):
        restore = " and restore the order's status" if purchase.order.status == "refunded" else ""
        return (
            f"One refund may have been recorded twice. If so, delete the second record in wp-admin{restore}. "
            f"Send {show(owed, purchase.order.currency)} more only if the customer is still owed a second refund."
        )
    advice = f"If not, refund {show(owed, purchase.order.currency)} at the gateway, or correct the record in wp-admin."
    return f"Was the customer repaid another way? {advice}"


def _lapsing(purchase: Purchase, problem: Problem) -> str:
    return "The order has gone ahead, so capture the payment at the gateway in time." if purchase.order.paid else ""


_ADVISERS = {
    "dispute": _dispute,
    "review": _review,
    "dispute_lost": _dispute_lost,
    "wrong_amount": _wrong_amount,
    "paid_twice": _paid_twice,
    "paid_after_cancel": _set_aside,
    "not_applied": _set_aside,
    "no_money": _no_money,
    "refund_unmatched": _refund_unmatched,
    "lapsing": _lapsing,
}
