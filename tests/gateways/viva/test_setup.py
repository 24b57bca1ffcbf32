import pytest

from sidecar import config
from sidecar.gateways.viva.setup import SETUP
from sidecar.setup import gateway_checks
from tests.gateways.viva.conftest import configure

URL = "https://shop.test/sidecar/webhooks/viva"


def faults(shop, **plugin):
    return [
        found.text
        for found in SETUP.check(shop.ctx.gateways["viva"], URL, lambda method: plugin)
        if found.level != "ok"
    ]


def test_a_sound_set_up_has_no_fault_and_only_reads(shop):
    assert faults(shop, test_mode="no", source_code="WC-0101") == faults(shop) == []
    assert {request.method for request in shop.viva.requests()} == {"GET"}


def test_a_wrong_key_is_named_and_not_shown(shop):
    configure(shop, api_key="mistyped")
    [found] = gateway_checks.check(shop.ctx.gateways["viva"], None, URL)
    assert (found.level, "viva.api_key" in found.text, "mistyped" in found.text) == ("fault", True, False)


def test_a_plugin_in_the_other_mode_is_a_fault(shop):
    [text] = faults(shop, test_mode="yes")
    assert "demo mode" in text


def test_a_source_that_the_config_lacks_is_a_fault(shop):
    configure(shop, source_codes=["WC-0101"])
    [text] = faults(shop, test_mode="no", source_code="WC-0303")
    assert "WC-0303" in text


def test_a_handshake_that_would_fail_is_a_fault(shop):
    shop.viva.fail(403, path="token")
    [text] = faults(shop)
    assert "could not verify" in text


def test_a_client_id_is_not_taken_for_the_merchant_id(unstarted):
    unstarted.settings["viva"]["merchant_id"] = unstarted.viva.client_id
    with pytest.raises(config.ConfigError, match="not a Client ID"):
        unstarted.restart()


def test_another_merchants_keys_are_refused_on_this_database(shop):
    shop.viva.merchant_id = shop.viva.merchant_id.replace("5", "6")
    configure(shop, merchant_id=shop.viva.merchant_id)
    shop.settle()
    assert "belongs to the Viva.com account" in shop.outages()["viva"]
