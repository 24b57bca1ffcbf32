import csv
import io
import re
from urllib.parse import urljoin

import requests

from sidecar import plugin
from sidecar.demo.buyer import PERSONAL_DETAILS
from sidecar.engine import commands
from sidecar.ledger import history
from tests.shop import DAY, MINUTE
from tests.web.owner import PAGES, PASSWORD, cancelled_but_paid, given_up, shipped_by_plugin, text


def test_the_first_page_adds_up_rescues_by_currency_and_leaves_out_the_plugins_own_work(shop, owner):
    for total, currency in (("0.10", "EUR"), ("1200.20", "EUR"), ("500", "JPY")):
        shop.paid_order(total, currency)
    shipped_by_plugin(shop)
    shop.wait(10 * MINUTE)
    shop.reconcile()
    page = owner.read("/")
    assert "Nothing needs you" in page
    assert "Rescued in 30 days 1,200.30 EUR + 500 JPY 3 orders" in page
    assert "Paid in 30 days 1,220.30 EUR + 500 JPY 4 orders" in page
    assert "15 Jan: 4 paid, 3 of them rescued" in owner.open("/").text
    shop.clock.now += 30 * DAY
    assert "Rescued in 30 days 0 0 orders" in owner.read("/")


def test_it_does_not_say_that_all_is_well_when_it_cannot_know(shop, owner):
    shop.store.maintenance(503)
    shop.reconcile()
    page = owner.read("/")
    assert ("Cannot be sure" in page, "maintenance page" in page) == (True, True)
    shop.store.heal()
    owner.submit(owner.open("/"), "/retry")
    shop.settle()
    assert "Nothing needs you" in owner.read("/")
    shop.clock.now += DAY
    assert "Cannot be sure" in owner.read("/")


def test_it_offers_the_plugin_and_says_when_the_installed_one_is_old(shop, owner):
    shop.store.guard, shop.store.guard_header = True, "1.0.0"
    shop.reconcile()
    page = owner.open("/")
    assert f"the old version 1.0.0. Upload version {plugin.version()}" in text(page)
    address = urljoin(page.url, re.search(r'href="([^"]+)">Download the plugin', page.text)[1])
    assert (owner.get(address).content, "/login" in requests.get(address).url) == (plugin.archive(), True)


def test_it_tells_whether_the_guard_is_there(shop, owner):
    assert "The guard is not installed" in owner.read("/")
    shop.store.guard = True
    shop.reconcile()
    assert "The guard is installed" in owner.read("/")


def test_an_order_is_found_by_any_of_its_names_and_tells_its_story_in_order(shop, owner):
    order, intent = shop.paid_order(id=900, number="A-120")
    event = shop.stripe.last_event("payment_intent.succeeded")
    shop.store.fail(500, {"code": "oops"}, method="POST|PUT", path="orders/900$")
    shop.deliver(event, event, event)
    shop.wait(10 * MINUTE)
    names = ("A-120", "%23A-120%20", "900", intent, order.transaction_id)
    [address] = {owner.open(f"/orders?q={name}").url for name in names}
    page = owner.get(address)
    steps = (
        "was placed",
        "went through",
        "came 3 times",
        "was pending",
        "Decision",
        "Tried to mark",
        "Marked the order paid",
    )
    assert re.search(".*".join(("Timeline", *steps)), text(page))
    assert f"{shop.store.url}/wp-admin/post.php?post=900&amp;action=edit" in page.text
    assert f"https://dashboard.stripe.com/test/payments/{intent}" in page.text


def test_the_gateway_is_linked_by_the_id_that_its_own_dashboard_knows(shop, owner):
    cancelled_but_paid(shop)
    with shop.ctx.ledger.write() as db:
        db.execute("UPDATE payments SET snapshot = json_set(snapshot, '$.shown_as', 'capture-1')")
    assert all("/payments/capture-1" in owner.open(path).text for path in ("/cases/1", "/timeline/1"))


