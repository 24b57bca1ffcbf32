import csv
import io
import re

from sidecar.demo.buyer import PERSONAL_DETAILS
from sidecar.engine import commands
from sidecar.ledger import history
from tests.dashboard.owner import PAGES, PASSWORD, cancelled_but_paid, given_up, shipped_by_plugin, text
from tests.world import DAY, MINUTE


def test_the_first_page_adds_up_rescues_by_currency_and_leaves_out_the_plugins_own_work(world, owner):
    for total, currency in (("0.10", "EUR"), ("1200.20", "EUR"), ("500", "JPY")):
        world.paid_order(total, currency)
    shipped_by_plugin(world)
    world.wait(10 * MINUTE)
    world.reconcile()
    page = owner.read("/")
    assert "Nothing needs you" in page
    assert "Rescued in 30 days 1,200.30 EUR + 500 JPY 3 orders" in page
    assert "Paid in 30 days 1,220.30 EUR + 500 JPY 4 orders" in page
    assert "15 Jan: 4 paid, 3 of them rescued" in owner.open("/").text
    world.clock.now += 30 * DAY
    assert "Rescued in 30 days 0 0 orders" in owner.read("/")


def test_it_does_not_say_that_all_is_well_when_it_cannot_know(world, owner):
    world.store.maintenance(503)
    world.reconcile()
    page = owner.read("/")
    assert ("Cannot be sure" in page, "maintenance page" in page) == (True, True)
    world.store.heal()
    owner.submit(owner.open("/"), "/retry")
    world.settle()
    assert "Nothing needs you" in owner.read("/")
    world.clock.now += DAY
    assert "Cannot be sure" in owner.read("/")


def test_it_tells_whether_the_guard_is_there(world, owner):
    assert "The guard is not installed" in owner.read("/")
    world.store.guard = True
    world.reconcile()
    assert "The guard is installed" in owner.read("/")


def test_an_order_is_found_by_any_of_its_names_and_tells_its_story_in_order(world, owner):
    order, intent = world.paid_order(id=900, number="A-120")
    event = world.stripe.last_event("payment_intent.succeeded")
    world.store.fail(500, {"code": "oops"}, method="POST|PUT", path="orders/900$")
    world.deliver(event, event, event)
    world.wait(10 * MINUTE)
    names = ("A-120", "%23A-120%20", "900", intent, order.transaction_id)
    [address] = {owner.open(f"/orders?q={name}").url for name in names}
    page = owner.get(address)
    steps = ("delivered 3 times", "is captured", "as pending", "Decision", "Tried to mark", "Marked the order paid")
    assert re.search(".*".join(("Timeline", *steps)), text(page))
    assert f"{world.store.url}/wp-admin/post.php?post=900&amp;action=edit" in page.text
    assert f"https://dashboard.stripe.com/test/payments/{intent}" in page.text


def test_the_gateway_is_linked_by_the_id_that_its_own_dashboard_knows(world, owner):
    cancelled_but_paid(world)
    with world.ctx.ledger.write() as db:
        db.execute("UPDATE payments SET snapshot = json_set(snapshot, '$.shown_as', 'capture-1')")
    assert all("/payments/capture-1" in owner.open(path).text for path in ("/cases/1", "/timeline/1"))


def test_a_number_that_is_another_orders_id_shows_both_with_the_number_first(world, owner):
    world.paid_order(id=120, number="7")
    world.paid_order(id=900, number="120")
    world.deliver()
    assert re.findall(r"Order (\d+) Processing", owner.read("/orders?q=120")) == ["120", "7"]


def test_wp_admin_is_linked_in_its_own_folder(unstarted, request):
    unstarted.store.site_url = f"{unstarted.store.url}/wp"
    unstarted.store.home = unstarted.store.url
    owner = request.getfixturevalue("owner")
    cancelled_but_paid(owner.world)
    assert f"{unstarted.store.url}/wp/wp-admin/post.php" in owner.open("/cases/1").text


def test_what_is_set_aside_or_waiting_is_visible(world, owner):
    invoice = world.stripe.create_payment(900, "eur", {})
    lost = world.stripe.create_payment(500, "eur", {"order_id": 77, "site_url": world.store.url})
    world.stripe.pay(invoice)
    world.stripe.pay(lost)
    world.deliver()
    world.deliver(world.stripe.events[-1] | {"id": "evt_live", "livemode": True})
    assert "Unmatched payments 1 Foreign payments 1 Ignored events 1" in owner.read("/")
    for name, expected in (("foreign", invoice), ("unmatched", lost), ("waiting", lost), ("ignored", "evt_live")):
        assert expected in owner.read(f"/activity/{name}")
    assert "This payment has no order here" in owner.read(f"/orders?q={invoice}")


def test_a_check_that_fails_is_listed_with_its_cause(world, owner):
    _, intent = world.paid_order()
    world.stripe.fail(500, {}, path=f"payment_intents/{intent}", times=None)
    world.deliver()
    assert re.search(f"payment {intent} .* after 1 failed try.*Stripe", owner.read("/activity/retrying"))


