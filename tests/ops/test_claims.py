"""The sidecar goes back to a backup or a snapshot. The shop's journal knows what was sent and done since."""

import pytest

from sidecar.engine import commands
from sidecar.engine.refusal import NotPossible
from tests.engine.test_holds import EDGES, short_order
from tests.fulfilment.conftest import EVERYTHING, sell
from tests.ops.test_backups import catch_up, go_back, put_back, saved, snapshot
from tests.shop import DAY, HOUR

PAIR = ["order.held", "order.released"]
A_ROUND = ["dispute.opened", "order.held", "dispute.closed", "order.released"]


def edges(target, order):
    return [kind for kind in target.got(order.id) if kind in PAIR]


@pytest.mark.parametrize("heard", ["nothing", "of our hold", "of another's hold", "of both"])
@pytest.mark.parametrize("cause", ["dispute", "review"])
def test_a_hold_that_began_and_ended_since_the_backup_is_told_as_a_pair_or_not_at_all(start, target, heard, cause):
    shop = start(actions=EDGES)
    order, intent = sell(shop)
    path = saved(shop)
    doubt = shop.stripe.open_dispute(intent) if cause == "dispute" else shop.stripe.open_review(intent)
    if heard in ("of another's hold", "of both"):
        shop.store.set_status(order.id, "on-hold")
    if heard != "nothing":
        shop.deliver()
        shop.wait(HOUR)
    shop.stripe.win_dispute(doubt) if cause == "dispute" else shop.stripe.approve_review(intent)
    shop.store.set_status(order.id, "processing")
    if heard == "of both":
        shop.deliver()
    shop.clock.now += 60
    put_back(shop, path)
    assert (edges(target, order), shop.cases()) == ([] if heard == "nothing" else PAIR, [])


