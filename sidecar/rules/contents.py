"""Where an order goes and what is in it, as digests. They show that something has changed, and never what it is."""

import re
from typing import Self

from msgspec import Struct
from msgspec.structs import astuple

ON, OFF = "on", "off"
NO_CASH = "0"
_FORM = re.compile(r"\w*/\w*/(-?\d+(\.\d+)?)?/\w*", re.ASCII)


class Contents(Struct, frozen=True):
    address: str
    items: str  # "" for a completed order with refunds, since those items were returned and not taken out
    lacks_address: bool  # and it is neither a download nor to be collected


class Consignment(Struct, frozen=True):
    """What a courier must know of an order. A part that is not known is ""."""

    address: str = ""
    items: str = ""
    amount_to_collect: str = ""
    shipping: str = ""  # ON while the order goes ahead, and OFF once it is called off

    @classmethod
    def parse(cls, text: str) -> Self:
        """Nothing is known from text of another form, as the store's journal could hold."""
        return cls(*text.split("/")) if _FORM.fullmatch(text) else cls()

    @property
    def text(self) -> str:
        return "/".join(astuple(self))

    def completed_from(self, other: Self) -> Self:
        """With its unknown parts taken from the other."""
        return type(self)(*(own or fallback for own, fallback in zip(astuple(self), astuple(other), strict=True)))

    def differences(self, other: Self) -> list[str]:
        return [name for name in self.__struct_fields__ if getattr(self, name) != getattr(other, name)]
