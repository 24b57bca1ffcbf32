"""The plugin ties a payment to its order in a table that the sidecar cannot see."""

import pytest

from sidecar.engine.reconciler import Reconciler
from tests.gateways.viva.conftest import bare, bought, configure, hear
from tests.shop import DAY, HOUR, MINUTE


def test_an_ordinary_day_raises_nothing(shop):
    bought(shop)
    captured, _ = bought(shop, preauth=True)
    voided, _ = bought(shop, preauth=True)
    shop.plugin.capture(captured.id)
    shop.plugin.void(voided.id)
    shop.store.refund(captured.id, "5.00")
    checkout = shop.plugin.checkout(shop.store.create_order().id)
    shop.viva.decline(checkout)
    retry = shop.viva.pay(checkout)
    hear(shop, MINUTE)
    shop.plugin.hear_of(retry)
    shop.viva.pay(shop.viva.create_checkout("20.00", reference="Table 100"))
    for _ in range(2):
        hear(shop, DAY)
        shop.reconcile()
    assert (shop.writes(), shop.rows("SELECT text FROM cases")) == ([], [])


def test_a_payment_whose_order_was_deleted_is_a_case(shop):
    order = shop.store.create_order()
    shop.viva.pay(shop.plugin.checkout(order.id))
    shop.store.delete(order.id)
    hear(shop)
    assert shop.case_kinds() == ["no_order"]


@pytest.mark.parametrize(("override", "kinds"), [([], []), (["WC-0202"], ["no_order"])])
def test_the_plugins_source_tells_another_shops_payment_from_ours_unless_overridden(shop, override, kinds):
    configure(shop, source_codes=override)
    shop.viva.pay(shop.viva.create_checkout("20.00", "EUR", "WooCommerce - 4711", "WC-0202"))
    hear(shop)
    assert shop.case_kinds() == kinds


def test_a_sale_from_a_source_that_is_not_known_yet_is_still_the_orders_that_holds_its_id(shop):
    shop.plugin.source = "WC-0303"
    order, sale = bought(shop)
    shop.reconcile()
    shop.viva.refund(sale, "5.00")
    hear(shop)
    assert (order.refunded, shop.rows("SELECT text FROM cases")) == (5, [])


@pytest.mark.parametrize("by_webhook", [True, False])
def test_a_missed_payment_from_a_new_source_is_found_at_once(shop, by_webhook):
    shop.reconcile()
    shop.wait(HOUR)
    shop.plugin.source = "WC-0303"
    order = shop.store.create_order()
    shop.viva.pay(shop.plugin.checkout(order.id))
    if by_webhook:
        hear(shop, 0)
    else:
        shop.reconcile()
    shop.wait(10 * MINUTE)
    assert (order.completions, shop.cases()) == (1, [])


def test_an_authorisation_voided_behind_the_plugins_back_is_a_case(shop):
    order, preauth = bought(shop, preauth=True)
    shop.viva.void(preauth)
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["no_money"])


def test_without_the_plugin_only_the_right_key_pays_and_the_key_is_not_kept(shop):
    (order, checkout), (other, wrong) = bare(shop), bare(shop)
    wrong.reference = f"order_id={other.id} order_key=wc_order_guess"
    sale = shop.viva.pay(checkout)
    shop.viva.pay(wrong)
    hear(shop, 0)
    assert (order.status, order.payment_method, order.transaction_id) == ("processing", "viva", sale.id)
    shop.wait(HOUR)
    assert other.status == "pending"
    assert order.key.encode() not in b"".join(path.read_bytes() for path in shop.folder.glob("sidecar.db*"))


def test_another_gateways_uuid_is_not_looked_up(shop):
    order = shop.store.create_order(payment_method="aviva_pay")
    shop.store.payment_complete(order.id, shop.viva.merchant_id)
    shop.reconcile()
    shop.wait(DAY)
    assert (shop.viva.requests(path="transactions/."), shop.cases()) == ([], [])


def test_a_first_start_changes_no_old_order(unstarted):
    shop = unstarted
    order = shop.store.create_order()
    sale = shop.plugin.buy(order.id)
    shop.viva.refund(sale, "5.00")
    shop.clock.now += HOUR
    shop.restart().reconcile()
    shop.wait(HOUR)
    assert (shop.writes(), shop.case_kinds()) == ([], ["history"])


def test_a_capture_that_is_first_seen_on_a_slow_clock_is_still_a_case(shop):
    order = shop.store.create_order()
    preauth = shop.viva.pay(shop.plugin.checkout(order.id, preauth=True))
    shop.clock.now += 600
    shop.plugin.hear_of(preauth)
    shop.clock.now += 600
    hear(shop)
    shop.wait(HOUR)
    shop.viva.capture(preauth)
    shop.clock.now -= 3 * HOUR
    Reconciler(shop.ctx).order(order.id)
    shop.settle()
    shop.clock.now += 3 * HOUR
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])


def test_a_capture_behind_the_plugins_back_is_a_case_that_releases_the_order(shop):
    order, preauth = bought(shop, preauth=True)
    shop.viva.capture(preauth)
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])
    shop.choose("release")
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])
