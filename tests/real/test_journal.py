"""The journal on a real store: who is credited with a change, and what a fault does. The rest is in tests/store."""

import re
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import requests

from tests.real.guard_store import ONCE, STORAGE, URL, VERSION, Order, Staff, api, guard_header, needs_store, ok

pytestmark = needs_store
HOLD = {"status": "on-hold", "sidecar_expects": {}, "sidecar_action": "hold:dp_1"}
FAILED = (500, "woo_sidecar_journal_failed")


@pytest.fixture(scope="module", autouse=True)
def _guard():
    if not guard_header():
        pytest.skip("the store has no guard")


@pytest.fixture(scope="module")
def manager():
    return Staff()


def last_entry(order, *keys):
    entry = order.journal()["entries"][-1]
    return tuple(entry[key] for key in keys)


def claim(order_id, key, token, want="taken", **fields):
    item = {"want": want, "key": key, "order_id": order_id, "target": "courier", "kind": "order.paid", "token": token}
    return api().post("sidecar/claims", {"claims": [item | fields]})


def refusal(reply):
    return reply.status_code, reply.json()["code"]


# People.


@pytest.mark.parametrize("way", ["screen", "bulk", "quick_button"])
@pytest.mark.parametrize("role", ["manager", "packer"])
def test_a_person_is_named_with_whether_they_manage_the_shop(role, way):
    order, staff = Order("on-hold"), Staff(role)
    getattr(staff, way)(order.id, "processing")
    assert order.changes()[1:] == [("on-hold", "processing", "person")]
    assert last_entry(order, "name", "manager", "action") == (staff.name, role == "manager", "")


def test_an_update_that_leaves_the_status_adds_no_entry(manager):
    order = Order()
    manager.open(order.id)(_billing_city="Delft")
    assert (order.read()["billing"]["city"], order.changes()) == ("Delft", [])


def test_trashing_restoring_and_deleting_are_entries(manager):
    order = Order("on-hold")
    for action in ("trash", "untrash", "trash", "delete"):
        manager.on_list(action, order.id)
    [entries] = order.play("entries")
    assert [(entry["from"], entry["to"], entry["name"], entry["total"]) for entry in entries[2:]] == [
        ("on-hold", "trash", manager.name, "20.00"),
        ("trash", "on-hold", manager.name, "20.00"),
        ("on-hold", "trash", manager.name, "20.00"),
        ("trash", "deleted", manager.name, "20.00"),
    ]


def test_an_order_that_staff_add_has_an_unbroken_journal(manager):
    page = manager.page(
        "admin.php?page=wc-orders&action=new" if STORAGE == "hpos" else "post-new.php?post_type=shop_order"
    )
    added = int(re.search(r"""name=.post_ID. [^>]*value=.(\d+)""", page)[1])
    assert "woo-sidecar-stale" not in manager.open(added)(order_status="wc-on-hold")
    entries = ok(api().get(f"orders/{added}", params={"_fields": "sidecar_journal"}))["sidecar_journal"]["entries"]
    assert [entry["from"] for entry in entries] == ["", *(entry["to"] for entry in entries[:-1])]
    assert (entries[-1]["to"], {entry["name"] for entry in entries}) == ("on-hold", {manager.name})


# Other plugins, jobs and programs.

HOOKS = ["woocommerce_order_status_processing", "woocommerce_order_status_changed", "woocommerce_update_order"]


@pytest.mark.parametrize("hook", [*HOOKS, "woocommerce_process_shop_order_meta"])
def test_what_a_plugin_does_inside_a_persons_change_is_not_theirs(hook):
    order = Order("on-hold")
    Staff(probe_completes_in=hook).screen(order.id, "processing")
    assert order.changes()[1:] == [("on-hold", "processing", "person"), ("processing", "completed", "unknown")]
    assert last_entry(order, "name", "manager") == ("", False)


def test_nor_is_a_status_that_a_plugin_puts_in_place_of_theirs():
    order = Order("on-hold")
    Staff(probe_completes_in="woocommerce_before_order_object_save").screen(order.id, "processing")
    assert order.changes()[1:] == [("on-hold", "completed", "unknown")]


