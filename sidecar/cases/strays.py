"""Payments that may be the shop's, and that no order provably has."""

from collections.abc import Iterator

from sidecar.cases.choices import CONFIRM
from sidecar.cases.kind import Closing, Kind, Stray
from sidecar.rules.facts import Facts
from sidecar.rules.matching import PATIENCE, Doubt
from sidecar.rules.payment import state_name
from sidecar.rules.problem import Problem
from sidecar.wording import NOTHING, Text, say


class _Unmatched(Kind):
    doubt: Doubt
    takes_an_order = True

    @classmethod
    def find_on_stray(cls, stray: Stray) -> Iterator[Problem]:
        payment, match = stray.payment, stray.match
        if match and match.doubt is cls.doubt and payment.at_stake:
            wait = payment.changed_at + PATIENCE if match.patient else 0
            yield cls.about(payment, match.reason, fingerprint=match.fingerprint, not_before=wait)


class NoOrder(_Unmatched):
    name = "no_order"
    title = say("Paid with no order")
    advice = say("Find the buyer at the gateway. Attach the payment to their order, or refund it.")
    doubt = Doubt.FITS_NONE
    may_refund = True

    @classmethod
    def find_on_deleted_order(cls, facts: Facts) -> Iterator[Problem]:
        finished = facts.memory.verified and facts.last_status in ("completed", "refunded", "trash")
        for payment in (payment for payment in facts.payments if payment.net_amount and not finished):
            text = say("{payment} is for an order that the store no longer has.", payment=payment.label)
            yield cls.about(payment, text, key=payment.key)


class OtherSite(_Unmatched):
    name = "other_site"
    title = say("Paid on another site")
    advice = say(
        "If the shop has moved, add the old address to store.aliases in the sidecar's config file, restart the "
        "sidecar, and press Recheck. If that site is a test copy of the shop, put its payment plugin in test mode, "
        "and attach this payment to the order if its buyer made it."
    )
    doubt = Doubt.MADE_ELSEWHERE


class TwoOrders(_Unmatched):
    name = "two_orders"
    title = say("Two orders claim one payment")
    advice = say(
        "One of these orders is probably a copy of the other. Attach the payment to the order that the buyer placed."
    )
    doubt = Doubt.FITS_SEVERAL


class Unconfirmed(_Unmatched):
    name = "unconfirmed"
    title = say("Payment cannot be tied to its order")
    advice = say(
        'Compare the buyer at the gateway with the order. If they are the same, press "It is this order\'s payment". '
        "If not, dismiss this. Until you confirm it, its refunds are not recorded."
    )
    choices = (CONFIRM,)
    doubt = Doubt.ONLY_LIKELY
    rechecked_on_dismissal = True


class Contradicted(Kind):
    name = "contradicted"
    title = say("The gateway contradicts its own event")
    advice = say("Look at the payment at the gateway, and ship only if it shows as paid there. Then press Recheck.")

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        if not (payment := closing.payment):
            return NOTHING
        return say(
            "The gateway now shows {payment} as {state}.", payment=payment.label, state=state_name(payment.state)
        )
