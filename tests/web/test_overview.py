"""The Overview and Activity are green or empty only when nothing is wrong."""

import re

from sidecar.engine import commands
from sidecar.views.status import status
from tests.shop import HOUR, MINUTE
from tests.web.owner import disputed, paid_short, refuse_writes, text


def is_green(owner):
    return 'class="answer good"' in owner.open("/").text


def test_paid_orders_that_cannot_be_written_are_shown_with_their_amount_at_once(shop, owner):
    for total, currency in (("20.00", "EUR"), ("1200.50", "EUR"), ("500", "JPY")):
        shop.paid_order(total, currency)
    refuse_writes(shop)
    shop.deliver()
    page = owner.read("/")
    assert ("3 tasks are failing" in page, is_green(owner)) == (True, False)
    assert 'aria-label="Retrying"' in owner.open("/").text  # Health has no green tick beside the error
    assert "Failing 3 1,220.50 EUR and 500 JPY" in page
    shop.store.heal()
    shop.wait(10 * MINUTE)
    assert is_green(owner)


def test_a_dismissed_case_counts_until_its_money_is_right(shop, owner):
    intents = [shop.paid_order(status="cancelled")[1] for _ in range(2)]
    shop.deliver()
    for case in shop.cases():
        commands.act(shop.ctx, case.id, "dismiss")
    assert "2 dismissed cases are still wrong That concerns 40.00 EUR" in owner.read("/")
    for intent in intents:
        assert not is_green(owner)
        shop.stripe.refund(intent, 2000)
        shop.deliver()
    assert is_green(owner)


def test_a_case_that_dismissing_answers_is_not_called_wrong(shop, owner):
    _, intent = shop.paid_order()
    shop.stripe.warn_of_fraud(intent)
    shop.deliver()
    shop.choose("dismiss")
    assert is_green(owner)


def test_what_staff_added_after_the_payment_is_shown_as_not_collected(shop, owner):
    order, _ = shop.paid_order("54.70")
    shop.deliver()
    shop.wait(MINUTE)
    shop.store.edit(order.id, total="64.65")
    shop.reconcile()
    assert ("Not collected: 9.95 EUR" in owner.read("/"), is_green(owner), shop.cases()) == (True, False, [])
    assert "9.95 EUR short" in owner.read("/activity/differing")


def test_deadlines_come_first_and_the_soonest_on_top(shop, owner):
    for _ in range(4):
        disputed(shop)
        shop.wait(HOUR)
    for _ in range(5):
        paid_short(shop)
    for path in ("/", "/cases"):
        assert re.findall(r'cases/(\d+)"', owner.open(path).text) == list("123498765")
    assert "4 have deadlines. The first is in" in owner.read("/")
    found = status(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now)
    assert [case.id for case in found.cases] == [1, 2, 3, 4, 9]
    assert found.outstanding.open.value == {"EUR": "85.00"}  # four disputes of 20.00, and five shortfalls of 1.00


def test_two_cases_about_the_same_money_count_it_once(shop, owner):
    _, intent = shop.paid_order(status="cancelled")
    shop.stripe.warn_of_fraud(intent)
    shop.deliver()
    assert "Open cases 2 20.00 EUR" in owner.read("/")


def test_failed_writes_and_deliveries_are_listed_as_being_retried(shop, courier, owner):
    courier.fail(400, times=None)
    unsent, _ = shop.paid_order()
    shop.deliver()
    refuse_writes(shop)
    unwritten, _ = shop.paid_order()
    shop.deliver()
    shop.wait(40)
    page = owner.read("/activity/retrying")
    assert re.search(rf"Order {unsent.id} Could not send order.paid to courier in \d tries", page)
    assert re.search(rf"Order {unwritten.id} Could not mark the order paid in \d tries", page)
    assert "Being retried 2" in owner.read("/")


def test_an_unmatched_payment_links_to_its_case_and_shows_its_refund(shop, owner):
    shop.stripe.pay(lost := shop.stripe.create_payment(500, "eur", {"order_id": 77, "site_url": shop.store.url}))
    shop.deliver()
    shop.wait(HOUR)
    for amount, expected in ((200, "Refunded in part Case 1 Open"), (300, "Refunded Case 1, closed")):
        shop.stripe.refund(lost, amount)
        shop.deliver()
        page = owner.open("/activity/unmatched")
        assert (expected in text(page), 'href="../cases/1"' in page.text) == (True, True)
    assert "5.00 EUR has been refunded." in text(page)
    assert f"How it ended Stripe payment {lost} (5.00 EUR) was refunded." in owner.read("/cases/1")