@pytest.mark.parametrize("hook", HOOKS)
def test_what_a_plugin_does_inside_the_sidecars_change_is_not_the_sidecars(hook):
    released, paid = Order("on-hold"), Order()
    ok(released.write(HOLD | {"status": "processing"}, probe_completes_in=hook))
    ok(paid.write(paid.payment() | {"sidecar_action": "pay"}, probe_completes_in=hook))
    assert released.changes()[1:] == [("on-hold", "processing", "sidecar"), ("processing", "completed", "unknown")]
    assert paid.changes() == [("pending", "processing", "sidecar"), ("processing", "completed", "gateway")]
    assert last_entry(released, "action") == last_entry(paid, "action") == ("",)


def test_a_job_that_runs_with_a_managers_cookie_is_not_the_manager(manager):
    changed, abandoned = Order(), Order()
    manager.run_job("probe_job", changed.id, "processing")
    ok(abandoned.write({"payment_method": "bacs"}))  # the Stripe plugin would ask Stripe first
    abandoned.play("abandon")
    manager.run_job("woocommerce_cancel_unpaid_orders")
    assert changed.changes() == [("pending", "processing", "unknown")]
    assert abandoned.changes() == [("pending", "cancelled", "timer")]


def test_an_application_password_is_a_program_even_if_it_calls_its_change_manual(manager):
    order = Order()
    [password] = order.play(["app_password", manager.id])
    reply = requests.post(
        f"{URL}/wp-json/wc/v3/orders/{order.id}",
        json={"status": "processing", "manual_update": True},
        auth=(manager.name, password),
        headers={"X-Forwarded-Proto": "https"},
    )
    assert ok(reply)["status"] == "processing"
    assert last_entry(order, "by", "name", "manager") == ("api", "", False)


def test_the_stripe_plugins_webhook_is_the_gateway():
    order = Order("on-hold", debit=True)
    assert order.plugin_webhook().ok
    assert order.changes()[1:] == [("on-hold", "processing", "gateway")]


def test_so_is_a_webhook_that_completes_no_payment():
    order = Order("on-hold", debit=True)
    assert order.send_to_plugin("charge.failed", {"id": order.charge, "object": "charge"}).ok
    assert order.changes()[1:] == [("on-hold", "failed", "gateway")]


# Changes that the plugin did not see.


@pytest.mark.parametrize("unseen", ["sql", "plugin off"])
def test_an_unseen_change_is_a_break_and_is_not_credited_to_the_next_writer(manager, unseen):
    order = Order()
    if unseen == "sql":
        order.play(["sql_status", "on-hold"])
    else:
        ok(order.write({"status": "on-hold"}, probe_no_guard=1))
    manager.open(order.id)(_billing_city="Delft")
    assert (order.read()["status"], order.changes()) == ("on-hold", [])
    manager.screen(order.id, "processing")
    assert order.changes() == [("on-hold", "processing", "person")]


def test_an_unseen_change_back_to_an_earlier_status_is_a_break_too():
    order = Order("on-hold")
    order.play(["sql_status", "pending"])
    assert order.changes() == [("pending", "on-hold", "api")]


# Races and crashes.


def test_an_entry_starts_from_the_stored_status_and_has_the_stored_total():
    order = Order()
    with order.meanwhile("load", "pause", ["complete", order.charge]):
        ok(order.write({"status": "on-hold", "fee_lines": [{"name": "Wrapping", "total": "5.00"}]}))
    assert order.changes() == [("pending", "on-hold", "api"), ("on-hold", "processing", "gateway")]
    assert last_entry(order, "total", "paid") == (order.read()["total"], True) == ("25.00", True)


def test_a_change_that_the_guard_leaves_out_has_no_entry():
    order = Order()
    with order.meanwhile("load", "pause", ["status", "failed"], "complete", "save"):
        ok(order.write(order.payment()))
    assert order.changes() == [("pending", "processing", "sidecar")]


def test_many_writers_at_once_leave_an_unbroken_journal():
    order = Order()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda status: ok(order.write({"status": status})), ["on-hold", "failed", "cancelled"] * 4))
    changes = order.changes()
    assert [change[0] for change in changes] == ["pending", *(change[1] for change in changes[:-1])]
    assert changes[-1][1] == order.read()["status"]


