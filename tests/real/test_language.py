"""A short payment on a German store, from the Orders list to the closing note. It skips on any other store.

The store needs WordPress's own German too, since WordPress words the spans of time.
"""

import re

import pytest
from playwright.sync_api import expect

from sidecar import plugin
from sidecar.language import catalogue
from tests.real.guard_store import api, needs_store, ok
from tests.real.serving import until
from tests.real.test_wp_admin import LIST, PATIENT, manager, new_order, pay, shop, staff  # noqa: F401
from tests.web.chromium import browser  # noqa: F401

pytestmark = needs_store


@pytest.fixture(scope="module", autouse=True)
def _german_store():
    if ok(api().get("system_status", params={"_fields": "environment.language"}))["environment"]["language"] != "de_DE":
        pytest.skip("needs a store in German")
    plugin.write_translations()


def english_in(text):
    """The stretches of our messages that are in the text, and in no German one."""
    messages = [message for message in catalogue.read("de") if message.id]
    german = " ".join(str(message.string) for message in messages)
    wholes = (form for message in messages for form in (message.id if message.pluralizable else [message.id]))
    parts = {part.strip(" .,:()") for whole in wholes for part in re.split(r"\{\w+\}|%[\d$]*[sd]", whole)}
    return [p for p in parts if len(p) > 3 and p not in german and re.search(rf"\b{re.escape(p)}\b", text)]


def test_a_short_payment_shows_no_english(shop, manager):  # noqa: F811
    german = catalogue.load("de").gettext

    def notes():
        found = (note["note"] for note in ok(api().get(f"orders/{order.id}/notes")))
        return [re.sub("<.*?>", "", note) for note in found if note.startswith("woo-sidecar")]

    pay(shop, order := new_order(), 1250)
    manager.sees(order, german("Do not ship"))
    manager.page.goto(LIST)
    ours = manager.page.locator("#woo_sidecar, [class^=woo_sidecar_], .woo-sidecar-notice")
    seen = [*ours.all_inner_texts(), manager.cell(order).inner_text()]
    assert german("Payment") in seen

    manager.open(order)
    seen += [manager.box.inner_text(), manager.box.locator("[data-words]").get_attribute("data-words")]
    assert "12,50\u00a0€" in seen[-2]
    manager.press(german("Accept the amount"))
    expect(manager.box).to_contain_text(catalogue.load("de").pgettext("state of a case", "closed"), **PATIENT)
    until(lambda: any(german("Accept the amount") in note for note in notes()))
    manager.open(order)
    seen += [manager.box.inner_text(), *notes()]
    assert english_in(" ".join(seen).replace('"unknown"', "")) == [], seen
