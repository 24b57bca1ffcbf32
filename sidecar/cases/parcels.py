"""Questions about what a target has or should get. `sidecar.fulfilment` raises them, and carries out the answers."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.cases.choices import Choice
from sidecar.cases.kind import Kind
from sidecar.cases.writes import GaveUp
from sidecar.rules.contents import NO_CASH, OFF, Consignment
from sidecar.rules.money import show
from sidecar.rules.problem import Problem
from sidecar.rules.shipping import NO_ADDRESS, PARCELS, REINSTATED, SAME_PAYMENT, Doubt
from sidecar.wording import Text, counted, listing, say, sentences

SEND = Choice(
    "send", say("Send it"), say("If it was shipped by hand, sending it can ship the order twice."), sends=True
)
SENT = Choice("sent", say("It was sent"), receipt=say("Recorded as sent."))
SEND_AGAIN = Choice(
    "send_again",
    say("Send again"),
    say("If the target did get it, sending again can ship the order twice."),
    sends=True,
)
NOT_RESTORED = Choice(
    "not_restored",
    say("No, send them all"),
    say(
        "If the shop was restored after all, saying no can ship these orders twice. "
        "It also sends any of them that you skipped or shipped by hand since the sidecar's backup was made."
    ),
)
RESTORED = Choice("restored", say("Yes, it was restored"))


class Message(Struct, frozen=True):
    """One delivery to one target, in a shop owner's words. All but the order itself are called notices."""

    target: str
    kind: str
    key: str
    amount: Decimal
    currency: str
    tried_at: float | None = None

    @property
    def label(self) -> Text:
        amount = show(self.amount, self.currency)
        return {
            "order.updated": say("Order changed"),
            "order.cancelled": say("Order cancelled"),
            "order.held": say("Order on hold"),
            "order.released": say("Hold ended"),
            "refund.recorded": say("Refund of {amount}", amount=amount),
            "dispute.opened": say("Dispute over {amount} opened", amount=amount),
            "dispute.closed": say("Dispute over {amount} ended", amount=amount),
        }.get(self.kind, say("Order of {amount}", amount=amount))

    @property
    def not_sent(self) -> Text:
        if self.kind in PARCELS:
            return say("This order has not been sent to {target}.", target=self.target)
        return say('The notice "{notice}" has not been sent to {target}.', notice=self.label, target=self.target)

    @property
    def not_confirmed(self) -> Text:
        if self.kind in PARCELS:
            return say("It is not known whether this order has reached {target}.", target=self.target)
        return say(
            'It is not known whether the notice "{notice}" has reached {target}.', notice=self.label, target=self.target
        )

    @property
    def sent(self) -> Text:
        if self.kind in PARCELS:
            return say("Sent the order to {target}.", target=self.target)
        return say('Sent the notice "{notice}" to {target}.', notice=self.label, target=self.target)

    @property
    def tried(self) -> Text:
        if self.kind in PARCELS:
            return say("Tried to send the order to {target}.", target=self.target)
        return say('Tried to send the notice "{notice}" to {target}.', notice=self.label, target=self.target)

    @property
    def withheld(self) -> Text:
        if self.kind in PARCELS:
            return say("Did not send the order to {target}.", target=self.target)
        return say('Did not send the notice "{notice}" to {target}.', notice=self.label, target=self.target)

    @property
    def found(self) -> Text:
        if self.kind in PARCELS:
            return say("Asked {target}, and it has the order.", target=self.target)
        return say('Asked {target}, and it has the notice "{notice}".', notice=self.label, target=self.target)

    @property
    def not_found(self) -> Text:
        if self.kind in PARCELS:
            return say("Asked {target}, and it never got the order.", target=self.target)
        return say('Asked {target}, and it never got the notice "{notice}".', notice=self.label, target=self.target)

    @property
    def sent_already(self) -> Text:
        if self.kind in PARCELS:
            return say("The shop's journal shows that {target} has the order already.", target=self.target)
        return say(
            'The shop\'s journal shows that {target} has the notice "{notice}" already.',
            notice=self.label,
            target=self.target,
        )

    def problem(self, kind: type[Kind], text: str, advice: str = "", about: str = "") -> Problem:
        """The time of the try is in the fingerprint, so that an answer about one try is not taken for the next."""
        return kind.problem(
            text,
            key=f"{self.target}:{self.kind}:{self.key}",
            fingerprint=f"{self.tried_at or ''}{about}",
            amount=self.amount,
            currency=self.currency,
            advice=advice,
        )


def not_delivered(message: Message, error: str, *, may_have_arrived: bool) -> Problem:
    return message.problem(GaveUp, sentences(message.not_confirmed if may_have_arrived else message.not_sent, error))


class ParcelInDoubt(Kind):
    name = "parcel_in_doubt"
    title = say("Should this order still be sent?")
    advice = say("Send it if it still has to be shipped. Dismiss this if it was shipped by hand.")
    choices = (SEND,)

    @classmethod
    def because(cls, message: Message, doubts: Sequence[Doubt]) -> Problem:
        names = [doubt.name for doubt in doubts]
        text = sentences("" if REINSTATED in names else message.not_sent, *(doubt.text for doubt in doubts))
        fitted = {
            NO_ADDRESS: say(
                "Add the address to the order, and it is sent by itself. "
                "If it needs no address, send it as it is, or dismiss this to send nothing."
            ),
            SAME_PAYMENT: say(
                "Compare the two orders. If the other order's parcel has the same goods and was not stopped, "
                "dismiss this. Otherwise send it."
            ),
            REINSTATED: say(
                "Ask {target} whether it stopped the first parcel. If it did, send the order. If not, dismiss this.",
                target=message.target,
            ),
        }
        advice = next((advice for name, advice in fitted.items() if name in names), "")
        return message.problem(cls, text, advice, about=" ".join(name for name in names if name in fitted))