def test_a_reader_waits_for_the_entry_of_a_status_that_it_has_seen():
    order = Order()
    with ThreadPoolExecutor(1) as pool:
        with order.meanwhile("load", ["pause_in", "woocommerce_update_order"], ["status", "on-hold"]):
            reading = pool.submit(api().get, f"orders/{order.id}", params={"_fields": "status,sidecar_journal"})
            assert order.read()["status"] == "on-hold"
        shown = ok(reading.result())
    assert shown["status"] == shown["sidecar_journal"]["entries"][-1]["to"] == "on-hold"


@pytest.mark.parametrize(
    ("fault", "hook", "stored"),
    [
        ("crash_in", "woocommerce_before_order_object_save", False),
        ("crash_in", "woocommerce_update_order", True),
        ("throw_in", "woocommerce_update_order", True),
    ],
)
def test_a_save_that_fails_has_an_entry_only_if_its_status_was_stored(fault, hook, stored):
    order = Order()
    api().post(f"sidecar-probe/{order.id}", {"steps": [["load"], [fault, hook], ["status", "on-hold"]]})
    assert order.read()["status"] == ("on-hold" if stored else "pending")
    assert order.changes() == [("pending", "on-hold", "unknown")] * stored


def test_of_twenty_at_once_one_wins_a_claim():
    for _ in range(3):
        key, tokens = f"wsc_{uuid.uuid4().hex}", [f"token{number}" for number in range(20)]
        with ThreadPoolExecutor(20) as pool:
            replies = list(pool.map(claim, [1] * 20, [key] * 20, tokens))
        holders = [ok(reply)["claims"][0]["claim"]["token"] for reply in replies]
        assert Counter(map(str.__eq__, holders, tokens))[True] == len(set(holders)) == 1


def test_a_claim_is_not_taken_while_its_order_is_busy():
    order = Order()
    with order.meanwhile("load", ["pause_in", "woocommerce_order_status_on-hold"], ["status", "on-hold"]):
        [result] = ok(claim(order.id, f"wsc_{order.charge}", "mine", sidecar_expects={}))["claims"]
    assert result == {"claim": None, "changed": True, "same_payment": []}


# Stale forms.


@pytest.mark.parametrize("typed", [{}, {"order_status": "wc-completed"}], ids=["untouched", "chosen"])
@pytest.mark.parametrize("opened_as", ["pending", "processing"])
def test_a_stale_form_changes_no_status_and_says_why(manager, opened_as, typed):
    order = Order(opened_as)
    update = manager.open(order.id)
    ok(order.write(HOLD))
    emails = order.effects()["emails"]
    page = update(_billing_city="Delft", **typed)
    stored = order.read()
    assert (stored["status"], stored["billing"]["city"], order.effects()["emails"]) == ("on-hold", "Delft", emails)
    assert last_entry(order, "to", "action") == ("on-hold", "hold:dp_1")
    assert 'changed while you had it open, so it was left at "On hold"' in page
    # Now that they have seen it, they may.
    assert "woo-sidecar-stale" not in manager.open(order.id)(order_status="wc-processing")
    assert last_entry(order, "to", "name") == ("processing", manager.name)


def test_a_form_is_stale_after_a_release_and_a_new_hold(manager):
    order = Order("on-hold")
    update = manager.open(order.id)
    ok(order.write(HOLD | {"status": "processing"}))
    ok(order.write(HOLD))
    assert "woo-sidecar-stale" in update(order_status="wc-processing")
    assert order.read()["status"] == "on-hold"


def test_a_stale_form_does_not_undo_a_payment(manager):
    order = Order()
    update = manager.open(order.id)
    ok(order.write(order.payment() | {"payment_method": "bacs"}))
    update()
    stored = order.read()
    assert (stored["status"], stored["transaction_id"], stored["payment_method"]) == (
        "processing",
        order.charge,
        "bacs",
    )
    assert (order.effects(), order.stock_taken()) == (ONCE, 1)
    manager.open(order.id)(_transaction_id="typed")
    assert order.read()["transaction_id"] == "typed"