def test_a_number_that_is_another_orders_id_shows_both_with_the_number_first(shop, owner):
    shop.paid_order(id=120, number="7")
    shop.paid_order(id=900, number="120")
    shop.deliver()
    assert re.findall(r"Order (\d+) Paid", owner.read("/orders?q=120")) == ["120", "7"]


def test_wp_admin_is_linked_in_its_own_folder(unstarted, request):
    unstarted.store.site_url = f"{unstarted.store.url}/wp"
    unstarted.store.home = unstarted.store.url
    owner = request.getfixturevalue("owner")
    cancelled_but_paid(owner.shop)
    assert f"{unstarted.store.url}/wp/wp-admin/post.php" in owner.open("/cases/1").text


def test_what_is_set_aside_or_waiting_is_visible(shop, owner):
    invoice = shop.stripe.create_payment(900, "eur", {})
    lost = shop.stripe.create_payment(500, "eur", {"order_id": 77, "site_url": shop.store.url})
    shop.stripe.pay(invoice)
    shop.stripe.pay(lost)
    shop.deliver()
    shop.deliver(shop.stripe.events[-1] | {"id": "evt_live", "livemode": True})
    assert "Unmatched payments 1 Foreign payments 1 Ignored events 1" in owner.read("/")
    for name, expected in (("foreign", invoice), ("unmatched", lost), ("waiting", lost), ("ignored", "evt_live")):
        assert expected in owner.read(f"/activity/{name}")
    assert "This payment has no order here" in owner.read(f"/orders?q={invoice}")


def test_a_check_that_fails_is_listed_with_its_cause(shop, owner):
    _, intent = shop.paid_order()
    shop.stripe.fail(500, {}, path=f"payment_intents/{intent}", times=None)
    shop.deliver()
    assert re.search(f"Could not check payment {intent} in 1 try.*Stripe", owner.read("/activity/retrying"))


def test_a_choice_is_recorded_and_carried_out_once(shop, owner):
    [order] = cancelled_but_paid(shop)
    page = owner.open("/cases/1")
    for _ in range(2):
        owner.submit(page, "/cases/1", choice="reinstate", note="Rang the buyer")
        shop.settle()
    assert (order.status, order.completions, shop.cases()) == ("processing", 1, [])
    assert "Reinstate as paid. Rang the buyer" in owner.read("/timeline/1")


def test_a_choice_made_on_facts_that_have_since_changed_is_refused(shop, owner):
    order = shop.store.create_order("20.00")
    shop.stripe.pay(shop.payment(order, 1999))
    shop.deliver()
    one, many = owner.open("/cases/1"), owner.open("/cases")
    shop.store.edit(order.id, total="200.00")
    owner.submit(owner.open("/timeline/1"), "/timeline/1")
    shop.settle()
    assert "has changed since" in text(owner.submit(one, "/cases/1", choice="accept"))
    assert "has changed since" in text(owner.submit(many, "/cases", choice="dismiss", case="1"))
    shop.settle()
    assert (order.completions, shop.case_kinds()) == (0, ["wrong_amount"])


def test_cases_are_retried_and_dismissed_together(shop, owner):
    order = given_up(shop)
    cancelled_but_paid(shop, 3)
    ids = [case.id for case in shop.cases()]
    assert "4 cases will be tried" in text(owner.submit(owner.open("/cases"), "/cases", choice="retry", case=ids))
    shop.wait(10 * MINUTE)
    owner.submit(owner.open("/cases"), "/cases", choice="dismiss", case=ids[1:3], note="Refunding")
    assert (order.completions, [case.id for case in shop.cases()]) == (1, ids[3:])
    assert "Refunding" in owner.read(f"/cases/{ids[1]}")


def test_paging_shows_every_row_once_even_when_all_have_one_time(shop, owner):
    orders = cancelled_but_paid(shop, 53)
    for path in ("/cases", "/orders"):
        pages = [re.findall(r"Order (\d+)", text(page)) for page in owner.pages(path)]
        assert [len(page) for page in pages] == [25, 25, 3]
        assert sorted(int(number) for page in pages for number in page) == [order.id for order in orders]


