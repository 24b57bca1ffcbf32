"""The shop's language and number format, and refusals that come in that language."""

from decimal import Decimal

import pytest

from sidecar import config
from sidecar.demo.woo import keys
from sidecar.errors import RemoteError
from sidecar.runtime import Runtime
from sidecar.store import locale
from sidecar.store.client import Store
from tests.language.test_edges import speak
from tests.store.sites import StandInSite


def test_the_store_tells_its_language_and_the_number_format_of_its_settings(site):
    if isinstance(site, StandInSite):
        speak(site, "de_DE")
        separator = ","
    else:
        separator = site.get("settings/general/woocommerce_price_decimal_sep").json()["value"]
    found = locale.ask(site.client)
    assert found.language in ("de_DE", "en_US")
    assert (found.numbers.symbol, found.numbers.number(Decimal("0.5"))) == ("€", f"0{separator}5")


def test_a_key_that_can_only_read_is_told_from_a_wrong_one_in_any_language(site, monkeypatch):
    refused = keys.refused
    monkeypatch.setattr(keys, "refused", lambda words: refused("Nein."))
    reader = site.reader()
    for secret, said in ((reader.consumer_secret, "can only read"), ("cs_wrong", "Was the key revoked")):
        client = Store(config.Store(url=site.url, consumer_key=reader.consumer_key, consumer_secret=secret), Runtime())
        with pytest.raises(RemoteError, match=said):
            client.probe(writing=True)
