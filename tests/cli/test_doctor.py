import json
import shutil
from types import SimpleNamespace

import pytest

from sidecar.demo.target import Target
from sidecar.gateways.stripe import events
from sidecar.ledger import database
from sidecar.passwords import hash_password
from tests.drivers.woopayments import WooPaymentsDriver
from tests.shop import DAY


def with_webhook(owner):
    """The sidecar runs, and Stripe has an endpoint for it."""
    owner.shop.restart().reconcile()
    owner.settings["public_url"] = owner.shop.url
    return owner.stripe.add_endpoint(f"{owner.shop.url}/webhooks/stripe", events.TYPES)


def test_a_sound_shop_has_no_fault_and_no_warning(owner):
    owner.settings |= {"alerts": {"urls": [owner.alert_url]}, "dashboard": {"password_hash": hash_password("x")}}
    owner.shop.plugin.buy(owner.store.create_order().id)
    owner.stripe.pay(owner.stripe.create_payment(500, "eur", {}))
    with_webhook(owner)
    assert (owner.doctor(), owner.doctor("warning")) == ([], [])
    result = owner.run("doctor", "--test-alert")
    assert "match an order: 1 of 2. The rest are not this shop's." in result.said
    assert "0 faults, 0 warnings" in result.said
    assert (result.exit_code, len(owner.mailbox.requests("POST", "secretToken"))) == (0, 1)


def test_it_leaves_a_missed_order_alone_and_makes_no_database(owner):
    order, _ = owner.shop.paid_order()
    assert "Recent payments that match an order: 1 of 1." in owner.doctor("ok")
    assert (order.status, order.notes) == ("pending", [])
    assert [path.name for path in owner.path.parent.iterdir()] == ["sidecar.toml"]


@pytest.mark.parametrize("plugin", [None, "1.2.0"])
def test_each_thing_that_needs_the_journal_is_named_without_it(owner, plugin):
    owner.store.guard, owner.store.guard_header = bool(plugin), plugin or ""
    assert owner.doctor() == []
    assert "changing an order's status in wp-admin answers no case" in owner.run("doctor", "--json").stdout
    with Target(owner.shop.clock) as target:
        owner.settings["targets"] = {"courier": target.settings()}
        owner.settings["store"]["reinstate_timed_out"] = True
        targets, reinstating = owner.doctor()
    assert "nothing is sent to your targets: courier" in targets
    assert "store.reinstate_timed_out reinstates no order" in reinstating


def test_a_journal_that_cannot_be_read_is_a_fault(owner):
    owner.store.journal.broken = True
    [fault] = owner.doctor()
    assert "woo_sidecar_journal_failed" in fault


def test_a_targets_lookup_is_tried_and_nothing_is_sent_to_it(owner):
    with Target(owner.shop.clock) as target:
        owner.settings["targets"] = {"courier": target.settings(lookup=True)}
        assert "courier answers lookups." in owner.doctor("ok")
        target.fail(404, times=None)
        [fault] = owner.doctor()
        assert ("HTTP 404" in fault, target.requests("POST")) == (True, [])


STORE_FAULTS = {
    "down": (lambda store: setattr(store, "down", True), "cannot be reached", "opens from this machine"),
    "redirect": (lambda store: store.redirect(to="https://www.shop.test"), "to https://www.shop.test", "store.url"),
    "permalinks": (lambda store: setattr(store, "plain_permalinks", True), "a page and not", "anything but Plain"),
    "stripped header": (lambda store: store.strip_authorization(), "strips the Authorization", "sign_requests = true"),
    "https hidden": (lambda store: setattr(store, "https", False), "is_ssl() is false", "X-Forwarded-Proto"),
    "revoked key": (lambda store: store.revoke_key(), "refuses store.consumer_key", "init store"),
    "POST forbidden": (
        lambda store: store.fail(403, "No", method="POST", times=None),
        "firewall",
        "Allow GET and POST",
    ),
    "cache": (lambda store: store.page_cache(ignore_query=True), "A cache answers", "Exclude /wp-json/"),
    "cache of single orders": (
        lambda store: store.page_cache(ignore_query=True, path=r"orders/\d"),
        "A cache answers",
        "Exclude /wp-json/",
    ),
    "another address": (
        lambda store: (store.revoke_key(), setattr(store, "home", "https://www.shop.test")),
        "refuses store.consumer_key",
        "calls itself https://www.shop.test",
    ),
    "no WooCommerce": (lambda store: store.namespaces.remove("wc/v3"), "REST API does not", "WooCommerce active?"),
    **{
        f"bot check {status}": (lambda store, s=status: store.bot_check(s), "A bot check", "Allow this machine")
        for status in (200, 202, 403, 404)
    },
    "maintenance": (lambda store: store.maintenance(200), "maintenance page", "opens from this machine"),
}


