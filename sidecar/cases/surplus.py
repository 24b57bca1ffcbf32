"""An order is paid, and the gateways hold more than it needs."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace

from sidecar.cases.amounts import advice_on_too_much
from sidecar.cases.choices import ACCEPT, COMBINE, CONFIRM
from sidecar.cases.kind import Kind, after_staff
from sidecar.rules.facts import Memory
from sidecar.rules.money import show, show_sum, total
from sidecar.rules.order import OFFLINE_METHODS
from sidecar.rules.payment import Payment
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.wording import Text, listing, say, sentences

_TIME_TO_REFUND = 86400


def _surplus(purchase: Purchase) -> list[Payment]:
    return [payment for payment in purchase.balance.surplus if payment.net_amount]


def _is_for_cash_or_a_transfer(purchase: Purchase) -> bool:
    return not purchase.balance.kept and purchase.order.method in OFFLINE_METHODS


def _last_paid_at(purchase: Purchase) -> float:
    return max(payment.changed_at for payment in purchase.balance.surplus)


class PaidTwice(Kind):
    name = "paid_twice"
    title = say("Paid twice")
    advice = say("Refund the surplus payment at the gateway, not in wp-admin.")
    choices = (COMBINE,)
    may_refund = unwanted_money = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if not (surplus := _surplus(purchase)) or _is_for_cash_or_a_transfer(purchase):
            return
        first, at, amount = surplus[0], _last_paid_at(purchase), _to_give_back(purchase, surplus)
        disputed = any(payment.disputed for payment in (*purchase.balance.kept, *surplus))
        yield cls.about(
            first,
            cls._text(purchase, surplus, disputed=disputed),
            fingerprint=" ".join(payment.key for payment in surplus) + " disputed" * disputed,
            amount=amount,
            at=at,
            # A smaller second payment may be an upsell whose line is about to be added.
            not_before=0 if first.amount == purchase.order.total else at + purchase.grace,
            advice=cls._advice(purchase, surplus, amount),
        )

    @staticmethod
    def _text(purchase: Purchase, surplus: list[Payment], *, disputed: bool) -> Text:
        order, balance, first = purchase.order, purchase.balance, surplus[0]
        again = listing(payment.label for payment in surplus)
        if balance.kept and first.changed_at < balance.changed_at:
            said = [say("The order was paid by {first}, and again by {again}.", first=again, again=balance.net_label)]
        elif balance.kept:
            said = [say("The order was paid by {first}, and again by {again}.", first=balance.net_label, again=again)]
        else:
            said = [
                say(
                    'The order was paid by the method "{method}", and again by {again}.',
                    method=order.method,
                    again=again,
                )
            ]
        plugin_finds_the_order = first.claim.by_plugin and first.claim.order_id
        warning = purchase.meta(first).surplus_warning if plugin_finds_the_order and not disputed else ""
        is_left_misnamed = purchase.misnamed and purchase.is_history(_last_paid_at(purchase))
        command = f"woo-sidecar reconcile --order id:{order.id}"
        first_step = say("First run `{command}`, or a refund will count against the order.", command=command)
        zone = purchase.facts.policy.zone
        said += [
            say("{payment}: {when_and_how}.", payment=payment.name, when_and_how=payment.when_and_how(zone))
            for payment in sorted((*balance.kept, *surplus), key=lambda payment: payment.changed_at)
        ]
        return sentences(*said, warning, first_step if is_left_misnamed else "")

    @staticmethod
    def _advice(purchase: Purchase, surplus: list[Payment], amount: Decimal) -> Text:
        if any(payment.currency != surplus[0].currency for payment in surplus):
            shown = show_sum((payment.net_amount, payment.currency) for payment in surplus)
        else:
            shown = show(amount, surplus[0].currency)
        which = listing(payment.name for payment in surplus)
        if not _may_all_be_wanted(purchase, surplus):
            return say("Refund {amount} of {payment} at the gateway, not in wp-admin.", amount=shown, payment=which)
        return say(
            "Did staff change this order and ask the buyer to pay the rest? If the whole purchase costs {paid}, "
            "combine the payments, and refund nothing. If not, the buyer has paid too much: refund {amount} of "
            "{payment} at the gateway, not in wp-admin.",
            paid=show(total(p.amount for p in (*purchase.balance.kept, *surplus)), purchase.order.currency),
            amount=shown,
            payment=which,
        )


def _may_all_be_wanted(purchase: Purchase, surplus: list[Payment]) -> bool:
    """Staff collect for an addition by taking what was paid off the total, and sending the pay link again."""
    kept, order = purchase.balance.kept, purchase.order
    makes_a_total = purchase.balance.exact or purchase.facts.combination
    if not makes_a_total or any(p.lost or p.currency != order.currency for p in (*kept, *surplus)):
        return False
    # The pay link of a combined order asks for less than the whole purchase in any case.
    sums = (total(each.amount for each in kept), order.total if purchase.shares_its_money else None)
    if any(payment.amount not in sums for payment in surplus):
        return True
    if not order.changes:
        return order.changed_since_paid
    return any(change.was in ("processing", "completed") and change.to == "pending" for change in order.changes)


def _to_give_back(purchase: Purchase, surplus: list[Payment]) -> Decimal:
    """What an edit has added to the order since, or a dispute has taken from it, is owed and so is no surplus."""
    balance, currency = purchase.balance, surplus[0].currency
    amount = total(payment.net_amount for payment in surplus if payment.currency == currency)
    if balance.other_currency or currency != purchase.order.currency:
        return amount
    lost = (o.part for o in balance.refunds.unbooked if o.payment in balance.kept and o.part.state == "lost")
    owed = balance.line.due + total(part.amount for part in lost) - total(payment.amount for payment in balance.kept)
    return amount - owed if 0 < owed < amount else amount


class PaidOfflineToo(Kind):
    name = "paid_offline_too"
    title = say("Paid online, on an order for cash or a transfer")
    advice = say(
        "If the cash or the transfer has come too, refund this payment at the gateway. "
        "If it has not, say that this is the order's payment, and collect nothing more."
    )
    choices = (CONFIRM,)
    may_refund = unwanted_money = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if (surplus := _surplus(purchase)) and _is_for_cash_or_a_transfer(purchase):
            text = say(
                "The order is to be paid in cash, by cheque or by bank transfer, and has also been paid by {payment}.",
                payment=listing(payment.label for payment in surplus),
            )
            fingerprint = " ".join(payment.key for payment in surplus)
            yield cls.about(surplus[0], text, fingerprint=fingerprint, at=_last_paid_at(purchase))

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        return replace(memory, verified=(problem.payment,)) if purchase.choice_on(problem) == CONFIRM.name else memory


class Overpaid(Kind):
    name = "overpaid"
    title = say("More was paid than the order now costs")
    advice = say("If the buyer is owed the difference, refund it at the gateway. If not, accept the amount.")
    choices = (ACCEPT, COMBINE)
    about_the_sum = may_refund = ends_unseen = is_reminder = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, balance, paid_for = purchase.order, purchase.balance, purchase.memory.paid_for
        if not (purchase.verified and purchase.spare and paid_for) or order.status == "refunded":
            return
        if (amount := min(balance.difference, paid_for - purchase.whole.total)) <= 0:
            return
        blanks = {"payment": balance.label, "amount": show(amount, order.currency), "total": purchase.total}
        if balance.net > purchase.whole.total and purchase.shares_its_money:
            text = say(
                "One of the combined orders has been called off or has had its total lowered, after they were paid "
                "with {payment}. The buyer may be owed {amount}.",
                payment=blanks["payment"],
                amount=blanks["amount"],
            )
        elif balance.net > purchase.whole.total:
            text = say(
                "The order's total was lowered to {total} after it was paid with {payment}. "
                "The buyer may be owed {amount}.",
                **blanks,
            )
        else:
            text = say(
                "The store shows {amount} refunded, but that money was paid on top of the order's total.",
                amount=blanks["amount"],
            )
        wait = after_staff(purchase, order.modified_at, _TIME_TO_REFUND)
        if purchase.facts.spare_is_asked_for:  # one case is enough for goods that were moved to that order
            wait = purchase.facts.now + _TIME_TO_REFUND
        yield cls.about(
            balance.kept[0],
            text,
            fingerprint=f"{purchase.total} {amount}",
            amount=amount,
            difference=amount,
            at=order.modified_at,
            not_before=wait,
            advice=advice_on_too_much(purchase),
        )

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        is_accepted = purchase.choice_on(problem) == ACCEPT.name
        return replace(memory, paid_for=purchase.whole.total) if is_accepted else memory
