"""Anyone can post to /webhooks/viva."""

import contextlib
from uuid import UUID

import pytest

from sidecar.demo.wire import Delivery
from sidecar.gateways.base import Rejected
from sidecar.gateways.viva.events import FROM_ALL, FROM_ONE_SENDER, LARGEST_BODY, MOST_UNREAD
from tests.gateways.viva.conftest import bare, configure, hear, send

STRANGER = "203.0.113.9"


@pytest.fixture
def sample(shop):
    """A real event to copy, of a sale that is no order's."""
    shop.viva.pay(shop.viva.create_checkout("1.00"))
    [event] = shop.viva.take_events()
    shop.viva.reset_log()
    return event


def stored(shop):
    return len(shop.rows("SELECT * FROM events")), len(shop.rows("SELECT * FROM work"))


def let_in(shop, sample, numbers, sender):
    """How many made-up transactions get past the gateway."""
    count = 0
    for number in numbers:
        body = shop.viva.delivery(sample, TransactionId=str(UUID(int=number))).body
        with contextlib.suppress(Rejected):
            shop.ctx.gateways["viva"].verify(body, {"x-forwarded-for": sender(number)})
            count += 1
    return count


def test_the_handshake_gives_vivas_key_and_asks_for_it_once(shop, sample):
    replies = [shop.session.get(f"{shop.url}/webhooks/viva").json() for _ in range(5)]
    assert (replies, shop.viva.request_count) == ([{"Key": shop.viva.verification_key}] * 5, 1)


def test_a_failing_handshake_is_not_passed_on_to_viva_each_time_and_recovers(shop, sample):
    shop.viva.fail(500)
    statuses = {shop.session.get(f"{shop.url}/webhooks/viva").status_code for _ in range(5)}
    assert (statuses, shop.viva.request_count) == ({503}, 1)
    shop.wait(11)
    assert shop.session.get(f"{shop.url}/webhooks/viva").status_code == 200


def test_with_webhooks_off_nothing_is_accepted(shop, sample):
    configure(shop, webhooks=False)
    at_the_start = shop.viva.request_count
    assert (send(shop, sample), shop.session.get(f"{shop.url}/webhooks/viva").status_code) == (400, 400)
    assert (stored(shop), shop.viva.request_count) == ((0, 0), at_the_start)


@pytest.mark.parametrize(
    "changed",
    [
        {"MerchantId": str(UUID(int=1))},
        {"MerchantId": "é"},
        {"MerchantId": None},
        {"TransactionId": "../messages/config/token"},
        {"TransactionId": f"{UUID(int=1)}\n"},
        {"TransactionId": 7},
    ],
)
def test_an_event_of_no_transaction_or_another_merchant_costs_nothing(shop, sample, changed):
    assert send(shop, sample, **changed) == 400
    shop.settle()
    assert (stored(shop), shop.viva.request_count) == ((0, 0), 0)


@pytest.mark.parametrize(
    ("body", "status"),
    [(b"", 400), (b"[]", 400), (b"{}", 400), (b'{"\xff":1}', 400), (b'{"a":' + b"[" * 60000, 400), (b" " * 70000, 413)],
    ids=["empty", "list", "object", "not UTF-8", "deep", "large"],
)
def test_a_body_that_is_no_event_is_refused(shop, body, status):
    assert (len(body) > LARGEST_BODY) == (status == 413)
    assert (shop.post(Delivery(body, {}), "viva").status_code, stored(shop)) == (status, (0, 0))


def test_other_kinds_of_event_are_acknowledged_and_share_one_row(shop, sample):
    statuses = {send(shop, shop.viva.announce(kind, sample.transaction)) for kind in (1799, 4865, 99)}
    assert (statuses, stored(shop)) == ({200}, (1, 0))


def test_a_made_up_transaction_costs_one_request_and_is_forgotten(shop, sample):
    assert send(shop, sample, TransactionId=str(UUID(int=1))) == 200
    hear(shop)
    assert (stored(shop), shop.viva.request_count, shop.cases()) == ((0, 0), 1, [])


def test_a_forged_success_neither_pays_nor_shadows_the_real_one(shop):
    order, checkout = bare(shop)
    unfinished = shop.viva.attempt(checkout, "A")
    assert send(shop, shop.viva.announce(1796, unfinished), StatusId="F") == 200
    hear(shop)
    assert (order.status, shop.cases()) == ("pending", [])
    shop.viva.finish(unfinished, succeeds=True)
    hear(shop, 0)
    assert (order.status, order.completions, stored(shop)) == ("processing", 1, (1, 0))


def test_a_forgery_with_a_real_events_message_id_does_not_shadow_it(shop, sample):
    order, checkout = bare(shop)
    shop.viva.pay(checkout)
    [real] = shop.viva.take_events()
    assert (send(shop, real, TransactionId=sample.transaction.id), send(shop, real)) == (200, 200)
    shop.settle()
    assert order.status == "processing"


def test_one_senders_flood_leaves_vivas_own_deliveries_alone(shop, sample):
    # The sender chooses all but the last address.
    assert let_in(shop, sample, range(1000), lambda n: f"10.0.0.{n}, {STRANGER}") == FROM_ONE_SENDER[0]
    order, checkout = bare(shop)
    shop.viva.pay(checkout)
    hear(shop, 0)
    assert (send(shop, sample, STRANGER), order.status) == (429, "processing")


def test_a_flood_from_everywhere_is_bounded_and_polling_still_pays(shop, sample):
    assert let_in(shop, sample, range(1000), str) == FROM_ALL[0]
    order, checkout = bare(shop)
    shop.viva.pay(checkout)
    [real] = shop.viva.take_events()
    assert send(shop, real) == 429
    shop.reconcile()
    assert (order.status, shop.cases()) == ("processing", [])
    shop.wait(1)
    assert send(shop, real) == 200


def test_junk_stops_piling_up_while_nothing_can_be_read(shop, sample):
    total = 0
    for _ in range(8):
        shop.clock.now += 3600
        total += let_in(shop, sample, range(FROM_ALL[0]), str)
    assert (total, send(shop, sample)) == (MOST_UNREAD, 429)
    shop.viva.pay(bare(shop)[1])
    shop.reconcile()
    assert send(shop, sample) == 200