@pytest.mark.parametrize("kind", STORE_FAULTS)
def test_a_store_that_misbehaves_gets_one_fault_with_cause_and_cure_each_time(owner, kind):
    misbehave, cause, cure = STORE_FAULTS[kind]
    owner.shop.paid_order()
    misbehave(owner.store)
    for _ in range(2):
        [fault] = owner.doctor()
        assert (cause in fault, cure in fault) == (True, True), fault


def test_a_key_that_can_only_read_is_a_fault_once_the_service_has_started(owner):
    owner.store.make_read_only()
    assert owner.doctor() == []
    assert any("can only read" in warning for warning in owner.doctor("warning"))
    owner.shop.restart().reconcile()
    [fault] = owner.doctor()
    assert ("can only read" in fault, "Read/Write" in fault) == (True, True)


def test_a_payment_that_is_a_case_for_its_many_refunds_is_no_fault_of_the_set_up(owner):
    driver, order = WooPaymentsDriver(owner.store, owner.shop.clock), owner.store.create_order(payment_method="")
    owner.settings["woopayments"] = {}
    driver.pay(payment := driver.checkout(order))
    driver.buyer_returns(order, payment)
    for _ in range(11):
        driver.refund(payment, "1.00")
    assert owner.doctor() == []
    assert owner.store.requests(path=payment)


def test_a_cache_is_found_on_a_shop_with_no_orders(owner):
    owner.store.page_cache(ignore_query=True)
    assert owner.doctor() == ["A cache answers for the store. Exclude /wp-json/ from caching."]


@pytest.mark.parametrize("quirk", ["forbid_put", "byte_order_mark", "php_warning", "page_cache"])
def test_a_quirk_that_the_sidecar_copes_with_is_no_fault(owner, quirk):
    owner.shop.paid_order()
    getattr(owner.store, quirk)()
    assert owner.doctor() == []


def test_a_closed_index_is_only_a_warning(owner):
    owner.store.fail(401, '{"code": "rest_not_logged_in", "message": "No"}', path="^/$", times=None)
    assert owner.doctor() == []
    assert any("closes the index" in found and "store.aliases" in found for found in owner.doctor("warning"))


def test_the_index_is_not_sent_the_key(owner):
    assert not any("closes the index" in found for found in owner.doctor("warning"))
    assert {request.headers.get("authorization") for request in owner.store.requests("GET", "^/$")} == {None}


@pytest.mark.parametrize(("header", "warns"), [("1.0.0", True), ("1.0.0; locks=no", True), ("1.10.0", False)])
def test_an_older_guard_is_a_warning(owner, header, warns):
    assert not any("mu-plugins" in found for found in owner.doctor("warning"))
    owner.store.guard_header = header
    assert any("version 1.0.0" in found and "mu-plugins" in found for found in owner.doctor("warning")) == warns


def test_the_cure_for_a_stripped_header_works(owner):
    owner.store.strip_authorization()
    owner.settings["store"]["sign_requests"] = True
    assert owner.doctor() == []


