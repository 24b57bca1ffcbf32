"""The sidecar's side of the wp-admin screens, for a sidecar that nothing can reach."""

import contextlib
import copy
import time

import pytest

from sidecar import config
from sidecar.demo.target import Target
from sidecar.demo.woo.journal import Actor
from sidecar.engine import commands
from sidecar.engine.core import Engine
from sidecar.web import wp_admin
from tests.ops.test_backups import put_back, saved
from tests.shop import DAY, HOUR, MINUTE, Killed, Shop
from tests.standins.screens import Screens


class Admin(Screens):
    def __init__(self, shop):
        super().__init__(shop.store)
        self.shop = shop
        self.restart()

    def restart(self):
        self.shop.restart().reconcile()
        self.sidecar = wp_admin.Screens(self.shop.ctx)

    def wait(self, seconds=MINUTE + 1):
        """Let time pass, with each exchange made when it is due."""
        clock, end = self.shop.clock, self.shop.clock.now + seconds
        while clock.now < end:
            while self.sidecar.step():
                self.shop.settle()
            self.shop.wait(min(self.sidecar.next_due() or end, end) - clock.now)

    def poll(self):
        self.shop.clock.now += 1
        self.shop.reconcile()
        self.wait()

    def label(self, order):
        return self.panel(order)["label"]

    def said(self, order):
        return self.label(order), self.panel(order)["detail"]

    def exchanges(self):
        return self.store.requests("POST", "sidecar/screens")


@pytest.fixture
def admin(unstarted):
    unstarted.settings["public_url"] = "https://shop.example/sidecar"
    return Admin(unstarted)


def sold(admin, **fields):
    order, intent = admin.shop.paid_order(**fields)
    admin.poll()
    return order, intent


def test_a_paid_order_is_verified_with_its_balance_and_a_link_to_its_payment(admin):
    order, intent = sold(admin)
    admin.shop.stripe.refund(intent, 500)
    admin.poll()
    panel = admin.panel(order)
    assert (panel["label"], panel["detail"], panel["needs_someone"]) == ("Verified", "Refunded in part", False)
    assert dict(panel["balance"]) == {
        "Due": "20.00 EUR",
        "Recorded as refunded": "5.00 EUR",
        "Paid": "20.00 EUR",
        "Refunded at the gateway": "5.00 EUR",
        "Difference": "0.00 EUR",
    }
    assert [payment["url"] for payment in panel["payments"]] == [f"https://dashboard.stripe.com/test/payments/{intent}"]
    assert panel["fingerprint"] == admin.shop.ctx.store.order(order.id).fingerprint


def pay_again(shop, order, intent):
    shop.stripe.pay(shop.payment(order))


def dispute(shop, order, intent):
    shop.stripe.open_dispute(intent)


def dispute_after_shipping(shop, order, intent):
    shop.store.set_status(order.id, "completed")
    shop.stripe.open_dispute(intent)


@pytest.mark.parametrize(
    ("happens", "label", "needs_someone"),
    [
        (lambda shop, order, intent: shop.store.set_status(order.id, "completed"), "Verified", False),
        (pay_again, "Needs you", True),
        (dispute, "Do not ship", True),
        (dispute_after_shipping, "Needs you", True),
        (lambda shop, order, intent: shop.store.edit(order.id, total="29.95"), "Underpaid", False),
        (lambda shop, order, intent: shop.store.set_status(order.id, "cancelled"), "Waiting", False),
        (lambda shop, order, intent: shop.stripe.refund(intent), "Not verified", False),
        (lambda shop, order, intent: shop.store.set_status(order.id, "on-hold"), "Do not ship", False),
        (lambda shop, order, intent: shop.store.edit(order.id, total="500.00", currency="GBP"), "Not verified", False),
    ],
)
def test_the_verdict_follows_what_happens_after_the_sale(admin, happens, label, needs_someone):
    order, intent = sold(admin)
    happens(admin.shop, order, intent)
    admin.poll()
    assert (admin.label(order), admin.panel(order)["needs_someone"]) == (label, needs_someone)


