"""All that there is to say about a kind of case. A declaration overrides only what is particular to it."""

from collections.abc import Iterable
from datetime import tzinfo
from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from sidecar.cases.choices import Choice
from sidecar.rules.facts import Decision, Facts, Memory
from sidecar.rules.matching import Match
from sidecar.rules.payment import Payment
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.wording import NOTHING, Text, say

TIME_FOR_STAFF = 3600  # who cancel a paid order and then refund it, or record a loss and then release the order
_CLOCKS_DIFFER = 60


class Stray(Struct, frozen=True):
    """A payment that may be the shop's, and is linked to no order."""

    payment: Payment
    match: Match | None  # None if no order was looked for this time
    zone: tzinfo


class Closing(Struct, frozen=True):
    """What is known when a case's cause has gone."""

    key: str
    payment: Payment | None  # the one that it was about, if that is still known
    facts: Facts | None = None  # for a case about an order
    decision: Decision | None = None


class Kind:
    name: ClassVar[str]  # in commands, JSON and the database
    title: ClassVar[Text]
    advice: ClassVar[Text]  # unless the problem brings advice that fits its facts
    choices: ClassVar[tuple[Choice, ...]] = ()

    # What it means for the order.
    stops_parcel = False  # packers read "Do not ship", even once it is dismissed
    stops_parcel_at_once = False  # and they do so while it still waits to become a case
    blocks_writes = False  # a person's choice on another of the order's cases waits for it
    is_reminder = False  # until it is due, nothing is wrong
    about_the_sum = False  # it is raised even where the money is another order's payment

    # What its advice may be.
    may_refund = False  # to give money back, which is unsafe during a dispute
    unwanted_money = False  # the payment may have been meant for a later order
    takes_a_payment = False  # a payment with no order may be what is missing
    takes_an_order = False  # its payment can be attached to an order

    # How it is followed.
    needs_an_answer = False  # dismissing it would leave parcels waiting where nobody looks
    dismissing_answers = False  # nothing is left wrong once it is dismissed
    rechecked_on_dismissal = False  # dismissing it changes what the rules make of an order
    reminds_of_deadline = False  # even once it is dismissed
    ends_unseen = False  # the remedy changes no date on the order, so each reconciliation looks

    @classmethod
    def choice_names(cls) -> tuple[str, ...]:
        return tuple(choice.name for choice in cls.choices)

    @classmethod
    def find(cls, purchase: Purchase) -> Iterable[Problem]:
        """Its problems on an order. Each waits until its `not_before`."""
        return ()

    @classmethod
    def find_on_stray(cls, stray: Stray) -> Iterable[Problem]:
        return ()

    @classmethod
    def find_on_deleted_order(cls, facts: Facts) -> Iterable[Problem]:
        return ()

    @classmethod
    def remember(cls, purchase: Purchase, problem: Problem, memory: Memory) -> Memory:
        """Carries out an answer that needs no write. The others are rows of `rules.transitions.TABLE`."""
        return memory

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        """How it ended, or nothing if the order's new state says enough."""
        payment = closing.payment
        if payment and payment.refunded == payment.amount:
            return say("{payment} was refunded.", payment=payment.label)
        return NOTHING

    @classmethod
    def problem(cls, text: str, *, key: str = "", **fields: Any) -> Problem:
        return Problem(cls.name, key, text, **fields)

    @classmethod
    def about(cls, payment: Payment, text: str, *, key: str = "", **fields: Any) -> Problem:
        """The amount and the time are the payment's, unless `fields` say otherwise."""
        usual = Problem(cls.name, key, text, "", payment.at_stake, payment.currency, payment.key, at=payment.changed_at)
        return replace(usual, **fields)


def after_staff(purchase: Purchase, since: float, patience: float = TIME_FOR_STAFF) -> float:
    """Staff are usually not done yet, unless a person has asked about the order since."""
    asked = (purchase.memory.asked_at or 0) + _CLOCKS_DIFFER >= since and purchase.memory.asked_at is not None
    return 0 if asked or purchase.is_history(since) else since + patience
