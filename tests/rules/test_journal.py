"""What is known from an order's journal, and when a parcel may have been shipped by hand."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from sidecar.rules import shipping
from sidecar.rules.facts import Notice
from sidecar.rules.journal import unbroken
from tests.rules.test_examples import NOW, PAID, PAID_AT, journal, order, pay


@pytest.mark.parametrize(
    ("steps", "status", "known"),
    [
        ([], "pending", []),
        ([PAID, "processing on-hold api"], "on-hold", [1, 2]),
        ([PAID, "processing on-hold api"], "processing", []),
        ([PAID, "cancelled on-hold api", "on-hold processing api"], "processing", [2, 3]),
    ],
)
def test_what_came_before_a_missed_change_is_unknown(steps, status, known):
    assert [change.seq for change in unbroken(journal(*steps).changes, status)] == known


@pytest.mark.parametrize(
    ("steps", "place"),
    [
        ([PAID, "processing on-hold api", "on-hold processing gateway"], 1),
        (["pending on-hold gateway", "on-hold processing manager"], 2),
        ([PAID, "processing pending manager", "pending processing manager"], 1),
        ([PAID, "processing cancelled manager", "cancelled pending sidecar", "pending processing sidecar"], 1),
        ([PAID, "processing failed manager", "failed processing gateway"], 3),
    ],
)
def test_the_paid_total_is_that_of_the_change_that_paid_the_order(steps, place):
    kept = journal(*steps)
    numbered = replace(kept, changes=tuple(replace(change, total=Decimal(change.seq)) for change in kept.changes))
    assert order("processing", journal=numbered).paid_total == place


def test_an_order_that_was_paid_before_its_journal_began_has_no_paid_total():
    assert order("processing", paid_at=PAID_AT - 60, journal=journal("on-hold processing manager")).paid_total is None


@pytest.mark.parametrize(
    ("steps", "asks"),
    [
        ([PAID], False),
        (["pending completed gateway"], False),
        ([PAID, "processing completed gateway"], False),
        (["pending completed sidecar"], False),
        (["pending quote manager", "quote pending manager", PAID], False),
        (["pending completed manager"], True),
        ([PAID, "processing completed packer"], True),
        ([PAID, "processing completed api"], True),
        ([PAID, "processing completed unknown"], True),
        ([PAID, "processing shipped packer"], True),
        ([PAID, "processing shipped packer", "shipped processing packer"], True),
        ([PAID, "processing completed packer", "completed on-hold gateway", "on-hold completed sidecar"], True),
    ],
)
def test_a_late_parcel_asks_if_anyone_may_have_shipped_it(steps, asks):
    shipped = order(steps[-1].split()[1], journal=journal(*steps))
    parcel = Notice("order.paid", "", PAID_AT, pay(), Decimal(20), money_at=PAID_AT)
    assert shipping.doubts(shipped, parcel, shipping.Circumstances(PAID_AT + 60, subscribed_at=0)) == []
    late = shipping.doubts(shipped, parcel, shipping.Circumstances(NOW, subscribed_at=0))
    assert any("shipped by hand" in doubt.text for doubt in late) == asks


@pytest.mark.parametrize(("status", "asks"), [("processing", False), ("completed", True), ("shipped", True)])
def test_with_no_known_past_only_the_status_can_stop_a_parcel(status, asks):
    parcel = Notice("order.paid", "", PAID_AT, pay(), Decimal(20), money_at=PAID_AT)
    assert bool(shipping.doubts(order(status, journal=journal()), parcel, shipping.Circumstances(NOW, 0))) == asks
