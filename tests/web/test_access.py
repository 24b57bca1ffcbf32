import pytest
import requests

from sidecar.web.dashboard import password as dashboard_password
from tests.shop import HOUR, MINUTE
from tests.web.owner import PAGES, PASSWORD, cancelled_but_paid, hidden_fields

PRIVATE = (*PAGES, "/cases/1", "/timeline/1", "/orders?q=1", "/changes.csv")
FORMS = ("/cases", "/cases/1", "/timeline/1", "/retry", "/pause", "/resume", "/logout")


def sign_in(shop, password=PASSWORD, address=None, path="/login", **more):
    headers = {"X-Forwarded-For": address, **more.pop("headers", {})}
    return requests.post(shop.url + path, {"password": password}, headers=headers, allow_redirects=False, **more)


def test_with_no_password_set_everything_is_closed_and_says_how_to_open_it(unstarted):
    shop = unstarted.restart()
    for answer in [*(requests.get(shop.url + path) for path in (*PRIVATE, "/login")), sign_in(shop, "")]:
        assert (answer.status_code, "woo-sidecar init" in answer.text) == (403, True)


def test_nothing_is_shown_or_done_without_signing_in(shop):
    cancelled_but_paid(shop)
    answers = [requests.get(shop.url + path) for path in PRIVATE]
    answers += [requests.post(shop.url + path, {"choice": "dismiss", "facts": ""}) for path in FORMS]
    assert {answer.url.partition("?")[0] for answer in answers} == {f"{shop.url}/login"}
    assert len(shop.cases()) == 1


def test_a_form_needs_its_token_and_must_come_from_the_dashboard(shop, owner):
    cancelled_but_paid(shop)
    fields = hidden_fields(owner.open("/cases/1")) | {"choice": "dismiss"}
    for path in FORMS:
        for token in (None, "wröng"):
            assert owner.post(shop.url + path, fields | {"csrf": token}).status_code == 403
        assert owner.post(shop.url + path, fields, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert (len(shop.cases()), "Paused" in owner.read("/")) == (1, False)


@pytest.mark.parametrize("end", ["signing out", "time", "a restart"])
def test_a_session_ends_for_good(shop, owner, end):
    page = owner.open("/")
    cookies = owner.cookies.get_dict()
    assert requests.get(shop.url, cookies=cookies).url == f"{shop.url}/"
    if end == "time":
        shop.clock.now += 12 * HOUR
    elif end == "a restart":
        shop.restart()
    else:
        owner.submit(page, "/logout")
    assert requests.get(shop.url, cookies=cookies).url == f"{shop.url}/login"


@pytest.mark.parametrize(
    ("wanted", "goes_to"),
    [
        ("/cases/3", "./cases/3"),
        ("/cases?kind=dispute&q=a+b", "./cases?kind=dispute&q=a+b"),
        ("/cases?q=\r\nX: 1", "./"),
        ("//other.test", "./"),
        ("https://other.test", "./"),
    ],
)
def test_signing_in_leads_to_the_wanted_page_and_never_elsewhere(shop, wanted, goes_to):
    assert sign_in(shop, params={"next": wanted}).headers["Location"] == goes_to


@pytest.mark.parametrize("second", ["with the first cookie", "without it"])
def test_signing_in_twice_and_out_once_ends_both(shop, owner, second):
    owner.open("/")
    first = owner.cookies.get_dict()
    if second == "without it":  # as through the proxy and then through a tunnel
        owner.cookies.clear()
    owner.submit(owner.post(f"{shop.url}/login", {"password": PASSWORD}), "/logout")
    assert requests.get(shop.url, cookies=first).url == f"{shop.url}/login"


def test_a_guesser_is_stopped_even_with_the_right_password_and_others_are_not(shop):
    codes = [sign_in(shop, "guess", f"198.51.100.{n}, 203.0.113.9").status_code for n in range(6)]
    assert codes == [401] * 5 + [429]
    refused = sign_in(shop, address="203.0.113.9")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "60")
    assert sign_in(shop, address="203.0.113.10").status_code == 303
    shop.clock.now += MINUTE
    assert sign_in(shop, address="203.0.113.9").status_code == 303


