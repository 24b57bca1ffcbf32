"""A slow checkout makes two orders of one purchase, and both are charged."""

import contextlib

import pytest

from sidecar.demo import buyer
from sidecar.demo.woo.render import ORDER_DETAILS, SHIPPING
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import orders
from sidecar.views import verdict
from tests import drivers
from tests.gateways.conformance.conftest import hear
from tests.shop import DAY, HOUR, MINUTE, Shop

CART = "cf0d791861d26e476386f5635b654aa4"


@pytest.fixture
def shop(start):
    shop = start()
    shop.reconcile()
    shop.wait(MINUTE)
    return shop


def place(shop, **fields):
    shop.clock.now += 4
    return shop.store.create_order(**{"cart_hash": CART} | fields)


def buy(shop, order):
    intent = shop.plugin.buy(order.id)
    shop.deliver()
    return intent


def both_bought(shop):
    first, second = place(shop), place(shop)
    return first, second, [buy(shop, first), buy(shop, second)]


def later(shop):
    shop.deliver()
    for wait in (2 * HOUR, DAY):
        shop.reconcile()
        shop.wait(wait)


def parcels(target, *placed):
    return [target.parcels(order.id) for order in placed]


def packers_see(shop, order):
    db = shop.ctx.ledger.read()
    return verdict.of_order(db, orders.with_id(db, order.id)[0], shop.clock.now).name


@pytest.mark.parametrize("name", drivers.NAMES)
def test_with_any_gateway_and_no_target_the_second_must_not_ship(tmp_path_factory, name):
    with contextlib.closing(Shop(tmp_path_factory.mktemp("shop"), stripe=False)) as shop:
        gateway = shop.add_driver(name, webhooks=False)
        shop.restart().reconcile()
        placed = [place(shop, payment_method="") for _ in range(2)]
        for order in placed:
            gateway.pay(payment := gateway.checkout(order))
            gateway.buyer_returns(order, payment)
        hear(shop)
        assert shop.case_kinds() == ["duplicate_order"]
        assert sorted(packers_see(shop, order) for order in placed) == ["do_not_ship", "verified"]


@pytest.mark.parametrize("plugin_finishes", [True, False])
@pytest.mark.parametrize("settled", ["in order", "in reverse", "together"])
def test_one_parcel_leaves_whichever_is_settled_first(shop, target, settled, plugin_finishes):
    placed = [place(shop), place(shop)]
    for order in reversed(placed) if settled == "in reverse" else placed:
        shop.plugin.buy(order.id) if plugin_finishes else shop.stripe.pay(shop.payment(order))
        if settled != "together":
            shop.deliver()
    later(shop)
    sent, waiting = sorted(placed, key=lambda order: -target.parcels(order.id))
    [case] = shop.cases()
    assert (parcels(target, sent, waiting), case.kind) == ([1, 0], "duplicate_order")
    assert f"order {sent.number} " in case.text
    assert (packers_see(shop, sent), packers_see(shop, waiting)) == ("verified", "do_not_ship")
    assert [order.completions for order in placed] == [1, 1]


@pytest.mark.parametrize("where", ["wp-admin", "the gateway"])
def test_refunding_the_duplicate_ends_it_with_one_parcel_and_one_payment(shop, target, where):
    first, second, intents = both_bought(shop)
    shop.store.refund(second.id, "20.00") if where == "wp-admin" else shop.stripe.refund(intents[1])
    later(shop)
    assert (shop.cases(), parcels(target, first, second)) == ([], [1, 0])
    assert (first.status, second.status, second.refunded) == ("processing", "refunded", 20)
    assert [shop.stripe.charge_of(intent)["amount_refunded"] for intent in intents] == [0, 2000]
    assert second.customer_emails == ["customer_processing_order", "customer_refunded_order"]


def test_an_order_that_is_wanted_ships_once_and_is_not_asked_about_again(shop, target):
    first, second, _ = both_bought(shop)
    shop.wait(DAY)
    shop.choose("wanted")
    shop.restart()
    later(shop)
    assert (shop.cases(), parcels(target, first, second), shop.writes()) == ([], [1, 1], [])
    assert packers_see(shop, second) == "verified"


def test_a_third_order_needs_an_answer_of_its_own(shop, target):
    first, second, _ = both_bought(shop)
    shop.choose("wanted")
    buy(shop, third := place(shop))
    assert (shop.case_kinds(), parcels(target, first, second, third)) == (["duplicate_order"], [1, 1, 0])


