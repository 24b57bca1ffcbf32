"""Who changed an order's status, as far as its notes tell.

WooCommerce signs the note of a change made in wp-admin with the person's name, and all others with its own.
It translates both that name and the wording, and the API does not say which notes are about the status.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from sidecar.rules.order import Order

_SYSTEM = {"", "system", "woocommerce"}
_ONE_SAVE = 10  # seconds in which one change leaves its notes, those of its emails too
_ENGLISH_CHANGE = re.compile(r"Order status changed from .+ to (.+)\.$")


class Note(Struct, frozen=True):
    author: str
    text: str
    at: float

    @property
    def ours(self) -> bool:
        return self.text.startswith("woo-sidecar:")

    @property
    def withdraws_a_warning(self) -> bool:
        return self.text.startswith(("woo-sidecar: Closed:", "woo-sidecar: Dismissed by "))


def changed_by_hand(order: Order, notes: Sequence[Note]) -> bool:
    """Whether a person gave the order its status. The notes come newest first."""
    system = _SYSTEM | {note.author.lower() for note in notes if note.ours}  # ours bear WooCommerce's local name
    # Staff may each use their own language, so trust an English note only if it is newer than ours about the hold.
    for note in takewhile(lambda note: not note.ours or note.withdraws_a_warning, notes):
        if not note.ours and (change := _ENGLISH_CHANGE.search(note.text)):
            if change[1].lower() == order.status:
                return note.author.lower() not in system
            break
    notes = [note for note in notes if not note.ours]
    # In another language, a person's note must be of the order's last save, with no later one from a plugin.
    latest = max((note.at for note in notes if note.author.lower() in system), default=0)
    by_people = (note.at for note in notes if note.author.lower() not in system)
    return any(abs(at - order.modified_at) <= _ONE_SAVE and at >= latest - _ONE_SAVE for at in by_people)


def paid_by_hand(order: Order, notes: Sequence[Note]) -> bool:
    """Whether a person made the change that gave the order its paid date."""
    system = _SYSTEM | {note.author.lower() for note in notes if note.ours}
    return any(note.author.lower() not in system and abs(note.at - (order.paid_at or 0)) <= _ONE_SAVE for note in notes)


def has_staff_note(notes: Sequence[Note]) -> bool:
    """WooCommerce's name depends on the language, but it has always left a note. So a second author is a person."""
    return len({"" if note.author.lower() in _SYSTEM else note.author for note in notes}) > 1


def ends_with(wording: str, notes: Sequence[Note]) -> bool:
    """Whether the last that happened to the order left a note that begins with these words."""
    notes = [note for note in notes if not note.ours]
    for note in notes:
        if " ".join(note.text.split()).startswith(" ".join(wording.split())):  # a no-break space looks like any
            return note.at >= notes[0].at - _ONE_SAVE
        if _ENGLISH_CHANGE.search(note.text):
            break
    return False
