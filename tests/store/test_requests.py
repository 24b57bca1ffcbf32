"""Each request that the sidecar makes of the store, through the sidecar's own client.

The other files show how WooCommerce behaves. This one shows that the client reads its real answers rightly.
"""

import inspect
import re
import time
import uuid
from decimal import Decimal
from pathlib import Path

import pytest

from sidecar import config, store
from sidecar.demo import buyer
from sidecar.errors import RemoteError
from sidecar.runtime import Runtime
from sidecar.statement import store_books
from sidecar.statement.sales import Analytics
from sidecar.store import journal, order_details
from sidecar.store.client import Store, expects
from tests.store.sites import StandInSite

UNKNOWN = 99_999_999


def test_every_request_has_a_test_that_can_run_on_a_real_store():
    tests = Path(__file__).parents[1]
    written = "".join(path.read_text() for path in (tests / "store").glob("test_*.py"))
    methods = [f"client.{name}(" for name, _ in inspect.getmembers(Store, inspect.isfunction) if name in vars(Store)]
    functions = [
        f"{path.stem}.{name}("
        for path in (*Path(store.__file__).parent.glob("*.py"), Path(store_books.__file__))
        for name in re.findall(r"^def (\w+)\(\s*store: ", path.read_text(), re.MULTILINE)
    ]
    assert min(len(methods), len(functions)) > 5
    untested = [call[:-1] for call in (*methods, *functions) if "._" not in call and call not in written]
    # The screens exist only in the plugin, so tests/real/test_wp_admin.py has their one request.
    assert untested == ["screens.exchange"]


def test_the_profile_and_the_probes(site):
    profile = site.client.profile()
    assert (bool(profile.name), profile.url, profile.home) == (True, site.url, site.url)
    site.client.probe()
    site.client.probe(writing=True)
    reader = site.reader()
    keys = {"consumer_key": reader.consumer_key, "consumer_secret": reader.consumer_secret}
    client = Store(config.Store(url=site.url, **keys), Runtime())
    client.probe()
    with pytest.raises(RemoteError):
        client.probe(writing=True)


def test_orders_are_read_by_id_in_lists_and_by_search(site):
    began, reference = time.time(), f"ch_{time.time_ns()}"
    paid, unpaid, trashed = ids = [site.create(set_paid=True, transaction_id=reference), site.create(), site.create()]
    site.api.delete(f"orders/{trashed}")
    order = site.client.order(paid)
    assert (order.status, order.total, order.transaction_id, order.paid) == ("processing", 20, reference, True)
    assert max(abs(at - began) for at in (order.created_at, order.paid_at, order.modified_at)) < 120
    assert site.client.order(UNKNOWN) is None
    found = site.client.orders([*ids, UNKNOWN])
    assert [found[order_id].status for order_id in sorted(found)] == ["processing", "pending", "trash"]
    assert [each.id for each in site.client.listed(include=paid)] == site.client.listed_ids(include=paid) == [paid]
    assert [each.id for each in next(site.client.pages(modified_after=began - 5))][:2] == [unpaid, paid]
    newest, matching = site.client.newest_and_matching(str(unpaid))
    assert unpaid in [each.id for each in newest]
    assert [each.id for each in matching] == [each.id for each in site.client.search(str(unpaid))]
    assert site.client.search("no-order-has-this") == []


def test_only_an_unpaid_order_has_a_page_to_pay_on(site):
    order, address = site.client.payment_page(site.create())
    assert (address.startswith(site.url), order.key in address) == (True, True)
    assert site.client.payment_page(site.create(set_paid=True))[1] == ""


def test_updates_alone_and_together(site):
    first, second = site.create(), site.create()
    assert site.client.update({first: {"set_paid": True}})[first].paid
    answers = site.client.update({second: {"status": "on-hold"}, UNKNOWN: {"status": "on-hold"}})
    assert (answers[second].status, isinstance(answers[UNKNOWN], RemoteError)) == ("on-hold", True)


def test_a_refund_is_recorded_and_found_again(site):
    order, began = site.client.order(site.create(set_paid=True)), time.time()
    site.client.record_refund(order, Decimal("5.50"), "Refund re_1", [{"key": "_refund_id", "value": "re_1"}])
    [record] = site.client.order(order.id).refunds
    assert (record.amount, record.names("re_1")) == (Decimal("5.50"), True)
    assert site.client.refund_meta(order.id, "_refund_id") == {record.id: "re_1"}
    assert (site.client.order_of_refund(record.id), site.client.order_of_refund(UNKNOWN)) == (order.id, None)
    [dated] = store_books.refunds_of(site.client, order.id)
    assert (dated.id, dated.amount, abs(dated.at - began) < 120) == (record.id, record.amount, True)
    for since, until, listed in ((0, 1, True), (1, 2, False), (-1, 0, False)):
        found = store_books.refunds_between(site.client, dated.at + since, dated.at + until)
        assert ((record.id, order.id) in [(each.id, each.parent_id) for each in found]) == listed


