from sidecar.cases.parcels import DeliveryUnknown, DetailsChanged, ParcelInDoubt, ShopRestored
from tests.cases.example import Example
from tests.cases.story import Order
from tests.ops.test_gaps import reboot
from tests.shop import HOUR


class TestCompletedByHand(Example):
    """The buyer pays while the sidecar is off. By the time that it runs again, staff have completed the order."""

    kind, title = ParcelInDoubt, "It may have been shipped by hand"

    def story(self, s):
        s.place()
        s.pay()
        s.shop.clock.now += 3 * HOUR
        s.set_status("completed")

    def test_send(self, s):
        """Nobody has shipped it. Press "Send it"."""
        s.press("send")
        s.ends(20, Order("completed", parcels=1))

    def test_dismiss(self, s):
        """Staff shipped it by hand. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("completed", parcels=0), case="dismissed")


class TestNoAddress(Example):
    """The buyer pays for goods that must be shipped, and the order has no street."""

    kind, title = ParcelInDoubt, "It has no address"

    def story(self, s):
        s.place()
        s.set_street("")
        s.pay()

    def test_add_it(self, s):
        """Ask the buyer, and add the address to the order."""
        s.set_street("2 New Road")
        s.ends(20, Order("processing", parcels=1))

    def test_send(self, s):
        """The courier needs no address for it. Press "Send it"."""
        s.press("send")
        s.ends(20, Order("processing", parcels=1))


class TestReinstatedAfterCancelling(Example):
    """The courier has an order. Staff cancel it, and the sidecar tells the courier. Staff then reinstate it."""

    kind, title = ParcelInDoubt, "It was cancelled, and is going ahead again"
    courier_takes = ("order.paid", "order.cancelled")

    def story(self, s):
        s.buy()
        s.set_status("cancelled")
        s.wait()
        s.set_status("processing")

    def test_send(self, s):
        """The courier did stop the first parcel. Press "Send it"."""
        s.press("send")
        s.ends(20, Order("processing", parcels=2))
        assert s.courier.got(s.order.id) == ["order.paid", "order.cancelled", "order.paid"]

    def test_dismiss(self, s):
        """The first parcel had left already. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("processing", parcels=1), case="dismissed")


class TestMoved(Example):
    """The courier has an order, and takes no changes from the sidecar. The buyer phones with a new address."""

    kind, title = DetailsChanged, "A new address"

    def story(self, s):
        s.buy()
        s.set_street("2 New Road")

    def test_dismiss(self, s):
        """Give the courier the new address, and dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("processing", parcels=1), case="dismissed")


class TestCashNoLongerDue(Example):
    """The courier has an order for cash on delivery. The buyer then pays for it by card."""

    kind, title = DetailsChanged, "No cash is to be collected"
    courier_takes = ("order.paid", "order.unverified")

    def story(self, s):
        s.place(payment_method="cod", status="processing")
        s.wait()
        s.set_status("pending")
        s.pay()

    def test_dismiss(self, s):
        """Tell the courier to collect nothing, and dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("processing", parcels=1), case="dismissed")


class TestRefundedAfterSending(Example):
    """The courier has an order, and takes no cancellations from the sidecar. You refund the order in full."""

    kind, title = DetailsChanged, "Refunded in full"

    def story(self, s):
        s.buy()
        s.refund_in_wp_admin(20)

    def test_dismiss(self, s):
        """Stop the parcel at the courier, and dismiss the case."""
        s.press("dismiss")
        s.ends(0, Order("refunded", parcels=1, refunded=20), case="dismissed")


class TestAnswerLost(Example):
    """The sidecar sends an order to the courier, which takes it. The connection breaks before the answer comes."""

    kind, title = DeliveryUnknown, "The courier has it"

    def story(self, s):
        s.courier.lose_reply()
        s.buy()

    def test_sent(self, s):
        """You find the order at the courier. Press "It was sent"."""
        s.press("sent")
        s.ends(20, Order("processing", parcels=1))


class TestRequestLost(Example):
    """The connection breaks before the courier has taken the order. To the sidecar, that looks just the same."""

    kind, title = DeliveryUnknown, "The courier does not have it"

    def story(self, s):
        s.courier.drop()
        s.buy()

    def test_send_again(self, s):
        """You do not find the order at the courier. Press "Send again"."""
        s.press("send_again")
        s.ends(20, Order("processing", parcels=1))


class TestOffForHours(Example):
    """The sidecar's server is off for two hours, and a buyer pays meanwhile. A restored backup would look the same."""

    kind = ShopRestored

    def story(self, s):
        s.shop.stop()
        s.shop.clock.now += HOUR
        s.place()
        s.pay()
        reboot(s.shop, HOUR)

    def test_not_restored(self, s):
        """Nothing was restored. Press "No, send them all"."""
        s.press("not_restored")
        s.ends(20, Order("processing", parcels=1))

    def test_restored(self, s):
        """You cannot find out. Press "Yes, it was restored". The courier does not have the order, so press "Send
        again".
        """
        s.press("restored")
        s.wait()
        s.press("send_again", on="delivery_unknown")
        s.ends(20, Order("processing", parcels=1), then=("delivery_unknown",))