def test_no_release_is_sent_while_it_is_not_known_whether_the_hold_was_told(start, target):
    shop = start(actions=EDGES)
    order, intent = sell(shop)
    path = saved(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.store.set_status(order.id, "on-hold")
    target.lose_reply()
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.win_dispute(dispute)
    shop.store.set_status(order.id, "processing")
    shop.clock.now += 60
    put_back(shop, path)
    assert (edges(target, order), shop.case_kinds()) == (["order.held"], ["delivery_unknown"])
    shop.choose("sent")
    assert (edges(target, order), shop.cases()) == (PAIR, [])


def test_a_dispute_that_comes_and_goes_unseen_after_a_restore_is_no_question(start, target):
    shop = start(actions=EDGES)
    order, intent = sell(shop)
    put_back(shop, saved(shop))
    shop.stripe.win_dispute(shop.stripe.open_dispute(intent))
    shop.deliver()
    shop.wait(HOUR)
    assert (edges(target, order), shop.cases()) == ([], [])


def test_our_hold_is_still_ours_to_release(start, target):
    shop = start(actions=EDGES, lookup=True)
    order, intent = sell(shop)
    path = saved(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    put_back(shop, path)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, edges(target, order), shop.cases()) == ("processing", PAIR, [])


@pytest.mark.parametrize("completed", [False, True])
@pytest.mark.parametrize("ending", ["lifted", "accepted"])
def test_a_short_payment_that_a_person_let_pass_is_not_held_again(start, target, completed, ending):
    shop = start(actions=EDGES, lookup=True)
    path = saved(shop)
    order = short_order(shop, completed=completed)
    shop.choose("accept") if ending == "accepted" else shop.store.set_status(order.id, "processing")
    put_back(shop, path)
    if ending == "lifted":  # its parcel had not left yet
        assert shop.case_kinds() == ["shop_restored"]
        shop.choose("not_restored")
    assert (order.status, sorted(target.got(order.id)), shop.cases()) == ("processing", sorted(EDGES), [])


def test_our_hold_for_a_shortfall_that_has_been_made_good_is_not_taken_for_the_staffs(start, target):
    shop = start(actions=EDGES, lookup=True)
    path = saved(shop)
    order = short_order(shop, completed=True)
    shop.store.edit(order.id, total="10.00")
    put_back(shop, path)
    assert shop.case_kinds() == ["still_on_hold"]
    shop.choose("release")
    shop.choose("not_restored")
    assert (order.status, edges(target, order), shop.cases()) == ("processing", PAIR, [])


def test_a_release_that_is_seen_again_days_after_the_restore_is_not_sent_again(start, target):
    shop = start(actions=EDGES, lookup=True)
    order = short_order(shop, completed=False)
    path = saved(shop)
    shop.choose("accept")
    shop.store.down = True
    put_back(shop, path).wait(2 * DAY)
    shop.store.down = False
    shop.wait(HOUR)
    shop.reconcile()
    shop.wait(HOUR)
    assert (sorted(target.got(order.id)), shop.cases()) == (sorted(EDGES), [])


@pytest.mark.parametrize("first", ["left open", "dismissed"])
def test_a_question_about_a_parcel_that_was_answered_since_the_backup_sends_no_second(start, target, first):
    shop = start(lookup=True)
    order, _ = shop.paid_order()
    shop.store.set_status(order.id, "completed")
    shop.clock.now += HOUR
    shop.deliver()
    [question] = shop.cases()
    if first == "dismissed":
        shop.choose("dismiss")
    path = saved(shop)
    for choice in ("reopen", "send") if first == "dismissed" else ("send",):
        commands.act(shop.ctx, question.id, choice)
    shop.wait(HOUR)
    assert (question.kind, target.parcels(order.id)) == ("parcel_in_doubt", 1)
    assert put_back(shop, path).cases() == []
    with pytest.raises(NotPossible, match="journal shows that courier has"):
        commands.act(shop.ctx, question.id, "reopen")
    assert target.parcels(order.id) == 1


@pytest.mark.parametrize("known_before", [False, True])
def test_a_refund_whose_record_came_and_went_while_its_gateway_was_down_is_recorded_once(shop, known_before):
    order = shop.store.create_order()
    shop.plugin.buy(order.id)
    if known_before:
        shop.deliver()
        shop.wait(HOUR)
    record = shop.store.refund(order.id, "5.00")
    shop.stripe.down = True
    shop.reconcile()
    shop.wait(HOUR)
    shop.store.delete_refund(order.id, record.id)
    shop.wait(HOUR)
    shop.stripe.down = False
    shop.wait(HOUR)
    shop.reconcile()
    shop.wait(HOUR)
    assert ([(refund.amount, refund.moved_money) for refund in order.refunds], shop.cases()) == ([(5, False)], [])


@pytest.mark.parametrize("ending", ["its refund is recorded", "the rest is paid", "it is paid again in full"])
def test_a_shortfall_that_has_left_no_difference_still_gets_its_release(start, target, ending):
    shop = start(actions=EDGES, lookup=True)
    path = saved(shop)
    order, intent = shop.paid_order()
    shop.stripe.refund(intent, 500)
    shop.deliver()
    shop.wait(HOUR)
    target.down = True
    if ending == "its refund is recorded":
        shop.choose("accept")
    else:
        shop.stripe.pay(shop.payment(order, 500 if ending == "the rest is paid" else 2000))
        shop.deliver()
    assert (order.status, edges(target, order)) == ("processing", ["order.held"])
    target.down = False
    shop.clock.now += 60
    put_back(shop, path)
    [gap] = (case for case in shop.cases() if case.kind == "shop_restored")
    commands.act(shop.ctx, gap.id, "not_restored")
    shop.settle()
    assert (edges(target, order), target.parcels(order.id)) == (PAIR, 1)


@pytest.mark.parametrize(("guard", "kind", "amount"), [(True, "paid_twice", 10), (False, "wrong_amount", 20)])
def test_a_second_payment_on_an_order_that_was_edited_since_is_still_a_case(unstarted, guard, kind, amount):
    unstarted.store.guard = guard  # only the journal knows what the total was
    path = saved(shop := unstarted.restart())
    order, _ = shop.paid_order()
    shop.deliver()
    shop.clock.now += HOUR
    shop.stripe.pay(shop.payment(order))
    shop.store.edit(order.id, total="30.00")
    [case] = put_back(shop, path).cases()
    assert (case.kind, case.amount) == (kind, amount)


@pytest.mark.parametrize("guard", [False, True])
def test_a_hold_that_staff_placed_after_our_release_is_not_released_again(unstarted, guard):
    unstarted.store.guard = guard
    order, intent = sell(shop := unstarted.restart())
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    path = saved(shop)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    shop.store.set_status(order.id, "on-hold")
    put_back(shop, path)
    assert order.history == ["processing", "on-hold", "processing", "on-hold"]


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 48}, {"lookup": True}], ids=str)
def test_no_parcel_goes_twice_however_often_a_snapshot_is_put_back(start, target, safeguard):
    shop = start(**safeguard)
    orders = [sell(shop)[0]]
    target.fail(503)
    orders.append(sell(shop)[0])
    files = snapshot(shop)
    for _ in range(2):
        shop.wait(HOUR)
        orders.append(sell(shop)[0])
        shop.wait(HOUR)
        catch_up(go_back(shop, files))
        assert [target.parcels(order.id) for order in orders] == [1] * len(orders)
        assert shop.cases() == []
    assert target.parcels(sell(shop)[0].id) == 1


