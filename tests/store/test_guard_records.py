"""What the guard keeps on an order: the emails that its buyer has had, and the total that was paid."""

import pytest

PAY = {"set_paid": True, "transaction_id": "ch_1"}
PROCESSING, COMPLETED = "customer_processing_order", "customer_completed_order"


@pytest.fixture(params=["hpos", "posts"])
def shop(request, guarded):
    return guarded.with_storage(request.param)


def ours(status):
    return {"status": status, "sidecar_expects": {"status": "on-hold"}}


def play(shop, order, *updates):
    """A bare word is a status that staff set."""
    for body in updates:
        reply = shop.update(order, **{"status": body} if isinstance(body, str) else body)
        assert reply.status_code == 200, reply.text
    return order


def told(shop, order):
    emails = shop.effects(order).emails
    return emails.count(PROCESSING), emails.count(COMPLETED)


def paid_total(shop, order):
    total = shop.client.order(order).paid_total
    return total and str(total)


def copy_of(shop, order, **fields):
    meta = [{"key": item["key"], "value": item["value"]} for item in shop.order(order)["meta_data"]]
    return shop.create(meta_data=meta, **fields)


AGAIN = {"status": "pending", "sidecar_expects": {"paid": True}} | PAY
# The updates in turn, then how many "processing" and "completed" emails the buyer has had.
RELEASES = {
    "back to processing": ([PAY, "on-hold", ours("processing")], (1, 0)),
    "back to completed": ([PAY, "completed", "on-hold", ours("completed")], (1, 1)),
    "twice": ([PAY, "on-hold", ours("processing"), "on-hold", ours("processing")], (1, 0)),
    "paid by staff": (["processing", "on-hold", ours("processing")], (1, 0)),
    "paid in silence": (["checkout-draft", PAY, "on-hold", ours("processing")], (1, 0)),
    "never processing": (["completed", "on-hold", ours("processing")], (1, 1)),
    "never completed": ([PAY, "on-hold", ours("completed")], (1, 1)),
    "never paid": (["on-hold", ours("processing")], (1, 0)),
    "by staff": ([PAY, "on-hold", "processing"], (2, 0)),
    "by staff, after ours": ([PAY, "on-hold", ours("processing"), "on-hold", "processing", "completed"], (2, 1)),
    "by another program": ([PAY, "on-hold", PAY | {"status": "processing"}], (2, 0)),
    "a new completion": ([PAY, "on-hold", AGAIN], (2, 0)),
}


@pytest.mark.parametrize("story", RELEASES)
def test_our_release_sends_only_emails_that_the_buyer_has_not_had(shop, story):
    updates, emails = RELEASES[story]
    assert told(shop, play(shop, shop.create(), *updates)) == emails


@pytest.mark.parametrize("story", ["back to processing", "back to completed", "paid in silence", "never completed"])
def test_so_it_is_for_an_order_that_was_paid_before_the_guard_came(shop, story):
    (*earlier, release), emails = RELEASES[story]
    order = play(shop, shop.create(), *earlier)
    shop.forget_what_the_guard_saw(order)
    assert told(shop, play(shop, order, release)) == emails


def test_a_batch_silences_only_our_release(shop):
    first, second = (play(shop, shop.create(), PAY, "on-hold") for _ in range(2))
    items = [{"id": first} | ours("processing"), {"id": second, "status": "processing"}]
    assert shop.api.post("orders/batch", {"update": items}).ok
    assert (told(shop, first), told(shop, second)) == ((1, 0), (2, 0))


def test_a_copy_has_not_had_the_emails_of_its_original(shop):
    copy = copy_of(shop, play(shop, shop.create(), PAY))
    assert told(shop, play(shop, copy, "checkout-draft", PAY, "on-hold", ours("processing"))) == (1, 0)


@pytest.mark.parametrize("paying", [PAY, {"set_paid": True}, "processing", "completed"], ids=str)
def test_the_total_is_recorded_when_the_order_is_paid(shop, paying):
    order = play(shop, shop.create(total="50.00", currency="CHF"), "on-hold", "pending")
    assert paid_total(shop, order) is None
    shop.reprice(order, "1054.7")
    assert paid_total(shop, play(shop, order, paying)) == "1054.70"
    assert sum(told(shop, order)) == 1


def test_edits_releases_and_the_same_payment_leave_the_total(shop):
    order = play(shop, shop.create(), PAY)
    shop.reprice(order, "35.00")
    play(shop, order, "on-hold", ours("processing"), "on-hold", "processing", "on-hold", AGAIN, "completed")
    assert (shop.order(order)["total"], paid_total(shop, order)) == ("35.00", "20.00")


def test_a_new_payment_records_the_total_anew(shop):
    order = play(shop, shop.create(), PAY, "failed")
    shop.reprice(order, "35.00")
    assert paid_total(shop, play(shop, order, PAY | {"transaction_id": "ch_2"})) == "35.00"


@pytest.mark.parametrize("paying", [PAY, "processing"], ids=str)
def test_a_copy_gets_its_own_total(shop, paying):
    copy = copy_of(shop, play(shop, shop.create(), PAY), total="9.90")
    assert paid_total(shop, play(shop, copy, paying)) == "9.90"


def test_so_does_a_copy_that_came_with_a_paid_date(shop):
    copy = play(shop, shop.create(), "processing", "pending")
    shop.reprice(copy, "9.90")
    assert paid_total(shop, play(shop, copy, {"set_paid": True})) == "9.90"


def test_without_the_guard_there_is_no_total_and_the_email_is_repeated(unguarded):
    order = play(unguarded, unguarded.create(), PAY, "on-hold", ours("processing"))
    assert (paid_total(unguarded, order), told(unguarded, order)) == (None, (2, 0))
