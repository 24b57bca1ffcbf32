"""The wp-admin screens in Chromium, beside a `serve` that gets no webhook and that the store cannot reach.

The store needs the zip that `woo-sidecar guard` writes. The tests skip without it.
"""

import os
import re
import signal
import uuid
from contextlib import contextmanager

import pytest
import requests
from playwright.sync_api import expect

from tests.real import guard_store
from tests.real.guard_store import URL, Order, api, needs_store, ok
from tests.real.serving import new_stripe, real_shop, until
from tests.web.chromium import browser  # noqa: F401

pytestmark = needs_store
HPOS = os.environ.get("WOO_TEST_STORAGE") != "posts"
LIST = f"{URL}/wp-admin/" + ("admin.php?page=wc-orders" if HPOS else "edit.php?post_type=shop_order")
PUBLIC_URL = "https://shop.example/sidecar"
REACT = re.compile(r"/assets/client/|/js/dist/(?!vendor|hooks|i18n|a11y|dom-ready)")  # slow, and not needed
PATIENT = {"timeout": 60_000}


def probe(*steps, order_id=0):
    return ok(api().post(f"sidecar-probe/{order_id}", {"steps": steps}))[-1]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    if "Woo-Sidecar-Screens" not in api().get("sidecar-probe/0").headers:
        pytest.skip("the store has the guard without its screens")
    probe(["forget_screens"])  # or the last run's sidecar would keep them for five minutes
    with real_shop(tmp_path_factory.mktemp("real"), grace=0) as shop:
        shop.add_stripe(new_stripe())
        shop.settings |= {"public_url": PUBLIC_URL, "reconcile": {"every_seconds": 3}}
        shop.serve()
        yield shop


@contextmanager
def stopped(shop):
    shop.running.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        shop.running.process.send_signal(signal.SIGCONT)


class Staff:
    def __init__(self, context, role):
        self.name, password = f"{role}-{uuid.uuid4().hex[:6]}", uuid.uuid4().hex
        probe([role, self.name, password])
        context.route(lambda url: not url.startswith(URL) or REACT.search(url), lambda route: route.abort())
        context.request.post(f"{URL}/wp-login.php", form={"log": self.name, "pwd": password}, max_redirects=0)
        self.page, self.request = context.new_page(), context.request
        self.page.set_default_timeout(PATIENT["timeout"])
        self.box = self.page.locator("#woo-sidecar")

    def label(self, order_id):
        """From the list's own HTML, which is cheap enough to wait on."""
        row = re.search(rf'<tr id="(?:order|post)-{order_id}".*?</tr>', self.request.get(LIST).text(), re.DOTALL)
        return re.search(r"woo-sidecar-badge[^>]*>([^<]*)", row[0])[1]

    def sees(self, order, label):
        until(lambda: self.label(order.id) == label)

    def listed(self, *orders):
        """Those of the orders that the open list shows."""
        return [order for order in orders if self.cell(order).count()]

    def follow(self, link):
        with self.page.expect_navigation():
            self.page.locator(".subsubsub").get_by_role("link", name=link).click()

    def cell(self, order):
        return self.page.locator(f"#{'order' if HPOS else 'post'}-{order.id} .column-woo_sidecar")

    def open(self, order):
        self.page.goto(f"{URL}/wp-admin/post.php?post={order.id}&action=edit")

    def press(self, label):
        self.box.get_by_role("button", name=label, exact=True).click()

    def form(self):
        """The address and the fields that the box's script would post."""
        holder, case = self.box.locator("[data-url]"), self.box.locator("[data-seal]").first
        fields = {"nonce": holder.get_attribute("data-nonce"), "seal": case.get_attribute("data-seal")}
        return holder.get_attribute("data-url"), fields


@pytest.fixture(scope="module")
def staff(browser, shop):  # noqa: F811
    contexts = []

    def sign_in(role, **options):
        contexts.append(browser.new_context(**options))
        return Staff(contexts[-1], role)

    yield sign_in
    for context in contexts:
        context.close()


@pytest.fixture(scope="module")
def manager(staff):
    return staff("manager")


def pay(shop, order, cents=2000):
    intent = shop.stripe.create_payment(cents, "eur", {"order_id": order.id, "order_key": order.created["order_key"]})
    shop.stripe.pay(intent)
    return intent


def new_order(status="pending"):
    order = Order(status)
    order.play("load", ["forget", "_stripe_intent_id"])
    return order


def sold(shop, manager):
    intent = pay(shop, order := new_order())
    manager.sees(order, "Verified")
    return order, intent


def cancelled_but_paid(shop, manager):
    pay(shop, order := new_order("cancelled"))
    manager.sees(order, "Needs you")
    return order