@pytest.mark.parametrize(("total", "missing"), [("25.00", "5.00"), ("40.00", "20.00"), ("45.00", "25.00")])
def test_a_duplicate_that_was_given_back_pays_for_no_later_edit(admin, total, missing):
    order, _ = sold(admin)
    admin.shop.stripe.pay(duplicate := admin.shop.payment(order))
    admin.poll()
    admin.shop.stripe.refund(duplicate)
    admin.poll()
    admin.store.edit(order.id, total=total)
    admin.poll()
    admin.wait(HOUR)
    assert (admin.said(order), list(order.refunds)) == (("Underpaid", f"{missing} EUR not paid"), [])


def held_as_short(admin):
    order = admin.store.create_order("220.00")
    admin.shop.stripe.pay(intent := admin.shop.payment(order, 2000))
    admin.store.payment_complete(order.id, admin.shop.stripe.get(intent)["latest_charge"])
    admin.poll()
    assert (order.status, admin.label(order)) == ("on-hold", "Do not ship")
    return order


@pytest.mark.parametrize("way", ["button", "status"])
def test_a_shortfall_warns_with_its_amount_unless_a_manager_accepted_it(admin, way):
    order = held_as_short(admin)
    if way == "button":
        admin.press(order, "accept")
    else:
        admin.store.set_status(order.id, "processing")
    admin.wait()
    assert admin.said(order) == ("Cleared", "Accepted 200.00 EUR short")
    admin.store.edit(order.id, total="250.00")
    admin.poll()
    assert admin.said(order) == ("Underpaid", "230.00 EUR not paid")


def test_only_a_manager_clears_a_disputed_order(admin):
    order, intent = sold(admin)
    admin.shop.stripe.open_dispute(intent)
    admin.poll()
    admin.store.set_status(order.id, "processing", by=Actor("person", "Packer"))
    admin.wait()
    assert admin.label(order) == "Do not ship"
    admin.store.set_status(order.id, "on-hold")
    admin.store.set_status(order.id, "processing")
    admin.wait()
    assert admin.label(order) == "Needs you"
    admin.press(order, "dismiss")
    admin.wait()
    assert admin.said(order) == ("Cleared", "Disputed")


def declined(shop, order):
    shop.stripe.decline(shop.plugin.checkout(order.id))


def paid_with_no_webhook(shop, order):
    intent = shop.plugin.checkout(order.id)
    shop.clock.now += 1
    shop.reconcile()
    shop.stripe.pay(intent)


@pytest.mark.parametrize("since_the_beat", [1, wp_admin.BEAT - 1])
@pytest.mark.parametrize(
    ("before", "label"),
    [(lambda shop, order: None, "Waiting"), (declined, "Do not ship"), (paid_with_no_webhook, "Verified")],
)
def test_a_verdict_follows_a_change_of_status_within_30_seconds(admin, before, label, since_the_beat):
    before(admin.shop, order := admin.store.create_order(payment_method="stripe"))
    admin.wait(3 * wp_admin.BEAT + since_the_beat)
    admin.store.set_status(order.id, "processing")
    admin.wait(30)
    assert admin.label(order) == label
    assert admin.panel(order)["fingerprint"] == admin.shop.ctx.store.order(order.id).fingerprint


def test_a_flood_of_changes_is_read_a_page_at_a_time_and_only_once(admin):
    admin.wait()
    orders = [admin.store.create_order() for _ in range(120)]
    for order in orders:
        admin.shop.plugin.buy(order.id)
    admin.wait(30)
    assert {admin.label(order) for order in orders} == {"Verified"}
    admin.store.reset_log()
    admin.wait()
    assert admin.store.request_count == len(admin.exchanges())


def test_an_edit_that_a_screen_has_noticed_gets_its_verdict_as_soon(admin):
    order, _ = sold(admin)
    admin.store.edit(order.id, total="220.00")
    admin.outdated.add(order.id)
    admin.wait(30)
    assert admin.said(order) == ("Underpaid", "200.00 EUR not paid")


def test_an_idle_shop_is_asked_under_three_times_a_minute_even_with_a_case_open(admin):
    sold(admin, status="cancelled")
    admin.store.reset_log()
    admin.wait(10 * MINUTE)
    admin.shop.reconcile()
    assert len(admin.exchanges()) < admin.store.request_count <= 30


