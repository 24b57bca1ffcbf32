"""Reading orders, and the keys that allow it."""

import time
import uuid
from datetime import datetime, timedelta

import pytest
import requests
from woocommerce import API
from woocommerce.oauth import OAuth

UNKNOWN = 99_999_999


def joined(*ids):
    return ",".join(map(str, ids))


def shifted(moment, seconds):
    return (datetime.fromisoformat(moment) + timedelta(seconds=seconds)).isoformat()


@pytest.mark.parametrize("index", ["/wp-json/", "/?rest_route=/"])
def test_the_index_needs_no_key(site, index):
    found = requests.get(site.url + index, params={"_fields": "url,home,namespaces"}, timeout=60).json()
    assert found.keys() == {"url", "home", "namespaces"}
    assert "wc/v3" in found["namespaces"]


def test_an_unknown_order_is_404_to_read_and_400_to_update(site):
    replies = site.get(f"orders/{UNKNOWN}"), site.update(UNKNOWN, set_paid=True)
    assert [reply.status_code for reply in replies] == [404, 400]
    assert {reply.json()["code"] for reply in replies} == {"woocommerce_rest_shop_order_invalid_id"}


def test_an_unknown_order_has_no_notes_or_refunds(site):
    replies = [
        site.get(f"orders/{UNKNOWN}/notes"),
        site.api.post(f"orders/{UNKNOWN}/notes", {"note": "Hello"}),
    ]
    replies += [site.refund(UNKNOWN, "1.00")]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (404, "woocommerce_rest_shop_order_invalid_id"),
        (404, "woocommerce_rest_order_invalid_id"),
        (500, "woocommerce_rest_invalid_order_id"),
    ]
    assert site.get(f"orders/{UNKNOWN}/refunds").json() == []


def test_trashed_orders_and_drafts_are_found_by_id_but_not_in_lists(site):
    kept, trashed, draft = site.create(), site.create(), site.create(status="checkout-draft")
    site.api.delete(f"orders/{trashed}")
    assert [site.order(order)["status"] for order in (trashed, draft)] == ["trash", "checkout-draft"]
    everything = joined(kept, trashed, draft, UNKNOWN)
    assert site.ids(include=everything) == [kept]
    assert site.ids(include=everything, status="trash") == [trashed]
    assert site.ids(include=everything, status="checkout-draft") == [draft]
    assert site.ids(include=everything, status="any,trash,checkout-draft") == [kept]


def test_lists_filter_sort_and_page(site):
    first, second, third = site.create(), site.create(status="failed"), site.create(status="on-hold")
    ours = {"include": joined(first, second, third), "orderby": "id"}
    assert site.ids(**ours) == [third, second, first]
    assert site.ids(**ours, order="asc", status="pending,on-hold") == [first, third]
    assert site.ids(**ours, per_page=2, page=2) == [first]
    assert site.ids(**ours, per_page=1, offset=1) == [second]
    assert site.ids(**ours, per_page=2, page=3) == []
    headers = site.get("orders", **ours, per_page=2).headers
    assert (headers["X-WP-Total"], headers["X-WP-TotalPages"]) == ("3", "2")
    assert site.ids(orderby="id", per_page=2) == [third, second]


@pytest.mark.parametrize("params", [{"per_page": 101}, {"page": 0}, {"status": "nope"}, {"after": "2020-01-01"}])
def test_a_bad_parameter_is_refused(site, params):
    reply = site.get("orders", **params)
    assert (reply.status_code, reply.json()["code"]) == (400, "rest_invalid_param")


@pytest.mark.parametrize(("prefix", "field"), [("", "date_created"), ("modified_", "date_modified")])
def test_dates_are_local_unless_said_to_be_gmt_and_exclude_their_own_second(site, prefix, field):
    order = site.order(site.create())

    def found(bound, moment, **params):
        return bool(site.ids(include=order["id"], **{prefix + bound: moment}, **params))

    for moment, params in ((order[field], {}), (order[f"{field}_gmt"], {"dates_are_gmt": "true"})):
        assert [found("after", shifted(moment, seconds), **params) for seconds in (-1, 0)] == [True, False]
        assert [found("before", shifted(moment, seconds), **params) for seconds in (0, 1)] == [False, True]


def test_search_finds_neither_an_order_key_nor_meta(site):
    payment = f"pi_{uuid.uuid4().hex}"
    order = site.create(meta_data=[{"key": "_stripe_intent_id", "value": payment}])
    assert site.ids(search=payment) == site.ids(search=site.order(order)["order_key"]) == []


