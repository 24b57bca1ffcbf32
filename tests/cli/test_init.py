import os
import re
import stat

import pytest

from sidecar import config, gateways
from sidecar.demo.wire import Reply
from sidecar.gateways.stripe import events
from sidecar.gateways.stripe.setup import READS
from sidecar.passwords import check_password
from sidecar.setup.dialogue import Dialogue
from tests.cli.conftest import SHOP
from tests.drivers.mollie import MollieDriver
from tests.drivers.paypal import PayPalDriver
from tests.drivers.viva import VivaDriver
from tests.drivers.woopayments import WooPaymentsDriver

PASSWORD = "correct horse"


def answers(owner):
    keys = [SHOP, owner.store.consumer_key, owner.store.consumer_secret, owner.stripe.api_key]
    return [*keys, owner.public_url, owner.alert_url, PASSWORD, PASSWORD]


def interview(owner, types):
    return owner.run("init", "--stripe-api-base", owner.stripe.url, types=types)


def test_answering_the_questions_gives_a_private_config_that_pays_an_order(owner):
    result = interview(owner, answers(owner))
    assert (result.exit_code, stat.S_IMODE(owner.path.stat().st_mode)) == (0, 0o600)
    assert all(permission in result.said for permission in READS)
    [endpoint] = owner.stripe.endpoints
    assert (endpoint["url"], endpoint["enabled_events"]) == (f"{owner.public_url}/webhooks/stripe", [*events.TYPES])
    assert len(owner.mailbox.requests("POST", "secretToken")) == 1
    assert check_password(owner.saved["dashboard"]["password_hash"], PASSWORD)
    assert [path.name for path in owner.path.parent.iterdir()] == ["sidecar.toml"], "no database, so no cut-off"

    shop = owner.shop
    shop.settings = owner.saved
    shop.restart()
    order, _ = shop.paid_order()
    shop.deliver()
    assert (order.status, order.completions) == ("processing", 1)


def test_a_wrong_answer_is_named_and_asked_for_again(owner):
    right = answers(owner)
    store = ["shop.test", SHOP, right[1], "cs_wrong", "y", "", "", right[2]]
    stripe = ["pk_test_publishable", "rk_test_revoked", "y", right[3]]
    rest = [right[4], "nonsense", "y", right[5], "short", "short", PASSWORD, PASSWORD]
    result = interview(owner, [*store, *stripe, *rest])
    for cause in ("web address", "consumer_secret", "must start with rk_", "revoked", "Apprise", "shorter than"):
        assert cause in result.said
    assert (result.exit_code, owner.saved["store"]) == (0, owner.settings["store"])


def test_a_script_stops_at_a_fault_with_nothing_written_unless_it_insists(owner):
    owner.store.fail(403, "No", method="POST", times=None)
    result = owner.init()
    assert (result.exit_code, "Allow GET and POST" in result.said) == (1, True)
    assert (owner.path.exists(), owner.stripe.endpoints) == (False, [])
    assert (owner.init("--force").exit_code, owner.path.exists()) == (0, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "store.url is missing"),
        (["--set", "store.grace_second=1"], "Did you mean store.grace_seconds?"),
        (["--set", "keep_days"], "NAME=VALUE"),
        (["--listen", "8787"], "an address and a port"),
        (["--password", "short"], "10 characters"),
    ],
)
def test_a_script_that_lacks_or_mistypes_something_is_told_before_any_request(owner, flags, message):
    result = owner.run("init", *flags)
    assert (result.exit_code, message in result.said, owner.store.request_count) == (2, True, 0)


def test_a_host_that_strips_the_authorization_header_gets_signed_requests(owner):
    owner.store.strip_authorization()
    assert (owner.init().exit_code, owner.saved["store"]["sign_requests"]) == (0, True)


def test_running_it_again_changes_nothing(owner):
    owner.init("--alert-urls", owner.alert_url, "--password", PASSWORD, "--set", "store.grace_seconds=120")
    before = owner.path.read_text()
    assert "grace_seconds = 120\n" in before
    assert owner.run("init", types=[""] * 7).exit_code == owner.init("--password", PASSWORD).exit_code == 0
    assert (owner.path.read_text(), len(owner.stripe.endpoints), owner.mailbox.request_count) == (before, 1, 1)


