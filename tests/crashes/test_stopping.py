"""SIGTERM."""

from tests.crashes.conftest import buy, hold, paid_once, send, skip_ahead, verified
from tests.processes import until
from tests.shop import HOUR


def stop_while_held(served, serve, arrived, release):
    until(arrived.is_set, "the request")
    serve.terminate()
    until(lambda: send(served, served.stripe.events[0]) is None, "the port to close")
    release.set()
    assert (serve.exit_code(), serve.errors()) == (0, [])


def test_a_stop_in_a_backlog_finishes_the_write_in_flight_and_costs_the_rest_nothing(served):
    served.restart()
    sales = [buy(served) for _ in range(150)]
    assert served.engine.receiver.store(
        [verified(served.ctx.gateways["stripe"], served.stripe.delivery(event)) for _, event in sales]
    )
    served.stop()
    served.store.write_seconds = 0.01
    held = hold(served, served.store, method="POST", path="batch")
    stop_while_held(served, served.serve(), *held)

    paid = sum(order.completions for order, _ in sales)
    assert 0 < paid < len(sales)
    assert served.rows("SELECT count(*) AS n FROM actions WHERE kind = 'pay' AND state = 'done'") == [{"n": paid}]
    assert served.rows("SELECT * FROM actions WHERE state = 'unknown'") == []
    # A command must not have to wait for the leases to end, and a restart is nobody's failed try.
    assert served.rows("SELECT ref FROM work WHERE token IS NOT NULL OR attempts") == []
    served.store.write_seconds = 0
    skip_ahead(served, 0)
    assert all(paid_once(order) and len(order.api_notes) == 1 for order, _ in sales)


def test_a_stop_in_a_reconciliation_is_quiet_and_the_next_start_does_it_again(served):
    served.restart()
    served.stop()
    orders = [buy(served)[0] for _ in range(3)]
    held = hold(served, served.stripe, path="payment_intents$")
    stop_while_held(served, served.serve(), *held)

    assert served.rows("SELECT * FROM outages") == []
    skip_ahead(served, 0)
    served.reconcile()
    served.wait(HOUR)
    assert all(map(paid_once, orders))
    assert served.case_kinds() == []
