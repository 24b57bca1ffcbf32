"""Money that is the shop's, though no order holds its id, must reach a person."""

import pytest

from sidecar.demo.target import Target
from sidecar.demo.wire import Reply
from tests.gateways.paypal.conftest import from_cart, hear, new_order, opened, poll, record, with_webhook
from tests.shop import DAY, HOUR

SHOPS = [("shop-", "1001"), ("shop-", "WEB-1001"), ("", "1001")]


def first_tab(shop, prefix, number):
    shop.plugin.invoice_prefix = prefix
    order = new_order(with_webhook(shop), number=number)
    return order, shop.plugin.checkout(order.id)


@pytest.mark.parametrize(("prefix", "number"), SHOPS)
def test_a_payment_for_an_order_that_was_paid_another_way_is_a_case(unopened, prefix, number):
    shop = unopened
    order, checkout = first_tab(shop, prefix, number)
    shop.plugin.checkout(order.id)
    shop.store.edit(order.id, payment_method="bacs")
    shop.store.set_status(order.id, "processing")
    shop.paypal.pay(checkout)
    hear(shop)
    shop.wait(HOUR)
    assert (shop.case_kinds(), shop.writes()) == (["unconfirmed"], [])


@pytest.mark.parametrize(("prefix", "number"), SHOPS)
def test_a_payment_for_a_deleted_order_is_a_case(unopened, prefix, number):
    shop = unopened
    order, checkout = first_tab(shop, prefix, number)
    shop.store.delete(order.id)
    shop.paypal.pay(checkout)
    hear(shop)
    shop.wait(HOUR)
    assert shop.case_kinds() == ["no_order"]


@pytest.mark.parametrize(("method", "status"), [("", "pending"), ("bacs", "on-hold"), ("cheque", "on-hold")])
@pytest.mark.parametrize("money", ["refunded", "of another shop"])
def test_an_order_with_no_gateway_that_the_plugin_wrongly_marks_paid_is_not_shipped(unopened, method, status, money):
    courier = unopened.host(Target(unopened.clock))
    unopened.store.guard = True
    unopened.settings["targets"] = {"courier": courier.settings(actions=["order.paid", "order.unverified"])}
    shop = with_webhook(unopened)
    order = shop.store.create_order(payment_method=method, status=status)
    invoice = f"{'shop' if money == 'refunded' else 'other'}-{order.number}"
    shop.paypal.pay(checkout := shop.paypal.create_checkout("20.00", "EUR", str(order.id), invoice))
    news = list(shop.paypal.events)
    if money == "refunded":
        shop.paypal.refund(checkout)
    hear(shop)
    shop.plugin.webhook(*news)
    poll(shop)
    poll(shop)
    assert (order.status, shop.case_kinds(), courier.got(order.id)) == ("processing", ["no_money"], [])
    shop.store.set_status(order.id, "cancelled")
    poll(shop)
    assert (shop.cases(), courier.got(order.id)) == ([], [])


def test_a_shop_whose_prefix_only_begins_like_ours_raises_no_case(shop):
    shop.settings["paypal"]["invoice_prefix"] = "shop"
    opened(shop).paypal.pay(shop.paypal.create_checkout("20.00", "EUR", "900", "shopping-900"))
    hear(shop)
    shop.wait(HOUR)
    assert (shop.rows("SELECT verdict FROM payments"), shop.cases()) == ([{"verdict": "foreign"}], [])


def test_an_authorisation_that_its_order_does_not_hold_is_a_case_before_it_lapses(shop):
    order = new_order(shop)
    first, _ = (shop.plugin.checkout(order.id, "AUTHORIZE") for _ in range(2))
    shop.paypal.pay(first)
    hear(shop)
    shop.wait(HOUR)
    assert [(case.kind, case.amount) for case in shop.cases()] == [("unconfirmed", 20)]


