from sidecar.cases.set_aside import NotApplied, PaidAfterCancel, PaidButNotPlaced, StillOnHold
from sidecar.demo.woo.order import Item
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


def pay_after_cancelling(s, **fields):
    payment = s.track(s.driver.checkout(s.place(**fields)))
    s.set_status("cancelled")
    s.driver.pay(payment)


class TestPaidAfterCancel(Example):
    """Staff cancel an unpaid order of 20.00. The buyer still has its payment page open, and pays."""

    kind, title = PaidAfterCancel, "The goods are in stock"

    def story(self, s):
        pay_after_cancelling(s)

    def test_reinstate(self, s):
        """Press "Reinstate as paid"."""
        s.press("reinstate")
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_refund(self, s):
        """Refund the payment at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0, Order("refunded", parcels=0, refunded=20, emails="refunded"))

    def test_combine(self, s):
        """Staff had cancelled it to make a new order in its place. Combine the two."""
        s.place()
        s.combine()
        s.ends(20, Order("cancelled", parcels=0), Order("processing", parcels=1, emails="processing"))


class TestPaidWhenSoldOut(Example):
    """The same happens, but the last item has been sold to someone else."""

    kind, title = PaidAfterCancel, "The goods are sold out"

    def story(self, s):
        s.product = s.store.add_product(stock_quantity=0)
        pay_after_cancelling(s, items=(Item(s.product.id),))

    def test_reinstate(self, s):
        """More is on its way. Press "Reinstate as paid", which takes the stock to -1."""
        s.press("reinstate")
        s.ends(20, Order("processing", parcels=1, emails="processing"))
        assert s.product.stock_quantity == -1


class TestCancelledAfterShipping(Example):
    """An order of 20.00 is paid, shipped and completed. Staff later cancel it, and refund nothing."""

    kind, title, opens_after = PaidAfterCancel, "It had been completed", 2 * HOUR

    def story(self, s):
        s.buy()
        s.set_status("completed")
        s.wait()
        s.set_status("cancelled")

    def test_complete_it_again(self, s):
        """It was a slip. Set the order to Completed again."""
        s.set_status("completed")
        s.ends(20, Order("completed", parcels=1, emails="completed"))

    def test_refund(self, s):
        """The goods came back. Refund the order in wp-admin."""
        s.refund_in_wp_admin(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))


class TestCancelledAndRepaid(Example):
    """A paid order is cancelled before it ships. Staff repay 15.00 in cash, record that, and keep 5.00 as a fee."""

    kind, title, opens_after = PaidAfterCancel, "It has a refund record", 2 * HOUR
    courier_takes = ()

    def story(self, s):
        s.buy()
        s.refund_manually(15)
        s.set_status("cancelled")

    def test_dismiss(self, s):
        """The buyer has had all that is theirs. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("cancelled", parcels=0, refunded=15), case="dismissed")


class TestSetBackToPending(Example):
    """An order of 20.00 is paid and sent to the courier. Staff set it to Pending payment to edit it, and leave it
    so.
    """

    kind, title, opens_after = NotApplied, "It was left as Pending payment", HOUR
    courier_takes = ("order.paid", "order.updated", "order.cancelled")

    def story(self, s):
        s.buy()
        s.set_status("pending")

    def test_reinstate(self, s):
        """Press "Reinstate as paid"."""
        s.press("reinstate")
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_refund(self, s):
        """Refund the payment at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))

    def test_combine(self, s):
        """Staff meant to move 5.00 of it to a new order. Do that, combine the two, and press "Reinstate as paid"."""
        s.edit(total="15.00")
        s.place("5.00")
        s.combine()
        s.wait(HOUR)
        s.press("reinstate", on="not_applied")
        s.ends(20, *[Order("processing", parcels=1, emails="processing")] * 2)


class TestReopenedToCollectMore(Example):
    """A buyer has paid 50.00, and wants an extra for 20.00. Staff change the total, and set it to Pending payment."""

    kind, title, opens_after = NotApplied, "Staff are collecting more", HOUR
    courier_takes = ("order.paid", "order.updated")

    def story(self, s):
        s.buy("50.00")
        s.edit(total="70.00", status="pending")

    def test_wait(self, s):
        """The buyer pays the 20.00 by a link. Attach that payment, and press "Reinstate as paid"."""
        s.pay_by_link(20)
        s.wait()
        s.attach(s.last_payment)
        s.press("reinstate")
        s.ends(70, Order("processing", parcels=1, emails="processing"))


class TestPaidInACustomStatus(Example):
    """An unpaid order of 20.00 has had your own status "invoiced" for a day when the buyer pays."""

    kind = PaidButNotPlaced

    def story(self, s):
        s.store.custom_statuses = ("invoiced",)
        payment = s.track(s.driver.checkout(s.place()))
        s.set_status("invoiced")
        s.shop.clock.now += DAY
        s.driver.pay(payment)

    def test_processing(self, s):
        """It is still to be shipped. Set it to Processing, and press "Send it" in the next case."""
        s.set_status("processing")
        s.wait()
        s.press("send", on="parcel_in_doubt")
        s.ends(20, Order("processing", parcels=1), then=("parcel_in_doubt",))

    def test_completed(self, s):
        """You shipped it by hand yesterday. Set it to Completed, and dismiss the question about the courier."""
        s.set_status("completed")
        s.wait()
        assert s.courier.accepted == []
        s.press("dismiss", on="parcel_in_doubt")
        s.ends(20, Order("completed", parcels=0, emails="completed"), then=("parcel_in_doubt",))

    def test_refund(self, s):
        """It is not wanted. Refund the payment at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0, Order("refunded", parcels=0, refunded=20, emails="refunded"))


class TestStillOnHold(Example):
    """An order is held over a dispute before it ships. A manager lifts the hold, and puts it back. You win the
    dispute.
    """

    kind = StillOnHold

    def story(self, s):
        s.place()
        s.pay()
        dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.set_status("processing")
        s.set_status("on-hold")
        s.gateway.win_dispute(dispute)
        s.plugin_misses_it()

    def test_release(self, s):
        """Press "Release the order"."""
        s.press("release")
        s.ends(20, Order("processing", parcels=1))