def test_neither_dismissing_nor_an_edit_sends_it(shop, target):
    _, second, _ = both_bought(shop)
    shop.choose("dismiss")
    shop.store.edit(second.id, email="mended@example.com")
    later(shop)
    assert (shop.cases(), target.parcels(second.id), packers_see(shop, second)) == ([], 0, "do_not_ship")


@pytest.mark.parametrize(
    ("step", "advice"), [("refund", "before you refund anything more"), ("open_dispute", "Give no money back")]
)
def test_no_refund_is_advised_once_the_first_orders_money_is_going_back(shop, target, step, advice):
    _, second, intents = both_bought(shop)
    getattr(shop.stripe, step)(intents[0])
    shop.deliver()
    shop.wait(10 * MINUTE)
    [case] = [case for case in shop.cases() if case.kind == "duplicate_order"]
    assert (advice in case.advice, target.parcels(second.id)) == (True, 0)


def test_a_debit_that_comes_days_after_its_twin_was_sent_waits(shop, target):
    first, second = place(shop), place(shop)
    shop.stripe.start_debit(debit := shop.payment(first))
    buy(shop, second)
    shop.wait(3 * DAY)
    assert shop.cases() == []
    shop.stripe.succeed(debit)
    later(shop)
    assert (shop.case_kinds(), parcels(target, first, second)) == (["duplicate_order"], [0, 1])


@pytest.mark.parametrize(
    "fields",
    [
        {"email": "another@example.com"},
        {"cart_hash": "another cart"},
        {"total": "21.00"},
        {"meta": {"_subscription_renewal": "7"}},
        {"created_via": "pos-rest-api"},
        {"created_via": "admin"},
    ],
    ids=str,
)
def test_these_are_no_twins(shop, target, fields):
    placed = [place(shop), place(shop, **fields)]
    for order in placed:
        buy(shop, order)
    assert (shop.cases(), parcels(target, *placed)) == ([], [1, 1])


def test_nor_is_the_same_gift_for_another_address(shop, target, monkeypatch):
    buy(shop, first := place(shop))
    monkeypatch.setitem(ORDER_DETAILS, "shipping", SHIPPING | {"address_1": "2 New Road"})
    buy(shop, second := place(shop))
    assert (shop.cases(), parcels(target, first, second)) == ([], [1, 1])


@pytest.mark.parametrize(("apart", "kinds"), [(4 * MINUTE, ["duplicate_order"]), (6 * MINUTE, [])])
def test_only_orders_within_five_minutes_are_twins_even_across_the_hour(shop, apart, kinds):
    shop.wait(HOUR - shop.clock.now % HOUR - MINUTE)
    buy(shop, place(shop))
    shop.wait(apart)
    buy(shop, place(shop))
    assert shop.case_kinds() == kinds


def test_a_first_order_that_was_never_paid_is_no_twin(shop, target):
    first, second = place(shop), place(shop)
    shop.stripe.decline(shop.plugin.checkout(first.id))
    buy(shop, second)
    later(shop)
    assert (shop.cases(), parcels(target, first, second)) == ([], [0, 1])


def test_twins_from_before_the_first_start_raise_nothing_even_in_an_audit(unstarted):
    shop = unstarted
    for order in (place(shop), place(shop)):
        shop.plugin.buy(order.id)
    shop.clock.now += DAY
    Reconciler(shop.restart().ctx).period(shop.clock.now - 30 * DAY, asked=True)
    later(shop)
    assert (shop.cases(), len(shop.rows("SELECT * FROM orders"))) == ([], 2)


def test_looking_for_a_twin_costs_no_request(shop):
    def requests(**fields):
        shop.store.reset_log()
        buy(shop, place(shop, **fields))
        return len(shop.store.requests())

    requests(cart_hash="")
    assert requests(cart_hash="") == requests() == requests(email="another@example.com")


def test_what_is_kept_cannot_be_worked_out_without_the_stores_secret(shop):
    first, _, _ = both_bought(shop)
    digest = shop.ctx.store.order(first.id).checkout
    shop.stop()
    kept = b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))
    secrets = (*buyer.PERSONAL_DETAILS, CART, digest[:20], shop.store.consumer_secret)
    assert [secret for secret in secrets if secret.encode() in kept] == []
    shop.store.keys[shop.store.consumer_key].secret = shop.settings["store"]["consumer_secret"] = "cs_" + "7" * 40
    assert shop.restart().ctx.store.order(first.id).checkout not in ("", digest)
