"""What happens to a purchase after a person has combined it."""

import contextlib
from decimal import Decimal

import pytest

from sidecar.cases.amounts import IS_SHARED
from sidecar.engine import combining
from sidecar.engine.refusal import NotPossible
from sidecar.ledger import orders
from tests.cases.story import Story
from tests.shop import DAY, HOUR


class Plain:
    """No example: the shop is empty, and no case is open."""

    gateways, webhooks = ("stripe",), False
    courier_takes = ("order.paid", "order.unverified", "order.cancelled", "order.updated")

    def before_the_sidecar(self, s):
        pass

    def story(self, s):
        pass


class Purchase(Story):
    def _open(self, example):
        pass

    def split(self, rest="20.00", status="processing"):
        """Of a paid order of 50.00, 30.00 stay."""
        self.buy("50.00")
        self.edit(total="30.00")
        second = self.place(rest, payment_method="stripe")
        if status != "pending":
            self.set_status(status, second)
        self.wait()
        self.combine()
        self.wait()
        return self.order, second

    def add(self, total):
        """Staff take what was paid off the total, and send the pay link again."""
        self.edit(total=total, status="pending")
        self.pay()
        self.wait(HOUR)
        self.choose("combine")

    def choose(self, choice):
        self.press(choice, on=self.case().kind)
        self.wait()

    def case(self):
        [case] = self.shop.cases()
        return case

    def later(self):
        """The open cases two days on, each with its order's id."""
        self.wait(2 * DAY)
        self.shop.wait(HOUR)
        db = self.shop.ctx.ledger.read()
        return sorted((case.kind, orders.get(db, case.order_ref).id) for case in self.shop.cases())

    def standing(self):
        return [(order.status, order.parcels, order.packers_read) for order in self._orders()]


@pytest.fixture
def s(tmp_path):
    with contextlib.closing(Purchase(tmp_path, Plain())) as story:
        yield story


def test_one_payment_does_not_pay_for_two_orders_of_its_amount(s):
    s.buy("20.00")
    second = s.place("20.00", payment_method="stripe")
    s.set_status("processing", second)
    s.combine()
    assert s.later() == [("wrong_amount", second.id)]
    assert (s.case().difference, s.standing()[1]) == (-20, ("on-hold", 0, "Do not ship"))
    assert s.case().advice.endswith(f"Or cancel the order. {IS_SHARED}")


@pytest.mark.parametrize("answer", ["collect", "accept"])
def test_an_unpaid_order_that_leaves_the_purchase_short_waits_for_the_rest(s, answer):
    _, second = s.split("25.00", "pending")
    assert (s.later(), s.case().difference) == ([("wrong_amount", second.id)], -5)
    if answer == "collect":
        rest = s.pay_by_link(5)
        s.wait()
        s.attach(rest, second)
    else:
        s.choose("accept")
    assert (s.later(), s.standing()[1][:2]) == ([], ("processing", 1))


def test_cancelling_the_order_that_is_short_says_what_the_buyer_is_owed(s):
    first, second = s.split("25.00", "pending")
    s.set_status("cancelled", second)
    assert (s.later(), s.case().amount) == ([("overpaid", first.id)], 20)
    assert s.case().text.startswith("One of the combined orders has been called off")


def test_an_order_that_staff_keep_on_hold_is_no_reason_to_refund_the_shared_payment(s):
    _, second = s.split(status="on-hold")
    assert s.later() == [("not_applied", second.id)]
    assert s.case().advice.endswith(f"If it is not wanted, cancel it. {IS_SHARED}")
    s.choose("reinstate")
    assert (s.later(), s.standing()) == ([], [("processing", 1, "Verified")] * 2)


def test_nor_is_an_order_with_a_status_of_the_shops_own(s):
    first, _ = s.place("30.00"), s.place("20.00")
    s.set_status("invoiced")
    s.pay(Decimal(50), returns=False)
    s.wait()
    s.combine()
    assert s.later() == [("paid_but_not_placed", first.id)]
    assert s.case().advice.endswith(f"If it is not wanted, cancel it. {IS_SHARED}")


@pytest.mark.parametrize("which", [0, 1], ids=["with the payment", "without it"])
def test_tidying_a_completed_order_away_leaves_the_other_paid_and_nothing_to_refund(s, which):
    done = s.split()[which]
    s.set_status("completed", done)
    s.wait()
    s.set_status("trash", done)
    assert s.later() == []
    s.store.delete(done.id)
    assert (s.later(), s.standing()) == ([], [("processing", 1, "Verified")])


def test_a_dispute_on_the_payment_of_a_deleted_order_is_one_case_and_holds_the_other(s):
    first, second = s.split()
    s.set_status("completed", first)
    s.wait()
    s.store.delete(first.id)
    s.wait(2 * DAY)
    s.gateway.open_dispute(s.payment)
    assert (s.later(), s.standing()) == ([("dispute", second.id)], [("on-hold", 1, "Do not ship")])