def test_the_list_shows_each_verdict_and_filters_those_that_need_someone(shop, manager, staff):
    good, twice, short, debit = orders = [new_order() for _ in range(4)]
    for order, cents in ((good, 2000), (twice, 2000), (twice, 2000), (short, 100)):
        pay(shop, order, cents)
    claim = {"order_id": debit.id, "order_key": debit.created["order_key"]}
    shop.stripe.start_debit(shop.stripe.create_payment(2000, "eur", claim))
    labels = dict(zip(orders, ("Verified", "Needs you", "Do not ship", "Waiting"), strict=True))
    for order, label in labels.items():
        manager.sees(order, label)

    trashed = cancelled_but_paid(shop, manager)
    with stopped(shop):
        ok(api().delete(f"orders/{trashed.id}"))
        assert (
            f'<tr id="{"order" if HPOS else "post"}-{trashed.id}"'
            in manager.request.get(f"{LIST}&woo_sidecar_needs_you=1").text()
        )
        ok(api().delete(f"orders/{trashed.id}", params={"force": "true"}))

    page = manager.page
    page.goto(LIST)
    expect(manager.cell(twice)).to_have_text("Needs you Paid twice")
    expect(page.get_by_text("is not up to date")).to_have_count(0)
    link = page.get_by_role("link", name="Payment needs you")
    count = int(re.search(r"\d+", link.inner_text())[0])
    link.click()
    page.wait_for_url(re.compile("needs_you"))
    assert [manager.cell(order).count() for order in orders] == [0, 1, 1, 0]
    assert int(page.locator(".displaying-num").first.text_content().split()[0]) == count
    page.locator("input[name=s]").fill(str(short.id))
    with page.expect_navigation():
        page.keyboard.press("Enter")
    assert ("woo_sidecar=needs_you" in page.url, [manager.cell(order).count() for order in orders]) == (
        True,
        [0, 0, 1, 0],
    )

    phone = staff("manager", viewport={"width": 360, "height": 740})
    phone.page.goto(LIST)
    expect(phone.cell(short).get_by_text("Do not ship")).to_be_visible()


def test_the_filters_follow_the_labels_and_combine_with_a_status(shop, manager):
    (good, _), (shipped, _), (edited, _), (disputed, intent) = (sold(shop, manager) for _ in range(4))
    pay(shop, short := new_order(), 100)
    shop.stripe.open_dispute(intent)
    ok(shipped.write({"status": "completed"}))
    for order in (disputed, short):
        manager.sees(order, "Do not ship")
    until(lambda: disputed.read()["status"] == "on-hold")
    manager.open(disputed)
    manager.press("Dismiss")
    expect(manager.box.get_by_role("button", name="Reopen")).to_be_visible(**PATIENT)
    manager.sees(shipped, "Verified")
    orders, page = (good, shipped, edited, disputed, short), manager.page

    with stopped(shop):
        ok(edited.write({"fee_lines": [{"name": "Gift wrap", "total": "5.00"}]}))
        ok(short.write({"status": "processing"}))
        page.goto(f"{LIST}&woo_sidecar=verified")
        assert manager.listed(*orders) == [good, shipped]
        manager.follow("Processing")
        manager.follow("Verified")
        assert manager.listed(*orders) == [good]
        page.goto(LIST)
        manager.follow("Do not ship")
        assert manager.listed(*orders) == [disputed, short]
        manager.follow("On hold")
        count = int(re.search(r"\d+", page.get_by_role("link", name="Do not ship").inner_text())[0])
        manager.follow("Do not ship")
        assert manager.listed(*orders) == [disputed]
        assert int(page.locator(".displaying-num").first.text_content().split()[0]) == count

        page.locator(f"a.order-preview[data-order-id='{disputed.id}']").click()
        preview = page.locator(".wc-order-preview .woo-sidecar-preview")
        expect(preview).to_have_text("Do not ship Disputed.", **PATIENT)


def test_a_shortfall_is_cleared_by_a_manager_and_not_by_a_packer(shop, manager):
    order, packer, owner = new_order(), guard_store.Staff("packer"), guard_store.Staff("manager")
    with stopped(shop):
        order.play("load", ["complete", shop.stripe.get(pay(shop, order, 200))["latest_charge"]])
    until(lambda: order.read()["status"] == "on-hold")
    packer.bulk(order.id, "processing")
    until(lambda: f"{packer.name} took the order off hold, but may not manage the shop" in order.notes())
    assert manager.label(order.id) == "Do not ship"
    for status in ("on-hold", "processing"):
        owner.bulk(order.id, status)
    manager.sees(order, "Cleared")
    assert "Accepted €18.00 short" in manager.request.get(LIST).text()
    until(lambda: f"{owner.name} took the order off hold, and so accepted the amount" in order.notes())


