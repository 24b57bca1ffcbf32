"""Another shop sells through the same account, and the config names no invoice prefix."""

from tests.gateways.paypal.conftest import hear, new_order, opened, poll, stranded
from tests.shop import DAY, HOUR

SETTINGS = "wc_paypal/settings"


def other_shop_sells(shop):
    order = new_order(shop)
    shop.paypal.pay(shop.paypal.create_checkout("20.00", "EUR", str(order.id), f"other-{order.id}"))


def pay_a_deleted_order(shop):
    order, _ = stranded(shop)
    shop.store.delete(order.id)


def test_the_prefix_is_known_before_the_first_match_and_a_read_only_key_will_do(unopened):
    shop = unopened
    shop.store.make_read_only()
    shop.settings["paypal"]["webhook_id"] = shop.paypal.add_webhook("https://shop.test/sidecar/webhooks/paypal")
    shop.restart()
    other_shop_sells(shop)
    hear(shop)
    shop.wait(HOUR)
    assert (shop.rows("SELECT verdict FROM payments"), shop.cases()) == ([{"verdict": "foreign"}], [])


def test_the_plugin_is_asked_daily_and_only_its_prefix_is_kept(polling):
    shop = opened(polling)
    poll(shop)
    assert len(shop.store.requests(path=SETTINGS)) == 1
    shop.wait(DAY)
    poll(shop)
    assert len(shop.store.requests(path=SETTINGS)) == 2
    assert "Example Brand" not in "".join(shop.ctx.ledger.read().conn.iterdump())


def test_payments_under_the_old_prefix_and_the_new_are_both_ours(polling):
    shop = polling
    pay_a_deleted_order(shop)
    shop.plugin.invoice_prefix = "new-"
    pay_a_deleted_order(shop)
    other_shop_sells(shop)
    shop.wait(DAY)
    poll(shop)
    assert shop.case_kinds() == ["no_order", "no_order"]


def test_a_saved_accounts_payment_on_another_shop_is_no_case_and_the_store_is_asked_once(shop):
    shop.store.create_order(customer_id=7, payment_method="bacs")
    shop.wait(DAY)
    shop.plugin.buy(new_order(shop, customer_id=8).id)
    shop.paypal.pay(theirs := shop.paypal.create_checkout("20.00", "EUR", "pcp_customer_7"))
    hear(shop)
    shop.store.create_order(customer_id=7, payment_method="bacs")  # which a second look would take for its order
    shop.wait(DAY)
    poll(shop)
    assert shop.rows("SELECT verdict FROM payments WHERE id = ?", theirs) == [{"verdict": "foreign"}]
    assert shop.rows("SELECT * FROM cases") == []


def test_a_new_prefix_is_learned_from_its_first_payment(shop):
    shop.wait(HOUR)
    shop.plugin.invoice_prefix = "new-"
    pay_a_deleted_order(shop)
    hear(shop)
    shop.wait(HOUR)
    assert shop.case_kinds() == ["no_order"]


def test_the_daily_pass_applies_a_corrected_prefix(unopened):
    unopened.settings["paypal"]["invoice_prefix"] = "wrong-"
    pay_a_deleted_order(shop := opened(unopened))
    poll(shop)
    assert shop.cases() == []
    del shop.settings["paypal"]["invoice_prefix"]
    shop.restart().wait(DAY)
    poll(shop)
    assert shop.case_kinds() == ["no_order"]


def test_the_setting_overrides_the_plugin(unopened):
    unopened.settings["paypal"]["invoice_prefix"] = "other-"
    other_shop_sells(shop := opened(unopened))
    poll(shop)
    assert shop.case_kinds() == ["unconfirmed"]


def test_a_plugin_that_fails_to_answer_stops_no_payment_and_is_asked_again(unopened):
    unopened.store.fail(500, "Fatal error", path=SETTINGS, times=None)
    order, _ = stranded(shop := opened(unopened))
    poll(shop)
    assert order.status == "processing"
    shop.store.heal()
    other_shop_sells(shop)
    poll(shop)
    assert shop.cases() == []


def test_one_failed_read_of_the_prefix_makes_no_case(unopened):
    unopened.store.fail(502, "Bad Gateway", path=SETTINGS)
    other_shop_sells(unopened)
    unopened.clock.now += DAY
    poll(shop := opened(unopened))
    assert shop.rows("SELECT * FROM cases") == []


def test_cases_that_the_missing_prefix_made_close_once_it_is_known(unopened):
    unopened.store.fail(500, "Fatal error", path=SETTINGS, times=None)
    other_shop_sells(shop := opened(unopened))
    poll(shop)
    shop.wait(HOUR)
    assert shop.case_kinds() == ["unconfirmed"]
    shop.store.heal()
    poll(shop)
    assert shop.cases() == []


def test_a_blank_prefix_is_read_as_the_one_that_the_plugin_then_sends(unopened):
    shop = unopened
    shop.plugin.invoice_prefix = ""
    opened(shop)
    pay_a_deleted_order(shop)
    other_shop_sells(shop)
    shop.wait(DAY)
    poll(shop)
    assert shop.case_kinds() == ["no_order"]
