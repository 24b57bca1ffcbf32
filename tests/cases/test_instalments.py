from sidecar.cases.instalments import InstalmentOutOfDate
from tests.cases.example import Example
from tests.cases.story import Order


def place_in_instalments(s):
    s.store.custom_statuses = ("partially-paid",)
    parent = s.place("100.00")
    return [s.place(total, parent_id=parent.id, own_type=True) for total in ("30.00", "70.00")]


class TestInstalmentMissed(Example):
    """A deposit plugin splits an order of 100.00 into 30.00 and 70.00. The first is paid, and the Stripe plugin
    misses that.
    """

    kind, title = InstalmentOutOfDate, "A payment"

    def story(self, s):
        deposit, _ = place_in_instalments(s)
        s.pay(order=deposit, returns=False)

    def test_complete_it(self, s):
        """Set the instalment to Completed. The deposit plugin then marks the order as partly paid."""
        s.set_status("completed", s.placed[1])
        s.edit(status="partially-paid", date_paid=s.store.now())
        s.ends(30, Order("partially-paid", 0), Order("completed", 0, emails="completed"), Order("pending", 0))


class TestInstalmentRefunded(Example):
    """Both instalments are paid. Staff refund 5.00 of the second at Stripe, and the Stripe plugin misses that."""

    kind, title = InstalmentOutOfDate, "A refund"

    def story(self, s):
        for instalment, status in zip(place_in_instalments(s), ("partially-paid", "processing"), strict=True):
            s.pay(order=instalment)
            s.edit(status=status, date_paid=s.order.date_paid or s.store.now())
        s.wait()
        s.refund_at_gateway(5, s.last_payment)
        s.plugin_misses_it()

    def test_record_it(self, s):
        """Record 5.00 on that instalment with "Refund manually"."""
        s.refund_manually(5, s.placed[2])
        second = Order("processing", parcels=0, refunded=5, emails="partially_refunded")
        s.ends(95, Order("processing", parcels=1), Order("processing", parcels=0), second)
