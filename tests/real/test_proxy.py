"""The real store behind a proxy that ends https."""

import os

import pytest
import requests
from requests.adapters import HTTPAdapter

from sidecar import config
from sidecar.runtime import Runtime
from sidecar.setup import store_checks
from tests.real.guard_store import URL, needs_store

pytestmark = needs_store
HTTPS = URL.replace("http:", "https:")
FORWARDED = {"X-Forwarded-Proto": "https"}


class Proxy(HTTPAdapter):
    def __init__(self, adds):
        super().__init__()
        self.adds = adds

    def send(self, request, **options):
        request.url = request.url.replace(HTTPS, URL, 1)
        request.headers.update(self.adds)
        return super().send(request, **options)


def findings(adds, **settings):
    def session():
        session = requests.Session()
        session.mount(HTTPS, Proxy(adds))
        return session

    keys = {"consumer_key": os.environ["WOO_TEST_KEY"], "consumer_secret": os.environ["WOO_TEST_SECRET"]}
    found = store_checks.check(config.Store(url=HTTPS, **keys | settings), Runtime(session=session))
    return [f"{f.text} {f.cure}" for f in found if f.level != "ok" and "guard" not in f.text]


def test_wordpress_takes_the_key_on_its_index_for_a_failed_login_so_it_is_not_sent():
    key = (os.environ["WOO_TEST_KEY"], os.environ["WOO_TEST_SECRET"])
    reply = requests.get(f"{URL}/wp-json/?_fields=url", auth=key, headers=FORWARDED, timeout=60)
    assert (reply.status_code, reply.json()["code"]) == (401, "invalid_username")
    assert findings(FORWARDED) == []


@pytest.mark.parametrize("signs", [False, True])
def test_doctor_names_the_header_that_the_proxy_leaves_out(signs):
    [fault] = findings({}, sign_requests=signs)
    assert "X-Forwarded-Proto" in fault
    assert findings(FORWARDED, sign_requests=signs) == []


@pytest.mark.parametrize("adds", [{}, FORWARDED])
def test_a_wrong_key_is_not_blamed_on_the_proxy(adds):
    [fault] = findings(adds, consumer_key="ck_" + "0" * 40)
    assert ("X-Forwarded-Proto" in fault, "init store" in fault) == (False, True)
