"""What a person can do about a case. A choice that only one kind offers is declared beside that kind."""

from msgspec import Struct

from sidecar.wording import say


class Choice(Struct, frozen=True):
    name: str
    label: str
    effect: str = ""  # what to know before choosing it
    receipt: str = ""  # what has become of it, if it is not left to the order's next check
    answers: bool = True  # it is meant to settle the case
    needs_money: bool = False  # it waits while the payment is disputed, in review or still to come
    changes_order: bool = True  # so it waits during a pause
    sends: bool = False  # it makes a request leave again


ATTACH = Choice(
    "attach",
    say("Attach the payment"),
    say("Attaching counts the payment as this order's money, so first compare the buyer at the gateway."),
    changes_order=False,
)
ACCEPT = Choice(
    "accept",
    say("Accept the amount"),
    say("Accepting treats the order as paid in full, so it can ship."),
    needs_money=True,
)
CONFIRM = Choice("confirm", say("It is this order's payment"), changes_order=False)
COMBINE = Choice(
    "combine",
    say("These are one purchase"),
    say(
        "Combining makes the orders and their payments share one balance, so first compare the buyers. "
        "Each order keeps its own parcel, and may then be shipped. You can undo it."
    ),
    changes_order=False,
)
RECHECK = Choice(
    "recheck", say("Recheck"), receipt=say("It will be checked again with the gateway and the store."), answers=False
)
DISMISS = Choice(
    "dismiss",
    say("Dismiss"),
    receipt=say("Dismissed. Nothing is changed or sent for it. It comes back if the facts change, or you reopen it."),
    answers=False,
)
REOPEN = Choice(
    "reopen",
    say("Reopen"),
    receipt=say("Reopened. It will be checked again with the gateway and the store."),
    answers=False,
)
NOTE = Choice("note", say("Add a note"), receipt=say("The note is saved."), answers=False)
EVERYDAY = (ATTACH, RECHECK, DISMISS, REOPEN, NOTE)  # no kind needs to name these
