import pytest

from sidecar.demo.wire import Delivery
from sidecar.gateways.paypal.settings import Settings
from sidecar.gateways.paypal.signature import FETCHES_FOR_ALL, FETCHES_FOR_ONE_SENDER
from tests.gateways.paypal.conftest import hear, stranded, webhook_of
from tests.shop import DAY, HOUR
from tests.standins.paypal import deliveries

CERTS = "https://api.sandbox.paypal.com/v1/notifications/certs/"


def genuine(shop):
    order, _ = stranded(shop)
    return order, webhook_of(shop, shop.paypal.take_events()[-1])


def post(shop, delivery, **headers):
    changed = {f"PayPal-{name.replace('_', '-')}": text for name, text in headers.items()}
    return shop.post(Delivery(delivery.body, delivery.headers | changed), "paypal").status_code


def test_what_paypal_did_not_sign_for_this_webhook_is_refused_and_not_stored(shop):
    _, real = genuine(shop)
    now, webhook = shop.clock.now, shop.settings["paypal"]["webhook_id"]
    junk = [
        Delivery(real.body.replace(b"20.00", b"21.00"), real.headers),
        Delivery(real.body, {}),
        deliveries.sign(real.body, "THEPLUGINSWEBHOOK", now),
        deliveries.sign(real.body, webhook, now - 5 * DAY),
        deliveries.sign(real.body, webhook, now + HOUR),
        *(deliveries.sign(body, webhook, now) for body in (b"[]", b"{}", b"\xff", b'{"id": "\xff"}', b"[" * 99_999)),
    ]
    statuses = [post(shop, delivery) for delivery in junk]
    statuses += [post(shop, real, Transmission_Sig=text) for text in ("é", "!", "AAAA")]
    statuses += [post(shop, real, Transmission_Time="today"), post(shop, real, Auth_Algo="SHA1withRSA")]
    assert (set(statuses), shop.rows("SELECT * FROM events")) == ({400}, [])


def test_a_retry_after_three_days_is_accepted(shop):
    order, real = genuine(shop)
    shop.clock.now += 3 * DAY
    assert post(shop, real) == 200
    shop.settle()
    assert order.status == "processing"


def test_a_request_cannot_choose_where_a_certificate_comes_from(shop):
    _, real = genuine(shop)
    shop.paypal.reset_log()
    shop.store.reset_log()
    name = deliveries.CERTIFICATE
    elsewhere = f"{shop.store.url}/v1/notifications/certs/{name}"
    urls = (elsewhere, f"{elsewhere}?{CERTS}{name}", f"{CERTS}../webhooks", f"{CERTS}{name}?x", CERTS)
    assert {post(shop, real, Cert_Url=url) for url in urls} == {400}
    assert (shop.paypal.request_count, shop.store.request_count) == (0, 0)


@pytest.mark.parametrize(("sandbox", "address"), [(False, "api.paypal.com"), (True, "api.sandbox.paypal.com")])
def test_the_mode_alone_sets_the_address_of_certificates(sandbox, address):
    assert Settings(client_id="a", client_secret="b", sandbox=sandbox).address("api") == f"https://{address}"


def test_strangers_cause_few_fetches_and_cannot_shut_out_a_known_certificate(shop):
    _, real = genuine(shop)
    assert post(shop, real) == 200
    statuses = [post(shop, real, Cert_Url=f"{CERTS}CERT-{n}") for n in range(30)]
    assert (set(statuses), len(shop.paypal.requests(path="certs"))) == ({400, 429}, FETCHES_FOR_ONE_SENDER.burst)
    assert post(shop, real) == 200

    shop.paypal.certificates["CERT-renewed"] = 4e9
    shop.clock.now += FETCHES_FOR_ONE_SENDER.seconds_each
    assert post(shop, webhook_of(shop, shop.paypal.events[-1], certificate="CERT-renewed")) == 200


def name_made_up_certificates(shop, real, sender):
    forged = Delivery(real.body, real.headers | {"X-Forwarded-For": sender})
    return {post(shop, forged, Cert_Url=f"{CERTS}CERT-{n}") for n in range(FETCHES_FOR_ONE_SENDER.burst + 1)}


def test_a_stranger_cannot_keep_the_first_certificate_from_being_fetched(shop):
    _, real = genuine(shop)
    assert name_made_up_certificates(shop, real, "198.51.100.1") == {400, 429}
    real.headers["X-Forwarded-For"] = "198.51.100.1, 203.0.113.1"
    assert post(shop, real) == 200


def test_many_strangers_together_cause_few_fetches(shop):
    _, real = genuine(shop)
    for n in range(12):
        name_made_up_certificates(shop, real, f"198.51.100.{n}")
    assert len(shop.paypal.requests(path="certs")) == FETCHES_FOR_ALL.burst


def test_an_expired_certificate_proves_nothing(shop):
    shop.paypal.certificates[deliveries.CERTIFICATE] = shop.clock.now - DAY
    assert post(shop, genuine(shop)[1]) == 400


def test_paypal_is_asked_to_send_again_while_its_certificate_cannot_be_had(shop):
    _, real = genuine(shop)
    shop.paypal.fail(503, path="certs")
    assert [post(shop, real), post(shop, real)] == [503, 200]


def test_events_of_no_interest_cost_no_read(shop):
    for kind in ("CHECKOUT.ORDER.APPROVED", "VAULT.PAYMENT-TOKEN.CREATED"):
        shop.paypal.emit(kind, "other", {"id": 7, "links": "none"})
    hear(shop)
    assert (len(shop.rows("SELECT * FROM events")), shop.paypal.requests(path="/v2/")) == (2, [])
