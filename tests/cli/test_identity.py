"""A database belongs to one shop, one account and one mode."""

from decimal import Decimal

import pytest

from sidecar.demo.woo.shop import MANAGER
from sidecar.engine import commands
from tests.drivers.woopayments import WooPaymentsDriver
from tests.shop import DAY, HOUR
from tests.standins.stripe import Stripe

NEW = "https://new.test"


@pytest.fixture
def owner(owner):
    owner.write()
    assert owner.run("reconcile").exit_code == 0
    return owner


@pytest.fixture(params=["shop", "mode", "account"])
def refusal(owner, request):
    """Points the settings elsewhere, and gives what the owner must be told."""
    if request.param == "shop":
        owner.settings["store"]["url"] = owner.another_store(NEW).url
        yield "belongs to shop.test"
        return
    live = request.param == "mode"
    with Stripe(owner.shop.clock, live=live, account="acct_1StandIn" if live else "acct_2Other") as other:
        other.add_key(key := f"{other.api_key}Other")
        owner.stripe, owner.plugin_mode = other, "live" if live else "test"
        owner.shop.stripe = other
        owner.settings["stripe"] |= {"api_key": key, "api_base": other.url}
        yield "holds test payments" if live else "belongs to the Stripe account acct_1StandIn"


def test_init_saves_and_registers_nothing_for_another_shop_mode_or_account(owner, refusal):
    before = owner.path.read_text()
    result = owner.init("--force")
    assert (result.exit_code, refusal in result.said) == (2, True)
    assert (owner.path.read_text(), owner.stripe.endpoints) == (before, [])


def test_a_config_edited_by_hand_is_refused_by_doctor_and_by_reconcile(owner, refusal):
    order, _ = owner.shop.paid_order()
    [fault] = owner.doctor()
    result = owner.run("reconcile")
    assert (refusal in fault, refusal in result.said, result.exit_code >= 2) == (True, True, True)
    assert order.status == "pending"


def test_a_new_key_of_the_same_account_and_another_spelling_of_the_address_are_fine(owner):
    owner.stripe.add_key("rk_test_rolled")
    owner.settings["stripe"]["api_key"] = "rk_test_rolled"
    owner.settings["store"]["url"] = owner.another_store("https://www.shop.test").url
    assert (owner.init().exit_code, owner.run("reconcile").exit_code) == (0, 0)


@pytest.mark.parametrize(("flags", "types"), [(["--moved"], []), ([], ["y"])])
def test_after_a_confirmed_move_a_payment_made_on_the_old_domain_still_pays(owner, flags, types):
    moved = owner.another_store(NEW)
    order = moved.create_order()
    owner.stripe.pay(owner.shop.payment(order, site_url="https://shop.test"))
    keys = ("--consumer-key", moved.consumer_key, "--consumer-secret", moved.consumer_secret)
    assert owner.run("init", "store", "--store-url", NEW, *keys, *flags, types=types).exit_code == 0
    assert owner.saved["store"]["aliases"] == ["shop.test"]
    assert (owner.run("reconcile").exit_code, order.status) == (0, "processing")


def move_to_another_account(owner, *flags, types=()):
    shop = owner.shop
    shop.stop()
    shop.clock.now += 60
    other = shop.host(Stripe(shop.clock, account="acct_2Other"))
    other.add_key(key := f"{other.api_key}Other")
    other.webhook_secret = "whsec_ofTheOtherAccount"
    former, owner.stripe, shop.stripe = owner.stripe, other, other
    result = owner.run("init", "stripe", "--stripe-api-key", key, "--stripe-api-base", other.url, *flags, types=types)
    assert result.exit_code == 0, result.output
    shop.settings = owner.saved
    shop.restart().reconcile()
    former.reset_log()
    return former


