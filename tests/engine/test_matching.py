import contextlib

import pytest

from tests.shop import DAY, HOUR, Shop


def verdicts(shop):
    return [row["verdict"] for row in shop.rows("SELECT verdict FROM payments")]


@pytest.mark.parametrize(
    "metadata",
    [
        {"site_url": "https://staging.example", "order_key": "wc_order_other"},
        {"site_url": "https://staging.example"},
        {"order_key": "wc_order_other"},
    ],
)
def test_another_shop_with_the_same_order_id_is_foreign(shop, metadata):
    order = shop.store.create_order()
    shop.stripe.pay(shop.payment(order, **metadata))
    shop.deliver()
    assert shop.rows("SELECT * FROM work") == []
    shop.wait(DAY)
    assert (verdicts(shop), shop.cases(), shop.store.requests("POST")) == (["foreign"], [], [])


def test_live_money_for_an_unpaid_order_here_from_another_site_is_a_case_until_the_site_is_listed(tmp_path):
    with contextlib.closing(Shop(tmp_path, live=True).restart()) as shop:
        order = shop.store.create_order()
        shop.stripe.pay(shop.payment(order, site_url="https://old.example"))
        shop.deliver()
        assert (order.status, shop.case_kinds()) == ("pending", ["other_site"])
        shop.settings["store"]["aliases"] = ["old.example"]
        shop.restart().choose("recheck")
        assert (order.status, shop.cases()) == ("processing", [])


@pytest.mark.parametrize("leave_out", [(), ("signature",), ("order_key",), ("signature", "order_key")])
def test_the_order_number_is_not_taken_for_the_id(shop, leave_out):
    unrelated = shop.store.create_order(id=120, number="57")
    order = shop.store.create_order(id=900, number="120")
    metadata = {name: value for name, value in shop.plugin.metadata(900).items() if name not in leave_out}
    intent = shop.stripe.create_payment(2000, "eur", metadata)
    if len(leave_out) == 2:
        shop.store.edit(900, meta={"_stripe_intent_id": intent})
    shop.stripe.pay(intent)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, unrelated.status, shop.cases()) == ("processing", "pending", [])


def test_a_checkout_session_in_the_buyers_currency_is_matched_by_the_id_on_the_order(shop):
    other, order = shop.store.create_order(), shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout_session(order.id, presentment=(2200, "usd")))
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, order.completions, other.status, shop.cases()) == ("processing", 1, "pending", [])


def test_a_session_on_an_old_order_is_found_though_posts_storage_shows_no_change(shop):
    order = shop.store.create_order()
    shop.reconcile()
    shop.wait(20 * DAY)
    shop.reconcile()
    modified = order.modified
    intent = shop.plugin.checkout_session(order.id)
    shop.store.table.update(order, {"modified": modified})
    shop.stripe.pay(intent)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_checkout_session_with_its_own_metadata_needs_no_plugin(shop):
    order = shop.store.create_order()
    session = shop.stripe.create_session(2000, "eur", {"order_id": order.id, "order_key": order.key})
    shop.stripe.pay(shop.stripe.submit_session(session))
    shop.deliver()
    assert order.status == "processing"


@pytest.mark.parametrize(
    ("total", "minor", "currency", "paid", "status"),
    [
        ("15.00", 2000, "EUR", "20.00 EUR", "pending"),
        ("20.00", 1999, "EUR", "19.99 EUR", "on-hold"),
        ("20.00", 2000, "USD", "20.00 USD", "on-hold"),
    ],
)
def test_the_wrong_amount_is_a_case_with_both_amounts_until_a_person_accepts_it(
    shop, total, minor, currency, paid, status
):
    order = shop.store.create_order()
    intent = shop.payment(order, minor, currency)
    shop.store.edit(order.id, total=total)
    shop.stripe.pay(intent)
    shop.deliver()
    [case] = shop.cases()
    assert (case.kind, order.status, order.completions) == ("wrong_amount", status, 0)
    assert paid in case.text
    assert f"{total} EUR" in case.text
    shop.choose("accept")
    shop.wait(HOUR)
    assert (order.status, order.completions, order.stock_taken, shop.cases()) == ("processing", 1, 1, [])


