"""A database belongs to one shop, one account and one mode."""

import pytest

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