def test_a_clean_stop_withdraws_the_verdicts_and_the_next_start_need_not_send_them_again(admin):
    order, _ = sold(admin)
    admin.sidecar.sign_off()
    assert (admin.good_until, admin.contact["doubt"]) == (0, "woo-sidecar was stopped.")
    admin.restart()
    admin.wait(1)
    assert (admin.good_until > admin.store.now(), admin.label(order)) == (True, "Verified")
    assert [request.json()["after"] for request in admin.exchanges()].count(0) == 1


def test_after_a_start_it_keeps_looking_until_the_store_has_answered(admin):
    admin.shop.restart()
    screens = wp_admin.Screens(admin.shop.ctx)
    admin.shop.ctx.store.guard, admin.shop.ctx.store.has_screens = None, False
    assert (screens.next_due(), screens.next_look()) == (None, admin.shop.clock.now + wp_admin.BRISK)
    admin.store.has_screens = False
    admin.shop.ctx.store.probe()
    assert screens.next_look() is None


def test_money_on_its_way_is_waiting_and_a_short_payment_stops_the_parcel(admin):
    shop = admin.shop
    debit, short = shop.store.create_order(), shop.store.create_order()
    shop.stripe.start_debit(shop.payment(debit))
    shop.stripe.pay(shop.payment(short, 100))
    admin.poll()
    assert (admin.label(debit), admin.label(short)) == ("Waiting", "Do not ship")
    assert dict(admin.panel(short)["balance"])["Difference"] == "-19.00 EUR"


def test_a_fraud_review_is_named_beside_its_warning_until_it_ends(admin):
    order = admin.store.create_order()
    admin.shop.stripe.pay(intent := admin.shop.payment(order), review=True)
    admin.poll()
    assert (admin.label(order), admin.panel(order)["detail"]) == ("Do not ship", "In fraud review")
    admin.shop.stripe.approve_review(intent)
    admin.poll()
    assert (admin.label(order), admin.panel(order)["headline"]) == ("Verified", "Paid")


def test_the_box_says_which_of_two_payments_has_been_refunded(admin):
    order, first = sold(admin)
    admin.shop.stripe.pay(second := admin.shop.payment(order))
    admin.shop.stripe.refund(second)
    admin.poll()
    assert {payment["text"] for payment in admin.panel(order)["payments"]} == {
        f"Stripe payment {first} (20.00 EUR): Captured.",
        f"Stripe payment {second} (20.00 EUR): Refunded.",
    }


def test_a_full_refund_stops_the_parcel_while_the_plugin_has_its_head_start(admin):
    order = admin.store.create_order()
    intent = admin.shop.plugin.buy(order.id)
    admin.poll()
    admin.shop.stripe.refund(intent)
    admin.poll()
    assert (order.status, admin.label(order)) == ("processing", "Do not ship")


@pytest.mark.parametrize(("happens", "label"), [(pay_again, "Cleared"), (dispute, "Do not ship")])
def test_dismissing_takes_an_order_off_the_filter_and_verifies_nothing(admin, happens, label):
    order, intent = sold(admin)
    happens(admin.shop, order, intent)
    admin.poll()
    admin.press(order, "dismiss")
    admin.wait()
    assert (admin.label(order), admin.panel(order)["needs_someone"]) == (label, False)
    admin.press(order, "reopen")
    admin.wait()
    assert admin.panel(order)["needs_someone"]


def test_dismissing_does_not_clear_an_order_with_no_money_for_shipping(admin):
    order = admin.store.create_order(payment_method="stripe")
    admin.store.set_status(order.id, "processing")
    for _ in range(3):
        admin.wait(20 * MINUTE)
        admin.poll()
    admin.press(order, "dismiss")
    admin.wait()
    panel = admin.panel(order)
    assert (panel["label"], panel["cases"][0]["state"], panel["summary"]) == ("Do not ship", "dismissed", [])
    admin.store.edit(order.id, payment_method="bacs")
    admin.poll()
    assert admin.said(order) == ("Not verified", "No payment to check")


def test_an_order_is_not_verified_while_news_of_its_payment_cannot_be_read(admin):
    (order, intent), (other, _) = sold(admin), sold(admin)
    admin.shop.stripe.take_events()
    admin.shop.stripe.refund(intent, 100)
    admin.shop.stripe.fail(500, path=intent, times=None)
    admin.shop.deliver()
    admin.wait()
    assert (admin.label(order), admin.label(other)) == ("Waiting", "Verified")
    admin.shop.stripe.heal()
    admin.wait(10 * MINUTE)
    assert admin.label(order) == "Verified"