@pytest.mark.parametrize("taken", ["before", "while the write's reply is lost", "while the note waits"])
def test_a_snapshot_writes_no_note_twice(shop, taken):
    order, intent = shop.paid_order()
    if taken == "while the write's reply is lost":
        shop.store.lose_reply(method="POST|PUT", path=r"orders/(batch|\d+)$")
        shop.store.after(lambda _: shop.store.fail(500, method="GET"), method="POST|PUT", path=r"orders/(batch|\d+)$")
    elif taken == "while the note waits":
        shop.store.fail(500, method="POST", path="notes")
    if taken != "before":
        shop.deliver()
    files = snapshot(shop)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.wait(HOUR)
    notes = list(order.api_notes)
    catch_up(go_back(shop, files))
    assert (len(notes), order.api_notes) == (3, notes)


@pytest.mark.parametrize(("ending", "after"), [("lose", 0), ("lose", 3 * DAY), ("win", 3 * DAY)])
def test_a_dispute_reopened_since_the_backup_has_its_second_ending_told(start, target, ending, after):
    shop = start(actions=EVERYTHING, deduplicates_hours=24 * 30)
    order, intent = sell(shop)
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    path = saved(shop)
    shop.stripe.win_dispute(dispute)
    shop.deliver()
    shop.wait(HOUR)
    shop.stripe.get(dispute)["status"] = "needs_response"
    put_back(shop, path).wait(after)
    getattr(shop.stripe, f"{ending}_dispute")(dispute)
    shop.deliver()
    shop.wait(HOUR)
    assert target.got(order.id).count("dispute.closed") == 2


def test_nothing_leaves_until_it_is_claimed_but_orders_are_paid(start, target):
    shop = start()
    shop.store.fail(403, path="sidecar/claims", times=None)
    order, _ = sell(shop)
    shop.wait(4 * HOUR)
    assert (target.request_count, order.completions, shop.cases()) == (0, 1, [])
    assert "could not be claimed" in shop.outages()["target:courier"]
    shop.store.heal()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.cases(), shop.outages()) == (1, [], {})


def test_claims_cost_two_requests_a_delivery_and_none_in_a_quiet_run(start):
    sell(shop := start())
    shop.wait(HOUR)
    shop.store.reset_log()
    shop.restart().reconcile()
    assert shop.store.requests(path="sidecar/claims") == []
    for _ in range(3):
        sell(shop)
    assert len(shop.store.requests(path="sidecar/claims")) == 6


def test_a_shop_without_a_target_claims_nothing(unstarted):
    unstarted.store.guard = True
    order, _ = sell(shop := unstarted.restart())
    assert (order.completions, shop.store.requests(path="sidecar/claims")) == (1, [])


def test_a_store_that_is_slow_to_take_a_claim_loses_no_parcel(start, target):
    shop = start()
    shop.store.before(
        lambda request: setattr(shop.clock, "now", shop.clock.now + 11), path="sidecar/claims", times=None
    )
    order, _ = sell(shop)
    assert (target.parcels(order.id), shop.cases()) == (1, [])


@pytest.mark.parametrize("actions", [A_ROUND, PAIR, ["dispute.closed"]], ids=" ".join)
@pytest.mark.parametrize("backed_up", ["before the dispute", "while it was open", "once it was won"])
@pytest.mark.parametrize("restored", ["before it was seen to be back", "while it was back", "after its second end"])
def test_a_round_of_a_dispute_that_the_backup_missed_is_told_once(start, target, actions, backed_up, restored):
    shop = start(actions=actions)
    order, intent = sell(shop)
    backup = shop.folder / "saved.db"

    def hear():
        shop.deliver()
        shop.wait(HOUR)

    def reach(moment):
        if moment == backed_up:
            saved(shop)
        elif moment == restored:
            put_back(shop, backup)

    reach("before the dispute")
    dispute = shop.stripe.open_dispute(intent)
    hear()
    reach("while it was open")
    shop.stripe.win_dispute(dispute)
    hear()
    reach("once it was won")
    shop.stripe.get(dispute)["status"] = "needs_response"
    shop.stripe.emit("charge.dispute.updated", shop.stripe.get(dispute))
    reach("before it was seen to be back")
    hear()
    reach("while it was back")
    shop.stripe.win_dispute(dispute)
    hear()
    reach("after its second end")
    assert (target.got(order.id), shop.cases()) == (actions * 2, [])
    assert order.history == ["processing", *["on-hold", "processing"] * 2]


def test_the_sidecar_alone_is_restored_after_twenty_parcels_and_asks_nothing(start, target):
    path = saved(shop := start())
    orders = [shop.paid_order()[0] for _ in range(20)]
    shop.deliver()
    shop.wait(HOUR)
    before = [order.copy() for order in orders]
    put_back(shop, path)
    assert (target.request_count, [target.parcels(order.id) for order in orders]) == (20, [1] * 20)
    assert [(order.emails, order.api_notes) for order in orders] == [(old.emails, old.api_notes) for old in before]
    assert shop.rows("SELECT * FROM cases") == []
