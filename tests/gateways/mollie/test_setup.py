import pytest

from sidecar import config, gateways
from sidecar.errors import RemoteError
from sidecar.gateways.base import WebhookFault
from sidecar.gateways.mollie.setup import SETUP
from tests.standins.mollie.api import PLUGIN_KEY

URL = "https://shop.test/sidecar/webhooks/mollie"


def connect(shop, **changes):
    section = gateways.settings("mollie")(**shop.settings["mollie"] | changes)
    return gateways.connect("mollie", section, shop.runtime)


def troubles(gateway, url=None):
    return [finding for finding in SETUP.check(gateway, url, lambda method: {}) if finding.level != "ok"]


def test_a_token_that_only_reads_is_enough_and_leaves_the_webhook_to_the_owner(unstarted):
    assert (troubles(connect(unstarted)), SETUP.register(connect(unstarted), URL)) == ([], None)
    assert unstarted.mollie.webhooks == {}


@pytest.mark.parametrize(
    ("scope", "level"),
    [
        ("payments", "fault"),
        ("refunds", "fault"),
        *((name, "warning") for name in ("orders", "balances", "settlements")),
    ],
)
def test_a_missing_permission_is_named(unstarted, scope, level):
    unstarted.mollie.scopes.remove(f"{scope}.read")
    [finding] = troubles(connect(unstarted))
    assert (finding.level, f"{scope}.read" in finding.text) == (level, True)


def test_an_api_key_works_with_a_warning(unstarted):
    unstarted.mollie.mode = "test"
    [finding] = troubles(connect(unstarted, api_key=PLUGIN_KEY))
    assert (finding.level, "can move money" in finding.text) == ("warning", True)


@pytest.mark.parametrize(
    ("changes", "named"), [({"profile_id": ""}, "profile_id"), ({"api_key": "access_x"}, "api_key")]
)
def test_a_wrong_setting_is_named(unstarted, changes, named):
    with pytest.raises(RemoteError, match=f"mollie.{named}"):
        troubles(connect(unstarted, **changes))


@pytest.mark.parametrize("section", [{"api_key": "sk_live_1"}, {"api_key": "live_1", "test_mode": True}])
def test_a_key_that_cannot_be_right_is_refused(unstarted, section):
    with pytest.raises(config.ConfigError, match="mollie"):
        config.parse(unstarted.settings | {"mollie": section}, unstarted.folder)


def test_the_webhook_is_registered_once_and_repaired(unstarted):
    mollie = unstarted.mollie
    mollie.scopes.add("webhooks.write")
    saved = SETUP.register(connect(unstarted), URL)
    gateway = connect(unstarted, **saved)
    assert (saved, troubles(gateway, URL)) == ({"webhook_secrets": [mollie.webhook_secret]}, [])
    [webhook] = mollie.webhooks.values()
    webhook["eventTypes"] = ["payment.paid"]
    assert [type(finding) for finding in troubles(gateway, URL)] == [WebhookFault]
    assert (SETUP.register(gateway, URL), troubles(gateway, URL), len(mollie.webhooks)) == ({}, [], 1)
    webhook["status"] = "blocked"
    assert [finding.level for finding in troubles(gateway, URL)] == ["fault"]


def test_a_secret_that_was_lost_on_the_way_is_asked_for_and_no_second_webhook_is_made(unstarted):
    unstarted.mollie.scopes.add("webhooks.write")
    gateway = connect(unstarted, webhook_secrets=["ofADeletedWebhook"])
    unstarted.mollie.lose_reply(method="POST")
    with pytest.raises(RemoteError):
        SETUP.register(gateway, URL)
    assert (SETUP.register(gateway, URL), len(unstarted.mollie.webhooks)) == (None, 1)
