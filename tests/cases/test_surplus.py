from sidecar.cases.surplus import Overpaid, PaidOfflineToo, PaidTwice
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestPaidTwice(Example):
    """The buyer has the checkout open in two tabs, and pays in both."""

    kind, title = PaidTwice, "By mistake"

    def story(self, s):
        s.place()
        spare = s.driver.checkout(s.order)
        s.pay()
        s.wait()
        s.driver.pay(s.track(spare))

    def test_refund_the_second(self, s):
        """Refund the second payment at Stripe."""
        s.refund_at_gateway(20, s.last_payment)
        s.ends(20, Order("processing", parcels=1))


class TestPaidTwiceAndDisputed(Example):
    """The buyer pays twice for an order, which is shipped. They dispute the second payment before you have refunded
    it.
    """

    kind, title, beside = PaidTwice, "One of the payments is disputed", ("dispute",)

    def story(self, s):
        s.place()
        spare = s.driver.checkout(s.order)
        s.pay()
        s.wait()
        s.set_status("completed")
        s.driver.pay(s.track(spare))
        s.dispute = s.gateway.open_dispute(spare)

    def test_refund_nothing(self, s):
        """Refund nothing, and accept the dispute at Stripe."""
        s.gateway.lose_dispute(s.dispute)
        s.ends(20, Order("completed", parcels=1))


class TestPaidForAnAddition(Example):
    """A buyer has paid 100.00 and wants an extra for 20.00. Staff add it, take 100.00 off as a fee, and send the
    pay link.
    """

    kind, title = PaidTwice, "Perhaps for an addition"

    def story(self, s):
        s.buy("100.00")
        s.edit(total="20.00", status="pending")
        s.pay()

    def test_combine(self, s):
        """Press "Combine the payments"."""
        s.press("combine")
        s.ends(120, Order("processing", parcels=1))


class TestPaidOfflineToo(Example):
    """The buyer chooses a bank transfer, and staff mark the order paid. An earlier card payment then goes through."""

    kind = PaidOfflineToo
    courier_takes = ("order.paid", "order.unverified")

    def story(self, s):
        card = s.track(s.driver.checkout(s.place()))
        s.edit(payment_method="bacs", status="on-hold")
        s.set_status("processing")
        s.wait()
        s.driver.pay(card)

    def test_confirm(self, s):
        """No transfer came. Press "It is this order's payment"."""
        s.press("confirm")
        s.ends(20, Order("processing", parcels=1))

    def test_refund_the_card(self, s):
        """The transfer came too. Refund the card payment at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0, Order("processing", parcels=1))

    def test_refund_the_transfer(self, s):
        """The transfer came too. Send it back from your bank, and press "It is this order's payment"."""
        s.press("confirm")
        s.ends(20, Order("processing", parcels=1))


class TestItemRemoved(Example):
    """The buyer pays 50.00. Staff then remove an item of 10.00 from the order, and nobody refunds it."""

    kind, opens_after = Overpaid, DAY + HOUR
    courier_takes = ("order.paid", "order.updated")

    def story(self, s):
        s.buy("50.00")
        s.edit(total="40.00")

    def test_accept(self, s):
        """The buyer took a voucher instead. Press "Accept the amount"."""
        s.press("accept")
        s.ends(50, Order("processing", parcels=1))

    def test_refund(self, s):
        """Refund 10.00 at Stripe. The Stripe plugin records that on the order, so delete its record as the case
        asks.
        """
        s.refund_at_gateway(10)
        s.wait()
        s.is_told("send no more")
        s.delete_last_record()
        s.ends(40, Order("processing", parcels=1, emails="partially_refunded"))

    def test_combine(self, s):
        """The item is to come later. Make a new order for it, and combine the two."""
        s.place("10.00")
        s.combine()
        s.ends(50, Order("processing", parcels=1), Order("processing", parcels=1, emails="processing"))