@pytest.mark.parametrize(("flags", "types"), [(["--new-account", "--no-input"], []), ([], ["y"])])
def test_after_a_move_to_a_new_account_old_orders_stay_quiet_and_new_ones_are_checked(owner, flags, types):
    shop = owner.shop
    shop.clock.now -= 90 * DAY
    before_the_install = owner.store.create_order(payment_method="stripe", transaction_id="pi_longAgo")
    owner.store.set_status(before_the_install.id, "processing")
    shop.clock.now += 90 * DAY
    shop.settings["public_url"] = owner.public_url
    owner.write()
    old = [shop.paid_order()[0] for _ in range(2)]
    shop.restart().deliver()
    shop.wait(HOUR)
    shop.reconcile()
    former = move_to_another_account(owner, *flags, types=types)
    assert owner.saved["former_accounts"] == ["acct_1StandIn"]
    assert owner.saved["stripe"]["webhook_secrets"] == ["whsec_ofTheOtherAccount"]

    owner.store.record_refund(old[0].id, Decimal(5), "", gateway=False, by=MANAGER)
    for order in (old[1], before_the_install):
        owner.store.set_status(order.id, "completed")
    new, _ = shop.paid_order()
    shop.deliver()
    unpaid = owner.store.create_order(payment_method="stripe")
    unpaid.transaction_id = "pi_madeUp"
    owner.store.set_status(unpaid.id, "processing")
    for _ in range(3):
        shop.wait(DAY)
        shop.reconcile()
    assert [(case.kind, shop.rows("SELECT id FROM orders WHERE ref = ?", case.order_ref)) for case in shop.cases()] == [
        ("no_money", [{"id": unpaid.id}])
    ]
    assert (new.completions, [order.completions for order in old], former.request_count) == (1, [1, 1], 0)
    assert "no longer checked" in owner.run("order", str(old[0].id)).said


def test_what_was_unfinished_at_the_move_is_shown_to_a_person_and_not_done(owner, target):
    shop = owner.shop
    shop.settings["targets"] = {"courier": target.settings()}
    owner.write()
    shop.restart().reconcile()
    target.fail(429, times=None)
    unsent, _ = shop.paid_order()
    shop.deliver()
    commands.pause(shop.ctx)
    unmarked, _ = shop.paid_order()
    shop.deliver()
    move_to_another_account(owner, "--new-account", "--no-input")
    target.heal()
    commands.resume(shop.ctx, skip_deliveries=False)
    shop.wait(DAY)
    assert [("has left" in case.text) for case in shop.cases()] == [True, True]
    assert (unmarked.status, target.parcels(unsent.id), shop.rows("SELECT * FROM work")) == ("pending", 0, [])


def test_a_former_account_that_the_key_still_has_is_refused(owner):
    owner.settings["former_accounts"] = ["acct_1StandIn"]
    [fault] = owner.doctor()
    assert "former_accounts names acct_1StandIn" in fault


def test_a_gateway_that_has_no_key_can_move_too(owner):
    driver = WooPaymentsDriver(owner.store, owner.shop.clock)
    owner.settings["woopayments"] = {}
    owner.write()
    assert owner.run("reconcile").exit_code == 0
    driver.provider.account = "acct_2"
    owner.shop.clock.now += DAY  # the daily pass asks whose account it is
    result = owner.run("reconcile")
    assert (result.exit_code, "init woopayments" in result.said) == (3, True), result.output
    assert owner.run("init", "woopayments", "--new-account", "--no-input").exit_code == 0
    owner.shop.clock.now += HOUR
    assert owner.run("reconcile").exit_code == 0
    assert owner.shop.rows("SELECT id FROM accounts WHERE gateway = 'woopayments'") == [{"id": "acct_2"}]


def test_a_decline_in_the_new_account_does_not_ship_an_order_on_the_former_ones_last_reading(owner, target):
    shop = owner.shop
    shop.settings["targets"] = {"courier": target.settings()}
    owner.write()
    shop.restart().reconcile()
    commands.pause(shop.ctx)
    order, _ = shop.paid_order()
    shop.deliver()
    move_to_another_account(owner, "--new-account", "--no-input")
    shop.stripe.decline(shop.payment(order))  # the order still looks unpaid, so its buyer tries again
    shop.reconcile()
    commands.resume(shop.ctx, skip_deliveries=False)
    shop.wait(DAY)
    assert (order.status, target.parcels(order.id)) == ("pending", 0)
    assert [("has left" in case.text) for case in shop.cases()] == [True]


def test_a_shop_that_goes_back_to_its_first_account_has_that_accounts_orders_checked_again(owner):
    shop = owner.shop
    _, payment = shop.paid_order()
    shop.restart().deliver()
    first = move_to_another_account(owner, "--new-account", "--no-input")
    shop.stop()
    shop.clock.now += HOUR
    owner.stripe = shop.stripe = first
    keys = ("--stripe-api-key", first.api_key, "--stripe-api-base", first.url)
    assert owner.run("init", "stripe", *keys, "--new-account", "--no-input").exit_code == 0
    shop.settings = owner.saved
    shop.restart().reconcile()
    first.open_dispute(payment)
    shop.wait(HOUR)
    shop.reconcile()
    assert shop.case_kinds() == ["dispute"]
