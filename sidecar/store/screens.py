"""The route of the plugin's wp-admin screens. One request brings them verdicts, and fetches choices and news."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from sidecar.errors import RemoteError
from sidecar.language import Language
from sidecar.store.transport import Transport

ROUTE = "wc/v3/sidecar/screens"
MOST_ORDERS = 100
FROM_NOW = -1  # a place in the plugin's journal: its end
_Number = Annotated[int, Meta(ge=0, lt=2**53)]
_Name = Annotated[str, Meta(max_length=300)]


class Answer(Struct, frozen=True):
    token: str
    taken: bool
    text: str


class Update(Struct, frozen=True):
    id: int
    key_hash: str
    panel: Struct | None  # None once the store no longer has the order


class Message(Struct, frozen=True):
    sidecar: str  # tells this database from another of the same shop
    live: bool
    serial: int
    after: int  # the last serial that the store confirmed. With 0 it forgets every verdict first
    good_for: int  # seconds until the verdicts lapse. 0, while more are to come, renews nothing
    doubt: str  # why no verdict can be relied on, or ""
    notices: Sequence[Struct]
    orders: Sequence[Update]
    answers: Sequence[Answer]
    after_entry: int | None  # asks for the news since this place in the plugin's journal
    stopped: bool  # the verdicts lapse at once


class Choice(Struct, frozen=True):
    """A button that was pressed. The store repeats it until it has the answer."""

    token: _Name
    order_id: _Number
    key_hash: _Name
    case_id: _Number  # 0 to check the order again
    seal: _Name
    choice: _Name
    note: str
    user: _Name
    age: int  # in seconds, by the store's own clock


class Change(Struct, frozen=True):
    seq: _Number
    order_id: _Number


class News(Struct, frozen=True):
    """Orders that may need a new verdict."""

    changes: Annotated[list[Change], Meta(max_length=MOST_ORDERS)] = []  # of status, by others than the sidecar
    read_to: int = FROM_NOW  # the place in the journal to go on from
    more: bool = False
    outdated: Annotated[list[_Number], Meta(max_length=MOST_ORDERS)] = []  # a screen found them changed in any way


class Reply(Struct, frozen=True):
    result: Literal["stored", "out_of_step", "taken"]  # "taken": another sidecar has the screens
    serial: _Number = 0  # the store's own, if it is out of step
    choices: Annotated[list[Choice], Meta(max_length=MOST_ORDERS)] = []
    news: News | None = None


def exchange(store: Transport, message: Message, language: Language) -> Reply:
    try:
        return msgspec.convert(store.call(ROUTE, body=msgspec.to_builtins(message, enc_hook=language.show)), Reply)
    except msgspec.ValidationError:
        raise RemoteError("The answer of the wp-admin screens cannot be read. Update the plugin.") from None
