"""Where an order goes and what is in it, as digests. They show that something has changed, and never what it is."""

from msgspec import Struct


class Contents(Struct, frozen=True):
    address: str
    items: str  # "" for a completed order with refunds, whose items have come back and not been taken out
    lacks_address: bool  # and it is neither a download nor to be collected
