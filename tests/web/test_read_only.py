"""The bookkeeper's password."""

import re

import pytest
import requests
from werkzeug.security import generate_password_hash

from sidecar.web.app import create_app
from tests.web.owner import PAGES, PASSWORD, Owner, cancelled_but_paid, hidden_fields

READ_ONLY = "only for the bookkeeper"


@pytest.fixture
def bookkeeper(shop):
    shop.settings["dashboard"]["read_only_password_hash"] = generate_password_hash(READ_ONLY, "pbkdf2:sha256:1")
    with Owner(shop.restart()) as session:
        session.post(f"{shop.url}/login", {"password": READ_ONLY})
        yield session


def forms(shop):
    """Every address of the dashboard that takes more than a GET."""
    rules = (rule for rule in create_app(shop.service).url_map.iter_rules() if rule.endpoint.startswith("dashboard."))
    paths = (rule.rule for rule in rules if rule.methods - {"GET", "HEAD", "OPTIONS"})
    return {re.sub(r"<.*>", "1", re.sub(r"<any.*>", "dismissed", path)) for path in paths}


def test_it_sees_every_page_with_no_button_that_would_change_something(shop, bookkeeper):
    cancelled_but_paid(shop)
    for path in (*PAGES, "/cases/1", "/timeline/1"):
        page = bookkeeper.get(shop.url + path)
        assert (page.status_code, "Read only" in page.text) == (200, True)
        posted = re.findall(r'method="post"(?: action="[./]*([^"]*)")?', page.text)
        assert set(posted) <= {"logout", "statement"}


def test_no_form_changes_anything(shop, bookkeeper, owner):
    [order] = cancelled_but_paid(shop)
    fields = hidden_fields(owner.open("/cases/1")) | hidden_fields(bookkeeper.get(shop.url))
    fields |= {"choice": "dismiss", "case": 1, "payment": "pi_1", "order": order.number, "note": "Seen."}
    before, tried = list(shop.ctx.ledger.read().conn.iterdump()), forms(shop) - {"/login", "/logout", "/statement"}
    assert tried >= {"/cases", "/cases/1", "/pause", "/attach", "/orders/1"}
    for path in tried:
        answer = bookkeeper.post(shop.url + path, fields)
        assert (answer.status_code, "read-only password" in answer.text) == (403, True)
    assert list(shop.ctx.ledger.read().conn.iterdump()) == before


def test_it_can_ask_for_a_statement(bookkeeper):
    assert "Statement for December 2026" in bookkeeper.submit(bookkeeper.open("/statement"), "/statement").text


def test_it_cannot_sign_the_owner_out(shop, bookkeeper, owner):
    owner.open("/")
    for _ in range(51):
        requests.post(f"{shop.url}/login", {"password": READ_ONLY}, allow_redirects=False)
    bookkeeper.post(f"{shop.url}/login", {"password": READ_ONLY})
    bookkeeper.submit(bookkeeper.get(shop.url), "/logout")
    assert (owner.get(shop.url).url, bookkeeper.get(shop.url).url) == (f"{shop.url}/", f"{shop.url}/login")


def test_signing_in_again_buys_no_more_guesses_at_the_owners_password(shop, bookkeeper):
    def guess():
        bookkeeper.post(f"{shop.url}/login", {"password": READ_ONLY})
        return bookkeeper.post(f"{shop.url}/login", {"password": "guess"}).status_code

    assert [guess() for _ in range(6)] == [401] * 5 + [429]
    assert requests.post(f"{shop.url}/login", {"password": PASSWORD}, allow_redirects=False).status_code == 303
