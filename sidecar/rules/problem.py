"""Something that the rules cannot settle. It becomes a case, of one of the kinds in `sidecar.cases`."""

from decimal import Decimal

from msgspec import Struct


class Problem(Struct, frozen=True):
    kind: str
    key: str  # tells problems of one kind on one order apart
    text: str
    fingerprint: str = ""  # of its facts: a dismissal or a choice holds only while this stays the same
    amount: Decimal | None = None
    currency: str = ""
    payment: str = ""  # a Payment.key
    deadline: float | None = None
    at: float = 0  # when its cause arose
    not_before: float = 0  # it becomes a case only if it lasts until then
    advice: str = ""  # where the facts call for other advice than the kind's
    history: bool = False  # from before the first start, so the order gets no note
    difference: Decimal | None = None  # by how much a wrong amount is over, or below zero short
