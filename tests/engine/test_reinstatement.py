"""Money for an order that the unpaid-order timer cancelled, with store.reinstate_timed_out."""

import pytest

from sidecar.demo.woo.order import Item
from sidecar.engine import commands
from tests.ops.test_backups import put_back, saved
from tests.shop import DAY, HOUR


@pytest.fixture
def shop(unstarted):
    unstarted.store.guard = True
    unstarted.settings["store"]["reinstate_timed_out"] = True
    return unstarted.restart()


def timed_out(shop, product=None, amount=None, count=1):
    """Orders that were paid after the timer ran, each with its payment."""
    orders = [shop.store.create_order(items=(Item(product.id),) if product else ()) for _ in range(count)]
    shop.clock.now += 2 * HOUR
    shop.store.cancel_unpaid()
    intents = [shop.payment(order, amount) for order in orders]
    for intent in intents:
        shop.stripe.pay(intent)
    return list(zip(orders, intents, strict=True))


def reopen_and_time_out(shop, order):
    shop.store.set_status(order.id, "pending")
    shop.clock.now += 2 * HOUR
    shop.store.cancel_unpaid()


def reason(shop):
    [case] = shop.cases()
    assert case.kind == "paid_after_cancel"
    return case.text.partition("The sidecar did not reinstate it: ")[2]


def test_it_is_paid_and_shipped_once_with_no_case_or_alert(shop, start, target):
    start()
    product = shop.store.add_product(stock_quantity=1)
    [(order, _)] = timed_out(shop, product)
    shop.deliver()
    shop.wait(DAY)
    assert (order.status, order.completions, product.stock_quantity) == ("processing", 1, 0)
    assert order.customer_emails == ["customer_processing_order"]
    assert shop.rows("SELECT * FROM cases") == shop.rows("SELECT * FROM actions WHERE channel = 'alert'") == []
    assert len(target.requests("POST")) == 1


def test_off_it_is_a_case(unstarted):
    shop = unstarted.restart()
    [(order, _)] = timed_out(shop)
    shop.deliver()
    assert (order.status, reason(shop), shop.writes()) == ("cancelled", "", [])
    assert len(shop.store.requests("GET", "notes")) == 1  # any case's note is looked for before it is written


@pytest.mark.parametrize("reply_lost", [False, True])
def test_of_three_orders_for_the_last_two_items_one_is_a_case(shop, reply_lost):
    product = shop.store.add_product(stock_quantity=2)
    orders = [order for order, _ in timed_out(shop, product, count=3)]
    if reply_lost:
        shop.store.fatal_error(path=r"orders/[1-9]\d*$")
    shop.deliver()
    shop.wait(HOUR)
    assert sorted(order.status for order in orders) == ["cancelled", "processing", "processing"]
    assert (product.stock_quantity, reason(shop)) == (0, f"product {product.id} is out of stock.")


def test_none_goes_while_another_may_still_be_on_its_way(shop):
    product = shop.store.add_product(stock_quantity=1)
    timed_out(shop, product, count=2)
    shop.store.fail(504, "Gateway Timeout", method="POST", path=r"orders/[1-9]\d*$")
    shop.deliver()
    assert len({request.path for request in shop.writes()}) == 1
    shop.wait(HOUR)
    assert (product.stock_quantity, shop.case_kinds()) == (0, ["paid_after_cancel"])


@pytest.mark.parametrize(
    ("meanwhile", "why"),
    [
        (lambda shop, order, intent: shop.stripe.refund(intent, 500), "some has gone back"),
        (lambda shop, order, intent: shop.store.edit(order.id, total="25.00"), "not the order's total"),
        (lambda shop, order, intent: reopen_and_time_out(shop, order), "staff"),
        (lambda shop, order, intent: setattr(shop.store, "guard", False), "only the woo-sidecar plugin"),
        (lambda shop, order, intent: setattr(shop.store, "guard_header", "1.2.0"), "version 2 or later"),
        (lambda shop, order, intent: shop.store.journal.entries.clear(), "nothing shows"),
        (lambda shop, order, intent: shop.store.edit(order.id, created_via="subscription"), "subscription"),
        (lambda shop, order, intent: shop.store.create_order(parent_id=order.id), "other orders"),
        (lambda shop, order, intent: shop.store.products.clear(), "did not say"),
    ],
)
def test_the_case_says_why_not(shop, meanwhile, why):
    [(order, intent)] = timed_out(shop)
    meanwhile(shop, order, intent)
    shop.deliver()
    assert (order.status, why in reason(shop), shop.writes()) == ("cancelled", True, [])