@pytest.mark.parametrize("storage", ["hpos", "posts"])
def test_only_hpos_finds_a_transaction_id(site, storage):
    site.with_storage(storage)
    charge = f"ch_{uuid.uuid4().hex}"
    order = site.create(transaction_id=charge)
    assert site.ids(search=charge) == ([order] if storage == "hpos" else [])


@pytest.mark.parametrize("storage", ["hpos", "posts"])
def test_only_hpos_counts_a_change_of_meta_as_a_modification(site, storage):
    order = site.with_storage(storage).order(site.create())
    site.wait_a_second()
    changed = site.update(order["id"], meta_data=[{"key": "_stripe_intent_id", "value": "pi_1"}]).json()
    assert (changed["date_modified"] != order["date_modified"]) == (storage == "hpos")


def test_a_time_with_a_zone_and_dates_are_gmt_is_off_by_the_shops_offset(site):
    order = site.order(site.create())
    local, gmt = (datetime.fromisoformat(order[field]) for field in ("date_modified", "date_modified_gmt"))
    for offset, params in ((0, {}), ((local - gmt).total_seconds(), {"dates_are_gmt": "true"})):
        moments = [shifted(gmt.isoformat(), seconds - offset) + "Z" for seconds in (-1, 0)]
        found = [site.ids(include=order["id"], modified_after=moment, **params) for moment in moments]
        assert found == [[order["id"]], []]


def test_totals_are_rounded_to_the_shops_decimals(site):
    assert site.order(site.create(total="18.605", currency="KWD"))["total"] == "18.61"
    order = site.create(total="500", currency="JPY")
    assert site.get(f"orders/{order}", _fields="total").json()["total"] == "500.00"
    assert site.get(f"orders/{order}", _fields="total", dp=3).json()["total"] == "500.000"


def test_a_read_only_key_cannot_write(site):
    order, reader = site.create(), site.reader()
    assert reader.post(f"orders/{order}", {"set_paid": True}).status_code == 401
    assert reader.get(f"orders/{order}").json()["status"] == "pending"


@pytest.fixture
def plain_http(site):
    if not site.url.startswith("http:"):
        pytest.skip("OAuth is for plain http")
    return site


def signed(site, target, **options):
    return OAuth(site.url + target, site.key, site.secret, version="wc/v3", **options).get_oauth_url()


def test_plain_http_takes_only_a_fresh_signature(plain_http):
    site, orders = plain_http, "/wp-json/wc/v3/orders"
    url = signed(site, orders)
    assert requests.get(url, timeout=60).status_code == 200
    refused = [
        requests.get(url, timeout=60),
        requests.get(signed(site, orders, oauth_timestamp=int(time.time()) - 1000), timeout=60),
        API(site.url, site.key, "cs_wrong").get("orders"),
        API(site.url, "ck_revoked", site.secret).get("orders"),
        requests.get(site.url + orders, auth=(site.key, site.secret), timeout=60),
    ]
    assert [(reply.status_code, reply.json()["code"]) for reply in refused] == [
        *[(401, "woocommerce_rest_authentication_error")] * 4,
        (401, "woocommerce_rest_cannot_view"),
    ]


def test_keys_count_only_in_an_address_with_wp_json(plain_http):
    assert requests.get(signed(plain_http, "/?rest_route=/wc/v3/orders"), timeout=60).json()["code"] == (
        "woocommerce_rest_cannot_view"
    )


def test_children_are_found_by_their_parents_over_several_pages_without_refunds_or_trash(site, monkeypatch):
    monkeypatch.setattr("sidecar.store.listing.PAGE", 2)
    first, second = site.create(status="processing"), site.create()
    family = {site.create(parent_id=parent): parent for parent in (first, first, second)}
    grandchild = site.create(parent_id=min(family))
    assert site.api.delete(f"orders/{site.create(parent_id=first)}").ok
    assert site.refund(first, "1.00").ok
    assert {order.id: order.parent_id for order in site.client.children([first, second, UNKNOWN])} == family
    assert site.client.children([grandchild]) == site.client.children([]) == []


def test_trashing_counts_as_a_change_and_leaves_the_earlier_status(site):
    order_id = site.create(status="processing")
    before = site.client.order(order_id)
    site.wait_a_second()
    assert site.api.delete(f"orders/{order_id}").ok
    listed = {o.id: o for page in site.client.pages(modified_after=before.modified_at, status="trash") for o in page}
    assert (before.trashed_from, listed[order_id].trashed_from) == ("", "processing")
    assert order_id not in site.ids(status="any,trash")
    assert list(site.client.pages(modified_after=listed[order_id].modified_at, status="trash")) == []
