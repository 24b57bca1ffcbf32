"""The sidecar knows what to do with an order, and may not or cannot do it."""

from collections.abc import Iterator

from msgspec.structs import replace

from sidecar.cases.choices import Choice
from sidecar.cases.kind import Closing, Kind
from sidecar.rules import transitions
from sidecar.rules.facts import VERBS, Memory
from sidecar.rules.payment import Payment, State
from sidecar.rules.problem import Problem
from sidecar.rules.purchase import Purchase
from sidecar.rules.transitions import Change, Target
from sidecar.wording import NOTHING, Text, say, sentences

APPLY = Choice(
    "apply",
    say("Apply it now"),
    say("The sidecar makes that change now, and WooCommerce may email the buyer about it."),
)
RETRY = Choice("retry", say("Try again"), sends=True)


class Unwritten(Kind):
    """Its key is the write's."""

    @classmethod
    def instead_of(cls, target: Target, change: Change, why: str) -> Problem:
        text, amount = sentences(change.reason, why), change.amount or change.payment.amount
        return cls.about(change.payment, text, key=f"{target.kind}:{change.key}", amount=amount, at=change.at)


class Obstacle(Unwritten):
    """The write would do harm."""

    blocks_writes = True

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        """Why, or ""."""
        raise NotImplementedError


class RenewalOrder(Obstacle):
    name = "renewal_order"
    title = say("A renewal order is out of date")
    advice = say("Look at the subscription, and make the change in wp-admin if it is right.")

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        if purchase.order.renewal and not target.renewals:
            return say("changing a renewal order can charge, suspend or revive its subscription")
        return ""


class WouldSplitAgain(Obstacle):
    name = "would_split_again"
    title = say("A marketplace order must be changed by hand")
    advice = say("Make the change in wp-admin. Or install or update the sidecar's WordPress plugin, and press Recheck.")

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        if purchase.order.split_by_dokan and not purchase.facts.policy.keeps_sub_orders:
            return say("Dokan would delete the order's sub-orders, and send the vendors new ones")
        return ""


class WouldMoveMoney(Obstacle):
    name = "would_move_money"
    title = say("Another authorisation is in the way")
    advice = say("Cancel that authorisation at its gateway. The sidecar then makes the change by itself.")

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        for other in purchase.balance.promised:
            if cls._would_move(purchase, target, change.payment, other):
                return say("that could make a plugin capture or void {payment}", payment=other.label)
        return ""

    @staticmethod
    def _would_move(purchase: Purchase, target: Target, payment: Payment, other: Payment) -> bool:
        """Whether a write that is made for one payment could make a plugin capture or void another."""
        plugin = purchase.meta(other)
        if other.state is not State.AUTHORISED or not set(target.effects) & set(plugin.moves_money_on):
            return False
        if other.gateway != payment.gateway:
            return True  # even if the order does not name it yet, since its plugin may be about to
        # A plugin acts on the payment that the order names, and some writes first make that the right one.
        names_the_right_one = target.relay or (target.payment_ids and payment.key not in purchase.facts.shared)
        return not names_the_right_one and bool(other.ids & plugin.ids)


class PluginMissedIt(Obstacle):
    name = "plugin_missed_it"
    title = say("The gateway's plugin has missed a payment")
    advice = say("Make the change in wp-admin. A later refund must then be made at the gateway.")

    @classmethod
    def harm(cls, purchase: Purchase, target: Target, change: Change) -> str:
        if target is transitions.UNLINKED:
            return ""
        stays_refundable = target.relay or target is transitions.DETACHED
        names_the_payment = target.kind == "link" or not purchase.order.ever_paid
        return purchase.obstacle(change.payment) if names_the_payment and not stays_refundable else ""


def obstacles(purchase: Purchase, target: Target, change: Change) -> Iterator[Problem]:
    for kind in Obstacle.__subclasses__():
        if harm := kind.harm(purchase, target, change):
            why = say("The sidecar did not {step}: {cause}.", step=VERBS[target.kind][0], cause=harm)
            yield kind.instead_of(target, change, why)


class KeepsReverting(Unwritten):
    name = "keeps_reverting"
    title = say("The same repair keeps being undone")
    advice = say("Find the plugin or person that undoes it. Then make the change yourself in wp-admin.")

    @classmethod
    def after(cls, times: int, target: Target, change: Change) -> Problem:
        step = VERBS[target.kind][0]
        why = say("The sidecar has had to {step} {times} times, and will not again.", step=step, times=times)
        return cls.instead_of(target, change, why)


def _became_of_the_write(closing: Closing) -> Text:
    if not closing.facts:
        return NOTHING
    step, done = VERBS[closing.key.partition(":")[0]]
    return done if closing.facts.done.get(closing.key) else say("The sidecar no longer tries to {step}.", step=step)


class History(Unwritten):
    name = "history"
    title = say("A disagreement from before the sidecar was watching")
    advice = say('Press "Apply it now", or dismiss this if you have already settled it another way.')
    choices = (APPLY,)

    @classmethod
    def waiting(cls, target: Target, change: Change, *, approved: bool) -> Problem:
        step = VERBS[target.kind][0]
        if approved:
            return cls.instead_of(target, change, say("A person asked the sidecar to {step}.", step=step))
        why = say("That was before the sidecar was watching, so it did not {step}.", step=step)
        return cls.instead_of(target, change, why)

    @classmethod
    def with_approvals(cls, purchase: Purchase, memory: Memory) -> Memory:
        """Keep the owner's approval until the action is done, even if its case closes first."""
        for (kind, key), (_, choice) in purchase.facts.cases.items():
            if kind == cls.name:
                memory = replace(memory, approved=memory.approving(key, bool(choice)))
        return memory

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        return _became_of_the_write(closing)


class GaveUp(Kind):
    name = "gave_up"
    title = say("The sidecar has stopped trying")
    advice = say('Put right what is described here, and press "Try again".')
    choices = (RETRY,)
    blocks_writes = True

    @classmethod
    def ending(cls, closing: Closing) -> Text:
        return _became_of_the_write(closing)


class UnreadableOrder(Kind):
    name = "unreadable_order"
    title = say("An order cannot be read")
    advice = say(
        "Have the order's data mended, or the plugin that fails on it. Until then the sidecar cannot check or change "
        "this order, so look at its payment at the gateway before you ship."
    )
