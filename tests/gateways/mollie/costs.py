"""Requests to Mollie, which shares its rate limit with the checkout. The tests and the benchmark share these."""

from sidecar.engine.reconciler import poll
from tests.shop import DAY, HOUR, MINUTE


def _trade(shop, driver, count):
    """A day's sales. Of 200, 40 follow a failed attempt, 8 are refunded, and one is charged back and won."""
    mollie, plugin = driver.provider, driver.plugin
    for _ in range(count):
        shop.clock.now += DAY / count
        order = shop.store.create_order(payment_method="")
        if (number := len(shop.store.orders)) % 5 == 0:
            mollie.end(plugin.checkout(order.id), "failed")
        payment = plugin.buy(order.id)
        if number % 25 == 24:
            shop.store.refund(order.id, "4.00")
        if number % 200 == 100:
            mollie.reverse(mollie.charge_back(payment))
    mollie.take_events()


def _run(shop, then):
    shop.mollie.reset_log()
    run = shop.reconcile()
    shop.wait(then)
    assert (run.failures, shop.cases()) == ({}, [])
    return run, shop.mollie.request_count


def daily_and_quiet(shop, orders_a_day):
    """After a week of trade: the run that compares that week, and then a run with nothing new."""
    driver = shop.add_driver("mollie", webhooks=False)
    shop.restart().reconcile()
    for _ in range(7):
        _trade(shop, driver, orders_a_day)
        poll(shop.ctx, shop.ctx.gateways["mollie"], shop.clock.now)
        shop.settle()
    run, daily = _run(shop, HOUR)
    assert run.payments >= 7 * orders_a_day
    return daily, _run(shop, 10 * MINUTE)[1]


def backlog(shop, count, *, webhooks):
    """Payments that the plugin missed, ten a second, and that the sidecar hears of all at once."""
    driver = shop.add_driver("mollie", webhooks=webhooks)
    shop.restart().reconcile()
    orders = [shop.store.create_order(payment_method="") for _ in range(count)]
    for order in orders:
        shop.clock.now += 0.1
        driver.pay(driver.checkout(order))
    shop.clock.now += HOUR
    shop.mollie.reset_log()
    if webhooks:
        gateway, deliveries = shop.ctx.gateways["mollie"], map(driver.delivery, driver.take_events())
        events = (gateway.verify(d.body, {"x-mollie-signature": d.headers["X-Mollie-Signature"]}) for d in deliveries)
        assert shop.engine.receiver.store([(gateway, event) for event in events])
    else:
        shop.reconcile()
    shop.settle()
    shop.wait(10 * MINUTE)
    assert {order.completions for order in orders} == {1}
    return shop.mollie.request_count