def test_a_saved_accounts_payment_that_the_plugin_never_recorded_is_a_case(shop):
    order, _ = from_cart(shop)
    hear(shop)
    shop.wait(2 * HOUR)
    shop.store.cancel_unpaid()
    poll(shop)
    assert (order.status, [(case.kind, case.amount) for case in shop.cases()]) == ("cancelled", [("no_order", 20)])


def test_a_saved_accounts_payment_that_the_plugin_records_late_is_no_case(shop):
    order, checkout = from_cart(shop)
    hear(shop)
    record(shop, order, checkout)
    shop.wait(HOUR)
    assert (shop.rows("SELECT verdict FROM payments"), shop.rows("SELECT * FROM cases")) == (
        [{"verdict": "matched"}],
        [],
    )


@pytest.mark.parametrize(("fate", "when"), [("trash", "before"), ("delete", "after")])
def test_a_saved_accounts_payment_is_a_case_though_its_order_is_gone(shop, fate, when):
    order, _ = from_cart(shop)
    shop.store.edit(order.id, payment_method="bacs")
    if when == "after":
        hear(shop)
    getattr(shop.store, fate)(order.id)
    hear(shop)
    shop.wait(DAY)
    poll(shop)
    assert shop.case_kinds() == ["no_order"]


def test_a_renewal_that_paypal_bills_under_the_carts_name_is_no_case(shop):
    _, checkout = from_cart(shop)
    [capture] = shop.paypal.parts(checkout, "captures")
    capture.pop("links", None)
    shop.paypal.intercept(lambda request, step: Reply.of(capture), path=f"captures/{capture['id']}", times=None)
    shop.paypal.take_events()
    shop.paypal.emit("PAYMENT.CAPTURE.COMPLETED", "capture", capture)
    hear(shop)
    shop.wait(HOUR)
    assert (shop.rows("SELECT verdict FROM payments"), shop.cases()) == ([{"verdict": "foreign"}], [])


@pytest.mark.parametrize(
    ("reason", "advice"),
    [
        ("RECEIVING_PREFERENCE_MANDATES_MANUAL_ACTION", "Accept or deny it"),
        ("INTERNATIONAL_WITHDRAWAL", "Accept or deny it"),
        ("UNILATERAL", "confirm the email address"),
        ("VERIFICATION_REQUIRED", "Verify your PayPal account"),
    ],
)
def test_a_payment_that_waits_for_the_owner_is_a_case_until_it_arrives(shop, reason, advice):
    order = new_order(shop)
    shop.paypal.pay(checkout := shop.plugin.checkout(order.id), reason)
    shop.plugin.finish(order.id, checkout)
    hear(shop)
    assert (order.status, [advice in case.text for case in shop.cases()]) == ("on-hold", [True])
    shop.paypal.end_pending(checkout, succeeds=True)
    hear(shop)
    assert (order.status, shop.cases()) == ("processing", [])


def test_an_echeck_needs_nobody(shop):
    order = new_order(shop)
    shop.paypal.pay(shop.plugin.checkout(order.id), "ECHECK")
    hear(shop)
    shop.wait(DAY)
    assert (order.status, shop.cases()) == ("on-hold", [])


@pytest.mark.parametrize(
    ("guard", "status", "kinds"), [(False, "refunded", ["refunded_with_money"]), (True, "processing", [])]
)
def test_only_the_guard_keeps_the_refund_of_a_second_payment_off_the_order(shop, guard, status, kinds):
    shop.store.guard = guard
    order = new_order(shop)
    shop.paypal.pay(surplus := shop.plugin.checkout(order.id))
    shop.plugin.buy(order.id)
    hear(shop)
    shop.wait(HOUR)
    shop.choose("confirm")
    shop.wait(HOUR)
    [case] = shop.cases()
    assert (case.kind, "plugin will record that refund on this order" in case.text) == ("paid_twice", True)
    shop.paypal.refund(surplus)
    shop.plugin.webhook(shop.paypal.events[-1])
    hear(shop)
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == (status, kinds)