def test_the_box_follows_a_total_that_is_raised_while_it_is_open(shop, manager):
    order, _ = sold(shop, manager)
    manager.open(order)
    badge = manager.box.locator(".woo-sidecar-badge")
    expect(badge).to_have_text("Verified")
    ok(order.write({"fee_lines": [{"name": "Gift wrap", "total": "200.00"}]}))
    expect(badge).to_have_text("Underpaid", **PATIENT)
    expect(manager.box).to_contain_text("€200.00 not paid")
    manager.page.goto(LIST)
    manager.follow("Underpaid")
    assert manager.listed(order) == [order]
    assert set(manager.page.locator(".column-woo_sidecar .woo-sidecar-badge").all_inner_texts()) == {"Underpaid"}


def test_a_box_that_loses_wordpress_stops_saying_verified_until_it_is_back(shop, manager):
    manager.open(sold(shop, manager)[0])
    badge, address = manager.box.locator(".woo-sidecar-badge"), re.compile("woo_sidecar_box")
    manager.page.route(address, lambda route: route.abort())
    expect(badge).to_have_text("Unknown", **PATIENT)
    manager.page.unroute(address)
    expect(badge).to_have_text("Verified", **PATIENT)
    expect(manager.box.get_by_text("did not answer")).to_have_count(0)


def test_a_manager_settles_a_case_and_its_warning_is_withdrawn(shop, manager):
    order = cancelled_but_paid(shop, manager)
    manager.open(order)
    expect(manager.box).to_contain_text("Reinstate the order, or refund the payment.")
    expect(manager.box.get_by_role("row", name="Difference")).to_contain_text("+€20.00")
    at_gateway = manager.box.get_by_role("link", name="Open in Stripe")
    expect(at_gateway).to_have_attribute("href", re.compile("https://dashboard.stripe.com/test/payments/pi_"))
    manager.box.get_by_label("Note").fill('Still <b>wanted</b> \\ "today" 📦')
    manager.press("Reinstate as paid")
    expect(manager.box.locator(".woo-sidecar-badge")).to_have_text("Verified", **PATIENT)
    expect(manager.box).to_contain_text(f'by {manager.name} in wp-admin. Still <b>wanted</b> \\ "today"')
    expect(manager.box.get_by_text("📦").or_(manager.box.get_by_alt_text("📦"))).to_have_count(1)
    expect(manager.page.locator("#order_status")).to_have_value("wc-processing")  # so Update undoes nothing
    assert order.effects()["completions"] == 1

    until(lambda: "Closed:" in order.notes())
    manager.open(order)
    assert f"was chosen by {manager.name} in wp-admin" in order.notes()
    closing = manager.page.locator(".note_content", has_text="no longer applies")
    expect(closing.get_by_role("link")).to_have_attribute("href", re.compile(rf"{PUBLIC_URL}/cases/\d+"))


def test_unsaved_edits_outlast_a_choice(shop, manager):
    manager.open(cancelled_but_paid(shop, manager))
    manager.page.locator("input[name=order_date_minute]").fill("7")
    manager.press("Reinstate as paid")
    expect(manager.box).to_contain_text("status has changed. Reload the page", **PATIENT)
    expect(manager.page.locator("input[name=order_date_minute]")).to_have_value("7")


def test_a_note_can_be_typed_while_the_box_keeps_itself_up_to_date(shop, manager):
    order = cancelled_but_paid(shop, manager)
    manager.open(order)
    manager.press("Dismiss")
    expect(manager.box.get_by_role("button", name="Reopen")).to_be_visible(**PATIENT)
    manager.box.get_by_label("Note").fill("Rang buyer")
    for _ in "buyer":
        manager.page.keyboard.press("ArrowLeft")
    manager.box.locator(".woo-sidecar-box").evaluate("box => box.id = 'earlier'")
    expect(manager.page.locator("#earlier")).to_have_count(0, **PATIENT)
    manager.page.keyboard.type("the ")
    expect(manager.box.get_by_label("Note")).to_have_value("Rang the buyer")

    with stopped(shop):
        ok(order.write({"status": "on-hold"}))
        expect(manager.box).to_contain_text("status has changed. Reload the page", **PATIENT)


def test_a_choice_on_an_order_that_has_changed_since_is_refused(shop, manager):
    order = cancelled_but_paid(shop, manager)
    manager.open(order)
    ok(order.write({"fee_lines": [{"name": "Gift wrap", "total": "5.00"}]}))
    manager.press("Reinstate as paid")
    expect(manager.box).to_contain_text("has changed since you opened it. Read it again. Nothing was done.", **PATIENT)
    assert order.read()["status"] == "cancelled"


