"""What an update does to an order, its stock and its emails."""

import pytest

from tests.store.sites import Effects

PAY = {"set_paid": True}
REOPEN_AND_PAY = {"status": "pending", "set_paid": True}
NEW, PROCESSING, ON_HOLD = "new_order", "customer_processing_order", "customer_on_hold_order"
COMPLETED, REFUNDED = "customer_completed_order", "customer_refunded_order"
FAILED, TOLD_FAILED = "failed_order", "customer_failed_order"

# The updates in turn (a bare word sets that status), then: status, paid, completions, stock taken, emails.
STORIES = {
    "paying completes once": ([PAY, PAY], "processing", True, 1, 1, [NEW, PROCESSING]),
    "a failed order can be paid": (
        ["failed", PAY], "processing", True, 1, 1, [FAILED, TOLD_FAILED, NEW, PROCESSING],
    ),
    "an order that failed after payment completes again": (
        [PAY, "failed", PAY], "processing", True, 2, 1, [NEW, PROCESSING, TOLD_FAILED, PROCESSING],
    ),
    "a held order stays unpaid": (["on-hold", PAY], "on-hold", False, 0, 1, [NEW, ON_HOLD]),
    "a cancelled order stays unpaid": (["cancelled", PAY], "cancelled", False, 0, 0, []),
    "a draft is paid in silence": (["checkout-draft", PAY], "processing", True, 1, 1, []),
    "processing skips the completion": (["processing"], "processing", True, 0, 1, [NEW, PROCESSING]),
    "processing with set_paid skips it too": (
        ["on-hold", PAY | {"status": "processing"}], "processing", True, 0, 1, [NEW, ON_HOLD, PROCESSING],
    ),
    "a held order completes through pending": (
        ["on-hold", REOPEN_AND_PAY], "processing", True, 1, 1, [NEW, ON_HOLD, PROCESSING],
    ),
    "a cancelled order completes through pending": (
        ["cancelled", REOPEN_AND_PAY], "processing", True, 1, 1, [NEW, PROCESSING],
    ),
    "a paid order completes again through pending": (
        [PAY, REOPEN_AND_PAY], "processing", True, 2, 1, [NEW, PROCESSING, PROCESSING],
    ),
    "a completed order falls back": (
        [PAY, "completed", REOPEN_AND_PAY],
        "processing", True, 2, 1, [NEW, PROCESSING, COMPLETED, PROCESSING],
    ),
    "no transition is refused": (
        [PAY, "completed", "failed"], "failed", True, 1, 1, [NEW, PROCESSING, COMPLETED, TOLD_FAILED],
    ),
    "failing tells both sides": (["failed"], "failed", False, 0, 0, [FAILED, TOLD_FAILED]),
    "failing a held order keeps the stock": (
        ["on-hold", "failed"], "failed", False, 0, 1, [NEW, ON_HOLD, FAILED, TOLD_FAILED],
    ),
    "holding a paid order is silent": ([PAY, "on-hold"], "on-hold", True, 1, 1, [NEW, PROCESSING]),
    "releasing it emails again": (
        [PAY, "on-hold", "processing"], "processing", True, 1, 1, [NEW, PROCESSING, PROCESSING],
    ),
    "cancelling returns the stock": (
        [PAY, "cancelled"], "cancelled", True, 1, 0, [NEW, PROCESSING, "cancelled_order"],
    ),
    "refunded emails the customer": ([PAY, "refunded"], "refunded", True, 1, 1, [NEW, PROCESSING, REFUNDED]),
}  # fmt: skip


@pytest.mark.parametrize("story", STORIES)
def test_updates_have_these_effects(site, story):
    updates, *counts, emails = STORIES[story]
    order = site.create()
    for body in updates:
        assert site.update(order, **{"status": body} if isinstance(body, str) else body).status_code == 200
    assert site.effects(order) == Effects(*counts, sorted(emails))


def test_payment_completes_a_virtual_order_and_a_status_does_not(site):
    paid, moved = site.create(virtual=True), site.create(virtual=True)
    site.api.put(f"orders/{paid}", PAY)
    site.update(moved, status="processing", set_paid=True)
    assert site.effects(paid) == Effects("completed", True, 1, 1, [COMPLETED, NEW])
    assert site.effects(moved) == Effects("processing", False, 0, 1, [PROCESSING, NEW])


