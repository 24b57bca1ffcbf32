from sidecar.cases.duplicates import DuplicateOrder
from tests.cases.example import Example
from tests.cases.story import Order


def order_twice(s):
    for _ in range(2):
        s.place(cart_hash="one cart")
        s.shop.clock.now += 4
    for order in s.placed:
        s.pay(order=order)
        s.wait()


class TestOrderedTwice(Example):
    """The checkout is slow, so the buyer presses the button again. That makes two orders of 20.00, and both are
    charged.
    """

    kind, title = DuplicateOrder, "Both orders stand"

    def story(self, s):
        order_twice(s)

    def test_refund(self, s):
        """The buyer meant to order once. Refund the second order in wp-admin."""
        s.refund_in_wp_admin(20, s.placed[1])
        s.ends(20, Order("processing", parcels=1), Order("refunded", parcels=0, refunded=20, emails="refunded"))

    def test_wanted(self, s):
        """Press "The buyer wants this order"."""
        s.press("wanted")
        s.ends(40, Order("processing", parcels=1), Order("processing", parcels=1))


class TestFirstWasRefunded(Example):
    """The same happens, but staff refund the first order, which the courier has already shipped."""

    kind, title = DuplicateOrder, "The other order was refunded"

    def story(self, s):
        order_twice(s)
        s.set_status("completed")
        s.wait()
        s.refund_in_wp_admin(20)

    def test_dismiss(self, s):
        """The buyer has the goods, and the second payment pays for them. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("refunded", parcels=1, refunded=20), Order("processing", parcels=0), case="dismissed")

    def test_wanted(self, s):
        """The first parcel was stopped in time. Press "The buyer wants this order"."""
        s.press("wanted")
        s.ends(20, Order("refunded", parcels=1, refunded=20), Order("processing", parcels=1))


class TestFirstIsDisputed(Example):
    """The same happens, and the first order is shipped. The buyer sees two charges, and disputes the first."""

    kind, title, beside = DuplicateOrder, "The other payment is disputed", ("dispute",)

    def story(self, s):
        order_twice(s)
        s.set_status("completed")
        s.dispute = s.gateway.open_dispute(s.payment)

    def test_wait(self, s):
        """Refund nothing yet. Once you have won the dispute, refund the second order in wp-admin."""
        s.gateway.win_dispute(s.dispute)
        s.wait()
        s.refund_in_wp_admin(20, s.placed[1])
        first = Order("completed", parcels=1, emails="completed")
        s.ends(20, first, Order("refunded", parcels=0, refunded=20, emails="refunded"))