def test_what_is_unwise_is_a_warning(owner):
    owner.store.guard = False
    warnings = " ".join(owner.doctor("warning"))
    for cure in ("init alerts", "init password", "woo-sidecar guard", "Make a purchase", "init webhooks"):
        assert cure in warnings
    owner.store.guard, owner.store.guard_header = True, "1.0.0; locks=no"
    owner.path.chmod(0o644)
    result = owner.run("doctor")
    assert (result.exit_code, "chmod 600" in result.said, "GET_LOCK" in result.said) == (0, True, True)


@pytest.mark.parametrize(("seconds", "level", "text"), [(400, "fault", "ahead of"), (-90, "warning", "behind")])
def test_a_clock_that_is_off_is_named(owner, seconds, level, text):
    owner.clock_error = seconds
    assert any(f"seconds {text} the store's" in found for found in owner.doctor(level))


@pytest.mark.parametrize(
    ("denied", "permission"),
    [
        ("payment_intents", "Payment Intents"),
        ("charges", "Charges and Refunds"),
        ("refunds", "Charges and Refunds"),
        ("disputes", "Disputes"),
        ("checkout/sessions", "Checkout Sessions"),
        ("reviews", "Reviews"),
        ("balance_transactions", "Balance"),
        ("events", "Events"),
    ],
)
def test_a_permission_that_the_key_lacks_is_named(owner, denied, permission):
    owner.stripe.add_key(owner.stripe.api_key, (denied,))
    [fault] = owner.doctor()
    assert fault.startswith(f"The key may not read {permission} (")
    assert fault.count("_read)") == 1


def test_the_listed_permissions_are_enough_for_all_that_is_read(owner):
    shop, stripe = owner.shop, owner.stripe
    stripe.add_key(stripe.api_key, ("account", "webhook_endpoints", "customers", "payment_methods"))
    shop.restart()
    (refunded, first), (disputed, second) = shop.paid_order(), shop.paid_order()
    shop.reconcile()
    stripe.refund(first, 500)
    stripe.open_dispute(second)
    stripe.pay(shop.payment(reviewed := owner.store.create_order()), review=True)
    assert (shop.reconcile().failures, shop.outages()) == ({}, {})
    assert (len(refunded.refunds), disputed.status, reviewed.status) == (1, "on-hold", "on-hold")


def test_a_revoked_key_and_a_key_of_the_other_mode_are_named(owner):
    owner.plugin_mode = "live"
    [fault] = owner.doctor()
    assert "The key is for test mode, but the shop's Stripe plugin is in live mode." in fault
    owner.stripe.revoke_key()
    [fault] = owner.doctor()
    assert ("refuses stripe.api_key" in fault, "init stripe" in fault) == (True, True)


def test_payments_and_orders_that_do_not_fit_each_other_point_to_the_wrong_account(owner):
    owner.store.payment_complete(owner.store.create_order(payment_method="stripe").id, "ch_elsewhere")
    owner.stripe.pay(owner.stripe.create_payment(500, "eur", {"site_url": "https://other.test"}))
    warnings = " ".join(owner.doctor("warning"))
    assert "match an order: 0 of 1. About the first: It was made on another site, other.test." in warnings
    assert "knows none of the payments on the shop's newest paid orders, such as ch_elsewhere" in warnings


def test_a_payment_of_this_shop_without_an_order_is_shown(owner):
    owner.stripe.pay(owner.stripe.create_payment(500, "eur", {"site_url": owner.store.url}))
    assert any("(5.00 EUR) was made on this shop, but fits no order" in found for found in owner.doctor("warning"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"url": "https://old.test/webhooks/stripe"}, "has no webhook endpoint"),
        ({"status": "disabled"}, "has no enabled webhook endpoint"),
        ({"enabled_events": list(events.TYPES[1:])}, "does not get payment_intent.succeeded."),
    ],
)
def test_an_endpoint_that_is_missing_disabled_or_incomplete_is_named_and_mended_on_request(owner, change, cause):
    with_webhook(owner).update(change)
    [fault] = owner.doctor()
    assert cause in fault
    assert (owner.run("doctor").exit_code, owner.stripe.requests("POST")) == (1, [])
    assert "Restart the service" in owner.run("doctor", "--register").said
    assert owner.run("doctor").exit_code == 0


