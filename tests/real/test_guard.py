"""The guard on a real store, with every race staged step by step."""

import pytest
import requests

from tests.real.guard_store import NOTHING, ONCE, URL, VERSION, Order, api, guard_header, needs_store, ok

pytestmark = needs_store


@pytest.fixture(scope="module", autouse=True)
def _guard():
    if not guard_header():
        pytest.skip("the store has no guard")


def assert_paid_once(order):
    stored = order.read()
    assert (stored["status"], stored["transaction_id"]) == ("processing", order.charge)
    assert stored["date_paid"]
    assert order.effects() == ONCE
    assert order.stock_taken() == 1


def refusal(reply):
    return reply.status_code, reply.json()["code"]


# Where a simple lock fails.


@pytest.mark.parametrize("expects", [True, False])
def test_reopening_and_paying_after_the_plugin_completed_is_a_conflict(expects):
    order = Order("on-hold", debit=True)
    order.play("load", ["complete", order.charge])
    before = order.effects()
    assert refusal(order.write(order.payment(expects=expects))) == (409, "woo_sidecar_conflict")
    assert order.read()["status"] == "processing"
    assert order.effects() == before


@pytest.mark.parametrize("late_status", ["on-hold", "failed", "cancelled", "processing"])
def test_a_stale_status_does_not_undo_a_payment_or_allow_a_second_completion(late_status):
    order = Order()
    with order.meanwhile("load", "pause", ["status", late_status]):
        ok(order.write(order.payment()))
    order.play("load", ["complete", order.charge])
    assert_paid_once(order)
    assert ("was left out" in order.notes()) == (late_status != "processing")


def test_a_loser_that_loaded_a_draft_does_not_complete():
    order = Order("checkout-draft")
    with order.meanwhile("load", "pause", "complete"):
        order.play("load", ["status", "pending"], ["complete", order.charge])
    assert_paid_once(order)


@pytest.mark.parametrize("steps", [["save"], ["touch", "save"], ["complete", "save"]], ids="+".join)
def test_a_losers_save_keeps_the_status_transaction_id_and_paid_date(steps):
    order = Order()
    with order.meanwhile("load", "pause", *steps):
        ok(order.write(order.payment()))
    assert_paid_once(order)


def test_a_refused_completion_does_not_leak_into_later_calls_of_the_request():
    order = Order(probe_instalments=2)
    with order.meanwhile("load", "pause", ["complete", "deposit"], ["complete", "balance"]):
        order.play("load", ["complete", "deposit"])
    stored = order.read()
    assert (stored["status"], stored["transaction_id"]) == ("processing", "balance")
    assert order.effects()["completions"] == 2


def test_a_plugin_that_only_reads_the_valid_statuses_gets_them_all():
    order = Order()
    before, _, after = order.play("load", "valid_statuses", "complete", "valid_statuses")[1:]
    assert before == after
    assert "pending" in after


@pytest.mark.parametrize(
    "steps",
    [
        ["complete"],
        ["complete", "complete"],
        ["save"],
        ["reduce_stock"],
        [["status", "on-hold"]],
        [["throw_in", "woocommerce_payment_complete"], "complete"],
        [["throw_in", "woocommerce_order_status_on-hold"], ["status", "on-hold"]],
        [["throw_in", "woocommerce_update_order"], ["status", "on-hold"]],
        [["throw_in", "woocommerce_update_order"], "save"],
    ],
    ids=str,
)
def test_the_lock_is_free_again_while_the_request_goes_on(steps):
    order = Order()
    with order.meanwhile("load", *steps, "pause"):
        reply = order.write({"customer_note": "next", "sidecar_expects": {"total": "20"}})
    assert ok(reply)["customer_note"] == "next"


# One completion per payment, and no fewer.


@pytest.mark.parametrize("losers_id", ["", "pi_same_payment_by_another_name"])
def test_a_loser_does_not_complete_whatever_it_calls_the_payment(losers_id):
    order = Order()
    with order.meanwhile("load", "pause", ["transaction_id", losers_id], ["complete", losers_id], "save"):
        ok(order.write(order.payment()))
    assert_paid_once(order)


def test_two_objects_in_one_request_complete_once():
    order = Order()
    order.play("load", ["status", "failed"], ["status", "pending"])
    order.play("load", "load", ["complete", order.charge], "use_first", ["complete", order.charge])
    assert order.effects()["completions"] == 1


