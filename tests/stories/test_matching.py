import contextlib

import pytest

from tests.world import DAY, HOUR, World


def verdicts(world):
    return [row["verdict"] for row in world.rows("SELECT verdict FROM payments")]


@pytest.mark.parametrize(
    "metadata",
    [
        {"site_url": "https://staging.example", "order_key": "wc_order_other"},
        {"site_url": "https://staging.example"},
        {"order_key": "wc_order_other"},
    ],
)
def test_another_shop_with_the_same_order_id_is_foreign(world, metadata):
    order = world.store.create_order()
    world.stripe.pay(world.payment(order, **metadata))
    world.deliver()
    assert world.rows("SELECT * FROM work") == []
    world.wait(DAY)
    assert (verdicts(world), world.cases(), world.store.requests("POST")) == (["foreign"], [], [])


def test_live_money_for_an_unpaid_order_here_from_another_site_is_a_case_until_the_site_is_listed(tmp_path):
    with contextlib.closing(World(tmp_path, live=True).restart()) as world:
        order = world.store.create_order()
        world.stripe.pay(world.payment(order, site_url="https://old.example"))
        world.deliver()
        assert (order.status, world.case_kinds()) == ("pending", ["other_site"])
        world.settings["store"]["aliases"] = ["old.example"]
        world.restart().choose("recheck")
        assert (order.status, world.cases()) == ("processing", [])


@pytest.mark.parametrize("leave_out", [(), ("signature",), ("order_key",), ("signature", "order_key")])
def test_the_order_number_is_not_taken_for_the_id(world, leave_out):
    unrelated = world.store.create_order(id=120, number="57")
    order = world.store.create_order(id=900, number="120")
    metadata = {name: value for name, value in world.plugin.metadata(900).items() if name not in leave_out}
    intent = world.stripe.create_payment(2000, "eur", metadata)
    if len(leave_out) == 2:
        world.store.edit(900, meta={"_stripe_intent_id": intent})
    world.stripe.pay(intent)
    world.deliver()
    world.wait(HOUR)
    assert (order.status, unrelated.status, world.cases()) == ("processing", "pending", [])


def test_a_checkout_session_in_the_buyers_currency_is_matched_by_the_id_on_the_order(world):
    other, order = world.store.create_order(), world.store.create_order()
    world.stripe.pay(world.plugin.checkout_session(order.id, presentment=(2200, "usd")))
    world.deliver()
    world.wait(HOUR)
    assert (order.status, order.completions, other.status, world.cases()) == ("processing", 1, "pending", [])


def test_a_session_on_an_old_order_is_found_though_posts_storage_shows_no_change(world):
    order = world.store.create_order()
    world.reconcile()
    world.wait(20 * DAY)
    world.reconcile()
    modified = order.modified
    intent = world.plugin.checkout_session(order.id)
    world.store.table.update(order, {"modified": modified})
    world.stripe.pay(intent)
    world.deliver()
    world.wait(HOUR)
    assert (order.status, world.cases()) == ("processing", [])


def test_a_checkout_session_with_its_own_metadata_needs_no_plugin(world):
    order = world.store.create_order()
    session = world.stripe.create_session(2000, "eur", {"order_id": order.id, "order_key": order.key})
    world.stripe.pay(world.stripe.submit_session(session))
    world.deliver()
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
    world, total, minor, currency, paid, status
):
    order = world.store.create_order()
    intent = world.payment(order, minor, currency)
    world.store.edit(order.id, total=total)
    world.stripe.pay(intent)
    world.deliver()
    [case] = world.cases()
    assert (case.kind, order.status, order.completions) == ("wrong_amount", status, 0)
    assert paid in case.text
    assert f"{total} EUR" in case.text
    world.choose("accept")
    world.wait(HOUR)
    assert (order.status, order.completions, order.stock_taken, world.cases()) == ("processing", 1, 1, [])


def test_an_acceptance_does_not_hold_once_the_facts_have_changed(world):
    order = world.store.create_order()
    world.stripe.pay(world.payment(order, 1999))
    world.deliver()
    world.store.edit(order.id, total="200.00")
    world.choose("accept")
    assert (order.status, world.case_kinds()) == ("on-hold", ["wrong_amount"])


def test_an_order_that_the_plugin_marked_paid_on_one_dollar_is_held_at_once(world):
    order = world.store.create_order()
    world.stripe.pay(world.plugin.checkout(order.id, amount=100, currency="usd"))
    world.plugin.finish(order.id)
    assert order.status == "processing"
    world.deliver()
    assert (order.status, world.case_kinds()) == ("on-hold", ["wrong_amount"])
    world.choose("accept")
    assert (order.status, order.completions, world.cases()) == ("processing", 1, [])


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
def test_each_currency_has_stripes_own_units(world, total, currency, minor, cases):
    world.store.decimals = 3
    order = world.store.create_order(total, currency)
    world.stripe.pay(world.payment(order, minor))
    world.deliver()
    assert (order.completions, world.case_kinds()) == (0 if cases else 1, cases)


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
    world = unstarted.restart()
    order = world.store.create_order()
    world.stripe.pay(world.payment(order, site_url=site))
    world.deliver()
    assert order.status == "processing"


def test_a_payment_of_this_site_with_no_order_waits_and_then_becomes_a_case(world):
    world.stripe.pay(world.stripe.create_payment(2000, "eur", {"site_url": world.store.site_url, "order_id": "77"}))
    world.deliver()
    assert (verdicts(world), world.cases()) == (["unmatched"], [])
    world.wait(HOUR)
    assert world.case_kinds() == ["no_order"]


def test_two_orders_holding_one_payment_are_a_case_unless_it_names_one(world):
    intent = world.stripe.create_payment(2000, "eur", {})
    first, copy = (world.store.create_order(meta={"_stripe_intent_id": intent}) for _ in range(2))
    world.stripe.pay(intent)
    world.deliver()
    assert (first.status, copy.status, world.case_kinds()) == ("pending", "pending", ["two_orders"])
    world.stripe.update_metadata(intent, {"order_id": first.id})
    world.choose("recheck")
    world.wait(HOUR)
    assert (first.status, copy.status, world.cases()) == ("processing", "pending", [])


def test_an_order_id_alone_pays_nothing_until_a_person_confirms_it(world):
    order = world.store.create_order()
    world.stripe.pay(world.stripe.create_payment(2000, "eur", {"order_id": order.id}))
    world.deliver()
    world.wait(HOUR)
    assert (order.status, world.case_kinds()) == ("pending", ["unconfirmed"])
    world.choose("confirm")
    assert (order.status, world.cases()) == ("processing", [])


@pytest.mark.parametrize("status", ["checkout-draft", "trash", "awaiting-parts"])
def test_drafts_trash_and_custom_statuses_are_never_changed(world, status):
    world.store.custom_statuses = ("awaiting-parts",)
    order, _ = world.paid_order(status="pending" if status == "trash" else status)
    if status == "trash":
        world.store.trash(order.id)
    world.deliver()
    assert (order.status, world.case_kinds(), world.writes()) == (status, ["needs_person"], [])