def test_a_case_stays_with_the_person_when_stock_comes_in(shop):
    product = shop.store.add_product(stock_quantity=0)
    [(order, _)] = timed_out(shop, product)
    shop.deliver()
    product.stock_quantity = 5
    shop.choose("recheck")
    assert (order.status, reason(shop)) == ("cancelled", "the order already had a case.")
    shop.choose("reinstate")
    assert (order.status, shop.cases()) == ("processing", [])


def test_history_is_left_alone(unstarted):
    shop = unstarted
    shop.settings["store"]["reinstate_timed_out"] = True
    [(order, _)] = timed_out(shop)
    shop.clock.now += HOUR
    shop.restart().deliver()
    shop.choose("recheck")
    assert (order.status, reason(shop)) == ("cancelled", "it was paid before the sidecar was watching.")


def test_a_case_that_a_restore_lost_stays_with_the_person(shop):
    copy, product = saved(shop), shop.store.add_product(stock_quantity=0)
    [(order, _)] = timed_out(shop, product)
    shop.deliver()
    product.stock_quantity = 5
    shop.wait(HOUR)
    put_back(shop, copy).reconcile()
    assert (order.status, reason(shop)) == ("cancelled", "it was paid at a time of which the sidecar has no record.")


def test_a_fraud_warning_keeps_it_cancelled(shop):
    [(order, intent)] = timed_out(shop)
    shop.stripe.warn_of_fraud(intent)
    shop.deliver()
    assert (order.status, sorted(shop.case_kinds())) == ("cancelled", ["fraud_warning", "paid_after_cancel"])


def warning(shop):
    [case] = shop.cases()
    return case.advice.partition("Check the stock first: ")[2].partition(".")[0]


def test_the_case_says_that_a_product_is_sold_out_and_a_person_may_still_reinstate(unstarted):
    shop = unstarted.restart()
    product = shop.store.add_product(stock_quantity=0)
    [(order, _)] = timed_out(shop, product)
    shop.deliver()
    assert warning(shop) == f"product {product.id} is out of stock"
    shop.choose("reinstate")
    assert (order.status, product.stock_quantity, shop.cases()) == ("processing", -1, [])


def test_of_two_choices_for_the_last_item_the_second_lapses(unstarted):
    shop = unstarted.restart()
    product = shop.store.add_product(stock_quantity=1)
    orders = [order for order, _ in timed_out(shop, product, count=2)]
    shop.deliver()
    for case in shop.cases():
        assert "stock" not in case.advice
        commands.act(shop.ctx, case.id, "reinstate")
    shop.wait(HOUR)
    assert (sorted(order.status for order in orders), product.stock_quantity) == (["cancelled", "processing"], 0)
    assert warning(shop) == f"product {product.id} is out of stock"


def test_a_choice_made_in_spite_of_the_stock_stands_when_stock_comes_in(unstarted):
    shop = unstarted.restart()
    product = shop.store.add_product(stock_quantity=0)
    [(order, _)] = timed_out(shop, product)
    shop.deliver()
    product.stock_quantity = 3
    shop.choose("reinstate")
    assert (order.status, product.stock_quantity) == ("processing", 2)


@pytest.mark.parametrize("sold_meanwhile", [False, True])
def test_a_paid_order_that_was_set_back_to_pending_needs_its_stock_again(shop, sold_meanwhile):
    product = shop.store.add_product(stock_quantity=1)
    order, _ = shop.paid_order(items=(Item(product.id),))
    shop.deliver()
    shop.store.set_status(order.id, "pending")
    product.take(sold_meanwhile)
    shop.reconcile()
    shop.wait(HOUR)
    assert bool(warning(shop)) == sold_meanwhile