def test_an_acceptance_does_not_hold_once_the_facts_have_changed(shop):
    order = shop.store.create_order()
    shop.stripe.pay(shop.payment(order, 1999))
    shop.deliver()
    shop.store.edit(order.id, total="200.00")
    shop.choose("accept")
    assert (order.status, shop.case_kinds()) == ("on-hold", ["wrong_amount"])


def test_an_order_that_the_plugin_marked_paid_on_one_dollar_is_held_at_once(shop):
    order = shop.store.create_order()
    shop.stripe.pay(shop.plugin.checkout(order.id, amount=100, currency="usd"))
    shop.plugin.finish(order.id)
    assert order.status == "processing"
    shop.deliver()
    assert (order.status, shop.case_kinds()) == ("on-hold", ["wrong_amount"])
    shop.choose("accept")
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])


@pytest.mark.parametrize(
    ("total", "currency", "minor", "cases"),
    [
        ("500", "JPY", 500, []),
        ("500", "JPY", 50000, ["wrong_amount"]),
        ("18.600", "KWD", 18600, []),
        ("18.605", "KWD", 18600, []),
        ("18.600", "KWD", 1860, ["wrong_amount"]),
        ("500", "ISK", 50000, []),
        ("500", "UGX", 50000, []),
        ("500", "HUF", 50000, []),
        ("500", "MGA", 500, []),
    ],
)
def test_each_currency_has_stripes_own_units(shop, total, currency, minor, cases):
    shop.store.decimals = 3
    order = shop.store.create_order(total, currency)
    shop.stripe.pay(shop.payment(order, minor))
    shop.deliver()
    assert (order.completions, shop.case_kinds()) == (0 if cases else 1, cases)


@pytest.mark.parametrize(
    "site",
    [
        "http://shop.example",
        "https://www.shop.example",
        "HTTPS://Shop.Example/",
        "https://shop.example:443/wp",
        "https://old.example/",
    ],
)
def test_other_spellings_of_the_shops_address_are_the_same_site(unstarted, site):
    unstarted.store.site_url, unstarted.store.home = "https://shop.example/wp", "https://shop.example"
    unstarted.settings["store"] |= {"aliases": ["https://www.old.example"]}
    shop = unstarted.restart()
    order = shop.store.create_order()
    shop.stripe.pay(shop.payment(order, site_url=site))
    shop.deliver()
    assert order.status == "processing"


def test_a_payment_of_this_site_with_no_order_waits_and_then_becomes_a_case(shop):
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"site_url": shop.store.site_url, "order_id": "77"}))
    shop.deliver()
    assert (verdicts(shop), shop.cases()) == (["unmatched"], [])
    shop.wait(HOUR)
    assert shop.case_kinds() == ["no_order"]


def test_two_orders_holding_one_payment_are_a_case_unless_it_names_one(shop):
    intent = shop.stripe.create_payment(2000, "eur", {})
    first, copy = (shop.store.create_order(meta={"_stripe_intent_id": intent}) for _ in range(2))
    shop.stripe.pay(intent)
    shop.deliver()
    assert (first.status, copy.status, shop.case_kinds()) == ("pending", "pending", ["two_orders"])
    shop.stripe.update_metadata(intent, {"order_id": first.id})
    shop.choose("recheck")
    shop.wait(HOUR)
    assert (first.status, copy.status, shop.cases()) == ("processing", "pending", [])


def test_an_order_id_alone_pays_nothing_until_a_person_confirms_it(shop):
    order = shop.store.create_order()
    shop.stripe.pay(shop.stripe.create_payment(2000, "eur", {"order_id": order.id}))
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, shop.case_kinds()) == ("pending", ["unconfirmed"])
    shop.choose("confirm")
    assert (order.status, shop.cases()) == ("processing", [])


@pytest.mark.parametrize("status", ["checkout-draft", "trash", "awaiting-parts"])
def test_drafts_trash_and_custom_statuses_are_never_changed(shop, status):
    shop.store.custom_statuses = ("awaiting-parts",)
    order, _ = shop.paid_order(status="pending" if status == "trash" else status)
    if status == "trash":
        shop.store.trash(order.id)
    shop.deliver()
    assert (order.status, shop.case_kinds(), shop.writes()) == (status, ["paid_but_not_placed"], [])
