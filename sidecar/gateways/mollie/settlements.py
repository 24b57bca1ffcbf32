"""Which of a balance's transactions each settlement holds. A transaction does not say, so the settlement is asked."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from sidecar.gateways.mollie.api import Api
from sidecar.gateways.mollie.reader import Reader
from sidecar.gateways.mollie.shapes import Dated, Parts, PaymentRow, Transaction, amount
from sidecar.rules.money import ZERO
from sidecar.rules.payment import Payment


def member_id(row: Transaction) -> str:
    """The id under which a settlement would list this transaction, or "" for a kind that none lists."""
    about = row.about
    ids = {
        "payment": about.payment_id,
        "capture": about.capture_id,
        "refund": about.refund_id,
        "chargeback": about.chargeback_id,
    }
    return ids.get(row.type) or ""


class Members:
    def __init__(self, api: Api, reader: Reader) -> None:
        self._api, self._reader = api, reader
        self._settlement_of: dict[str, str] = {}
        self.payments: dict[str, Payment] = {}  # as the lists show them, without refunds and chargebacks
        self.oldest = float("inf")  # no member's transaction is older

    def read(self, settlement_id: str) -> None:
        for read_at, rows in self._api.pages(f"settlements/{settlement_id}/payments", PaymentRow):
            self.payments |= {row.id: self._reader.payment(row, Parts(), read_at) for row in rows}
            self._add(settlement_id, rows)
        for kind in ("captures", "refunds", "chargebacks"):
            for _, parts in self._api.pages(f"settlements/{settlement_id}/{kind}", Dated):
                self._add(settlement_id, parts)

    def _add(self, settlement_id: str, members: Iterable[Dated]) -> None:
        for member in members:
            self._settlement_of.setdefault(member.id, settlement_id)
            self.oldest = min(self.oldest, member.created)

    def settlement_of(self, row: Transaction) -> str:
        return self._settlement_of.get(member_id(row), "")

    def back_to_the_oldest(self, rows: Iterable[Transaction]) -> Iterator[Transaction]:
        """As many of these, which are newest first, as can be members."""
        for row in rows if self._settlement_of else ():
            if row.created < self.oldest:
                return
            yield row

    def nets(self, rows: Iterable[Transaction]) -> dict[str, Decimal]:
        sums: dict[str, Decimal] = {}
        for row in rows:
            settlement = self.settlement_of(row)
            sums[settlement] = sums.get(settlement, ZERO) + amount(row.result_amount)
        return sums