def test_deleting_an_order_that_was_never_completed_leaves_its_part_over(s):
    first, second = s.split()
    s.store.delete(first.id)
    assert (s.later(), s.case().amount) == ([("overpaid", second.id)], 30)


def test_a_cancelled_orders_money_stays_spent_when_its_replacement_is_tidied_away(s):
    s.buy()
    s.set_status("cancelled")
    second = s.place()
    s.combine()
    s.wait()
    s.set_status("completed", second)
    s.wait()
    s.set_status("trash", second)
    assert s.later() == []
    s.store.delete(second.id)
    assert s.later() == []


@pytest.mark.parametrize("how", ["refunded", "lost"])
def test_money_that_went_back_for_both_orders_is_recorded_on_both(s, how):
    first, second = s.split()
    if how == "lost":
        dispute = s.gateway.open_dispute(s.payment)
        s.wait()
        s.gateway.lose_dispute(dispute)
    else:
        s.refund_at_gateway(50)
    s.wait(HOUR)
    s.is_told('record 50.00 EUR in all with "Refund manually"' if how == "lost" else "record each one's part")
    s.refund_manually(30, first)
    s.refund_manually(20, second)
    assert s.later() == []
    assert [s.courier.got(order.id) for order in (first, second)] == [["order.paid", "order.cancelled"]] * 2


def test_a_third_order_can_join_but_none_is_left_behind(s):
    first, second = s.split()
    s.edit(second, total="15.00")
    third = s.place("5.00")
    with pytest.raises(NotPossible, match="combined already"):
        combining.combine(s.shop.ctx, [f"id:{first.id}", f"id:{third.id}"])
    s.combine()
    assert (s.later(), s.standing()) == ([], [("processing", 1, "Verified")] * 3)


def test_paying_for_one_of_the_orders_again_is_simply_refunded(s):
    _, second = s.split(status="pending")
    extra = s.pay(order=second)
    assert s.later() == [("paid_twice", second.id)]
    assert s.case().advice.startswith(f"Refund 20.00 EUR of Stripe payment {extra}")


def test_a_second_addition_is_combined_like_the_first(s):
    s.buy("100.00")
    s.add("20.00")
    s.add("5.00")
    assert (s.later(), s.standing()) == ([], [("processing", 1, "Verified")])


def test_refunding_only_the_addition_does_not_end_the_purchase_in_silence(s):
    s.buy("100.00")
    s.add("20.00")
    s.refund_in_wp_admin(20)
    assert (s.later(), s.order.status) == ([("refunded_with_money", s.order.id)], "refunded")
    s.is_told("give the order its earlier status")
    s.set_status("processing")
    assert s.later() == [("parcel_in_doubt", s.order.id)]  # the courier was told to stop it
    s.choose("send")
    assert (s.later(), s.standing()[0][:2], s._held()) == ([], ("processing", 2), Decimal(100))


def test_cancelling_an_order_with_an_addition_is_one_case_about_all_its_money(s):
    s.buy("100.00")
    s.add("20.00")
    s.set_status("cancelled")
    assert s.later() == [("paid_after_cancel", s.order.id)]
    for payment, amount in ((s.payment, 100), (s.last_payment, 20)):
        assert payment in s.case().text
        s.refund_at_gateway(amount, payment)
    # The order's total has no room for a record of what was paid first.
    assert (s.later(), s.case().amount, s._held()) == ([("refund_not_recorded", s.order.id)], 100, 0)


def test_a_pay_link_that_took_the_whole_new_total_is_not_mistaken_for_an_addition(s):
    s.buy("100.00")
    s.edit(total="120.00", status="pending")
    s.pay()
    s.wait(HOUR)
    s.is_told("If the whole purchase costs 220.00 EUR, combine the payments")
    s.refund_at_gateway(100)
    assert (s.later(), s._held(), s.order.status) == ([], 120, "processing")


def test_a_lost_dispute_over_what_was_paid_first_can_be_recorded(s):
    s.buy("100.00")
    s.add("20.00")
    dispute = s.gateway.open_dispute(s.payment)
    s.wait()
    s.gateway.lose_dispute(dispute)
    s.wait(HOUR)
    s.is_told("Then undo the combination, and record 100.00 EUR")
    s.edit(total="120.00")
    combining.undo(s.shop.ctx, s.order.id)
    s.refund_manually(100)
    assert s.later() == [("still_on_hold", s.order.id)]


def test_undoing_asks_before_it_sends_an_order_that_had_no_parcel(s):
    s.buy("30.00")
    fee = s.place("5.00")
    combining.combine(s.shop.ctx, [f"id:{order.id}" for order in s.placed], no_parcel=[f"id:{fee.id}"])
    s.pay(order=fee)
    assert (s.later(), s.standing()[1][:2]) == ([], ("processing", 0))
    combining.undo(s.shop.ctx, fee.id)
    assert (s.later(), s.standing()[1][:2]) == ([("parcel_in_doubt", fee.id)], ("processing", 0))
    s.choose("send")
    assert (s.later(), s.standing()[1][:2]) == ([], ("processing", 1))
