"""Pairs the money that went back at the gateway with the store's refund records."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate

from msgspec import Struct

from sidecar.rules.facts import Facts, Memory
from sidecar.rules.money import ZERO, shows_as, total
from sidecar.rules.order import Order, RefundRecord
from sidecar.rules.payment import Dispute, Payment, Refund


class Outflow(Struct, frozen=True):
    """Money that left, is leaving or was never taken, and so can explain a refund record."""

    payment: Payment
    part: Refund | Dispute


class Pairing(Struct, frozen=True):
    unbooked: tuple[Outflow, ...]  # with no record
    unexplained: tuple[RefundRecord, ...]  # with no outflow
    paired: dict[str, int]  # the record that explains each of the other outflows
    recorded: Decimal  # the records' sum, as it was before the store rounded them
    repaid: Decimal  # the part of that which the buyer got another way, so it stands for no money at the gateway

    def is_unbooked(self, part_id: str) -> bool:
        return any(outflow.part.id == part_id for outflow in self.unbooked)


def pair(order: Order, kept: Sequence[Payment], surplus: Sequence[Payment], facts: Facts) -> Pairing:
    repaid = facts.memory.repaid
    records = sorted((record for record in order.refunds if record.amount), key=lambda record: record.id)
    left = _Unpaired(_outflows(order, kept, surplus, facts.memory), records, order.refunded)
    left.pair_by(lambda record, part: record.names(part.id) or record.made_for == part.id)
    elsewhere = left.set_aside(repaid)
    # The staff's records, and most plugins', carry no refund id.
    left.pair_by(lambda record, part: record.amount == part.amount)
    left.pair_by(lambda record, part: shows_as(part.amount, record.amount))
    childrens = facts.family.records_for(order) if facts.family else ()
    left.add_childrens(order, [record for record in childrens if str(record.id) not in repaid])
    left.pair_sums()
    return Pairing(tuple(left.outflows), tuple(left.records), left.paired, left.recorded, elsewhere)


def _outflows(order: Order, kept: Sequence[Payment], surplus: Sequence[Payment], memory: Memory) -> list[Outflow]:
    outflows = [
        Outflow(payment, part)
        for payment in (*kept, *surplus)
        if payment.currency == order.currency
        for state in ("succeeded", "pending", "lost")
        for part in payment.parts
        if part.state == state
    ]
    # Of equal refunds, the one that had the record before keeps it.
    outflows.sort(key=lambda outflow: (outflow.part.id not in memory.recorded, outflow.part.id in memory.absorbed))
    # Staff who trim an authorised order record the difference, and it is never captured.
    return outflows + [Outflow(p, Refund(p.id, p.released, "cancelled", p.changed_at)) for p in kept if p.released]


class _Unpaired(Struct):
    """A Pairing while it is being worked out."""

    outflows: list[Outflow]
    records: list[RefundRecord]
    recorded: Decimal
    paired: dict[str, int] = {}

    def pair_by(self, same: Callable[[RefundRecord, Refund | Dispute], bool]) -> None:
        for record in self.records.copy():
            if outflow := next((outflow for outflow in self.outflows if same(record, outflow.part)), None):
                self.records.remove(record)
                self.outflows.remove(outflow)
                self.paired[outflow.part.id] = record.id
                if shows_as(outflow.part.amount, record.amount):
                    self.recorded += outflow.part.amount - record.amount

    def set_aside(self, repaid: Sequence[str]) -> Decimal:
        """Leave out what a person has explained, and say how much the buyer was repaid another way."""
        recorded = total(record.amount for record in self.records if str(record.id) in repaid)
        given = total(o.part.amount for o in self.outflows if o.part.id in repaid and isinstance(o.part, Refund))
        self.records = [record for record in self.records if str(record.id) not in repaid]
        self.outflows = [outflow for outflow in self.outflows if outflow.part.id not in repaid]
        return max(ZERO, recorded - given)

    def add_childrens(self, order: Order, records: Sequence[RefundRecord]) -> None:
        """A child's record may repeat one of the parent's, and a parent that is refunded makes one on every child."""
        repeatable = [record.amount for record in order.refunds]
        for record in records:
            if outflow := next((outflow for outflow in self.outflows if outflow.part.amount == record.amount), None):
                self.outflows.remove(outflow)
                self.paired[outflow.part.id] = record.id
                self.recorded += record.amount
            elif record.amount in repeatable:
                repeatable.remove(record.amount)
            elif order.status != "refunded":
                self.records.append(record)
                self.recorded += record.amount

    def pair_sums(self) -> None:
        """One record may sum up several refunds, or the other way round."""
        sums, rest = list(accumulate(o.part.amount for o in self.outflows)), total(r.amount for r in self.records)
        if self.records and rest in sums:
            covered = sums.index(rest) + 1
            self.paired |= {outflow.part.id: self.records[-1].id for outflow in self.outflows[:covered]}
            self.outflows, self.records = self.outflows[covered:], []
