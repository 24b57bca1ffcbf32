"""Amounts, dates and plurals in each language."""

import subprocess
import sys
from datetime import UTC, date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidecar import language
from sidecar.language.numbers import NumberFormat
from sidecar.rules import times
from sidecar.rules.money import show
from sidecar.wording import counted, listing, restore, say, sentences
from tests.pseudo import PSEUDO, escaped

EURO = NumberFormat(",", ".", "EUR", "€", "right_space")
DOLLAR = NumberFormat(".", ",", "USD", "$", "left")
FORINT = NumberFormat(",", " ", "HUF", "Ft", "right", decimals=0)


@pytest.mark.parametrize(
    ("numbers", "amount", "currency", "shown"),
    [
        (EURO, "1240", "EUR", "1.240,00\u00a0€"),
        (EURO, "0.125", "EUR", "0,125\u00a0€"),
        (EURO, "1240", "JPY", "1.240 JPY"),
        (DOLLAR, "-1240.5", "USD", "-$1,240.50"),
        (DOLLAR, "20", "CAD", "20.00 CAD"),
        (FORINT, "12400", "HUF", "12 400Ft"),
        (FORINT, "12400.5", "HUF", "12 400,50Ft"),
        (NumberFormat(".", "'", "CHF", "Fr.", "left_space"), "1240", "CHF", "Fr.\u00a01'240.00"),
        (None, "1240", "EUR", "1,240.00 EUR"),
    ],
)
def test_an_amount_looks_like_the_shops_own_even_in_a_language_that_we_lack(numbers, amount, currency, shown):
    assert language.get("ja", numbers).show(show(Decimal(amount), currency)) == shown


@given(st.decimals(-(10**12), 10**12, places=4), st.integers(0, 8))
def test_an_amount_is_never_rounded(amount, decimals):
    numbers = NumberFormat(",", ".", "EUR", "€", "right", decimals)
    shown = language.get("en", numbers).show(show(amount, "EUR"))
    assert Decimal(shown.removesuffix("€").replace(".", "").replace(",", ".")) == amount


def test_two_currencies_in_one_text_both_go_by_their_codes():
    text = sentences(say("{a} is due.", a=show(Decimal(20), "USD")), say("{a} came.", a=show(Decimal(20), "CAD")))
    assert language.get("en", DOLLAR).show(text) == "20.00 USD is due. 20.00 CAD came."


@pytest.mark.parametrize(
    ("locale", "code", "shown"),
    [
        ("de_DE_formal", "de", "Januar 2027, 21 Tage und vor 2 Stunden"),
        ("el", "el", "Ιανουάριος 2027, 21 ημέρες και πριν από 2 ώρες"),
        ("ro-RO", "ro", "ianuarie 2027, 21 de zile și acum 2 ore"),
        ("en_GB", "en", "January 2027, 21 days and 2 hours ago"),
        ("dev", "en", "January 2027, 21 days and 2 hours ago"),
        ("../de", "en", "January 2027, 21 days and 2 hours ago"),
    ],
)
def test_times_and_lists_are_the_languages_own_and_rounded_down(locale, code, shown):
    text = listing([times.month(date(2027, 1, 4)), times.span(21.9 * 86400), times.relative(-2.9 * 3600)])
    assert (language.get(locale).code, language.get(locale).show(restore(text.form))) == (code, shown)


def test_what_an_earlier_or_later_release_stored_falls_back_to_english():
    german = language.get("de")
    assert german.show(say("No release says {this}.", this=times.day(0, UTC))) == "No release says 1. Jan. 1970."
    assert german.show(counted("{count} gone", "{count} are gone", 1200)) == "1.200 are gone"
    assert german.show(restore(["value", "a fortnight", "unheard_of", 14])) == "a fortnight"


def test_a_stored_message_whose_plural_has_since_gained_a_blank_stays_english(monkeypatch):
    monkeypatch.setattr(PSEUDO.messages, "ngettext", lambda *_: "{count} since {day}")
    assert PSEUDO.show(counted("A case", "{count} cases", 2)) == "2 cases"


def test_outside_text_is_neither_translated_nor_filled_in():
    assert PSEUDO.show(say("Case {id}", id="Go to the shop {id}")) == "⟦Case ⟧Go to the shop {id}"
    assert escaped(PSEUDO.show(say("Case {id}", id="lost words"))) == ["lost", "words"]


def test_shops_share_a_catalogue():
    assert language.get("de_AT", EURO).messages is language.get("de_CH", DOLLAR).messages


def test_neither_the_commands_nor_an_english_shop_load_babel():
    script = """import importlib, pkgutil, sys, sidecar.cli
from sidecar import language
from sidecar.rules import times
for module in pkgutil.iter_modules(sidecar.cli.__path__, "sidecar.cli."):
    if module.name != "sidecar.cli.serve":  # Flask-WTF imports Babel wherever it is installed
        importlib.import_module(module.name)
print(language.get("en_US").show(times.span(3)), "babel" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "3 seconds False"
