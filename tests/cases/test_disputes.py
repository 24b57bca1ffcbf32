from sidecar.cases.disputes import (
    CompletedByPlugin,
    DebitReturned,
    DisputeLost,
    FraudWarning,
    OpenDispute,
    RepaidTwice,
    Review,
)
from sidecar.demo.woo.journal import GATEWAY
from tests.cases.example import Example
from tests.cases.story import Order
from tests.shop import DAY, HOUR


class TestChargeback(Example):
    """An order of 20.00 has been shipped. The buyer tells their bank that it never came."""

    kind, title = OpenDispute, "A chargeback"

    def story(self, s):
        s.buy()
        s.set_status("completed")
        s.wait(DAY)
        s.dispute = s.gateway.open_dispute(s.payment)

    def test_answer_and_win(self, s):
        """Send Stripe proof of delivery. The bank decides for you, and the Stripe plugin completes the order again."""
        s.gateway.answer_dispute(s.dispute)
        s.wait()
        s.gateway.win_dispute(s.dispute)
        s.ends(20, Order("completed", parcels=1, emails="completed"))

    def test_accept(self, s):
        """Accept the dispute at Stripe. The next case asks you to record the loss, and you do."""
        s.gateway.lose_dispute(s.dispute)
        s.wait(HOUR)
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="failed refunded"), then=("dispute_lost",))


class TestInquiry(Example):
    """Minutes after paying, and before the order is sent to the courier, the buyer questions the payment at their
    bank.
    """

    kind, title = OpenDispute, "An inquiry, before the parcel has left"

    def story(self, s):
        s.place()
        s.pay()
        s.dispute = s.gateway.open_dispute(s.payment, inquiry=True)

    def test_answer(self, s):
        """Answer at Stripe. The bank drops the matter."""
        s.gateway.answer_dispute(s.dispute)
        s.wait()
        s.gateway.win_dispute(s.dispute)
        s.ends(20, Order("processing", parcels=1))

    def test_give_the_money_back(self, s):
        """Refund all of it at Stripe, which ends the inquiry. The Stripe plugin then sets the order back to
        Processing, so set it to Refunded as the next case asks.
        """
        s.refund_at_gateway(20)
        s.wait()
        s.gateway.win_dispute(s.dispute)
        s.wait()
        s.set_status("refunded")
        s.ends(0, Order("refunded", parcels=0, refunded=20, emails="refunded"), then=("nothing_left",))


class TestDeadlinePassed(Example):
    """A shipped order is disputed, and nobody answers for two weeks."""

    kind, title = OpenDispute, "The deadline has passed"

    def story(self, s):
        s.buy()
        s.set_status("completed")
        s.dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.shop.clock.now += 15 * DAY

    def test_too_late(self, s):
        """Stripe takes no answer any more, and the dispute is lost. Record the loss, as the next case asks."""
        s.gateway.lose_dispute(s.dispute)
        s.wait(HOUR)
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="failed refunded"), then=("dispute_lost",))


class TestAnsweredAndNotHeld(Example):
    """An order is held over a dispute, which you have answered. Another plugin then sets it back to Processing."""

    kind, title, opens_after = OpenDispute, "The order has come off hold", HOUR

    def story(self, s):
        s.place()
        s.pay()
        s.dispute = s.gateway.open_dispute(s.payment)
        s.gateway.answer_dispute(s.dispute)
        s.wait()
        s.set_status("processing", by=GATEWAY)

    def test_hold_it(self, s):
        """Set the order to On hold. The bank later decides for you, and the Stripe plugin ends the hold."""
        s.set_status("on-hold")
        s.wait()
        assert (s.shop.cases(), s.courier.accepted) == ([], [])
        s.gateway.win_dispute(s.dispute)
        s.ends(20, Order("processing", parcels=1))


class TestRepaidTwice(Example):
    """You refund a shipped order of 20.00. The buyer had already asked their bank, which takes the money as well."""

    kind = RepaidTwice

    def story(self, s):
        s.buy()
        s.set_status("completed")
        s.refund_in_wp_admin(20)
        s.wait()
        s.dispute = s.gateway.open_dispute(s.payment)
        s.gateway.lose_dispute(s.dispute)
        s.plugin_misses_it()

    def test_ask_the_gateway(self, s):
        """Show Stripe the refund. The bank reverses its decision."""
        s.gateway.win_dispute(s.dispute)
        s.plugin_misses_it()
        s.ends(0, Order("refunded", parcels=1, refunded=20))

    def test_ask_the_buyer(self, s):
        """The buyer sends 20.00 back to your bank account. Dismiss the case."""
        s.press("dismiss")
        s.ends(-20, Order("refunded", parcels=1, refunded=20), case="dismissed")


class TestLostAfterShipping(Example):
    """A shipped order of 20.00 is disputed, and the buyer's bank decides for the buyer."""

    kind, title = DisputeLost, "The goods have gone"

    def story(self, s):
        s.buy()
        s.set_status("completed")
        dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.gateway.lose_dispute(dispute)

    def test_record(self, s):
        """Record 20.00 with "Refund manually"."""
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))


