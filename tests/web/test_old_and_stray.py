"""Orders from before the install, and payments that name no order."""

import pytest

from tests.shop import DAY, HOUR
from tests.web.owner import old_order, text


def check(owner, order):
    return owner.submit(owner.open(f"/orders?q={order.id}"), f"/orders/{order.id}")


@pytest.mark.parametrize(
    ("status", "title"), [("pending", "Paid, but not marked paid"), ("completed", "Paid"), ("by its plugin", "Paid")]
)
def test_an_old_order_is_not_checked_yet_until_its_payment_is_found_and_nothing_is_changed(shop, owner, status, title):
    order = old_order(shop, status)
    page = check(owner, order)
    for _ in range(10):
        assert "data-pending" in page.text, text(page)
        assert not [words for words in ("Unpaid", "is due", "no payment found") if words in text(page)]
        if not shop.engine.step():
            break
        if f"Order {order.id} {title} 77.00" in text(page := owner.open(f"/orders?q=id:{order.id}")):
            break
    shop.settle()
    assert f"Order {order.id} {title} 77.00" in owner.read(f"/orders?q={order.id}")
    assert shop.writes() == []


def test_an_old_order_is_called_unpaid_only_once_the_gateway_has_answered(shop, owner):
    order = old_order(shop, "never paid")
    shop.stripe.fail(503, times=None)
    assert "It could not be checked in full." in text(check(owner, order))
    shop.settle()
    page = owner.open(f"/orders?q={order.id}")
    assert f"Order {order.id} Not checked yet" in text(page)
    shop.stripe.heal()
    shop.wait(HOUR)
    owner.submit(page, "/timeline/1")
    shop.settle()
    page = owner.open("/timeline/1")
    assert ("77.00 EUR is due" in text(page), "data-pending" in page.text) == (True, False)


def test_a_stray_payment_is_suggested_only_to_an_unpaid_order_of_its_amount_and_time(shop, owner):
    too_old = shop.store.create_order("29.90", payment_method="stripe")
    shop.reconcile()
    shop.clock.now += 20 * DAY
    order, other = (shop.store.create_order(total, payment_method="stripe") for total in ("29.90", "30.00"))
    transfer = shop.store.create_order("29.90", status="on-hold", payment_method="bacs")
    shop.stripe.pay(stray := shop.stripe.create_payment(2990, "eur", {}))
    shop.stripe.pay(shop.stripe.create_payment(2990, "eur", {"site_url": "https://other.example", "order_id": 7}))
    shop.reconcile()
    listed = owner.read("/activity/foreign")
    assert (listed.count("May be for order"), f"May be for order {order.id}" in listed) == (1, True)
    pages = [owner.read(f"/orders?q={each.id}") for each in (order, transfer, too_old, other)]
    assert [(page.count("Attach pi_"), stray in page) for page in pages] == [(1, True)] * 2 + [(0, False)] * 2


def test_a_payment_that_was_just_attached_is_never_said_to_have_no_order(shop, owner):
    order = shop.store.create_order("29.90")
    shop.stripe.pay(stray := shop.stripe.create_payment(2990, "eur", {}))
    shop.deliver()
    question = owner.submit(owner.open(f"/orders?q={stray}"), "/attach", order=order.number)
    assert ("will mark the order paid" in text(question), shop.rows("SELECT * FROM attachments")) == (True, [])
    attached = owner.submit(question, "/attach")
    assert ("Attached Stripe payment" in text(attached), attached.url.endswith("/timeline/1")) == (True, True)
    for page in (attached, owner.open(f"/orders?q={stray}")):
        assert "data-pending" in page.text
        assert not [words for words in ("has no order", "No payment is linked") if words in text(page)]


@pytest.mark.parametrize("seen_open", [True, False])
def test_a_disputes_end_says_that_its_date_is_only_when_it_was_noticed(shop, owner, seen_open):
    _, intent = shop.paid_order()
    shop.deliver()
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver() if seen_open else None
    shop.clock.now += DAY
    shop.stripe.win_dispute(dispute)
    shop.clock.now += 2 * DAY
    shop.reconcile()
    assert "was won. This is when the sidecar noticed. It happened after 15 Jan 2027" in owner.read("/timeline/1")
