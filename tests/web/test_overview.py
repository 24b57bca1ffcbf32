"""The Overview and Activity are green or empty only when nothing is wrong."""

import contextlib
import os
import re
import sqlite3

import pytest

from sidecar.engine import commands
from sidecar.views import words
from sidecar.views.status import status
from tests.shop import DAY, HOUR, MINUTE
from tests.web.owner import PAGES, disputed, given_up, paid_short, refuse_writes, text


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


def test_a_deadline_never_seems_further_off_than_it_is_or_hides_behind_one_that_has_passed(shop, owner):
    disputed(shop)
    shop.wait(2 * DAY)
    disputed(shop)
    shop.clock.now = shop.cases()[1].deadline - 37.9 * HOUR
    page = owner.read("/")
    assert "1 has a deadline, which is in 37 hours. 1 deadline has passed." in page
    assert "Deadline in 37 hours" in page


def _pay(shop, order, amount=2000):
    shop.stripe.pay(intent := shop.payment(order, amount))
    shop.deliver()
    shop.wait(HOUR)
    return intent


def _pay_for_no_order(shop):
    shop.stripe.pay(intent := shop.stripe.create_payment(500, "eur", {"order_id": 77, "site_url": shop.store.url}))
    shop.deliver()
    shop.wait(HOUR)
    return intent


FIGURES = {
    "10.00 EUR short": lambda s, o: _pay(s, o, 1000),
    "14.00 EUR short": lambda s, o: s.stripe.refund(_pay(s, o, 1000), 400),
    "1.00 EUR short": lambda s, o: s.stripe.authorise(s.payment(o, 1900)),
    "1,200.00 EUR over": lambda s, o: _pay(s, o, 122000),
    "20.00 USD": lambda s, o: s.stripe.pay(s.payment(o, 2000, "USD")),
    "15.00 EUR": lambda s, o: (_pay(s, o), s.stripe.refund(_pay(s, o), 500)),
    "3.00 EUR": lambda s, o: s.stripe.refund(_pay_for_no_order(s), 200),
}


@pytest.mark.parametrize("figure", FIGURES)
def test_a_cases_figure_is_the_money_that_is_wrong_now(shop, owner, figure):
    FIGURES[figure](shop, shop.store.create_order("20.00"))
    shop.deliver()
    shop.wait(HOUR)
    page = owner.read("/")
    assert (f"Open cases 1 {' '.join(figure.split()[:2])} " in page, f". {figure} Opened " in page) == (True, True)


def test_every_page_tells_of_an_outage_and_trying_it_revives_nothing_else(shop, owner):
    order = given_up(shop)
    shop.store.maintenance(503)
    shop.paid_order()
    shop.deliver()
    assert [path for path in PAGES if "The store cannot be used." not in owner.read(path)] == []
    assert "Nothing is being retried" not in owner.read("/activity/retrying")
    shop.store.heal()
    owner.submit(owner.open("/"), "/retry")
    shop.settle()
    assert (shop.outages(), shop.case_kinds(), order.completions) == ({}, ["gave_up"], 0)


def test_a_gateway_is_named_as_it_writes_itself():
    assert [words.service(name) for name in ("paypal", "woopayments")] == ["PayPal", "WooPayments"]


def test_no_try_is_promised_during_a_pause(shop, owner):
    shop.paid_order()
    refuse_writes(shop)
    shop.deliver()
    commands.pause(shop.ctx)
    assert "The next try is once you resume." in owner.read("/activity/retrying")


def test_a_database_that_takes_no_more_commits_is_named_before_any_webhook_meets_it(shop, owner):
    assert "Nothing needs you" in owner.read("/")
    path = shop.folder / "sidecar.db"
    with contextlib.closing(sqlite3.connect(f"{path}.2")) as copy:
        shop.ctx.ledger.read().conn.backup(copy)
    os.replace(f"{path}.2", path)
    shown = owner.read("/")
    assert ("Nothing needs you" in shown, "was deleted or replaced while in use" in shown) == (False, True)