def test_the_password_can_be_changed_while_the_shop_is_down_and_a_commented_file_is_kept(owner):
    owner.settings["keep_days"] = 400
    owner.write()
    owner.path.write_text(before := "# ask Accounts before changing\n" + owner.path.read_text())
    owner.store.down = owner.stripe.down = True
    assert owner.run("init", "password", "--password-file", "-", types=[PASSWORD]).exit_code == 0
    saved, kept = owner.saved, owner.path.with_name("sidecar.toml.old")
    assert check_password(saved.pop("dashboard")["password_hash"], PASSWORD)
    assert (saved, kept.read_text(), stat.S_IMODE(kept.stat().st_mode)) == (owner.settings, before, 0o600)


def test_the_read_only_password_leaves_the_owners_alone_and_must_differ_from_it(owner):
    owner.write()
    owner.run("init", "password", "--password", PASSWORD)
    assert owner.run("init", "read-only-password", "--password", PASSWORD).exit_code == 2
    assert owner.run("init", "read-only-password", "--password", "only for reading").exit_code == 0
    assert check_password(owner.saved["dashboard"]["password_hash"], PASSWORD)
    assert check_password(owner.saved["dashboard"]["read_only_password_hash"], "only for reading")
    owner.run("init", "password", "--no-input", "--set", "dashboard.read_only_password_hash=none")
    assert [*owner.saved["dashboard"]] == ["password_hash"]


def test_a_password_that_was_put_in_place_of_its_hash_can_be_set_properly(owner):
    owner.settings["dashboard"] = {"password_hash": PASSWORD}
    owner.write()
    assert owner.run("init", "password", types=[f" {PASSWORD}"] * 2).exit_code == 0
    assert check_password(owner.saved["dashboard"]["password_hash"], f" {PASSWORD}")


def test_with_no_flag_it_asks_which_gateway(owner):
    owner.stripe.add_key(key := "rk_test_typed")
    owner.mounts["https://api.stripe.com"] = owner.stripe.adapter()
    result = owner.run("init", types=[*answers(owner)[:3], "square", "Stripe", key, "none"])
    assert (result.exit_code, result.said.count("Which does the shop use")) == (0, 2)
    assert owner.saved == {"store": owner.settings["store"], "stripe": {"api_key": key}}


@pytest.mark.parametrize("driver", [MollieDriver, PayPalDriver, VivaDriver])
@pytest.mark.parametrize("published", [False, True])
def test_a_gateway_can_be_added_later_with_or_without_webhooks(owner, driver, published):
    driver = driver(owner.store, owner.shop.clock)
    if driver.name == "mollie":
        driver.provider.scopes.add("webhooks.write")
    owner.init(*([] if published else ["--public-url", "none"]))
    before, name = owner.saved, driver.name
    with driver.provider:
        values = driver.settings(webhooks=False)
        typed = [
            {True: "yes", False: "no"}.get(v := values.get(q.setting, ""), v) for q in gateways.setup(name).questions
        ]
        result = owner.run("init", name, f"--{name}-api-base", values["api_base"], types=typed)
        assert result.exit_code == 0, result.output
        section = config.load(owner.path).gateways[name]
        assert gateways.connect(name, section, owner.shop.runtime).receives == published
        assert (f"{owner.public_url}/webhooks/{name}" in result.said) == published
        assert owner.run("doctor").exit_code == 0
    assert {key: value for key, value in owner.saved.items() if key != name} == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_root_leaves_the_file_to_the_services_user(owner):
    owner.write()
    os.chown(owner.path, 4321, 4321)
    owner.run("init", "password", "--password", PASSWORD)
    assert (owner.path.stat().st_uid, "dashboard" in owner.saved) == (4321, True)