def test_a_stale_list_changes_only_the_orders_that_are_as_it_showed_them(manager):
    held, pressed, ticked = (Order("processing") for _ in range(3))
    button, bulk = manager.open_list()
    ok(held.write(HOLD))
    assert f"Left unchanged: #{held.id}." in button(held.id)
    assert "Left unchanged" not in button(pressed.id)
    assert f"Left unchanged: #{held.id}." in bulk(held.id, ticked.id)
    assert f"Left unchanged: #{held.id}." in bulk(held.id)
    assert [order.read()["status"] for order in (held, pressed, ticked)] == ["on-hold", "completed", "completed"]


# Faults and costs.


@contextmanager
def missing(table):
    probe = "sidecar-probe/0"
    ok(api().post(probe, {"steps": [["move_table", table, "aside"]]}))
    try:
        yield
    finally:
        ok(api().post(probe, {"steps": [["move_table", "aside", table]]}))


@pytest.mark.parametrize("table", ["entries", "claims"])
def test_a_missing_table_stops_no_checkout_and_is_an_error_to_readers(manager, table):
    order = Order()
    with missing(table):
        placed = order.check_out_its_product()
        assert (placed["status"], ok(api().get(f"sidecar-probe/{placed['order_id']}"))) == ("processing", ONCE)
        manager.screen(order.id, "on-hold")
        assert (order.read()["status"], order.journal()) == ("on-hold", None)
        assert refusal(api().get("sidecar/claims")) == FAILED
        assert refusal(claim(order.id, f"wsc_{order.charge}", "mine", sidecar_expects={"entry": 0})) == FAILED
    assert order.journal()["claims"] == []


def test_a_table_that_goes_in_the_middle_of_a_payment_does_not_stop_it():
    order = Order()
    with ThreadPoolExecutor(1) as pool:
        paying = pool.submit(order.play, "load", ["pause_in", "woocommerce_update_order"], ["complete", order.charge])
        order.play(["await", "paused"])
        with missing("entries"):
            order.play(["signal", "resume"])
            assert paying.result()[-1] is True
            assert refusal(order.write(HOLD | {"sidecar_expects": {"entry": 0}})) == FAILED
    assert (order.read()["status"], order.effects(), order.changes()) == ("processing", ONCE, [])


def test_activating_the_plugin_makes_a_missing_table_again():
    order = Order()
    with missing("entries"):
        order.play(["plugin", "activate"])
        assert order.journal() == {"entries": [], "claims": []}


def test_deleting_the_plugin_keeps_only_the_claims():
    order = Order()
    ok(claim(order.id, f"wsc_{order.charge}", "mine", want="confirmed"))
    _, tables = order.play(["plugin", "uninstall"], "tables", probe_no_guard=1)
    assert {table.rpartition("_")[2] for table in tables} == {"claims"}  # of each site, on a network
    journal = order.journal()
    assert (journal["entries"], [kept["confirmed"] for kept in journal["claims"]]) == ([], [True])


def test_beside_an_older_copy_nothing_promises_a_journal_and_the_admin_is_told():
    order = Order()
    reply = api().get(f"orders/{order.id}", params={"_fields": "id,sidecar_journal", "probe_older_guard": 1})
    assert (ok(reply)["id"], "sidecar_journal" in reply.text) == (order.id, False)
    assert VERSION not in reply.headers.get("Woo-Sidecar-Guard", "")
    assert "Delete woo-sidecar-guard.php from wp-content/mu-plugins" in Staff(probe_older_guard=1).page("profile.php")


def test_a_page_of_orders_costs_the_journal_two_queries():
    ids = ",".join(str(Order().id) for _ in range(3))
    reply = api().get("orders", params={"include": ids, "_fields": "sidecar_journal", "probe_queries": "woo_sidecar_"})
    assert (len(ok(reply)), reply.headers["Probe-Queries"]) == (3, "2")


def test_the_whole_plugin_adds_few_queries_to_a_change_of_status():
    def queries(**params):
        before, _, after = Order("on-hold").play("load", "queries", ["status", "failed"], "queries", **params)[1:]
        return after - before

    queries()  # WooCommerce fills some caches the first time
    # The lock takes 3, the stored status 1 and the journal 2. What the lock drops from the caches is read again.
    assert queries() - queries(probe_no_guard=1) <= 12
