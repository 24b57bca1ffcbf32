"""Floods of things that are no real work, and what each costs. The tests and the benchmark share them."""

from dataclasses import dataclass
from unittest import mock

from sidecar.ledger import payments
from tests.shop import DAY, HOUR, MINUTE


@dataclass
class Cost:
    gateway: int
    store: int


def _start_counting(shop):
    shop.store.reset_log()
    shop.stripe.reset_log()


def _cost(shop):
    return Cost(shop.stripe.request_count, shop.store.request_count)


def _hear(shop):
    """As `deliver`, without the HTTP."""
    _receive(shop, "stripe", map(shop.stripe.delivery, shop.stripe.take_events()))


def _receive(shop, name, deliveries):
    gateway = shop.ctx.gateways[name]
    for delivery in deliveries:
        headers = {name.lower(): value for name, value in delivery.headers.items()}
        assert shop.engine.receiver.store([(gateway, gateway.verify(delivery.body, headers))])
    shop.settle()


def old_orders(shop, count, *, former_account=False):
    """Paid orders from a year before the first start, which follows. One in 25 has a refund."""
    shop.clock.now -= 365 * DAY
    orders = [shop.store.create_order() for _ in range(count)]
    for number, order in enumerate(orders):
        if former_account:
            shop.store.edit(order.id, {"_stripe_intent_id": f"pi_former{order.id}"})
            shop.store.payment_complete(order.id, f"ch_former{order.id}")
        else:
            shop.plugin.buy(order.id)
        if number % 25 == 24:
            shop.store.refund(order.id, "4.00", gateway=not former_account)
    shop.stripe.take_events()
    shop.clock.now += 365 * DAY
    assert not shop.restart().reconcile().failures
    shop.wait(HOUR)
    return orders


def edit_all(shop, orders):
    for order in orders:
        shop.store.edit(order.id, {"_exported": "yes"}, status="completed")


def bulk_edit(shop, orders):
    """Until the next daily pass has run."""
    _start_counting(shop)
    edit_all(shop, orders)
    for wait in (10 * MINUTE, DAY):
        shop.wait(wait)
        assert not shop.reconcile().failures
    shop.wait(HOUR)
    return _cost(shop)


def foreign_payments(shop, orders, count=20):
    """Straight after a bulk edit: from a till, and with the number of an order of some other shop."""
    edit_all(shop, orders)
    _start_counting(shop)
    for number in range(count):
        shop.clock.now += 1
        shop.stripe.pay(shop.stripe.create_payment(1234, "eur", {"order_id": 900_000 + number} if number % 2 else {}))
        _hear(shop)
    return _cost(shop)


def decline(shop, count, apart=1.0, *, plugin=False):
    """Each on an order of its own. The schedule runs meanwhile."""
    due = shop.clock.now + 10 * MINUTE
    for _ in range(count):
        order = shop.store.create_order()
        shop.stripe.decline(shop.plugin.checkout(order.id) if plugin else shop.payment(order))
        if plugin:
            shop.plugin.finish(order.id)
        _hear(shop)
        shop.wait(apart)
        if shop.clock.now >= due:
            assert not shop.reconcile().failures
            due += 10 * MINUTE


def declines(shop, count, apart=1.0, *, plugin=False):
    shop.restart().reconcile()
    _start_counting(shop)
    decline(shop, count, apart, plugin=plugin)
    shop.wait(HOUR)
    assert shop.rows("SELECT count(*) AS n FROM payments WHERE state = 'declined'") == [{"n": count}]
    return _cost(shop)


def rows_decoded(shop, count):
    """For declines of which every second one's order has been deleted."""
    shop.restart().reconcile()
    for number in range(count):
        order = shop.store.create_order()
        shop.stripe.decline(shop.plugin.checkout(order.id))
        if number % 2:
            shop.store.delete(order.id)
        shop.clock.now += 0.1
    with mock.patch.object(payments, "decode", wraps=payments.decode) as decode:
        assert not shop.reconcile().failures
        shop.wait(HOUR)
    assert shop.rows("SELECT count(*) AS n FROM payments") == [{"n": count}]
    return decode.call_count


def _trade_at_paypal(shop, driver, count):
    """A day's orders. Of 200 sales, 8 are refunded, one is disputed, and 20 more are another shop's."""
    for _ in range(count):
        shop.clock.now += DAY / count
        order = shop.store.create_order(payment_method="")
        checkout, number = driver.plugin.buy(order.id), len(shop.store.orders)
        if number % 25 == 24:
            shop.store.refund(order.id, "4.00")
        if number % 200 == 100:
            driver.close_dispute(driver.open_dispute(checkout), won=True)
        if number % 10 == 9:
            driver.pay(driver.foreign_checkout(order))


def paypals_daily_pass(shop, orders_a_day):
    """The run that compares the last week, after a week of trade that the sidecar has followed."""
    driver = shop.add_driver("paypal")
    shop.restart().reconcile()
    for _ in range(7):
        _trade_at_paypal(shop, driver, orders_a_day)
        _receive(shop, "paypal", map(driver.delivery, driver.take_events()))
    shop.store.reset_log()
    shop.paypal.reset_log()
    run = shop.reconcile()
    shop.wait(HOUR)
    assert (run.failures, shop.cases(), run.payments >= 7 * orders_a_day) == ({}, [], True)
    return Cost(shop.paypal.request_count, shop.store.request_count)


def backlog(shop, name, count):
    """Webhooks that all come at once, for payments that no plugin acts on."""
    driver = shop.add_driver(name)
    shop.restart().reconcile()
    orders = [shop.store.create_order(payment_method="") for _ in range(count)]
    for order in orders:
        driver.pay(driver.checkout(order, plugin=False))
    shop.store.reset_log()
    driver.provider.reset_log()
    _receive(shop, name, map(driver.delivery, driver.take_events()))
    assert {order.completions for order in orders} == {1}
    return Cost(driver.provider.request_count, shop.store.request_count)