def test_a_sidecar_that_cannot_check_payments_says_so(admin):
    sold(admin)
    assert admin.contact["doubt"] == ""
    admin.shop.stripe.fail(503, times=None)
    admin.poll()
    admin.wait(6 * MINUTE)
    assert admin.contact["doubt"].startswith("woo-sidecar cannot check payments right now.")


def test_test_mode_a_pause_and_cases_with_no_order_are_notices(admin):
    order, _ = sold(admin)
    admin.store.delete(order.id)
    commands.recheck(admin.shop.ctx, order.id)
    commands.pause(admin.shop.ctx)
    admin.poll()
    test_mode, paused, strays = admin.contact["notices"]
    assert ("Stripe in test mode" in test_mode["text"], "is paused" in paused["text"]) == (True, True)
    assert (strays["text"][-4:], strays["url"]) == (": 1.", "https://shop.example/sidecar/cases")


def test_a_choice_is_carried_out_recorded_with_its_person_and_its_outcome_shown(admin):
    order, _ = sold(admin, status="cancelled")
    [case] = admin.panel(order)["cases"]
    assert [button["label"] for button in case["buttons"]] == ["Reinstate as paid", "Recheck", "Dismiss"]
    assert case["url"] == "https://shop.example/sidecar/cases/1"
    choice = admin.press(order, "reinstate", "Still\nwanted")
    admin.wait(wp_admin.BEAT + wp_admin.BRISK + 1)
    [case] = admin.panel(order)["cases"]
    assert (order.status, order.completions, admin.label(order)) == ("processing", 1, "Verified")
    assert (choice["answer"]["taken"], case["state"], case["buttons"]) == (True, "closed", [])
    assert case["steps"] == ["Reinstate as paid, by jane in wp-admin. Still wanted"]
    assert "The order is processing." in case["text"]
    assert any('"Reinstate as paid" was chosen by jane in wp-admin.' in note.text for note in order.notes)


def test_a_choice_is_rechecked_against_what_the_gateway_says_now(admin):
    order, intent = sold(admin, status="cancelled")
    admin.press(order, "reinstate")
    admin.shop.stripe.refund(intent)
    admin.wait()
    assert (order.status, order.completions) == ("cancelled", 0)
    assert "was refunded" in admin.panel(order)["cases"][0]["text"]


def test_a_choice_that_must_wait_says_what_for(admin):
    order, _ = sold(admin, status="cancelled")
    commands.pause(admin.shop.ctx)
    admin.press(order, "reinstate")
    admin.wait()
    assert (order.status, admin.panel(order)["cases"][0]["waits_for"]) == ("cancelled", "It waits until you resume.")


def on_another_order(admin, order, case):
    return admin.press(sold(admin, status="cancelled")[0], "reinstate", case=case)


def with_another_key(admin, order, case):
    (choice := admin.press(order, "reinstate"))["key_hash"] = "0" * 32
    return choice


def after_an_edit(admin, order, case):
    admin.store.edit(order.id, payment_method="bacs")  # which the case's own facts do not cover
    admin.poll()
    return admin.press(order, "reinstate", case=case)


def long_ago(admin, order, case):
    choice = admin.press(order, "reinstate")
    admin.shop.clock.now += 2 * wp_admin.GOOD_FOR + 1
    return choice


@pytest.mark.parametrize(
    ("made", "why"),
    [
        (on_another_order, "This order has no case 1."),
        (with_another_key, "This order has no case 1."),
        (after_an_edit, "has changed since you opened it"),
        (long_ago, "too late"),
        (lambda admin, order, case: admin.press(order, "accept"), "takes only these"),
        (lambda admin, order, case: admin.press(order, "reinstate", "x" * 501), "at most 500"),
    ],
)
def test_a_choice_is_bound_to_its_order_and_its_facts(admin, made, why):
    order, _ = sold(admin, status="cancelled")
    choice = made(admin, order, admin.panel(order)["cases"][0])
    admin.wait()
    assert (choice["answer"]["taken"], why in choice["answer"]["text"]) == (False, True), choice
    assert ({each.status for each in admin.store.orders.values()}, admin.shop.rows("SELECT * FROM case_steps")) == (
        {"cancelled"},
        [],
    )