def test_a_long_timeline_is_paged_and_loses_nothing(shop, owner):
    shop.paid_order()
    shop.deliver()
    with shop.ctx.ledger.write() as db:
        for number in range(150):
            history.add(db, 1, shop.clock.now + number + 1, "attempt", f"Step {number}.")
    whole = " ".join(map(text, owner.pages("/timeline/1")))
    assert sorted(map(int, re.findall(r"Step (\d+)", whole))) == list(range(150))
    assert whole.count("Stripe sent a message") == whole.count("was placed") == 1


def test_a_pause_shows_what_would_be_done_and_resuming_asks_about_parcels(shop, courier, owner):
    owner.submit(owner.open("/"), "/pause")
    by_hand, (missed, _) = shipped_by_plugin(shop), shop.paid_order("33.00")
    shop.deliver()
    shop.wait(10 * MINUTE)
    page = owner.open("/")
    assert f"Order {missed.id} Would mark the order paid. 33.00 EUR" in text(page)
    question = owner.submit(page, "/resume")
    assert "waited during the pause, for 2 orders" in text(question)
    shipped_by_plugin(shop)
    shop.wait(10 * MINUTE)
    question = owner.submit(question, "/resume", deliveries="skip")  # it did not know of this one
    shop.settle()
    assert (missed.status, "for 3 orders" in text(question)) == ("pending", True)
    owner.submit(question, "/resume", deliveries="skip")
    shop.wait(MINUTE)
    assert (missed.completions, courier.parcels(missed.id), courier.parcels(by_hand.id)) == (1, 0, 0)


def test_the_export_holds_the_periods_changes_as_text(shop, owner):
    for number in ("1", "-2", "3"):
        _, intent = shop.paid_order(number=number)
        shop.deliver()
        shop.clock.now += DAY
    export = owner.open("/changes.csv?from=2027-01-16&to=2027-01-17")
    rows = list(csv.DictReader(io.StringIO(export.text)))
    assert [(row["order_number"], row["action"], row["amount"]) for row in rows] == [
        ("'-2", "pay", "20.00"),
        ("3", "pay", "20.00"),
    ]
    assert (rows[1]["time_utc"], rows[1]["payment"]) == ("2027-01-17 08:00:00", f"stripe:{intent}")


def test_the_export_has_the_shops_times_and_says_when_it_reaches_past_what_is_kept(shop, owner):
    shop.store.time_zone = "Asia/Tokyo"
    shop.clock.now += DAY
    shop.paid_order()
    shop.reconcile()
    whole = owner.open("/changes.csv?from=2020-01-01")
    [row] = csv.DictReader(io.StringIO(whole.text))
    assert (row["time_utc"][:13], row["shop_time"][:13]) == ("2027-01-16 08", "2027-01-16 17")
    shop.clock.now += 100 * DAY
    part = owner.open("/changes.csv?from=2027-01-01")
    assert part.text.splitlines()[1].startswith('"INCOMPLETE: Changes from before 26 Jan 2027')
    assert "-incomplete.csv" in part.headers["Content-Disposition"]
    assert "INCOMPLETE" not in owner.open("/changes.csv?from=2027-03-01").text


def test_outside_text_stays_text_and_no_page_shows_a_secret_or_a_customer(shop, owner):
    markup = '"><i>x</i>'
    [order] = cancelled_but_paid(shop)
    shipped_by_plugin(shop)
    commands.act(shop.ctx, 1, "dismiss", markup)
    paths = (*PAGES, "/cases/1", "/timeline/1", "/timeline/2", f"/orders?q={markup}")
    everything = "".join(owner.open(path).text for path in paths)
    assert (markup in everything, "&lt;i&gt;x" in everything) == (False, True)
    store, stripe = shop.store, shop.stripe
    secrets = (store.consumer_key, store.consumer_secret, stripe.api_key, stripe.webhook_secret, PASSWORD, order.key)
    assert [leak for leak in (*secrets, *PERSONAL_DETAILS) if leak in everything] == []
