import math

from sidecar.cases.writes import (
    GaveUp,
    History,
    KeepsReverting,
    PluginMissedIt,
    RenewalOrder,
    UnreadableOrder,
    WouldMoveMoney,
    WouldSplitAgain,
)
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestRenewal(Example):
    """A subscription's renewal of 20.00 is paid and shipped. You refund it at Stripe, and the Stripe plugin misses
    that.
    """

    kind = RenewalOrder

    def story(self, s):
        s.buy(created_via="subscription", meta={"_subscription_renewal": "7"})
        s.set_status("completed")
        s.refund_at_gateway(20)
        s.plugin_misses_it()

    def test_by_hand(self, s):
        """Record 20.00 with "Refund manually"."""
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))


class TestDokan(Example):
    """Dokan has split an order among vendors. The Stripe plugin misses its payment, and the sidecar's own plugin is
    old.
    """

    kind = WouldSplitAgain
    courier_takes = ()

    def before_the_sidecar(self, s):
        s.current, s.store.guard_header = s.store.guard_header, "1.0.0"

    def story(self, s):
        s.place(meta={"has_sub_order": "1"})
        s.pay(returns=False)

    def test_by_hand(self, s):
        """Set the order to Processing in wp-admin."""
        s.set_status("processing")
        s.ends(20, Order("processing", parcels=0, emails="processing"))

    def test_update_the_plugin(self, s):
        """Update the sidecar's plugin, and press Recheck."""
        s.store.guard_header = s.current
        s.press("recheck")
        s.ends(20, Order("processing", parcels=0, emails="processing"))


class TestAnotherAuthorisation(Example):
    """The buyer's card is authorised at Stripe. They also pay with PayPal, whose plugin misses that."""

    kind, gateways, opens_after = WouldMoveMoney, ("stripe", "paypal"), 4 * HOUR

    def story(self, s):
        s.place()
        card = s.track(s.driver.checkout(s.order, way="authorise"))
        s.pay(gateway="paypal", returns=False)
        s.driver.pay(card)
        s.plugin_misses_it()
        s.wait(4 * HOUR)

    def test_cancel_it(self, s):
        """Cancel the authorisation at Stripe."""
        s.gateway.cancel(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))


class TestVivaMissedIt(Example):
    """The buyer pays 20.00 at Viva.com, whose plugin misses that. Staff give 5.00 back there, and accept the rest."""

    kind, gateways, opens_after = PluginMissedIt, ("viva",), HOUR
    beside = ("wrong_amount",)

    def story(self, s):
        s.place()
        s.pay(returns=False)
        s.refund_at_gateway(5)
        s.wait(HOUR)
        s.press("accept", on="wrong_amount")

    def test_by_hand(self, s):
        """Set the order to Processing in wp-admin."""
        s.set_status("processing")
        s.ends(15, Order("processing", parcels=1, refunded=5, emails="processing partially_refunded"))


class TestKeepsReverting(Example):
    """The sidecar marks an order paid. Twice, a faulty sync puts an old, unpaid copy of the order back."""

    kind = KeepsReverting

    def story(self, s):
        s.place()
        s.pay(returns=False)
        unpaid = s.store.snapshot()
        s.wait(HOUR)
        for _ in range(2):
            s.store.restore(unpaid)
            s.wait(DAY)

    def test_by_hand(self, s):
        """Stop the sync, and set the order to Processing in wp-admin."""
        s.set_status("processing")
        s.ends(20, Order("processing", parcels=1, emails="processing"))


class TestOldPayment(Example):
    """Three days before you install the sidecar, a buyer pays 20.00 and the Stripe plugin misses it."""

    kind = History

    def before_the_sidecar(self, s):
        s.place()
        s.pay(returns=False)
        s.shop.clock.now += 3 * DAY

    def story(self, s):
        pass

    def test_apply(self, s):
        """Press "Apply it now". The order is older than the courier's set-up, so the next case asks. Press "Send
        it".
        """
        s.press("apply")
        s.wait()
        s.press("send", on="parcel_in_doubt")
        s.ends(20, Order("processing", parcels=1, emails="processing"), then=("parcel_in_doubt",))

    def test_dismiss(self, s):
        """You settled it by hand at the time. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("pending", parcels=0), case="dismissed")


class TestGaveUp(Example):
    """An order is paid. The courier refuses it each time, because it does not know the postcode."""

    kind, opens_after = GaveUp, DAY

    def story(self, s):
        s.refusal = s.courier.fail(422, times=None)
        s.buy()

    def test_retry(self, s):
        """Have the courier mend that, and press "Try again"."""
        s.refusal.clear()
        s.press("retry")
        s.ends(20, Order("processing", parcels=1))


class TestUnreadable(Example):
    """A plugin stores a value on an order that WooCommerce cannot send. The buyer pays, and the Stripe plugin
    misses that.
    """

    kind = UnreadableOrder

    def story(self, s):
        s.place()
        s.pay(returns=False)
        s.edit(meta={"ratios": {"margin": math.inf}})

    def test_mend_it(self, s):
        """Have that value removed."""
        s.edit(meta={"ratios": None})
        s.ends(20, Order("processing", parcels=1, emails="processing"))