def test_a_choice_needs_the_capability_and_this_orders_nonce(shop, manager, staff):
    order, other = cancelled_but_paid(shop, manager), cancelled_but_paid(shop, manager)
    packer, editor, choice = staff("packer"), staff("editor"), {"choice": "reinstate"}
    assert packer.label(order.id) == "Needs you"
    packer.open(order)
    expect(packer.box).to_contain_text("A shop manager can settle this.")
    expect(packer.box.locator("[data-choice]")).to_have_count(0)
    url, packers = packer.form()
    manager.open(other)
    _, others = manager.form()
    manager.open(order)
    _, own = manager.form()
    for who, fields, why in (
        (packer, packers, "may not settle"),
        (editor, own, "may not see"),
        (manager, own | {"nonce": ""}, "expired"),
        (manager, own | {"nonce": others["nonce"]}, "expired"),
    ):
        reply = who.request.post(url, form=fields | choice)
        assert (reply.status, why in reply.text()) == (403, True)
    assert "Nothing was done" in manager.request.post(url, form=own | choice | {"seal": others["seal"]}).text()
    assert requests.post(f"{URL}/wp-json/wc/v3/sidecar/screens", json={}).status_code == 401
    assert api().post("sidecar/screens", {"orders": "none"}).status_code == 400
    assert " chose " not in manager.request.post(url, form=own).text()
    assert order.read()["status"] == "cancelled"


def test_an_edited_refunded_or_copied_order_is_not_verified_and_a_shipped_one_is(shop, manager):
    edited, refunded, shipped = (sold(shop, manager)[0] for _ in range(3))
    with stopped(shop):
        ok(edited.write({"fee_lines": [{"name": "Gift wrap", "total": "5.00"}]}))
        ok(api().post(f"orders/{refunded.id}/refunds", {"amount": "2.00", "api_refund": False}))
        ok(shipped.write({"status": "completed"}))
        copy = probe(["load"], ["duplicate"], order_id=shipped.id)
        labels = [manager.label(order_id) for order_id in (edited.id, refunded.id, copy, shipped.id)]
        ok(api().delete(f"orders/{copy}", params={"force": "true"}))
    assert labels == ["Waiting", "Waiting", "Not checked", "Verified"]
    manager.sees(edited, "Underpaid")


def test_a_refund_that_both_sides_have_is_verified_again(shop, manager):
    order, intent = sold(shop, manager)
    shop.stripe.refund(intent, 550)
    until(lambda: order.read()["refunds"])
    manager.sees(order, "Verified")


def test_silence_is_never_taken_for_verified_and_warnings_stay(shop, manager):
    (good, _), bad = sold(shop, manager), cancelled_but_paid(shop, manager)
    with stopped(shop):
        manager.open(bad)  # by when any request that was under way has landed
        probe(["silence", 600])
        manager.press("Reinstate as paid")
        expect(manager.box).to_contain_text("has not been heard from for 10 minutes. Nothing was done.", **PATIENT)
        expect(manager.box.locator("[data-choice]")).to_have_count(0)
        manager.page.goto(LIST)
        expect(manager.page.get_by_text("has not been heard from for 10 minutes")).to_be_visible()
        expect(manager.page.locator(".woo-sidecar-badge.is-verified")).to_have_count(0)
        assert (manager.label(good.id), manager.label(bad.id)) == ("Unknown", "Needs you")
    manager.sees(good, "Verified")


def test_publishing_and_showing_leave_an_order_as_it_was(shop, manager):
    """WooCommerce's unpaid-order timer counts from the time of the last change."""
    order = new_order()
    before = order.read(), order.effects(), order.notes()
    claim = {"order_id": order.id, "order_key": order.created["order_key"]}
    shop.stripe.decline(shop.stripe.create_payment(2000, "eur", claim))
    until(lambda: manager.label(order.id) != "Not checked")
    probe(["forget_screens"])  # so that it is all published again
    until(lambda: manager.label(order.id) not in ("Not checked", "Unknown"))
    assert (order.read(), order.effects(), order.notes()) == before


def test_a_clean_stop_shows_at_once_and_a_verdict_does_not_wait_for_a_reconciliation(shop, manager):
    good, _ = sold(shop, manager)
    shop.running.terminate()
    assert shop.running.exit_code() == 0
    manager.page.goto(LIST)
    expect(manager.page.get_by_text("woo-sidecar was stopped")).to_be_visible()
    assert manager.label(good.id) == "Unknown"
    del shop.settings["reconcile"]
    shop.config_file().unlink()
    shop.serve()
    manager.sees(good, "Verified")

    unpaid, paid = new_order(), new_order()
    claim = {"order_id": unpaid.id, "order_key": unpaid.created["order_key"]}
    shop.stripe.decline(declined := shop.stripe.create_payment(2000, "eur", claim))
    for order, intent in ((unpaid, declined), (paid, pay(shop, paid))):
        ok(order.write({"status": "processing", "meta_data": [{"key": "_stripe_intent_id", "value": intent}]}))
    manager.sees(unpaid, "Do not ship")
    manager.sees(paid, "Verified")
