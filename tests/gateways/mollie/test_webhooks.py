import json

import pytest

from sidecar.gateways.base import Rejected
from tests.gateways.mollie.conftest import new_order
from tests.shop import HOUR, MINUTE


@pytest.fixture
def shop(unstarted):
    unstarted.settings["mollie"]["webhook_secrets"] = ["theNextSecret", unstarted.mollie.webhook_secret]
    assert not unstarted.restart().reconcile().failures
    return unstarted


def hear(shop, then=10 * MINUTE):
    for event in shop.mollie.take_events():
        assert shop.post(shop.mollie.delivery(event), "mollie").status_code == 200
    shop.settle()
    shop.wait(then)


@pytest.mark.parametrize("full_payloads", [True, False])
def test_webhooks_alone_pay_refund_and_hold_an_order_even_with_only_an_id(shop, full_payloads):
    shop.mollie.full_payloads, order = full_payloads, new_order(shop)
    shop.mollie.pay(payment := shop.plugin.checkout(order.id))
    hear(shop)
    shop.mollie.refund(payment, "5.00")
    hear(shop)
    assert (order.status, order.refunded) == ("processing", 5)
    shop.mollie.charge_back(payment, "15.00")
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["dispute_lost"])


@pytest.mark.parametrize("full_payloads", [True, False])
def test_a_payment_of_a_profile_that_the_key_cannot_read_raises_no_case(shop, full_payloads):
    shop.mollie.full_payloads = full_payloads
    shop.mollie.token_covers_every_profile = False
    del shop.settings["mollie"]["profile_id"]
    shop.restart()
    for _ in range(5):
        shop.mollie.pay(shop.mollie.create_payment(20, profileId="pfl_another"))
    hear(shop, 2 * HOUR)
    assert (shop.rows("SELECT * FROM payments"), shop.cases(), shop.outages()) == ([], [], {})


def test_a_payment_that_its_event_calls_paid_and_mollie_does_not_is_a_case(shop):
    shop.mollie.pay(payment := shop.plugin.checkout((order := new_order(shop)).id))
    shop.mollie.payments[payment]["status"] = "open"
    hear(shop, HOUR)
    assert (order.status, shop.case_kinds()) == ("pending", ["contradicted"])


def test_an_event_of_the_other_mode_and_a_ping_are_stored_and_cause_no_work(shop):
    shop.mollie.pay(shop.mollie.create_payment(20, mode="test"))
    ping = {"id": "event_1", "type": "hook.ping", "entityId": "hook_1", "createdAt": "2027-01-15T08:00:00.0Z"}
    shop.mollie.reset_log()
    assert shop.post(shop.mollie.sign(json.dumps(ping | {"_embedded": []}).encode()), "mollie").status_code == 200
    hear(shop)
    assert (len(shop.rows("SELECT * FROM events")), shop.mollie.request_count) == (2, 0)


def test_one_right_signature_among_several_will_do(shop):
    shop.mollie.pay(shop.mollie.create_payment(20))
    [event], verify = shop.mollie.take_events(), shop.ctx.gateways["mollie"].verify
    right, wrong = (shop.mollie.delivery(event, secret) for secret in ("theNextSecret", "another"))
    signatures = [delivery.headers["X-Mollie-Signature"] for delivery in (wrong, right)]
    assert verify(right.body, {"x-mollie-signature": ", ".join(signatures)}).id == event["id"]
    for header in (signatures[0], "", "sha256=", "sha256=é"):
        with pytest.raises(Rejected):
            verify(right.body, {"x-mollie-signature": header})