def test_a_shop_without_decimals_rounds_every_total_but_gives_its_refunds_whole(site):
    order_id, began = site.create(total="19.99", currency="USD", set_paid=True), time.time()
    site.refund(order_id, "5.49")
    with site.setting("general", "price_num_decimals", "0"):
        assert str(site.client.order(order_id).total) == "20"
        assert site.get(f"orders/{order_id}", dp=2).json()["total"] == "20.00"
        listed = store_books.refunds_between(site.client, began - 60, began + 600)
        assert [each.amount for each in listed if each.parent_id == order_id] == [Decimal("5.49")]
        assert [each.amount for each in store_books.refunds_of(site.client, order_id)] == [Decimal("5.49")]


def test_a_single_object_has_links_whatever_fields_are_asked_for(site):
    order_id = site.create(set_paid=True)
    refund = site.refund(order_id, "1.00").json()["id"]
    single = (f"orders/{order_id}", f"orders/{order_id}/refunds/{refund}", f"products/{site.add_product()}")
    for route in (*single, "settings/general/woocommerce_price_decimal_sep"):
        assert site.get(route, _fields="id").json().keys() == {"id", "_links"}, route
    note = site.api.post(f"orders/{order_id}/notes", {"note": "Seen."}, params={"_fields": "id"})
    assert note.json().keys() == {"id", "_links"}


def test_a_note_is_written_with_its_link_and_read_back(site):
    order_id = site.create()
    site.client.add_note(order_id, "2 < 3. See case 4.", "case 4", ("case 4", "https://shop.example/sidecar/cases/4"))
    assert '2 &lt; 3. See <a href="https://shop.example/sidecar/cases/4">case 4</a>.' in site.client.notes(order_id)


def test_the_details_for_a_courier(site):
    order = site.client.order(site.create(set_paid=True))
    details = order_details.read(site.client, order.id, order.key_hash)
    assert (details.contact.email, [item.quantity for item in details.line_items]) == (buyer.EMAIL, [1])
    assert order_details.read(site.client, order.id, "another key") is None
    assert order_details.read(site.client, UNKNOWN, order.key_hash) is None


def test_a_claim_is_taken_once_confirmed_and_shown_with_its_order(guarded):
    site, key, payment = guarded, uuid.uuid4().hex, f"stripe:pi_{uuid.uuid4().hex}"
    order, copy = (site.client.order(site.create(set_paid=True)) for _ in range(2))
    ours, theirs = uuid.uuid4().hex, uuid.uuid4().hex

    def ask(want, token, about=order, key=key, **more):
        request = journal.ClaimRequest(want, key, about.id, "courier", "order.paid", "", payment, token, (), **more)
        return journal.claim(site.client, [request])[0]

    stale = ask("taken", ours, sidecar_expects=expects(order)["sidecar_expects"] | {"status": "on-hold"})
    assert (stale.changed, stale.claim) == (True, None)
    assert [ask("taken", token).claim.token for token in (ours, theirs)] == [ours, ours]
    assert ask("confirmed", ours).claim.confirmed
    assert [(claim.key, claim.confirmed) for claim in site.client.order(order.id).journal.claims] == [(key, True)]
    assert ask("taken", ours, copy, f"{key}-copy").same_payment == [order.id]
    assert ask("released", ours, copy, f"{key}-copy").claim is None


def test_the_store_lists_the_sidecars_that_work_on_it(guarded):
    guarded.client.sidecar_name = name = f"test {uuid.uuid4().hex[:8]}"
    guarded.client.probe()
    assert [each.age < 120 for each in journal.sidecars(guarded.client) if each.name == name] == [True]


def test_the_decimal_separator_and_the_settings_of_analytics(site):
    assert (store_books.writes_decimal_comma(site.client), store_books.analytics(site.client)) == (False, Analytics())
    with (
        site.setting("general", "price_decimal_sep", ","),
        site.setting("wc_admin", "date_type", "date_created"),
        site.setting("wc_admin", "excluded_report_order_statuses", ["on-hold"]),
    ):
        assert store_books.writes_decimal_comma(site.client)
        assert store_books.analytics(site.client) == Analytics(frozenset({"on-hold"}), "date_created")


def test_the_settings_of_a_payment_method_and_of_a_plugin_that_is_absent(site):
    if isinstance(site, StandInSite):
        shown = {"enabled": False, "settings": {"title": {"id": "title", "value": "Cash on delivery"}}}
        site.store.plugin_routes["/wc/v3/payment_gateways/cod"] = lambda: shown
    settings = site.client.method_settings("cod")
    assert (settings["enabled"] in ("yes", "no"), isinstance(settings["title"], str)) == (True, True)
    assert site.client.method_settings("absent") == site.client.plugin_settings("wc/v3/absent/settings") == {}
