"""Why an order's figures differ between a gateway and the store. A cause is given only if the facts show it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from sidecar.gateways.movements import Period
from sidecar.rules import times
from sidecar.rules.money import show, total
from sidecar.rules.order import Order, status_name
from sidecar.rules.payment import Payment, Refund, State
from sidecar.statement.sales import Analytics, Purchase, Sides, is_test
from sidecar.statement.store_books import DatedRefund
from sidecar.wording import Text, listing, say, sentences


def _without_money(state: State, title: str) -> Text:
    return {
        State.UNDERWAY: say("Its payment is still on its way to {gateway}.", gateway=title),
        State.AUTHORISED: say("Its payment at {gateway} is only authorised, and has not been captured.", gateway=title),
        State.FAILED: say("Its payment at {gateway} failed.", gateway=title),
        State.DECLINED: say("Its payment at {gateway} was declined or abandoned.", gateway=title),
        State.OPEN: say("The buyer has not finished paying at {gateway}.", gateway=title),
    }[state]


@dataclass
class Elsewhere:
    """What is known of an order beyond the period's rows."""

    payments: Sequence[Payment] | None = None  # as the gateway has them now. None if it was not asked
    records: Sequence[DatedRefund] = ()  # the order's refund records, of any date
    other_rows: Mapping[str, str | None] = field(default_factory=dict)  # by payment, the order that its rows have


@dataclass
class Reason:
    line: Sides
    purchase: Purchase
    elsewhere: Elsewhere
    period: Period
    analytics: Analytics
    title: str

    def text(self) -> Text:
        if (order := self.purchase.order) is None:
            return say("No order in the store has this payment.")
        if is_test(order):
            return say("WooCommerce does not count the order, since it is marked as a test.")
        if not self.analytics.counts(order):
            return say(
                "WooCommerce does not count the order, since its status is {status}.", status=status_name(order.status)
            )
        if any(money.currency != order.currency for money in self.purchase.moved):
            return say("The order is in {currency}, and was paid in another currency.", currency=order.currency)
        return sentences(*self._of_sales(order), *self._of_refunds())

    def _day(self, at: float) -> str:
        return times.day(at, self.period.zone)

    def _is_inside(self, at: float) -> bool:
        return self.period.since <= at < self.period.until

    def _of_sales(self, order: Order) -> list[str]:
        if self.line.gateway_sales > self.line.store_sales:
            return [self._why_the_store_has_less(order)]
        if self.line.gateway_sales < self.line.store_sales:
            return [*self._payments_with_no_row()] or [self._without_a_cause()]
        return []

    def _why_the_store_has_less(self, order: Order) -> str:
        if (dated := self.analytics.date_of(order)) is None:
            return say(
                "WooCommerce has no {kind_of_date} for the order, whose status is {status}.",
                kind_of_date=self.analytics.date_name,
                status=status_name(order.status),
            )
        if not self.line.store_sales and not self._is_inside(dated):
            return say("WooCommerce counts the sale on {day}.", day=self._day(dated))
        return say("{gateway} took more than its total in this period.", gateway=self.title)

    def _payments_with_no_row(self) -> Iterator[str]:
        listed = {money.payment for money in self.purchase.moved if money.kind == "payment"}
        payments = self.elsewhere.payments or ()
        taken = [payment for payment in payments if payment.state is State.CAPTURED]
        for payment in taken or payments:
            if payment.state is not State.CAPTURED:
                yield _without_money(payment.state, self.title)
            elif not listed & {*payment.ids, payment.shown_as}:
                yield self._where_it_is(payment)

    def _where_it_is(self, payment: Payment) -> str:
        name, day = payment.shown_as or payment.id, self._day(payment.changed_at)
        if name in self.elsewhere.other_rows:
            if number := self.elsewhere.other_rows[name]:
                return say("It names the payment {id}, which is for order {number}.", id=name, number=number)
            return say("It names the payment {id}, which is not tied to it.", id=name)
        if self._is_inside(payment.changed_at):
            return say("It was paid on {day}, and {gateway} has not reported it yet.", day=day, gateway=self.title)
        if payment.amount == self.line.store_sales:
            return say("{gateway} took it on {day}.", gateway=self.title, day=day)
        amount = show(payment.amount, payment.currency)
        return say("{gateway} took {amount} on {day}.", gateway=self.title, amount=amount, day=day)

    def _without_a_cause(self) -> str:
        if self.line.gateway_sales < 0:
            return say(
                "An earlier payment failed, and {gateway} took its money back in this period.", gateway=self.title
            )
        if self.line.gateway_sales:
            return say("{gateway} took less than its total in this period.", gateway=self.title)
        if self.elsewhere.payments is None:
            return say(
                "{gateway} lists no payment for it in this period, and was not asked about other days.",
                gateway=self.title,
            )
        return say(
            "{gateway} lists no payment for it in this period, and has none that the order names.", gateway=self.title
        )

    def _of_refunds(self) -> list[str]:
        gap = self.line.gateway_refunds - self.line.store_refunds
        if gap < 0:
            return [self._why_the_store_refunded_less(-gap)]
        return [self._why_the_gateway_refunded_less(gap)] if gap else []

    def _why_the_store_refunded_less(self, gap: Decimal) -> str:
        outside = [record for record in self.elsewhere.records if not self._is_inside(record.at)]
        fitting = [record for record in outside if record.amount == gap][:1] or outside
        if total(record.amount for record in fitting) == gap:
            days = listing(dict.fromkeys(self._day(record.at) for record in fitting))
            return say("WooCommerce records the refund on {days}.", days=days)
        return say("In this period, {gateway} refunded more than WooCommerce records.", gateway=self.title)

    def _why_the_gateway_refunded_less(self, gap: Decimal) -> str:
        moved = self.purchase.moved
        if any(money.kind == "refund" and money.amount > 0 for money in moved):
            return say("A refund failed, and its money came back to {gateway}.", gateway=self.title)
        if refund := self._refund_with_no_row(gap):
            return self._what_became_of(refund)
        disputed = total(money.amount for money in moved if money.kind == "dispute") < 0
        more = say("In this period, WooCommerce records more as refunded than {gateway} does.", gateway=self.title)
        return sentences(more, say("A dispute took money from it too.") if disputed else "")

    def _refund_with_no_row(self, amount: Decimal) -> Refund | None:
        """The gateway's refund of this amount that neither a row nor a record of another period accounts for."""
        refunds = [r for payment in self.elsewhere.payments or () for r in payment.refunds if r.amount == amount]
        inside = [refund for refund in refunds if self._is_inside(refund.created_at)]
        outside = [refund for refund in refunds if refund not in inside]
        rows = [money for money in self.purchase.moved if (money.kind, money.amount) == ("refund", -amount)]
        records = [r for r in self.elsewhere.records if r.amount == amount and not self._is_inside(r.at)]
        return next(iter(inside[len(rows) :] + outside[len(records) :]), None)

    def _what_became_of(self, refund: Refund) -> str:
        day = self._day(refund.created_at)
        if refund.state in ("failed", "cancelled"):
            return say("The refund of {day} did not go through at {gateway}.", day=day, gateway=self.title)
        if not self._is_inside(refund.created_at):
            return say("{gateway} refunded it on {day}.", gateway=self.title, day=day)
        if refund.state == "pending":
            return say("The refund of {day} is still pending at {gateway}.", day=day, gateway=self.title)
        return say("It was refunded on {day}, and {gateway} has not reported it yet.", day=day, gateway=self.title)
