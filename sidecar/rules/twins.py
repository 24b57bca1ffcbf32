"""A slow checkout can make two orders of one purchase. The first that is cleared to ship goes, and the other waits."""

from msgspec import Struct

WITHIN = 300  # long enough to wait for a timeout and type a card's number again
WANTED = "ship:twin"  # in `Memory.approved`, once a person has said that the order is no duplicate


class Twin(Struct, frozen=True):
    """Another order of the same buyer, address, cart and total, which was cleared to ship first."""

    ref: int
    number: str
    stands: bool  # it is not called off, and none of its money has gone back
    disputed: bool