def test_a_free_order_cannot_be_set_paid(site):
    assert site.update(site.create(total="0"), set_paid=True).json()["status"] == "pending"


def test_two_payments_at_once_complete_the_order_twice(unguarded):
    def race():
        order = unguarded.create()
        unguarded.update_twice_at_once(order, set_paid=True)
        effects = unguarded.effects(order)
        return effects.completions, effects.stock_taken, effects.emails.count(PROCESSING)

    # A real store's two requests do not overlap every time.
    assert any(race() == (2, 2, 2) for _ in range(20))


@pytest.mark.parametrize("status", ["on-hold", "cancelled", "processing"])
def test_the_transaction_id_is_overwritten_even_when_nothing_is_paid(site, status):
    order = site.create(status=status, transaction_id="ch_first")
    stored = site.update(order, set_paid=True, transaction_id="ch_second").json()
    assert (stored["status"], stored["transaction_id"]) == (status, "ch_second")
    assert site.effects(order).completions == 0


def test_underscore_meta_is_written_replaced_and_deleted(site):
    order = site.create()

    def write(value):
        site.update(order, meta_data=[{"key": "_stripe_intent_id", "value": value}])
        return [item["value"] for item in site.order(order)["meta_data"] if item["key"] == "_stripe_intent_id"]

    assert [write("pi_1"), write("pi_2"), write(7), write(None)] == [["pi_1"], ["pi_2"], ["7"], []]


@pytest.mark.parametrize("body", [{"status": "no-such-status"}, {"transaction_id": 5}])
def test_a_bad_value_is_refused(site, body):
    reply = site.update(site.create(), **body)
    assert (reply.status_code, reply.json()["code"]) == (400, "rest_invalid_param")


def test_a_batch_reports_each_failure_in_its_item(site):
    order = site.create()
    reply = site.api.post("orders/batch", {"update": [{"id": 99_999_999} | PAY, {"id": order} | PAY]})
    missing, paid = reply.json()["update"]
    assert reply.status_code == 200
    assert (missing["id"], missing["error"]["code"]) == (99_999_999, "woocommerce_rest_shop_order_invalid_id")
    assert (paid["status"], site.effects(order).completions) == ("processing", 1)


def test_fields_in_a_batch_apply_to_the_whole_reply(site):
    body = {"update": [{"id": site.create()} | PAY]}
    assert site.api.post("orders/batch", body, params={"_fields": "id,status"}).json() == []


def test_an_unknown_status_in_a_batch_makes_a_paid_order_pending(site):
    order = site.create(set_paid=True)
    site.api.post("orders/batch", {"update": [{"id": order, "status": "no-such-status"}]})
    assert site.order(order)["status"] == "pending"


def test_a_batch_stops_at_100(site):
    order = site.create()
    assert site.api.post("orders/batch", {"update": [{"id": order} | PAY] * 101}).status_code == 413
    assert site.order(order)["status"] == "pending"


def test_notes_keep_links_and_only_customer_notes_are_emailed(site):
    order, text = site.create(), 'See <a href="https://example.com/">this</a>'
    for _ in range(2):
        assert site.api.post(f"orders/{order}/notes", {"note": text}).status_code == 201
    assert site.effects(order).emails == []
    site.api.post(f"orders/{order}/notes", {"note": "Hello", "customer_note": True})
    notes = [note for note in site.get(f"orders/{order}/notes").json() if note["note"] in ("Hello", text)]
    assert sorted((note["note"], note["customer_note"]) for note in notes) == [
        ("Hello", True),
        *[(text, False)] * 2,
    ]
    assert site.effects(order).emails == ["customer_note"]


@pytest.mark.parametrize(
    ("sent", "stored"),
    [
        ('The buyer\'s "café" order', 'The buyer\'s "café" order'),
        ("it&#x27;s &quot;so&quot; &lt;b&gt;", "it&#x27;s &quot;so&quot; &lt;b&gt;"),
        ("it&#39;s A & B -> C", "it&#039;s A &amp; B -&gt; C"),
        ("<script>x</script> 1 < 2 'q'", "x 1 &lt; 2 &#039;q&#039;"),
        ("back\\slash", "backslash"),
    ],
)
def test_a_note_may_not_read_back_as_it_was_sent(site, sent, stored):
    order = site.create()
    site.api.post(f"orders/{order}/notes", {"note": sent})
    assert stored in [note["note"] for note in site.get(f"orders/{order}/notes").json()]
