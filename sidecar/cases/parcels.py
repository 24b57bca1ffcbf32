"""Questions about what a target has or should get. `sidecar.fulfilment` raises them, and carries out the answers."""

from sidecar.cases.choices import Choice
from sidecar.cases.kind import Kind
from sidecar.wording import say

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
    say("If the shop was restored after all, saying no can ship these orders twice."),
)
RESTORED = Choice("restored", say("Yes, it was restored"))


class ParcelInDoubt(Kind):
    name = "parcel_in_doubt"
    title = say("Should a target still get this order?")
    advice = say("Send it, or dismiss this if it was seen to by hand.")
    choices = (SEND,)


class DetailsChanged(Kind):
    name = "details_changed"
    title = say("An order changed after a target got it")
    advice = say("Compare the order with what the target has, correct it there, and dismiss this.")


class DeliveryUnknown(Kind):
    name = "delivery_unknown"
    title = say("Not known whether a target got it")
    advice = say("Look it up at the target.")
    choices = (SENT, SEND_AGAIN)


class ShopRestored(Kind):
    name = "shop_restored"
    title = say("Was the shop restored too?")
    advice = say(
        "Say no if WordPress's database was not put back from a backup or a snapshot, and the parcels are sent. "
        "Say yes if it was, or if you cannot find out. Each parcel is then checked with its target, or you are asked."
    )
    choices = (NOT_RESTORED, RESTORED)
    needs_an_answer = True