def test_a_choice_that_the_store_repeats_after_a_restart_is_acted_on_once(admin):
    order, _ = sold(admin, status="cancelled")
    choice = admin.press(order, "dismiss")
    admin.shop.clock.now += MINUTE
    admin.sidecar.step()
    commands.act(admin.shop.ctx, 1, "reopen")
    admin.restart()
    admin.wait()
    assert (choice["answer"]["taken"], admin.shop.case_kinds()) == (True, ["paid_after_cancel"])


def test_a_crash_in_the_middle_of_a_choice_is_owned_up_to(admin, monkeypatch):
    def die(*arguments, **options):
        raise Killed

    order, _ = sold(admin, status="cancelled")
    choice = admin.press(order, "reinstate")
    with monkeypatch.context() as patch:
        patch.setattr(commands, "act", die)
        with pytest.raises(Killed):
            admin.wait()
    admin.restart()
    admin.wait()
    assert (order.status, choice["answer"]["taken"]) == ("cancelled", False)
    assert "interrupted" in choice["answer"]["text"]


def test_check_now_looks_at_an_edited_order_before_the_schedule_does(admin):
    order, _ = sold(admin)
    admin.store.edit(order.id, total="29.95")
    admin.press(order, "recheck", case={"id": 0, "seal": ""})
    admin.wait(2 * MINUTE)
    assert admin.label(order) == "Underpaid"


@pytest.mark.parametrize(
    ("method", "answer", "has_verdict"),
    [("bacs", "so the sidecar cannot check it.", False), ("stripe", "with the gateway and the store.", True)],
)
def test_check_now_promises_a_check_only_where_there_can_be_one(admin, method, answer, has_verdict):
    order = admin.store.create_order(payment_method=method)
    choice = admin.press(order, "recheck", case={"id": 0, "seal": ""})
    admin.wait(2 * MINUTE)
    assert (choice["answer"]["text"].endswith(answer), bool(admin.panel(order))) == (True, has_verdict)


def test_ordinary_orders_ride_on_the_beat_and_are_not_touched(admin):
    shop = admin.shop
    admin.wait()
    orders = [shop.store.create_order() for _ in range(130)]
    for order in orders:
        shop.plugin.buy(order.id)
    shop.reconcile()
    before = copy.deepcopy(orders)
    shop.store.reset_log()
    admin.wait(10 * MINUTE)
    assert {admin.label(order) for order in orders} == {"Verified"}
    # Besides the exchanges, the changed orders are listed, a hundred to a request.
    assert (shop.store.request_count, len(admin.exchanges()), orders) == (30, 28, before)
    # The verdicts are not renewed until the last of a backlog has arrived.
    assert [(len(sent["orders"]), sent["good_for"]) for sent in (r.json() for r in admin.exchanges()[:3])] == [
        (100, 0),
        (30, wp_admin.GOOD_FOR),
        (0, wp_admin.GOOD_FOR),
    ]


def test_a_store_without_the_screens_is_asked_nothing_until_they_are_installed(admin):
    admin.store.has_screens = False
    order, _ = sold(admin)
    assert admin.exchanges() == []
    admin.store.has_screens = True
    admin.poll()
    assert admin.label(order) == "Verified"


@pytest.mark.parametrize("reply", [(500, "Fatal error"), (200, {"result": "stored", "choices": [{"token": 1}]})])
def test_screens_that_fail_stop_no_order_and_lose_no_verdict(admin, reply):
    admin.store.fail(*reply, path="sidecar/screens", times=None)
    order, _ = sold(admin)
    assert (order.status, admin.shop.outages(), admin.contact) == ("processing", {}, None)
    assert len(admin.exchanges()) <= 3  # one for each beat
    admin.store.heal()
    admin.poll()
    assert admin.label(order) == "Verified"


def test_a_lost_reply_needs_no_new_start_and_a_late_request_undoes_nothing(admin):
    order, intent = sold(admin)
    late = next(request.json() for request in admin.exchanges() if request.json()["orders"])
    admin.store.lose_reply(path="sidecar/screens")
    admin.shop.stripe.open_dispute(intent)
    admin.poll()
    admin.wait()
    assert (admin.exchange(late)["result"], admin.label(order)) == ("out_of_step", "Do not ship")
    assert [request.json()["after"] for request in admin.exchanges()].count(0) == 1


