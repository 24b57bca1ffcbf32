"""The plugin ties a payment to its order in a table that the sidecar cannot see."""

import pytest

from sidecar.demo.woo.shop import RefundError
from tests.gateways.viva.conftest import bare, bought, configure, hear
from tests.shop import DAY, HOUR, MINUTE


def missed(shop, **fields):
    """A paid checkout whose webhook never reached the plugin."""
    order = shop.store.create_order(**fields)
    sale = shop.viva.pay(shop.plugin.checkout(order.id))
    hear(shop, 31 * MINUTE)
    return order, sale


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
    hear(shop, 10 * MINUTE)
    shop.plugin.hear_of(retry)
    shop.viva.pay(shop.viva.create_checkout("20.00", reference="Table 100"))
    for _ in range(2):
        hear(shop, DAY)
        shop.reconcile()
    assert (shop.writes(), shop.rows("SELECT text FROM cases")) == ([], [])


def test_a_missed_payment_is_a_case_that_the_plugins_late_webhook_closes(shop):
    order, sale = missed(shop)
    assert (order.status, shop.case_kinds()) == ("pending", ["unconfirmed"])
    shop.plugin.hear_of(sale)
    shop.reconcile()
    shop.store.refund(order.id, "5.00")
    assert (order.status, shop.cases(), shop.writes()) == ("completed", [], [])


@pytest.mark.parametrize("method", ["vivacom_smart", "bacs"])
def test_even_a_confirmed_payment_is_left_to_a_person_who_is_told_why(shop, method):
    order, _ = missed(shop)
    shop.store.edit(order.id, payment_method=method)
    shop.choose("confirm")
    [case] = shop.cases()
    assert (case.kind, shop.writes()) == ("plugin_missed_it", [])
    assert "refunded only at Viva.com" in case.text


def test_once_staff_complete_it_the_case_closes_and_a_refund_at_viva_is_recorded(shop):
    order, sale = missed(shop)
    shop.choose("confirm")
    shop.store.set_status(order.id, "processing")
    shop.reconcile()
    with pytest.raises(RefundError):
        shop.store.refund(order.id, "5.00")
    shop.viva.refund(sale, "5.00")
    hear(shop)
    assert (order.refunded, shop.cases()) == (5, [])


def test_the_case_names_the_order_by_its_number_and_not_by_its_id(shop):
    shop.store.create_order(id=120, number="7")
    order, _ = missed(shop, id=900, number="120")
    [case] = shop.cases()
    assert case.fingerprint.startswith(f"{order.id}:")


def test_a_payment_whose_order_was_deleted_is_a_case(shop):
    order = shop.store.create_order()
    shop.viva.pay(shop.plugin.checkout(order.id))
    shop.store.delete(order.id)
    hear(shop)
    assert shop.case_kinds() == ["no_order"]


@pytest.mark.parametrize(("sources", "kinds"), [([], ["unconfirmed"]), (["WC-0101"], [])])
def test_source_codes_tell_another_shops_payment_from_ours(shop, sources, kinds):
    configure(shop, source_codes=sources)
    order = shop.store.create_order()
    shop.viva.pay(shop.viva.create_checkout("20.00", "EUR", f"WooCommerce - {order.number}", "WC-0202"))
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("pending", kinds)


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


def test_a_capture_behind_the_plugins_back_is_a_case_that_releases_the_order(shop):
    order, preauth = bought(shop, preauth=True)
    shop.viva.capture(preauth)
    hear(shop)
    assert (order.status, shop.case_kinds()) == ("on-hold", ["still_on_hold"])
    shop.choose("release")
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])
