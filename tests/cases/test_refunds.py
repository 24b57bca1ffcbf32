from sidecar.cases.refunds import (
    NothingLeft,
    RefundedWithMoney,
    RefundFailed,
    RefundNotRecorded,
    RefundRecordDeleted,
    RefundStopped,
    RefundUnmatched,
    SurplusRecorded,
)
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


def ship(s):
    s.buy()
    s.set_status("completed")


class TestRefundStopped(Example):
    """You refund 5.00 of a shipped order. The buyer disputes the payment, which stops the refund. You win the
    dispute.
    """

    kind, opens_after = RefundStopped, 2 * HOUR

    def story(self, s):
        ship(s)
        refund = s.gateway.refund(s.payment, 500, pending=True)
        s.refund_manually(5)
        dispute = s.gateway.open_dispute(s.payment)
        s.gateway.fail_refund(refund, "charge_for_pending_refund_disputed")
        s.plugin_misses_it()
        s.wait()
        s.gateway.win_dispute(dispute)
        s.plugin_misses_it()

    def test_delete_the_record(self, s):
        """The buyer is owed nothing. Delete the record in wp-admin, and dismiss the case."""
        s.delete_last_record()
        s.wait()
        s.press("dismiss")
        s.ends(20, Order("completed", parcels=1), case="dismissed")

    def test_repaid(self, s):
        """Send the buyer 5.00 from your bank, and press "Repaid another way"."""
        s.press("repaid")
        s.ends(20, Order("completed", parcels=1, refunded=5))


class TestRefundFailed(Example):
    """You refund 5.00 of a shipped order in wp-admin. The buyer's bank sends it back, and the store still shows it."""

    kind = RefundFailed

    def story(self, s):
        ship(s)
        s.refund_in_wp_admin(5)
        s.wait()
        s.gateway.fail_refund(s.gateway.related("refund", s.payment)[0]["id"])
        s.plugin_misses_it()

    def test_refund_again(self, s):
        """Delete its record in wp-admin, and then refund 5.00 again at Stripe."""
        s.is_told("delete")
        s.delete_last_record()
        s.refund_at_gateway(5)
        s.ends(15, Order("completed", parcels=1, refunded=5, emails="partially_refunded"))

    def test_repaid(self, s):
        """Send the buyer 5.00 from your bank, and press "Repaid another way"."""
        s.press("repaid")
        s.ends(20, Order("completed", parcels=1, refunded=5))


class TestRecordWithoutMoney(Example):
    """Staff mean to refund 5.00 of a shipped order, but press "Refund manually", which moves no money."""

    kind, title = RefundUnmatched, "A record with no refund"

    def story(self, s):
        ship(s)
        s.refund_manually(5)

    def test_refund_at_the_gateway(self, s):
        """Delete the record in wp-admin, and then refund 5.00 at Stripe."""
        s.is_told("delete")
        s.delete_last_record()
        s.refund_at_gateway(5)
        s.ends(15, Order("completed", parcels=1, refunded=5, emails="partially_refunded"))

    def test_repaid(self, s):
        """The buyer got it in cash. Press "Repaid another way"."""
        s.press("repaid")
        s.ends(20, Order("completed", parcels=1, refunded=5))

    def test_delete_the_record(self, s):
        """No refund was due. Delete the record in wp-admin."""
        s.delete_last_record()
        s.ends(20, Order("completed", parcels=1))


class TestRecordedTwice(Example):
    """You refund 5.00 of a shipped order at Stripe. The Stripe plugin records that, and so does a colleague."""

    kind, title = RefundUnmatched, "One refund, two records"

    def story(self, s):
        ship(s)
        s.refund_at_gateway(5)
        s.wait()
        s.refund_manually(5)

    def test_delete_the_second(self, s):
        """Delete the second record in wp-admin."""
        s.delete_last_record()
        s.ends(15, Order("completed", parcels=1, refunded=5))


class TestRecordedTooLittle(Example):
    """You refund 8.00 of a shipped order at Stripe. The Stripe plugin misses that, and a colleague records 5.00."""

    kind, title = RefundUnmatched, "A record of the wrong amount"

    def story(self, s):
        ship(s)
        s.refund_at_gateway(8)
        s.plugin_misses_it()
        s.refund_manually(5)

    def test_delete_the_record(self, s):
        """Delete that record in wp-admin. The sidecar then makes the right one."""
        s.delete_last_record()
        s.ends(12, Order("completed", parcels=1, refunded=8, emails="partially_refunded"))