def test_a_choice_is_recorded_and_carried_out_once(world, owner):
    [order] = cancelled_but_paid(world)
    page = owner.open("/cases/1")
    for _ in range(2):
        owner.submit(page, "/cases/1", choice="reinstate", note="Rang the buyer")
        world.settle()
    assert (order.status, order.completions, world.cases()) == ("processing", 1, [])
    assert "Reinstate as paid. Rang the buyer" in owner.read("/timeline/1")


def test_a_choice_made_on_facts_that_have_since_changed_is_refused(world, owner):
    order = world.store.create_order("20.00")
    world.stripe.pay(world.payment(order, 1999))
    world.deliver()
    one, many = owner.open("/cases/1"), owner.open("/cases")
    world.store.edit(order.id, total="200.00")
    owner.submit(owner.open("/timeline/1"), "/timeline/1")
    world.settle()
    assert "has changed since" in text(owner.submit(one, "/cases/1", choice="accept"))
    assert "has changed since" in text(owner.submit(many, "/cases", choice="dismiss", case="1"))
    world.settle()
    assert (order.completions, world.case_kinds()) == (0, ["wrong_amount"])


def test_cases_are_retried_and_dismissed_together(world, owner):
    order = given_up(world)
    cancelled_but_paid(world, 3)
    ids = [case.id for case in world.cases()]
    assert "4 cases will be tried" in text(owner.submit(owner.open("/cases"), "/cases", choice="retry", case=ids))
    world.wait(10 * MINUTE)
    owner.submit(owner.open("/cases"), "/cases", choice="dismiss", case=ids[1:3], note="Refunding")
    assert (order.completions, [case.id for case in world.cases()]) == (1, ids[3:])
    assert "Refunding" in owner.read(f"/cases/{ids[1]}")


def test_paging_shows_every_row_once_even_when_all_have_one_time(world, owner):
    orders = cancelled_but_paid(world, 53)
    for path in ("/cases", "/orders"):
        pages = [re.findall(r"Order (\d+)", text(page)) for page in owner.pages(path)]
        assert [len(page) for page in pages] == [25, 25, 3]
        assert sorted(int(number) for page in pages for number in page) == [order.id for order in orders]


def test_a_long_timeline_is_paged_and_loses_nothing(world, owner):
    world.paid_order()
    world.deliver()
    with world.ctx.ledger.write() as db:
        for number in range(150):
            history.add(db, 1, world.clock.now + number + 1, "attempt", f"Step {number}.")
    whole = " ".join(map(text, owner.pages("/timeline/1")))
    assert sorted(map(int, re.findall(r"Step (\d+)", whole))) == list(range(150))
    assert whole.count("payment_intent.succeeded") == 1


def test_a_pause_shows_what_would_be_done_and_resuming_asks_about_parcels(world, courier, owner):
    owner.submit(owner.open("/"), "/pause")
    by_hand, (missed, _) = shipped_by_plugin(world), world.paid_order("33.00")
    world.deliver()
    world.wait(10 * MINUTE)
    page = owner.open("/")
    assert f"Order {missed.id} Would mark the order paid. 33.00 EUR" in text(page)
    question = owner.submit(page, "/resume")
    assert "1 delivery to courier waited" in text(question)
    shipped_by_plugin(world)
    world.wait(10 * MINUTE)
    question = owner.submit(question, "/resume", deliveries="skip")  # it did not know of this one
    world.settle()
    assert (missed.status, "2 deliveries to courier" in text(question)) == ("pending", True)
    owner.submit(question, "/resume", deliveries="skip")
    world.wait(MINUTE)
    assert (missed.completions, courier.parcels(missed.id), courier.parcels(by_hand.id)) == (1, 1, 0)


def test_the_export_holds_the_periods_changes_as_text(world, owner):
    for number in ("1", "-2", "3"):
        _, intent = world.paid_order(number=number)
        world.deliver()
        world.clock.now += DAY
    export = owner.open("/changes.csv?from=2027-01-16&to=2027-01-17")
    rows = list(csv.DictReader(io.StringIO(export.text)))
    assert [(row["order_number"], row["action"], row["amount"]) for row in rows] == [
        ("'-2", "pay", "20.00"),
        ("3", "pay", "20.00"),
    ]
    assert (rows[1]["time_utc"], rows[1]["payment"]) == ("2027-01-17 08:00:00", f"stripe:{intent}")


def test_outside_text_stays_text_and_no_page_shows_a_secret_or_a_customer(world, owner):
    markup = '"><i>x</i>'
    [order] = cancelled_but_paid(world)
    shipped_by_plugin(world)
    commands.act(world.ctx, 1, "dismiss", markup)
    paths = (*PAGES, "/cases/1", "/timeline/1", "/timeline/2", f"/orders?q={markup}")
    everything = "".join(owner.open(path).text for path in paths)
    assert (markup in everything, "&lt;i&gt;x" in everything) == (False, True)
    store, stripe = world.store, world.stripe
    secrets = (store.consumer_key, store.consumer_secret, stripe.api_key, stripe.webhook_secret, PASSWORD, order.key)
    assert [leak for leak in (*secrets, *PERSONAL_DETAILS) if leak in everything] == []