def test_guesses_from_many_addresses_cost_few_hashes_and_do_not_lock_out_a_known_browser(shop, monkeypatch):
    known = sign_in(shop, address="192.0.2.1").cookies.get_dict()
    shop.restart()
    hashed, check = [], dashboard_password.check_password
    monkeypatch.setattr(dashboard_password, "check_password", lambda *given: hashed.append(1) or check(*given))
    for number in range(40):
        sign_in(shop, "guess", f"203.0.113.{number}")
    assert len(hashed) == 20
    assert sign_in(shop, address="192.0.2.2", cookies={dashboard_password.DEVICE_COOKIE: "made.up"}).status_code == 429
    assert sign_in(shop, address="192.0.2.2", cookies=known).status_code == 303


def test_metrics_can_be_scraped_often_but_are_no_way_round_the_throttle(shop):
    def scrape(password):
        return requests.get(f"{shop.url}/metrics", auth=(b"", password.encode())).status_code

    assert {scrape(PASSWORD) for _ in range(8)} == {200}
    assert {scrape("guess") for _ in range(5)} == {401}
    assert (scrape(PASSWORD), sign_in(shop).status_code) == (401, 429)


@pytest.mark.parametrize(
    ("headers", "secure"),
    [
        ({}, False),
        ({"Origin": "http://localhost:8787"}, False),
        ({"Origin": "https://shop.example"}, True),
        ({"X-Forwarded-Proto": "https"}, True),
        ({"X-Forwarded-For": "192.0.2.1"}, True),
        ({"Host": "shop.example"}, True),
    ],
)
def test_cookies_are_secure_through_the_proxy_and_still_work_on_loopback(shop, headers, secure):
    shop.settings["public_url"] = "https://shop.example/sidecar"
    cookies = sign_in(shop.restart(), headers=headers).cookies
    assert [(cookie.secure, cookie.has_nonstandard_attr("HttpOnly")) for cookie in cookies] == [(secure, True)] * 2


@pytest.mark.parametrize(
    ("headers", "path"),
    [
        ({}, "/"),
        ({"Referer": "http://localhost:8787/login?next=/cases/login"}, "/"),
        ({"Referer": "https://shop.example/another/prefix/login", "X-Forwarded-For": "192.0.2.1"}, "/another/prefix"),
        ({"X-Forwarded-For": "192.0.2.1"}, "/sidecar"),
    ],
)
def test_the_session_cookie_keeps_to_the_prefix_that_the_browser_used(shop, headers, path):
    shop.settings["public_url"] = "https://shop.example/sidecar"
    cookies = sign_in(shop.restart(), headers=headers).cookies
    assert [cookie.path for cookie in cookies if cookie.name == "woo_sidecar_session"] == [path]


def test_every_answer_has_strict_headers(shop, owner):
    for answer in (owner.open("/"), owner.open("/nowhere"), owner.open("/changes.csv"), sign_in(shop, "guess")):
        assert answer.headers["Content-Security-Policy"].startswith("default-src 'none'")
        assert (answer.headers["Cache-Control"], answer.headers["X-Frame-Options"]) == ("no-store", "DENY")


def test_bad_input_is_refused_plainly(shop, owner):
    page, huge = owner.open("/"), "9" * 30
    for path in ("/cases?after=x", "/orders?after=nan_1", f"/cases?after=1_{huge}", f"/orders?q={'x' * 301}"):
        assert owner.open(path).status_code == 400
    for path in ("/changes.csv?from=yesterday", "/changes.csv?from=2027-02-01&to=2027-01-01"):
        assert owner.open(path).status_code == 400
    for path in ("/cases/7", f"/cases/{huge}", "/timeline/7", "/activity/other"):
        assert owner.open(path).status_code == 404
    for query in (huge, "%00", "%ff", "'%20OR%201", "%23"):
        assert "Nothing found" in owner.read(f"/orders?q={query}")
    assert owner.open("/changes.csv?from=0001-01-01&to=9999-12-31").status_code == 200
    assert owner.submit(page, "/cases", choice="dismiss", case=huge).status_code == 400
    assert owner.submit(page, "/cases", every="accept").status_code == 400  # only among cases of one kind
    assert owner.open("/cases?kind=none").status_code == owner.open(f"/cases?q={'x' * 301}").status_code == 400
    assert owner.submit(page, "/cases/1", choice="dismiss").status_code == 400  # without the facts that were seen
    assert sign_in(shop, "x" * 70_000).status_code == 413