class TestRefundOnACustomStatus(Example):
    """An order has your own status "shipped". You refund all of it at Stripe, and the Stripe plugin misses that."""

    kind, title = RefundNotRecorded, "The order has a status of your own"
    courier_takes = ("order.paid", "order.cancelled")

    def story(self, s):
        s.store.custom_statuses = ("shipped",)
        s.buy()
        s.set_status("shipped")
        s.refund_at_gateway(20)
        s.plugin_misses_it()

    def test_record_it(self, s):
        """Record 20.00 with "Refund manually"."""
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))


class TestRefundOnTopOfCash(Example):
    """The buyer was repaid all 20.00 in cash, and you told the sidecar so. A colleague then refunds 5.00 at Stripe."""

    kind, title = RefundNotRecorded, "The buyer was repaid already"

    def story(self, s):
        ship(s)
        s.refund_manually(20)
        s.wait()
        s.press("repaid", on="refund_unmatched")
        s.refund_at_gateway(5)

    def test_dismiss(self, s):
        """Ask the buyer for the 5.00, or let them keep it. Dismiss the case."""
        s.press("dismiss")
        s.ends(15, Order("refunded", parcels=1, refunded=20), case="dismissed")


class TestRefundOfACombinedPurchase(Example):
    """One payment of 30.00 is for two combined orders. You refund 10.00 at Stripe, and the Stripe plugin misses
    that.
    """

    kind, title = RefundNotRecorded, "The orders are combined"

    def story(self, s):
        s.place()
        s.place("10.00")
        s.pay("30.00")
        s.wait()
        s.combine()
        s.wait()
        s.set_status("completed", s.placed[1])
        s.refund_at_gateway(10)
        s.plugin_misses_it()

    def test_record_it(self, s):
        """It was for the second order. Record 10.00 there with "Refund manually"."""
        s.refund_manually(10, s.placed[1])
        s.ends(20, Order("processing", parcels=1), Order("refunded", parcels=1, refunded=10, emails="refunded"))


class TestRecordDeleted(Example):
    """You refund 5.00 of a shipped order in wp-admin. Someone later deletes that record."""

    kind, opens_after = RefundRecordDeleted, 2 * HOUR

    def story(self, s):
        ship(s)
        s.refund_in_wp_admin(5)
        s.wait()
        s.delete_last_record()
        s.wait(DAY)

    def test_record(self, s):
        """Press "Record it again"."""
        s.press("record")
        s.ends(15, Order("completed", parcels=1, refunded=5, emails="partially_refunded"))

    def test_dismiss(self, s):
        """The record was meant to go. Dismiss the case."""
        s.press("dismiss")
        s.ends(15, Order("completed", parcels=1), case="dismissed")


def pay_twice(s):
    s.place()
    spare = s.driver.checkout(s.order)
    s.pay()
    s.wait()
    s.driver.pay(s.track(spare))


class TestMarkedRefunded(Example):
    """The buyer paid twice. Staff give one payment back in wp-admin, so WooCommerce marks the whole order refunded."""

    kind = RefundedWithMoney
    courier_takes = ()

    def story(self, s):
        pay_twice(s)
        s.refund_in_wp_admin(20)

    def test_restore_the_order(self, s):
        """The buyer wants the order. Delete the record, and set the order back to Processing."""
        s.delete_last_record()
        s.set_status("processing")
        s.ends(20, Order("processing", parcels=0))

    def test_refund_the_other_too(self, s):
        """The buyer wants nothing. Refund the other payment at Stripe."""
        s.refund_at_gateway(20, s.last_payment)
        s.ends(0, Order("refunded", parcels=0, refunded=20))


class TestSurplusRecorded(Example):
    """The buyer paid twice. Staff give the second payment back at Stripe in two halves, and record one on the order."""

    kind = SurplusRecorded

    def story(self, s):
        pay_twice(s)
        s.refund_manually(10)
        for _ in range(2):
            s.refund_at_gateway(10, s.last_payment)

    def test_delete_the_record(self, s):
        """Delete that record in wp-admin."""
        s.delete_last_record()
        s.ends(20, Order("processing", parcels=1))


class TestNothingLeft(Example):
    """The buyer paid only 15.00 for an order of 20.00, and you have refunded those 15.00."""

    kind = NothingLeft

    def story(self, s):
        s.place()
        s.pay("15.00")
        s.wait()
        s.refund_at_gateway(15)

    def test_cancel(self, s):
        """Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0, refunded=15))

    def test_ask_the_buyer_to_pay(self, s):
        """The buyer still wants the order, and owes all of it. Set it to Pending payment, and they pay.
        Delete the old record, as the next case asks.
        """
        s.set_status("pending")
        s.pay()
        s.wait()
        s.delete_last_record()
        s.ends(20, Order("processing", parcels=1, emails="processing"), then=("surplus_recorded",))
