from sidecar.cases.strays import Contradicted, NoOrder, OtherSite, TwoOrders, Unconfirmed
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import HOUR


class TestNoOrder(Example):
    """Staff delete an unpaid order of 20.00. The buyer still has its payment page open, and pays."""

    kind, opens_after = NoOrder, 2 * HOUR

    def story(self, s):
        payment = s.track(s.driver.checkout(s.place()))
        s.store.delete(s.placed.pop().id)
        s.driver.pay(payment)

    def test_attach(self, s):
        """Enter the order again in wp-admin, and attach the payment to it."""
        s.place(created_via="admin")
        s.attach(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_refund(self, s):
        """Refund it at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0)


class TestOtherSite(Example):
    """The shop moves to a new address. A buyer finishes a payment of 20.00 that they began at the old one."""

    kind = OtherSite

    def before_the_sidecar(self, s):
        s.gateway.live = True  # a test payment from another site is nobody's loss
        s.gateway.add_key("rk_live_standIn")
        s.shop.settings["stripe"]["api_key"] = "rk_live_standIn"

    def story(self, s):
        order = s.place()
        s.pay_by_link(20, order_id=order.id, order_key=order.key, site_url="https://old.example")
        s.plugin_misses_it()

    def test_add_the_old_address(self, s):
        """Add the old address to `store.aliases`, restart the sidecar, and press Recheck."""
        s.shop.settings["store"]["aliases"] = ["old.example"]
        s.shop.restart()
        s.press("recheck")
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_attach(self, s):
        """The other site is a copy of the shop, and this order's buyer paid there. Attach the payment to the order."""
        s.attach(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))


class TestTwoOrders(Example):
    """A plugin copies an unpaid order, along with the id of its payment. The buyer then pays 20.00."""

    kind = TwoOrders

    def story(self, s):
        payment = s.track(s.gateway.create_payment(2000, "eur", {}))
        for _ in range(2):
            s.place(meta={"_stripe_intent_id": payment})
        s.gateway.pay(payment)
        s.plugin_misses_it()

    def test_attach(self, s):
        """Attach the payment to the original."""
        s.attach(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"), Order("pending", parcels=0))


class TestUnconfirmed(Example):
    """A payment of 20.00 gives an order's number and nothing else. Another shop could have an order with that
    number.
    """

    kind, opens_after = Unconfirmed, 2 * HOUR

    def story(self, s):
        s.pay_by_link(20, order_id=s.place().id)
        s.plugin_misses_it()

    def test_confirm(self, s):
        """The buyer is the same. Press "It is this order's payment"."""
        s.press("confirm")
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_dismiss(self, s):
        """It is someone else's. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("pending", parcels=0), case="dismissed")


class TestContradicted(Example):
    """Mollie announces that 20.00 were paid. When the sidecar asks, Mollie says that the payment is still open."""

    kind, gateways, webhooks, opens_after = Contradicted, ("mollie",), True, HOUR

    def story(self, s):
        s.driver.pay(s.track(s.driver.checkout(s.place())))
        s.gateway.payments[s.payment.id]["status"] = "open"
        for event in s.driver.take_events():
            s.shop.post(s.driver.delivery(event), "mollie")
        s.shop.wait(HOUR)

    def test_recheck(self, s):
        """Look at the payment at Mollie. Once it shows as paid, press Recheck."""
        s.gateway.payments[s.payment.id]["status"] = "paid"
        s.press("recheck")
        s.ends(20, Order("processing", parcels=1, emails="processing"))
