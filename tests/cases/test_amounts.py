from sidecar.cases.amounts import WrongAmount
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestPaidTooLittle(Example):
    """The order's total is 20.00, but the buyer pays 15.00. The Stripe plugin marks it paid all the same."""

    kind, title = WrongAmount, "Too little"

    def story(self, s):
        s.place()
        s.pay("15.00")

    def test_accept(self, s):
        """Press "Accept the amount"."""
        s.press("accept")
        s.ends(15, Order("processing", parcels=1))

    def test_collect_the_rest(self, s):
        """Send the buyer a payment link for 5.00, and attach that payment. The next case asks you to release the
        order.
        """
        s.pay_by_link(5)
        s.wait()
        s.press("attach")
        s.wait()
        s.press("release", on="still_on_hold")
        s.ends(20, Order("processing", parcels=1), then=("still_on_hold",))

    def test_refund(self, s):
        """Refund the 15.00 at Stripe. The next case asks you to cancel the order, and you do."""
        s.refund_at_gateway(15)
        s.wait(HOUR)
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0, refunded=15, emails="partially_refunded"), then=("nothing_left",))


class TestShortAndShipped(Example):
    """The buyer pays 15.00 for an order of 20.00. Staff ship it by hand and complete it at once."""

    kind, title = WrongAmount, "Too little, and the goods have gone"

    def story(self, s):
        s.place()
        s.pay("15.00")
        s.set_status("completed")
        s.shop.clock.now += 3 * HOUR

    def test_accept(self, s):
        """Press "Accept the amount". The next case asks whether the courier should still get it. Dismiss that."""
        s.press("accept")
        s.press("dismiss", on="parcel_in_doubt")
        s.ends(15, Order("completed", parcels=0), then=("parcel_in_doubt",))

    def test_collect_the_rest(self, s):
        """Send the buyer a payment link for 5.00, and attach that payment. Dismiss the same question."""
        s.pay_by_link(5)
        s.wait()
        s.attach(s.last_payment)
        s.press("dismiss", on="parcel_in_doubt")
        s.ends(20, Order("completed", parcels=0), then=("parcel_in_doubt",))


class TestRestIsUnconfirmed(Example):
    """The buyer pays 15.00 for an order of 20.00. Another 20.00 then come, with only the order's number."""

    kind, title, beside, opens_after = WrongAmount, "Another payment may be for it too", ("unconfirmed",), 2 * HOUR

    def story(self, s):
        s.place()
        s.pay("15.00")
        s.pay_by_link(20, order_id=s.order.id)

    def test_dismiss_the_other(self, s):
        """That payment is another shop's, so dismiss its case. Then press "Accept the amount"."""
        s.press("dismiss", on="unconfirmed")
        s.press("accept")
        s.ends(35, Order("processing", parcels=1))


class TestShortAndLost(Example):
    """The buyer pays 15.00 for an order of 20.00, and then gets those 15.00 back in a dispute."""

    kind, title, beside = WrongAmount, "Too little, and lost in a dispute", ("dispute_lost",)
    opens_after = 2 * HOUR

    def story(self, s):
        s.place()
        s.pay("15.00")
        s.gateway.lose_dispute(s.gateway.open_dispute(s.payment))
        s.plugin_misses_it()

    def test_cancel(self, s):
        """Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))


class TestPaidTooMuch(Example):
    """The order's total is 20.00, but the buyer pays 25.00."""

    kind, title = WrongAmount, "Too much"

    def story(self, s):
        s.place()
        s.pay("25.00")

    def test_accept(self, s):
        """Press "Accept the amount"."""
        s.press("accept")
        s.ends(25, Order("processing", parcels=1))

    def test_refund_the_surplus(self, s):
        """Refund 5.00 at Stripe. The Stripe plugin records that on the order, so delete its record as the case asks."""
        s.refund_at_gateway(5)
        s.wait(DAY + HOUR)
        s.is_told("send no more")
        s.delete_last_record()
        s.ends(20, Order("processing", parcels=1, emails="partially_refunded"), then=("overpaid",))


class TestPaidForTwoOrders(Example):
    """A buyer has two unpaid orders, of 20.00 and 10.00. They pay 30.00 on the first."""

    kind, title = WrongAmount, "One payment for two orders"

    def story(self, s):
        s.place()
        s.place("10.00")
        s.pay("30.00")

    def test_combine(self, s):
        """Combine the two orders."""
        s.combine()
        s.ends(30, Order("processing", parcels=1), Order("processing", parcels=1, emails="processing"))


class TestOtherCurrency(Example):
    """The order is for 20.00 EUR, but the buyer pays 22.00 USD."""

    kind, title = WrongAmount, "Another currency"

    def story(self, s):
        s.place()
        s.pay("22.00", currency="USD")

    def test_accept(self, s):
        """Press "Accept the amount"."""
        s.press("accept")
        s.ends(22, Order("processing", parcels=1))

    def test_refund_and_ask_again(self, s):
        """Refund the dollars at Stripe. Set the order to Pending payment, and the buyer pays in euros."""
        s.refund_at_gateway(22)
        s.wait()
        s.set_status("pending")
        s.pay()
        s.ends(20, Order("processing", parcels=1, emails="processing"), then=("nothing_left",))


class TestAuthorisedTooLittle(Example):
    """The buyer's card is authorised for 20.00. Before anything is captured, staff raise the total to 25.00."""

    kind, title = WrongAmount, "Too little is authorised"

    def story(self, s):
        s.place()
        s.pay(way="authorise")
        s.edit(total="25.00")

    def test_correct_the_total(self, s):
        """Put the total back to 20.00, and capture the payment."""
        s.edit(total="20.00")
        s.wait()
        s.driver.capture(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_ask_for_the_rest(self, s):
        """Send the buyer a payment link for 5.00, and attach that payment. Then capture the first."""
        s.pay_by_link(5)
        s.wait()
        s.attach(s.last_payment)
        s.driver.capture(s.payment)
        s.ends(25, Order("processing", parcels=1, emails="processing"))
