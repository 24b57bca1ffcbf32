from sidecar.cases.missing_money import HeldWithoutPayment, NoMoney, PaymentGone
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestPaymentDetached(Example):
    """Staff attach a payment of 20.00 to the wrong order, which is then sent to the courier. They move it to the
    right one.
    """

    kind = PaymentGone
    courier_takes = ("order.paid", "order.cancelled")

    def story(self, s):
        s.place()
        s.place()
        s.pay_by_link(20)
        s.wait(HOUR)
        s.attach(s.payment)
        s.wait()
        s.detach(s.payment)
        s.wait()
        s.attach(s.payment, s.placed[1])
        s.wait()
        s.press("send", on="parcel_in_doubt")

    def test_cancel(self, s):
        """The buyer has not paid. Cancel the order. This courier takes cancellations, so the sidecar sends it one."""
        s.set_status("cancelled")
        s.ends(20, Order("cancelled", parcels=1), Order("processing", parcels=1))
        assert s.courier.got(s.order.id) == ["order.paid", "order.cancelled"]

    def test_ask_the_buyer_to_pay(self, s):
        """Send the buyer a payment link, and attach that payment once it is made."""
        s.pay_by_link(20)
        s.wait()
        s.attach(s.last_payment)
        s.ends(40, Order("processing", parcels=1), Order("processing", parcels=1))

    def test_combine(self, s):
        """Both orders are one buyer's, and the second was made in place of the first. Cancel the second, and
        combine them.
        """
        s.set_status("cancelled", s.placed[1])
        s.combine()
        s.ends(20, Order("processing", parcels=1), Order("cancelled", parcels=1))

    def test_paid_elsewhere(self, s):
        """The buyer paid in cash. Press "It was paid another way"."""
        s.press("paid_elsewhere")
        s.ends(20, Order("processing", parcels=1), Order("processing", parcels=1))


class TestMarkedPaid(Example):
    """The buyer leaves the Stripe checkout without paying. Staff set the order to Processing by mistake."""

    kind, title, opens_after = NoMoney, "Nobody paid", 2 * HOUR

    def story(self, s):
        s.track(s.driver.checkout(s.place()))
        s.set_status("processing")

    def test_attach(self, s):
        """The buyer pays by a link that you send. Attach that payment, and press "Send it" in the next case."""
        s.pay_by_link(20)
        s.wait()
        s.press("attach")
        s.press("send", on="parcel_in_doubt")
        s.ends(20, Order("processing", parcels=1), then=("parcel_in_doubt",))

    def test_paid_another_way(self, s):
        """The buyer paid by bank transfer. Change the order's payment method, and ship it as you do such orders."""
        s.edit(payment_method="bacs")
        s.ends(0, Order("processing", parcels=0))

    def test_cancel(self, s):
        """There is no money. Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))


class TestSplitOff(Example):
    """The buyer pays 50.00. An item of 20.00 is late, so staff move it to a new order and set that to Processing."""

    kind, title, opens_after = NoMoney, "An order was split", 2 * HOUR
    courier_takes = ("order.paid", "order.updated")

    def story(self, s):
        s.buy("50.00")
        s.edit(total="30.00")
        s.set_status("processing", s.place("20.00"))
        s.wait(HOUR)

    def test_combine(self, s):
        """Combine the two orders, as the case suggests."""
        s.press("combine")
        s.ends(50, Order("processing", parcels=1), Order("processing", parcels=1))


class TestHeldForNothing(Example):
    """The order goes on hold while the buyer has a voucher to pay. They try a card instead, and never finish."""

    kind, title, opens_after = HeldWithoutPayment, "The payment never came", 2 * HOUR

    def story(self, s):
        payment = s.track(s.driver.checkout(s.place(), plugin=False))
        s.gateway.issue_voucher(payment)
        s.plugin_misses_it()
        s.wait()
        s.gateway.require_3ds(payment)
        s.shop.wait(DAY)

    def test_cancel(self, s):
        """Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))

    def test_ask_the_buyer_to_pay(self, s):
        """Set the order to Pending payment, so that its pay link works. The buyer pays."""
        s.set_status("pending")
        s.pay()
        s.ends(20, Order("processing", parcels=1, emails="processing"))


class TestHeldForAnothersPayment(Example):
    """Staff attach a payment of 15.00 to a paid order of 20.00 by mistake, which puts it on hold. They detach it."""

    kind, title, beside = HeldWithoutPayment, "The payment was another order's", ("no_order",)
    courier_takes = ()

    def story(self, s):
        s.place(payment_method="square", status="processing")
        s.pay_by_link(15)
        s.wait()
        s.attach(s.payment)
        s.wait()
        s.detach(s.payment)

    def test_earlier_status(self, s):
        """It was paid another way. Set it back to Processing. Nobody claims the 15.00, so refund them."""
        s.set_status("processing")
        s.refund_at_gateway(15)
        s.ends(0, Order("processing", parcels=0, emails="processing"))