@pytest.mark.parametrize(("answer", "endpoints"), [("", 1), ("n", 0)])
def test_at_a_terminal_it_offers_to_register_a_deleted_endpoint(owner, monkeypatch, answer, endpoints):
    owner.stripe.delete_endpoint(with_webhook(owner)["id"])
    owner.write()
    monkeypatch.setattr("sidecar.cli.doctor.sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    assert "Register the webhook at Stripe again now?" in owner.run("doctor", types=[answer]).said
    assert len(owner.stripe.endpoints) == endpoints


def test_an_endpoint_and_a_key_from_before_fraud_warnings_are_no_fault(owner):
    with_webhook(owner)["enabled_events"].remove(events.FRAUD_WARNING)
    owner.stripe.add_key(owner.stripe.api_key, ("radar/early_fraud_warnings",))
    warnings = " ".join(owner.doctor("warning"))
    assert ("by polling" in warnings, "may not list early fraud warnings" in warnings) == (True, True)
    assert owner.run("doctor").exit_code == 0


def test_what_only_a_statement_needs_is_named_and_is_no_fault(owner):
    with_webhook(owner)
    owner.stripe.add_key(owner.stripe.api_key, ("payouts", "balance_transaction_sources"))
    warnings = " ".join(owner.doctor("warning"))
    assert "Balance Transaction Sources (balance_transaction_source_read), so a statement" in warnings
    assert "Payouts (payout_read), so a statement" in warnings
    assert owner.run("doctor").exit_code == 0


def test_a_proxy_that_keeps_the_prefix_is_a_fault(owner):
    endpoint = with_webhook(owner)
    owner.settings["public_url"] += "/sidecar"
    endpoint["url"] = f"{owner.settings['public_url']}/webhooks/stripe"
    [fault] = owner.doctor()
    assert "without the prefix" in fault


def test_a_service_that_has_stopped_working_is_noticed(owner):
    owner.shop.restart().reconcile()
    owner.shop.clock.now += 3 * DAY
    assert any("reconciliation was 3 days ago" in found for found in owner.doctor("warning"))


def test_a_full_disk_and_a_missing_folder_are_faults(owner, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=2**20))
    assert owner.doctor()[0].startswith("The database's disk has 1 MB free.")
    owner.settings["database"] = "nowhere/sidecar.db"
    assert owner.doctor()[0].startswith("There is no folder")


@pytest.mark.parametrize("part", [slice(0, 100), slice(4096, 8192), slice(4096, None)])
def test_a_damaged_database_is_a_fault_and_the_rest_is_still_checked(owner, part):
    owner.shop.restart().stop()
    database.copy(owner.shop.folder / "sidecar.db", path := owner.shop.folder / "damaged.db")
    owner.settings["database"] = path.name
    content = bytearray(path.read_bytes())
    content[part] = b"\xff" * len(content[part])
    path.write_bytes(content)
    [fault] = owner.doctor()
    assert ("Restore a backup" in fault, path.read_bytes()) == (True, content)
    assert "The key can read and write." in owner.doctor("ok")


def test_a_config_that_cannot_be_read_is_exit_2_in_json_too(owner):
    owner.settings["store"]["consumer_secrt"] = owner.settings["store"].pop("consumer_secret")
    owner.write()
    result = owner.run("doctor", "--json")
    texts = [found["text"] for found in json.loads(result.stdout)["findings"]]
    assert result.exit_code == 2
    assert "store.consumer_secrt is not a setting. Did you mean store.consumer_secret?" in texts


@pytest.mark.parametrize(("guard", "warned"), [("", True), ("1.0.0", True), ("1.1.0", False)])
def test_dokan_needs_a_guard_that_keeps_its_sub_orders(owner, guard, warned):
    owner.store.guard, owner.store.guard_header = bool(guard), guard
    assert not any("Dokan" in said for said in owner.doctor("warning"))
    owner.store.namespaces.append("dokan/v1")
    assert any("Dokan" in said for said in owner.doctor("warning")) == warned
