"""What a buyer and an owner are shown, whichever gateway took the money."""

from decimal import Decimal

from sidecar.engine.visits import Visits
from sidecar.ledger import payments
from sidecar.views import headline, search
from tests.gateways.conformance.conftest import hear
from tests.shop import HOUR


def test_a_declined_buyer_is_asked_to_pay_until_they_have(shop, gateway):
    order, visits = shop.store.create_order(), Visits(shop.ctx)

    def step():
        visits.next_step(order.id, order.key)
        shop.settle()
        return visits.next_step(order.id, order.key)[0]

    gateway.decline(payment := gateway.checkout(order))
    hear(shop)
    shop.wait(HOUR)
    shop.reconcile()
    shop.wait(HOUR)
    assert step() == "payable"
    gateway.pay(payment)
    hear(shop)
    assert step() in ("confirming", "confirmed")


def test_an_order_is_found_by_its_payments_ids_and_its_refunds(shop, gateway):
    order = shop.store.create_order()
    gateway.pay(payment := gateway.checkout(order))
    gateway.buyer_returns(order, payment)
    gateway.refund(payment, Decimal(5))
    hear(shop)
    db = shop.ctx.ledger.read()
    [known] = payments.of_order(db, 1)
    for text in (*known.ids, known.refunds[0].id):
        assert [row.id for row in search.in_database(db, text.swapcase()).orders] == [order.id], text
    assert headline.of_order(db, 1).title == "Refunded in part"