def test_keys_from_the_environment_are_not_asked_for_or_written(owner, monkeypatch):
    monkeypatch.setenv("WOO_SIDECAR_STRIPE__API_KEY", owner.stripe.api_key)
    assert interview(owner, [*answers(owner)[:3], "none"]).exit_code == 0
    assert (owner.saved["stripe"], "public_url" in owner.saved) == ({"api_base": owner.stripe.url}, False)
    assert (list(config.load(owner.path).gateways), owner.stripe.endpoints) == (["stripe"], [])


def test_an_alert_that_cannot_be_sent_is_not_saved_but_the_webhooks_secret_is(owner):
    owner.mailbox.fail(401, times=None)
    result = owner.init("--alert-urls", owner.alert_url)
    assert (result.exit_code, "could not be sent" in result.said, "alerts" in owner.saved) == (1, True, False)
    assert owner.saved["stripe"]["webhook_secrets"] == [owner.stripe.webhook_secret]


@pytest.mark.parametrize("denied", ["webhook_endpoints", "webhook_endpoints:write"])
def test_a_key_that_only_reads_gets_what_to_click(owner, denied):
    owner.stripe.add_key(owner.stripe.api_key, (denied, "account"))
    result = interview(owner, [*answers(owner)[:5], "whsec_pasted"])
    assert all(text in result.said for text in (f"{owner.public_url}/webhooks/stripe", *events.TYPES))
    assert (result.exit_code, owner.saved["stripe"]["webhook_secrets"]) == (0, ["whsec_pasted"])


@pytest.mark.parametrize("a_day_later", [False, True])
@pytest.mark.parametrize("earlier_secrets", [[], ["whsec_ofADeletedEndpoint"]])
def test_a_retry_after_a_lost_reply_leaves_one_endpoint_and_its_secret(owner, earlier_secrets, a_day_later):
    owner.settings["stripe"]["webhook_secrets"] = earlier_secrets
    owner.write()
    owner.stripe.lose_reply(method="POST")
    assert "may not be registered" in owner.init().said
    [first] = owner.stripe.endpoints
    if a_day_later:
        owner.stripe._replies.clear()
    assert owner.run("init", "webhooks", "--no-input").exit_code == 0
    [endpoint] = owner.stripe.endpoints
    assert (endpoint["id"] != first["id"]) == a_day_later
    assert owner.saved["stripe"]["webhook_secrets"] == [owner.stripe.webhook_secret, *earlier_secrets]


def test_a_deleted_endpoint_is_registered_again_however_often(owner):
    owner.init()
    theirs = owner.stripe.add_endpoint(f"{SHOP}/?wc-api=wc_stripe")
    for _ in range(3):
        [ours] = [endpoint for endpoint in owner.stripe.endpoints if endpoint != theirs]
        owner.stripe.delete_endpoint(ours["id"])
        owner.run("init", "webhooks", "--no-input")
    assert [endpoint["url"] for endpoint in owner.stripe.endpoints] == [theirs["url"], ours["url"]]


def test_an_endpoint_made_by_hand_is_enabled_and_completed_but_never_replaced(owner):
    endpoint = owner.stripe.add_endpoint(f"{owner.public_url}/webhooks/stripe", ["invoice.paid"])
    endpoint["status"] = "disabled"
    assert "reveal the endpoint's signing secret" in owner.init().said
    assert owner.stripe.endpoints == [endpoint]
    assert (endpoint["status"], endpoint["enabled_events"]) == ("enabled", ["invoice.paid", *events.TYPES])


def test_reinstating_is_offered_and_stays_as_it_is_unless_answered(owner):
    assert "Reinstate such orders by itself? [y/N]" in interview(owner, [*answers(owner), ""]).said
    assert "reinstate_timed_out" not in owner.saved["store"]
    for typed, wanted in ((["y"], True), ([""], True), ([], True), (["n"], False)):
        assert owner.run("init", "reinstate", types=typed).exit_code == 0
        assert owner.saved["store"]["reinstate_timed_out"] is wanted


