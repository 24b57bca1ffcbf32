"""One gateway's slow or bogus work does not hold up another's payments."""

import contextlib
import threading
from uuid import UUID

import pytest

from sidecar.engine.service import Service
from tests.drivers.viva import section
from tests.gateways.viva.conftest import send
from tests.real.serving import until
from tests.shop import Shop
from tests.standins.viva import Viva


@pytest.fixture
def shop(tmp_path):
    with contextlib.closing(Shop(tmp_path)) as shop:
        viva = shop.host(Viva(shop.clock))
        shop.add_gateway("viva", viva, section(viva))
        shop.restart().reconcile()
        yield shop


def test_a_stripe_payment_is_completed_while_no_read_of_junk_has_been_answered(shop):
    shop.viva.pay(shop.viva.create_checkout("1.00"))
    [sample] = shop.viva.take_events()
    for number in range(200):
        assert send(shop, sample, TransactionId=str(UUID(int=number))) == 200
    answer, waiting = threading.Event(), []
    shop.viva.before(lambda request: (waiting.append(request), answer.wait(60)), times=None)
    service = Service(shop.engine)
    service.start()
    try:
        until(lambda: len(waiting) > shop.ctx.config.store.concurrency)
        order = shop.store.create_order()
        shop.stripe.pay(shop.payment(order))
        for event in shop.stripe.take_events():
            assert shop.post(shop.stripe.delivery(event)).status_code == 200
        until(lambda: order.status == "processing")
        assert len(shop.rows("SELECT * FROM work WHERE queue = 'viva'")) == 200
    finally:
        answer.set()
        service.stop()