class DetailsChanged(Kind):
    name = "details_changed"
    title = say("The order changed after it was sent")
    advice = say("Compare the order with what the target has, correct it there, and dismiss this.")
    dismissing_answers = True

    @classmethod
    def between(
        cls, told: Consignment, now: Consignment, target: str, called_off: str, currency: str, *, is_sure: bool
    ) -> Problem:
        """`told` is what the target has. `called_off` is the cause, if the order is."""
        sent = say("This order has been sent to {target}.", target=target)
        if not is_sure:
            sent = say("This order may have reached {target}.", target=target)
        advice = say("Give {target} the order's new details, and then dismiss this.", target=target)
        if now.shipping == OFF:
            advice = say("Ask {target} to stop the parcel, and then dismiss this.", target=target)
        elif told.shipping == OFF:
            advice = say(
                "If you asked {target} to stop the parcel, ask it to ship the order after all. Then dismiss this.",
                target=target,
            )
        not_told = say("The sidecar has not told {target} of that.", target=target)
        text = sentences(sent, *_changes(told, now, called_off, currency), not_told)
        return cls.problem(text, key=target, fingerprint=now.text, advice=advice)

    @classmethod
    def paid_another_way(cls, message: Message) -> Problem:
        text = say(
            "This order was sent to {target} as cash on delivery, and is now paid another way. "
            "No cash must be collected.",
            target=message.target,
        )
        advice = say(
            "Tell {target} not to collect any cash. If it has already, check that the buyer has not paid twice. "
            "Then dismiss this.",
            target=message.target,
        )
        return message.problem(cls, text, advice, about="cash")


_CALLED_OFF = {
    "cancelled": say("Since then it has been cancelled."),
    "deleted": say("Since then it has been deleted, or moved to the trash."),
    "failed": say("Since then it has been marked failed."),
    "refunded": say("Since then it has been refunded in full."),
}


def _changes(told: Consignment, now: Consignment, called_off: str, currency: str) -> Iterator[Text]:
    if now.shipping == OFF:
        yield _CALLED_OFF.get(called_off, _CALLED_OFF["cancelled"])
        if told.amount_to_collect not in ("", NO_CASH):
            yield say("It was sent as cash on delivery, so the buyer would still be asked to pay.")
        return
    if told.shipping == OFF:
        yield say("It was then called off, and is now going ahead again.")
    if told.address != now.address:
        yield say("Its delivery address or phone number has changed.")
    if told.items != now.items:
        yield say("Its items have changed.")
    if told.amount_to_collect != now.amount_to_collect:
        was, amount = (show(Decimal(it.amount_to_collect or 0), currency) for it in (told, now))
        yield say("The cash to collect on delivery is now {amount}, and no longer {was}.", amount=amount, was=was)


class DeliveryUnknown(Kind):
    name = "delivery_unknown"
    title = say("Not known whether a target got it")
    advice = say("Look it up at the target.")
    choices = (SENT, SEND_AGAIN)

    @classmethod
    def after(cls, message: Message, error: str | None, key: str) -> Problem:
        why = error or say("No answer from it was recorded.")
        advice = say(
            'Look for it at {target}. If it is there, choose "{sent}". If it is not, choose "{again}".',
            target=message.target,
            sent=SENT.label,
            again=SEND_AGAIN.label,
        )
        return message.problem(cls, sentences(message.not_confirmed, why, say("Its key is {key}.", key=key)), advice)


class ShopRestored(Kind):
    name = "shop_restored"
    title = say("Was the shop restored too?")
    advice = say(
        "Say no if WordPress's database was not put back from a backup or a snapshot, and the parcels are sent. "
        "Say yes if it was, or if you cannot find out. Each parcel is then checked with its target, or you are asked."
    )
    choices = (NOT_RESTORED, RESTORED)
    needs_an_answer = True

    @classmethod
    def over(cls, numbers: Sequence[str], since: str, fingerprint: str) -> Problem:
        """`since` is when the gap began, if that is known."""
        risk = say("If WordPress was restored too, some parcels may have been sent already.")
        if since:
            risk = say(
                "If WordPress was restored too at any time since {time}, some parcels may have been sent already.",
                time=since,
            )
        cause = say("The sidecar was restored from a backup, or was off for a long time.")
        waiting = say("Orders {orders} wait for your answer.", orders=some_of(numbers))
        if len(numbers) == 1:
            waiting = say("Order {number} waits for your answer.", number=numbers[0])
        return cls.problem(sentences(cause, risk, waiting), fingerprint=fingerprint)


def some_of(numbers: Sequence[str], most: int = 10) -> Text:
    """Such as "7, 8 and 3 more"."""
    more = [counted("{count} more", "{count} more", len(numbers) - most)] if len(numbers) > most else []
    return listing([*numbers[:most], *more])