def test_a_repeated_payment_does_not_lift_a_hold():
    order = Order()
    ok(order.write(order.payment()))
    ok(order.write({"status": "on-hold"}))
    order.play("load", ["complete", order.charge])
    assert order.read()["status"] == "on-hold"
    assert order.effects() == ONCE
    assert "reported again" in order.notes()


def test_a_gateway_that_takes_stock_itself_does_not_take_it_again():
    order = Order()
    with order.meanwhile("load", "pause", "reduce_stock"):
        ok(order.write(order.payment()))
    assert_paid_once(order)


@pytest.mark.parametrize("ids", [["a", "b", "c"], ["", "", ""], ["a", "", "c"]], ids=str)
def test_each_instalment_completes(ids):
    order = Order(probe_instalments=3)
    statuses = []
    for transaction_id in ids:
        order.play("load", ["complete", transaction_id])
        statuses.append(order.read()["status"])
    assert statuses == ["part-paid", "part-paid", "processing"]
    assert order.effects()["completions"] == 3


@pytest.mark.parametrize("transaction_id", ["deposit", ""])
def test_a_raced_deposit_does_not_count_as_the_balance(transaction_id):
    order = Order(probe_instalments=2)
    with order.meanwhile("load", "pause", "save", ["complete", transaction_id]):
        order.play("load", ["complete", transaction_id])
    assert order.read()["status"] == "part-paid"
    assert order.effects()["completions"] == 1


def test_a_new_payment_completes_an_order_whose_first_was_lost():
    order = Order()
    order.play("load", ["complete", "ch_lost"], ["status", "failed"])
    ok(order.write({"set_paid": True, "transaction_id": order.charge}))
    assert order.read()["status"] == "processing"
    assert order.effects()["completions"] == 2


def test_a_write_that_expects_a_paid_date_may_complete_again():
    order = Order()
    order.play("load", ["complete", order.charge], ["status", "on-hold"])
    again = order.payment() | {"status": "pending", "sidecar_expects": {"status": "on-hold", "paid": True}}
    assert ok(order.write(again))["status"] == "processing"
    assert refusal(order.write(again)) == (409, "woo_sidecar_conflict")
    assert order.effects()["completions"] == 2


def test_a_plugin_may_hold_an_order_that_its_own_request_just_paid():
    order = Order()
    order.play("load", "load", ["complete", order.charge], "use_first", ["status", "on-hold"])
    assert order.read()["status"] == "on-hold"


def test_a_payment_still_completes_an_order_that_was_held_meanwhile():
    order = Order()
    with order.meanwhile("load", "pause", ["complete", order.charge]):
        ok(order.write({"status": "on-hold"}))
    assert order.read()["status"] == "processing"
    assert order.effects()["emails"] == ["new_order", "customer_on_hold_order", "customer_processing_order"]
    assert order.stock_taken() == 1


# Releases, where the stand-in has no counterpart. The rest is in tests/store.

RELEASE = {"status": "processing", "sidecar_expects": {"status": "on-hold", "paid": True}}


def test_a_release_repeats_no_email_where_emails_are_deferred():
    order = Order()
    for body in (order.payment(), {"status": "on-hold"}, RELEASE):
        ok(order.write(body, probe_defer_emails=1))
        if "set_paid" in body:
            assert order.effects()["emails"] == []
        order.play("send_deferred")
    assert_paid_once(order)


def test_a_release_sends_the_email_that_failed_before():
    order = Order()
    ok(order.write(order.payment(), probe_mail_fails=1))
    for body in ({"status": "on-hold"}, RELEASE) * 2:
        ok(order.write(body))
    assert order.effects()["emails"].count("customer_processing_order") == 2  # the failed try counts too


def test_the_main_file_alone_in_mu_plugins_leaves_the_work_to_the_whole_plugin():
    order = Order()
    count_hooks = ["hooks", "woocommerce_before_order_object_save"]
    [hooks] = order.play(count_hooks)
    assert order.play(count_hooks, "load", ["complete", order.charge], probe_second_copy=1)[0] == hooks
    assert_paid_once(order)


# The protocol.


def test_every_reply_names_the_guard():
    assert guard_header() == VERSION
    for reply in (api().get("orders/0"), api().get("nowhere"), requests.get(f"{URL}/wp-json/wc/v3/orders")):
        assert not reply.ok
        assert reply.headers["Woo-Sidecar-Guard"] == VERSION