@pytest.mark.parametrize("asks", [True, False])
def test_woopayments_is_noticed_and_needs_nothing_but_the_shops_key(owner, asks):
    driver = WooPaymentsDriver(owner.store, owner.shop.clock)
    keys = [
        f"--{name}={value}".replace("_", "-", 1) for name, value in owner.settings["store"].items() if name != "url"
    ]
    flags = ["--store-url", owner.store.url, *keys, "--public-url", owner.public_url]
    result = owner.run("init", *flags, types=["", ""]) if asks else owner.run("init", "--no-input", *flags)
    assert (result.exit_code, "The shop uses WooPayments" in result.said) == (0, asks)
    assert (owner.saved["woopayments"], "stripe" in owner.saved, "/webhooks/" in result.said) == ({}, False, False)
    assert owner.run("doctor").exit_code == 0
    driver.plugin.connected = False
    result = owner.run("doctor")
    assert (result.exit_code, "not connected to WordPress.com" in result.said) == (1, True)


@pytest.mark.parametrize("language", ["en", "nl"])
def test_a_key_that_can_only_read_is_enough_for_a_first_audit(owner, language):
    driver = WooPaymentsDriver(owner.store, owner.shop.clock)
    driver.pay(driver.checkout(owner.store.create_order(payment_method="")))
    owner.store.make_read_only()
    if language == "nl":
        error = {"code": "woocommerce_rest_authentication_error", "message": "Geen schrijfrechten."}
        reply = Reply.of(error | {"data": {"status": 401}})
        owner.store.fail(401, reply.body, reply.headers, method="POST", times=None)
    store = owner.settings["store"]
    result = owner.run("init", types=[store["url"], store["consumer_key"], store["consumer_secret"]] + [""] * 8)
    assert (result.exit_code, "The key can only read" in result.said, "Try again" in result.said) == (0, True, False)
    assert "Run `woo-sidecar reconcile --dry-run` for an audit." in result.said
    result = owner.run("doctor")
    assert (result.exit_code, "match an order: 1 of 1" in result.said) == (0, True)


def test_after_ctrl_c_it_makes_the_same_suggestions(owner, monkeypatch):
    suggested, typed = f"Public address [{SHOP}/sidecar]", answers(owner)

    def interrupted_at(question, types):
        def prompt(dialogue, text, *args, **options):
            if text.startswith(question):
                raise KeyboardInterrupt
            return asking(dialogue, text, *args, **options)

        with monkeypatch.context() as patched:
            patched.setattr(Dialogue, "prompt", prompt)
            return interview(owner, types)

    asking = Dialogue.prompt
    assert (interrupted_at("Public address", typed[:4]).exit_code, owner.path.exists()) == (1, True)
    assert suggested in interrupted_at("Addresses", ["", "", "", "", "none"]).said
    last = interview(owner, ["", "", "", "", "", *typed[5:]])
    assert ("Public address [none]" in last.said, "Start the service" in last.said) == (True, True)
    assert ("Unfinished" in owner.path.read_text(), owner.mailbox.request_count) == (False, 1)


def test_a_shop_among_many_is_offered_its_address_under_the_overview(owner):
    (owner.path.parent / "shops.toml").write_text(f'public_url = "{owner.public_url}"')
    owner.path = owner.path.parent / "bikes" / "sidecar.toml"
    owner.path.parent.mkdir()
    assert interview(owner, [*answers(owner)[:4], ""]).exit_code == 0
    assert owner.stripe.endpoints[0]["url"] == f"{owner.public_url}/bikes/webhooks/stripe"


def test_init_target_tests_a_courier_and_saves_it_only_if_that_works(owner, target):
    owner.write()
    wrong = owner.run("init", "target", "--target-url", target.settings()["url"], "--no-input")
    assert (wrong.exit_code, "did not take the test" in wrong.said, "targets" in owner.saved) == (1, True, False)
    assert re.search(r"signing secret.*: whsec_[\w+/]{43}=", wrong.said)
    result = owner.run("init", "target", types=["dhl", target.settings()["secret"], "y", target.settings()["url"]])
    assert (result.exit_code, "dhl took the test action" in result.said) == (0, True)
    saved = {name: target.settings()[name] for name in ("url", "secret")} | {"include_order": True}
    assert owner.saved["targets"] == {"dhl": saved}
