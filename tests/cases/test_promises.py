from sidecar.cases.promises import AuthorisedAfterCancel, Lapsing, MethodNotSaved, WaitsAtGateway
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestWaitsAtPayPal(Example):
    """The buyer pays 20.00 with PayPal, in a currency that your PayPal account does not accept by itself."""

    kind, title, gateways, opens_after = WaitsAtGateway, "To accept it", ("paypal",), 4 * HOUR

    def story(self, s):
        payment = s.track(s.driver.checkout(s.place(), way="delayed"))
        s.gateway.pay(payment, "RECEIVING_PREFERENCE_MANDATES_MANUAL_ACTION")
        s.driver.buyer_returns(s.order, payment)

    def test_accept_it(self, s):
        """Accept the payment at PayPal."""
        s.driver.capture(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))


class TestWaitsForACapture(Example):
    """The buyer pays with Klarna at Mollie. The Mollie plugin sets the order to Processing, and captures nothing
    yet.
    """

    kind, title, gateways = WaitsAtGateway, "To capture it", ("mollie",)

    def story(self, s):
        s.place()
        s.pay(way="authorise")

    def test_capture(self, s):
        """Capture the payment at Mollie."""
        s.driver.capture(s.payment)
        s.ends(20, Order("processing", parcels=1))


class TestAuthorisedAfterCancel(Example):
    """Staff cancel an unpaid order. The buyer still has its payment page open, and their card is authorised for
    20.00.
    """

    kind, opens_after = AuthorisedAfterCancel, 2 * HOUR

    def story(self, s):
        payment = s.track(s.driver.checkout(s.place(), way="authorise"))
        s.set_status("cancelled")
        s.driver.pay(payment)

    def test_cancel_the_payment(self, s):
        """Cancel the payment at Stripe."""
        s.gateway.cancel(s.payment)
        s.ends(0, Order("cancelled", parcels=0))

    def test_capture(self, s):
        """The buyer wants the order. Capture the payment at Stripe, and press "Reinstate as paid" in the next case."""
        s.driver.capture(s.payment)
        s.wait(HOUR)
        s.press("reinstate", on="paid_after_cancel")
        s.ends(20, Order("processing", parcels=1, emails="processing"), then=("paid_after_cancel",))


class TestLapsing(Example):
    """The buyer's card is authorised for 20.00, which lasts seven days. After five, nobody has captured it."""

    kind, opens_after = Lapsing, 5 * DAY + HOUR

    def story(self, s):
        s.place()
        s.pay(way="authorise")

    def test_capture(self, s):
        """Capture the payment at Stripe."""
        s.driver.capture(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_cancel(self, s):
        """Cancel the order. The Stripe plugin then cancels the payment."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))


class TestMethodNotSaved(Example):
    """A subscriber pays and asks to save their card. The Stripe plugin misses the payment, so the sidecar marks it
    paid.
    """

    kind = MethodNotSaved

    def story(self, s):
        s.gateway.pay(s.track(s.plugin.checkout(s.place().id, save=True)))
        s.plugin_misses_it()

    def test_dismiss(self, s):
        """Make sure that the subscription has a card, or ask the buyer to add one. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("processing", parcels=1), case="dismissed")
