"""Money that is still to come: an authorisation, a payment under way, or a subscription's next renewal."""

from collections.abc import Iterator

from sidecar.cases.kind import Closing, Kind, after_staff
from sidecar.rules import times, transitions
from sidecar.rules.payment import Payment, State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.wording import Text, say, sentences

_LAPSE_WARNING = 2 * 86400
_TIME_TO_CAPTURE = 300  # most plugins capture as the order goes ahead


class _Promise(Kind):
    @classmethod
    def ending(cls, closing: Closing) -> Text:
        payment, refunded = closing.payment, super().ending(closing)
        if refunded or not payment or payment.promised:
            return refunded
        if payment.state is State.CAPTURED:
            return say("{payment} was captured.", payment=payment.label)
        return say("{payment} did not go through.", payment=payment.label)


class WaitsAtGateway(_Promise):
    name = "waits_at_gateway"
    title = say("The payment waits for you")
    advice = say("Do that at the gateway, and the order then goes on by itself.")
    is_reminder = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        if purchase.waits_for_money and (payment := transitions.awaited(purchase)).needs:
            text = sentences(say("{payment} is waiting for you.", payment=payment.label), payment.needs)
            yield cls.about(payment, text, key=payment.key, amount=payment.amount)
        yield from cls._parcel_waits_for_a_capture(purchase)

    @classmethod
    def _parcel_waits_for_a_capture(cls, purchase: Purchase) -> Iterator[Problem]:
        """Some plugins capture only once the order is completed, and it is not completed until it has shipped."""
        order = purchase.order
        if not purchase.facts.policy.has_courier or order.status != "processing" or purchase.balance.net:
            return
        for payment in () if order.may_have_gone_out else _authorised(purchase):
            text = say(
                "{payment} is only authorised. The order is not sent for shipping until the money is captured.",
                payment=payment.label,
            )
            advice = say(
                "Capture the payment at {gateway}, and the order then goes on by itself.", gateway=payment.title
            )
            since = max(payment.changed_at, order.paid_at or order.modified_at)
            yield cls.about(payment, text, key=payment.key, advice=advice, not_before=since + _TIME_TO_CAPTURE)


class AuthorisedAfterCancel(_Promise):
    name = "authorised_after_cancel"
    title = say("Authorisation for a cancelled order")
    advice = say("Cancel the payment at the gateway, or capture it if the order stands.")

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        for payment in _authorised(purchase) if purchase.order.status == "cancelled" else ():
            text = say("{payment} is authorised, but the order is cancelled.", payment=payment.label)
            wait = after_staff(purchase, max(payment.changed_at, purchase.order.modified_at))
            yield cls.about(payment, text, key=payment.key, not_before=wait)


class Lapsing(_Promise):
    name = "lapsing"
    title = say("Authorisation about to lapse")
    advice = say("Capture the payment in time, or cancel the order.")
    is_reminder = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, balance = purchase.order, purchase.balance
        # If the order is paid anyway, the authorisation is best left to lapse.
        if order.status in ("cancelled", "trash") or (balance.exact and balance.net):
            return
        for payment in _authorised(purchase):
            if deadline := payment.lapses_at:
                when = times.moment(deadline, purchase.facts.policy.zone)
                yield cls.about(
                    payment,
                    say("{payment} is only authorised, and lapses on {time}.", payment=payment.label, time=when),
                    key=payment.key,
                    deadline=deadline,
                    # Some last only a day or two.
                    not_before=deadline - min(_LAPSE_WARNING, (deadline - payment.created_at) / 2),
                    advice=say("The order has gone ahead, so capture the payment at the gateway in time.")
                    if order.paid
                    else "",
                )


def _authorised(purchase: Purchase) -> list[Payment]:
    return [payment for payment in purchase.balance.promised if payment.state is State.AUTHORISED]


class MethodNotSaved(Kind):
    name = "method_not_saved"
    title = say("The payment method may not be saved")
    advice = say("Check it before the next renewal, or ask the buyer to add it.")
    dismissing_answers = True

    @classmethod
    def find(cls, purchase: Purchase) -> Iterator[Problem]:
        order, kept = purchase.order, purchase.balance.kept
        if purchase.facts.overtook_plugin and kept and order.paid and order.status != "refunded":
            text = say(
                "The buyer asked to save the payment method, but the plugin never finished, so renewals may lack it."
            )
            yield cls.about(kept[0], text, at=purchase.facts.now)
