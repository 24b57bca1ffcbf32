"""Pairs the money that went back at the gateway with the store's refund records."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import accumulate

from msgspec import Struct

from sidecar.rules.facts import Facts
from sidecar.rules.money import shows_as, total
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

    def is_unbooked(self, part_id: str) -> bool:
        return any(outflow.part.id == part_id for outflow in self.unbooked)


def pair(order: Order, kept: Sequence[Payment], surplus: Sequence[Payment], facts: Facts) -> Pairing:
    memory, childrens = facts.memory, facts.family.records_for(order) if facts.family else ()
    outflows = [
        Outflow(payment, part)
        for payment in (*kept, *surplus)
        if payment.currency == order.currency
        for state in ("succeeded", "pending", "lost")
        for part in list[Refund | Dispute]((*payment.refunds, *payment.disputes))
        if part.state == state
    ]
    # Of equal refunds, the one that had the record before keeps it.
    outflows.sort(key=lambda outflow: (outflow.part.id not in memory.recorded, outflow.part.id in memory.absorbed))
    # Staff who trim an authorised order record the difference, and it is never captured.
    outflows += [Outflow(p, Refund(p.id, p.released, "cancelled", p.changed_at)) for p in kept if p.released]
    records = sorted((record for record in order.refunds if record.amount), key=lambda record: record.id)
    recorded, paired = order.refunded, {}

    def pair_by(same: Callable[[RefundRecord, Outflow], bool]) -> None:
        nonlocal recorded
        for record in records.copy():
            if outflow := next((outflow for outflow in outflows if same(record, outflow)), None):
                records.remove(record)
                outflows.remove(outflow)
                paired[outflow.part.id] = record.id
                if shows_as(outflow.part.amount, record.amount):
                    recorded += outflow.part.amount - record.amount

    pair_by(lambda record, outflow: record.names(outflow.part.id) or record.made_for == outflow.part.id)
    records[:] = [record for record in records if str(record.id) not in memory.repaid]
    outflows[:] = [outflow for outflow in outflows if outflow.part.id not in memory.repaid]
    # The staff's records, and most plugins', carry no refund id.
    pair_by(lambda record, outflow: record.amount == outflow.part.amount)
    pair_by(lambda record, outflow: shows_as(outflow.part.amount, record.amount))
    # A child's record may repeat one of the parent's, and a parent that is refunded makes one on every child.
    repeatable = [record.amount for record in order.refunds]
    for record in (record for record in childrens if str(record.id) not in memory.repaid):
        if outflow := next((outflow for outflow in outflows if outflow.part.amount == record.amount), None):
            outflows.remove(outflow)
            paired[outflow.part.id] = record.id
            recorded += record.amount
        elif record.amount in repeatable:
            repeatable.remove(record.amount)
        elif order.status != "refunded":
            records.append(record)
            recorded += record.amount
    # One record may sum up several refunds, or the other way round.
    sums, rest = list(accumulate(o.part.amount for o in outflows)), total(r.amount for r in records)
    if records and rest in sums:
        covered = sums.index(rest) + 1
        paired |= {outflow.part.id: records[-1].id for outflow in outflows[:covered]}
        outflows, records = outflows[covered:], []
    return Pairing(tuple(outflows), tuple(records), paired, recorded)