class TestLostBeforeShipping(Example):
    """An order of 20.00 is disputed before it is sent to the courier, and the buyer's bank decides for the buyer."""

    kind, title = DisputeLost, "The goods are still here"

    def story(self, s):
        s.place()
        s.pay()
        dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.gateway.lose_dispute(dispute)

    def test_record(self, s):
        """Record 20.00 with "Refund manually"."""
        s.refund_manually(20)
        s.ends(0, Order("refunded", parcels=0, refunded=20, emails="refunded"))

    def test_cancel(self, s):
        """Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))


class TestLostOneOfTwo(Example):
    """The buyer pays twice for an order, which is shipped. They get 5.00 of the first payment back in a dispute."""

    kind, title, beside = DisputeLost, "Another payment covers it", ("paid_twice",)

    def story(self, s):
        s.place()
        spare = s.driver.checkout(s.order)
        s.pay()
        s.wait()
        s.set_status("completed")
        s.driver.pay(s.track(spare))
        s.gateway.lose_dispute(s.gateway.open_dispute(s.payment, 500))
        s.plugin_misses_it()

    def test_refund_the_rest(self, s):
        """Record nothing. Refund the 15.00 that the case about paying twice names."""
        s.refund_at_gateway(15, s.last_payment)
        s.ends(20, Order("completed", parcels=1))


class TestLostInAnotherCurrency(Example):
    """You accepted 22.00 USD for an order of 20.00 EUR, and shipped it. The payment is then lost in a dispute."""

    kind, title = DisputeLost, "It was paid in another currency"

    def story(self, s):
        s.place()
        s.pay("22.00", currency="USD")
        s.wait()
        s.press("accept", on="wrong_amount")
        s.set_status("completed")
        s.gateway.lose_dispute(s.gateway.open_dispute(s.payment))

    def test_cancel(self, s):
        """Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=1))


class TestDebitReturned(Example):
    """An order of 20.00 is paid by SEPA direct debit and shipped. The buyer's bank then takes the money back."""

    kind, title = DebitReturned, "The goods have gone"

    def story(self, s):
        s.place()
        s.pay(way="delayed")
        s.wait()
        s.driver.capture(s.payment)
        s.wait()
        s.set_status("completed")
        dispute = s.gateway.open_dispute(s.payment)
        s.gateway.get(dispute)["reason"] = "insufficient_funds"
        s.gateway.lose_dispute(dispute)

    def test_payment_link(self, s):
        """Send the buyer a payment link, and attach that payment. Complete the order again, as the next case asks."""
        s.pay_by_link(20)
        s.wait()
        s.attach(s.last_payment)
        s.wait(2 * HOUR)
        s.set_status("completed")
        s.ends(20, Order("completed", parcels=1, emails="completed"), then=("not_applied",))

    def test_collected(self, s):
        """The buyer pays into your bank account. Press "Paid another way", and complete the order again."""
        s.press("collected")
        s.set_status("completed")
        s.ends(0, Order("completed", parcels=1, emails="completed"))

    def test_write_off(self, s):
        """Press "Write it off"."""
        s.press("write_off")
        s.ends(0, Order("failed", parcels=1))


class TestDebitReturnedBeforeShipping(Example):
    """This shop packs by hand. A SEPA direct debit of 20.00 arrives, and is returned before the order is packed."""

    kind, title = DebitReturned, "The goods are still here"
    courier_takes = ()

    def story(self, s):
        s.place()
        s.pay(way="delayed")
        s.driver.capture(s.payment)
        s.wait()
        s.gateway.lose_dispute(s.gateway.open_dispute(s.payment))

    def test_cancel(self, s):
        """The buyer does not pay. Cancel the order."""
        s.set_status("cancelled")
        s.ends(0, Order("cancelled", parcels=0))


class TestReview(Example):
    """Stripe takes 20.00, but asks for a person to check the payment for fraud. A day goes by."""

    kind, opens_after = Review, DAY + HOUR

    def story(self, s):
        payment = s.track(s.driver.checkout(s.place()))
        s.driver.pay_into_review(payment)
        s.driver.buyer_returns(s.order, payment)

    def test_approve(self, s):
        """Approve the payment at Stripe."""
        s.driver.approve_review(s.payment)
        s.ends(20, Order("processing", parcels=1, emails="processing"))

    def test_refund(self, s):
        """Refund it at Stripe."""
        s.refund_at_gateway(20)
        s.ends(0, Order("refunded", parcels=0, refunded=20, emails="refunded"))


class TestFraudWarning(Example):
    """An order of 20.00 is paid and sent to the courier. The card's issuer then reports the payment as likely fraud."""

    kind = FraudWarning
    courier_takes = ("order.paid", "order.cancelled")

    def story(self, s):
        s.buy()
        s.gateway.warn_of_fraud(s.payment)

    def test_refund(self, s):
        """It is fraud. Refund it at Stripe. This courier takes cancellations, so the sidecar sends it one."""
        s.refund_at_gateway(20)
        s.ends(0, Order("refunded", parcels=1, refunded=20, emails="refunded"))
        assert s.courier.got(s.order.id) == ["order.paid", "order.cancelled"]

    def test_dismiss(self, s):
        """The buyer is genuine. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("processing", parcels=1), case="dismissed")


class TestCompletedByPlugin(Example):
    """This shop packs by hand. An order is disputed before it is packed. You win, and the gateway's plugin
    completes it.
    """

    kind = CompletedByPlugin
    courier_takes = ()

    def story(self, s):
        s.buy()
        dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.gateway.win_dispute(dispute)
        s.plugin_misses_it()
        s.set_status("completed", by=GATEWAY)

    def test_back_to_processing(self, s):
        """The goods are still here. Set the order back to Processing."""
        s.set_status("processing")
        s.ends(20, Order("processing", parcels=0))

    def test_dismiss(self, s):
        """The goods have gone out. Dismiss the case."""
        s.press("dismiss")
        s.ends(20, Order("completed", parcels=0), case="dismissed")
