"""The guard's side of the protocol."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.real.guard_store import VERSION

EXPECTED = {"status": "pending", "paid": False, "total": "20", "refunded": "0.00", "transaction_id": ""}
STALE = [
    {"order_key": "wc_order_other"},
    {"status": "on-hold"},
    {"paid": True},
    {"total": "19.99"},
    {"currency": "CHF"},
    {"refunded": "5"},
    {"transaction_id": "ch_other"},
]


def test_errors_carry_the_header_too(guarded):
    assert guarded.get("orders/99999999").headers["Woo-Sidecar-Guard"].startswith(VERSION)


def test_a_write_goes_through_while_its_expectation_holds(guarded):
    order = guarded.create()
    guarded.update_twice_at_once(order, status="pending", set_paid=True, sidecar_expects=EXPECTED)
    assert guarded.effects(order).completions == 1


def test_a_note_with_a_mark_is_written_once(guarded):
    order, other = guarded.create(), guarded.create()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: guarded.client.add_note(order, "Paid. [a_1%]", "[a_1%]"), range(4)))
    guarded.client.add_note(order, "Held. [a_2%]", "[a_2%]")
    guarded.client.add_note(order, "Sent. [a__%]", "[a__%]")
    guarded.client.add_note(other, "Paid. [a_1%]", "[a_1%]")
    marked = [[note for note in guarded.client.notes(each) if "[a_" in note] for each in (order, other)]
    assert (sorted(marked[0]), marked[1]) == (["Held. [a_2%]", "Paid. [a_1%]", "Sent. [a__%]"], ["Paid. [a_1%]"])


def test_two_plain_payments_at_once_complete_the_order_once(guarded):
    order = guarded.create()
    guarded.update_twice_at_once(order, set_paid=True)
    effects = guarded.effects(order)
    assert (effects.completions, effects.stock_taken, len(effects.emails)) == (1, 1, 2)


@pytest.mark.parametrize("stale", STALE, ids=str)
def test_a_stale_expectation_writes_nothing(guarded, stale):
    order = guarded.create()
    body = {"set_paid": True, "transaction_id": "ch_1", "sidecar_expects": EXPECTED | stale}
    replies = guarded.update(order, **body), guarded.refund(order, "5.00", sidecar_expects=stale)
    assert {(reply.status_code, reply.json()["code"]) for reply in replies} == {(409, "woo_sidecar_conflict")}
    stored = guarded.order(order)
    assert (stored["status"], stored["transaction_id"], stored["refunds"]) == ("pending", "", [])


def test_a_conflict_in_a_batch_stops_only_its_item(guarded):
    held, pending = guarded.create(status="on-hold"), guarded.create()
    items = [{"id": order, "set_paid": True, "sidecar_expects": EXPECTED} for order in (held, pending)]
    refused, paid = guarded.api.post("orders/batch", {"update": items}).json()["update"]
    assert (refused["id"], refused["error"]["code"]) == (held, "woo_sidecar_conflict")
    assert paid["status"] == "processing"


def test_without_the_guard_expectations_are_ignored(unguarded):
    reply = unguarded.update(unguarded.create(), set_paid=True, sidecar_expects={"status": "on-hold"})
    assert reply.json()["status"] == "processing"


def test_one_payment_completes_an_order_again_only_when_that_is_meant(guarded):
    order = guarded.create()
    body = {"status": "pending", "set_paid": True, "transaction_id": "ch_1"}
    assert [guarded.update(order, **body).status_code for _ in range(2)] == [200, 409]
    assert guarded.effects(order).completions == 1
    guarded.update(order, **body, sidecar_expects={"paid": True})
    assert guarded.effects(order).completions == 2


@pytest.mark.parametrize("expects", [{"colour": "red"}, {"paid": "no"}, {"total": "lots"}], ids=str)
def test_an_expectation_that_cannot_be_checked_is_refused(guarded, expects):
    order = guarded.create()
    assert guarded.update(order, set_paid=True, sidecar_expects=expects).status_code == 400
    assert guarded.order(order)["status"] == "pending"