def test_a_restored_store_gets_every_verdict_that_matters_again(admin):
    (old, _), (old_case, _) = sold(admin), sold(admin, status="cancelled")
    for _ in range(6):
        admin.shop.clock.now += 20 * DAY
        admin.poll()
    order, intent = sold(admin)
    backup = copy.deepcopy((admin.contact, admin.panels))
    admin.shop.stripe.open_dispute(intent)
    admin.poll()
    admin.contact, admin.panels = backup
    admin.wait()
    assert (admin.label(order), admin.label(old_case), admin.panel(old)) == ("Do not ship", "Needs you", None)


def test_orders_decided_before_an_upgrade_are_looked_at_for_the_screens(admin):
    admin.store.has_screens = False
    order, _ = sold(admin)
    with admin.shop.ctx.ledger.write() as db:
        db.execute("DELETE FROM panels")
    admin.store.has_screens = True
    admin.shop.ctx.store.probe()
    admin.wait()
    assert admin.panel(order)["fingerprint"] == admin.shop.ctx.store.order(order.id).fingerprint


def test_a_deleted_order_loses_its_verdict(admin):
    order, _ = sold(admin)
    admin.store.delete(order.id)
    commands.recheck(admin.shop.ctx, order.id)
    admin.wait()
    assert admin.panels == {}


def test_a_second_sidecar_does_not_take_the_screens_from_one_that_is_heard_from(admin, tmp_path):
    order, _ = sold(admin)
    settings = config.parse(admin.shop.settings | {"database": "other.db"}, tmp_path)
    with contextlib.closing(Engine(settings, admin.shop.runtime)) as other:
        other.begin()
        other.get_ready(other.ctx.gateways)
        other.ctx.store.probe()
        second = wp_admin.Screens(other.ctx)
        assert (second.step(), admin.label(order)) == (True, "Verified")
        admin.shop.clock.now += wp_admin.GOOD_FOR
        assert (second.step(), admin.panels) == (True, {})


def test_a_timer_in_place_of_the_service_publishes_and_takes_choices(tmp_path):
    with contextlib.closing(Shop(tmp_path, clock=time.time)) as shop:
        screens = Screens(shop.store)
        order, _ = shop.paid_order(status="cancelled")
        shop.run("reconcile", "--dry-run")
        assert screens.contact is None
        shop.run("reconcile")
        assert (screens.panel(order)["label"], screens.contact["good_for"]) == ("Needs you", 25 * MINUTE)
        (choice := screens.press(order, "reinstate"))["at"] -= 11 * MINUTE
        shop.run("reconcile")
        assert (choice["answer"]["taken"], order.status, screens.panel(order)["label"]) == (
            True,
            "processing",
            "Verified",
        )


def test_an_order_whose_parcel_waits_behind_a_gap_shows_the_question_and_takes_its_answer(unstarted):
    with Target(unstarted.clock) as target:
        unstarted.settings["targets"] = {"courier": target.settings()}
        admin = Admin(unstarted)
        backup = saved(admin.shop)
        order, _ = admin.shop.paid_order()
        admin.shop.clock.now += HOUR
        put_back(admin.shop, backup)
        admin.restart()
        admin.wait()
        assert admin.said(order) == ("Needs you", "Was the shop restored too?")
        admin.press(order, "not_restored")
        admin.wait()
        assert (admin.label(order), target.parcels(order.id)) == ("Verified", 1)


def test_an_order_paid_by_transfer_is_not_kept_back_once_its_surplus_card_payment_is_refunded(admin):
    shop = admin.shop
    order = shop.store.create_order(payment_method="bacs", status="on-hold")
    shop.store.set_status(order.id, "processing")
    shop.wait(HOUR)
    shop.stripe.pay(intent := shop.payment(order))
    admin.poll()
    admin.wait(2 * HOUR)
    assert shop.case_kinds() == ["paid_offline_too"]
    shop.stripe.refund(intent)
    admin.poll()
    assert shop.case_kinds() == []
    assert admin.label(order) == "Not verified"
