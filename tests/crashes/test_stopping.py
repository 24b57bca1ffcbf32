"""SIGTERM."""

from tests.crashes.processes import paid_once, until
from tests.world import HOUR


def stop_while_held(shop, serve, arrived, release):
    until(arrived.is_set, "the request")
    serve.terminate()
    until(lambda: shop.send(shop.stripe.events[0]) is None, "the port to close")
    release.set()
    assert (serve.exit_code(), serve.errors()) == (0, [])


def test_a_stop_in_a_backlog_finishes_the_write_in_flight_and_costs_the_rest_nothing(shop):
    shop.restart()
    sales = [shop.buy() for _ in range(150)]
    assert shop.engine.receiver.store([shop.verified(event) for _, event in sales])
    shop.stop()
    shop.store.write_seconds = 0.01
    held = shop.hold(shop.store, method="POST", path="batch")
    stop_while_held(shop, shop.serve(), *held)

    paid = sum(order.completions for order, _ in sales)
    assert 0 < paid < len(sales)
    assert shop.rows("SELECT count(*) FROM actions WHERE kind = 'pay' AND state = 'done'") == [(paid,)]
    assert shop.rows("SELECT * FROM actions WHERE state = 'unknown'") == []
    # A command must not have to wait for the leases to end, and a restart is nobody's failed try.
    assert shop.rows("SELECT ref FROM work WHERE token IS NOT NULL OR attempts") == []
    shop.store.write_seconds = 0
    shop.skip_ahead(0)
    assert all(paid_once(order) and len(order.api_notes) == 1 for order, _ in sales)


def test_a_stop_in_a_reconciliation_is_quiet_and_the_next_start_does_it_again(shop):
    shop.restart()
    shop.stop()
    orders = [shop.buy()[0] for _ in range(3)]
    held = shop.hold(shop.stripe, path="payment_intents$")
    stop_while_held(shop, shop.serve(), *held)

    assert shop.rows("SELECT * FROM outages") == []
    shop.skip_ahead(0)
    shop.reconcile()
    shop.wait(HOUR)
    assert all(map(paid_once, orders))
    assert shop.case_kinds() == []