@pytest.mark.parametrize(
    "wrong",
    [
        {"order_key": "wc_order_other"},
        {"status": "on-hold"},
        {"paid": True},
        {"total": "20.01"},
        {"currency": "XTS"},
        {"refunded": "0.01"},
        {"transaction_id": "ch_other"},
    ],
    ids=str,
)
def test_nothing_is_written_when_an_expectation_fails(wrong):
    order = Order()
    body, before = order.payment(), order.read()
    body["sidecar_expects"] |= wrong
    assert refusal(order.write(body)) == (409, "woo_sidecar_conflict")
    assert order.read() == before
    assert order.effects() == NOTHING


@pytest.mark.parametrize("total", ["20", "20.000", 20, 20.0])
def test_amounts_compare_as_numbers(total):
    order = Order()
    ok(order.write(order.payment() | {"sidecar_expects": {"total": total}}))
    assert_paid_once(order)


@pytest.mark.parametrize("expects", ["pending", ["pending"], {"colour": "red"}, {"paid": "no"}, {"total": None}])
def test_an_expectation_that_cannot_be_checked_is_refused(expects):
    order = Order()
    assert refusal(order.write(order.payment() | {"sidecar_expects": expects})) == (
        400,
        "woo_sidecar_invalid",
    )
    assert order.effects() == NOTHING


def test_a_batch_refuses_only_the_items_that_conflict():
    paid, fine, plain = Order(), Order(), Order()
    paid.play("load", ["complete", paid.charge])
    items = [{"id": order.id} | order.payment() for order in (paid, fine, fine)]
    items += [{"id": 2**40} | fine.payment(), {"id": plain.id, "customer_note": "plain"}]
    reply = ok(api().post("orders/batch", {"update": items, "create": [{"customer_note": "new"}]}))
    assert [item["id"] for item in reply["update"]] == [item["id"] for item in items]
    assert [item.get("error", {}).get("code") for item in reply["update"]] == [
        "woo_sidecar_conflict",
        None,
        "woo_sidecar_conflict",
        "woocommerce_rest_shop_order_invalid_id",
        None,
    ]
    assert reply["update"][0]["error"]["data"] == {"status": 409}
    assert [item["customer_note"] for item in reply["create"]] == ["new"]
    assert plain.read()["customer_note"] == "plain"
    assert_paid_once(paid)
    assert_paid_once(fine)


def test_a_batch_past_woocommerces_limit_is_still_refused_whole():
    order = Order()
    reply = api().post("orders/batch", {"update": [{"id": order.id} | order.payment()] * 101})
    assert reply.status_code == 413
    assert order.effects() == NOTHING


def test_a_refund_is_recorded_once():
    order = Order()
    ok(order.write(order.payment()))

    def record(refunded):
        body = {"amount": "5.00", "api_refund": False, "sidecar_expects": {"refunded": refunded}}
        return api().post(f"orders/{order.id}/refunds", body)

    assert [record(refunded).status_code for refunded in ("0", "0", "5")] == [201, 409, 201]
    assert [refund["total"] for refund in order.read()["refunds"]] == ["-5.00", "-5.00"]


def test_a_caller_without_keys_learns_nothing_of_the_order():
    reply = requests.post(f"{URL}/wp-json/wc/v3/orders/{Order().id}", json={"sidecar_expects": {"paid": True}})
    assert reply.status_code == 401


# When locks fail.


def test_a_stuck_request_makes_our_write_busy_but_lets_a_checkout_through():
    order = Order()
    with order.meanwhile("load", ["pause_in", "woocommerce_order_status_on-hold"], ["status", "on-hold"]):
        reply = order.write({"customer_note": "ours", "sidecar_expects": {}})
        assert refusal(reply) == (409, "woo_sidecar_busy")
        order.play("load", "save", "save", ["complete", order.charge], "save")
        stored = order.read()
    assert (stored["status"], stored["customer_note"]) == ("processing", "")
    assert order.effects()["completions"] == 1


def test_without_locks_orders_are_paid_and_the_checks_still_run():
    order = Order()
    with order.meanwhile("load", "pause", ["complete", order.charge], "save", probe_no_locks=1):
        reply = order.write(order.payment(), probe_no_locks=1)
    assert reply.headers["Woo-Sidecar-Guard"] == f"{VERSION}; locks=no"
    assert refusal(order.write(order.payment(), probe_no_locks=1)) == (409, "woo_sidecar_conflict")
    assert_paid_once(order)


@pytest.mark.parametrize("params", [{}, {"probe_no_locks": 1}], ids=["locks", "no locks"])
def test_a_buyer_checks_out(params):
    placed = Order().check_out_its_product(**params)
    assert placed["status"] == "processing"
    effects = ok(api().get(f"sidecar-probe/{placed['order_id']}"))
    assert effects == ONCE
