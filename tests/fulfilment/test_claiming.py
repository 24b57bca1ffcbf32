"""A delivery is claimed in the shop's journal before it leaves, so that only one database can send it."""

import contextlib
import copy
import json
import time

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.engine import attaching, commands
from sidecar.ledger import work
from tests.fulfilment.conftest import sell
from tests.ops.test_alerts_and_health import phone, serve  # noqa: F401
from tests.shop import DAY, HOUR, MINUTE

CLAIMS = {"method": "POST", "path": "sidecar/claims"}
EMAILS = ["new_order", "customer_processing_order"]


def doctor(shop):
    """The texts of the faults that it finds. It reads the machine's clock, so the shop's must be near that."""
    result = CliRunner().invoke(main, ["--config", str(shop.config_file()), "doctor", "--json"])
    return " ".join(found["text"] for found in json.loads(result.stdout)["findings"] if found["level"] == "fault")


@pytest.fixture
def today(unstarted):
    unstarted.clock.now = time.time()


@contextlib.contextmanager
def second_sidecar(shop):
    """The same settings with a database of its own, as when a trial is left running."""
    other = copy.copy(shop)
    other.folder, other.engine, other._http = shop.folder / "trial", None, None
    other.folder.mkdir()
    try:
        yield other.restart()
    finally:
        other.stop()


@pytest.mark.slow
@pytest.mark.usefixtures("today")
def test_two_databases_send_one_parcel_for_each_order_and_doctor_names_the_other(start, target):
    shop, orders = start(), []
    assert "Another sidecar" not in doctor(shop)
    with second_sidecar(shop) as trial:
        for first, second in [(shop, trial), (trial, shop)] * 2 + [(shop, trial)]:
            orders.append(shop.paid_order()[0])
            events = shop.stripe.take_events()
            first.deliver(*events)
            second.deliver(*events)
        assert str(trial.folder / "sidecar.db") in doctor(shop)
        for each in (shop, trial):
            each.wait(HOUR)
            assert (each.cases(), each.rows("SELECT DISTINCT state FROM deliveries")) == ([], [{"state": "done"}])
    assert [(target.parcels(order.id), order.emails) for order in orders] == [(1, EMAILS)] * 5


def test_an_order_that_the_other_database_called_off_is_not_taken_to_be_going_ahead_again(start, target):
    shop = start(actions=["order.paid", "order.cancelled"])
    with second_sidecar(shop) as trial:
        order = shop.store.create_order("20.00")
        shop.stripe.pay(intent := shop.plugin.checkout(order.id))
        shop.plugin.finish(order.id)
        events = shop.stripe.take_events()
        for each in (shop, trial):
            each.deliver(*events)
            each.wait(10 * MINUTE)
        shop.stripe.refund(intent, 2000)
        shop.deliver()
        assert (order.status, target.got(order.id)) == ("processing", ["order.paid", "order.cancelled"])
        with trial.ctx.ledger.write() as db:
            work.wake(db, work.ORDERS, order.id, trial.ctx.now())
        trial.wait(1)
        assert trial.rows("SELECT kind FROM cases") == []


@pytest.mark.parametrize("winner_is_refused", [False, True])
def test_of_two_databases_that_have_both_checked_an_order_one_sends_it(start, target, winner_is_refused):
    shop = start()
    with second_sidecar(shop) as trial:
        order, _ = shop.paid_order()
        events = shop.stripe.take_events()
        target.fail(503, times=int(winner_is_refused))
        shop.store.before(lambda request: trial.deliver(*events), **CLAIMS)
        shop.deliver(*events)
        for each in (shop, trial):
            each.wait(HOUR)
            assert each.cases() == []
    assert (target.parcels(order.id), order.emails) == (1, EMAILS)


@pytest.mark.parametrize("safeguard", [{}, {"deduplicates_hours": 24}, {"lookup": True}], ids=str)
@pytest.mark.parametrize("arrived", [False, True])
def test_anothers_claim_that_stays_unconfirmed_for_five_minutes_is_an_unknown_outcome(
    start, target, safeguard, arrived
):
    shop = start(**safeguard)
    with second_sidecar(shop) as trial:
        target.lose_reply() if arrived else target.drop()
        order, _ = shop.paid_order()
        trial.deliver(*(events := shop.stripe.take_events()))
    target.reset_log()
    shop.deliver(*events)
    shop.wait(5 * MINUTE - 5)
    assert (target.request_count, shop.cases()) == (0, [])
    shop.wait(HOUR)
    assert shop.case_kinds() == ([] if safeguard else ["delivery_unknown"])
    if not safeguard:
        shop.choose("sent" if arrived else "send_again")
    assert (target.parcels(order.id), order.emails, shop.cases()) == (1, EMAILS, [])
    assert [claim["confirmed"] for claim in shop.store.journal.claims.values()] == [True]


@pytest.mark.parametrize("arrived", [False, True])
@pytest.mark.parametrize("seen", ["paid", "paid while paused", "only once cancelled"])
def test_an_order_that_is_cancelled_under_anothers_unconfirmed_claim_is_called_off_if_it_arrived(
    start, target, seen, arrived
):
    shop = start(actions=["order.paid", "order.cancelled"], lookup=True)
    with second_sidecar(shop) as trial:
        target.lose_reply() if arrived else target.drop()
        order, _ = shop.paid_order()
        trial.deliver(*(events := shop.stripe.take_events()))
    if seen == "paid while paused":
        commands.pause(shop.ctx)
    if seen != "only once cancelled":
        shop.deliver(*events)
    shop.store.set_status(order.id, "cancelled")
    shop.reconcile()
    if seen == "paid while paused":
        commands.resume(shop.ctx)
    shop.wait(HOUR)
    assert target.got(order.id) == (["order.paid", "order.cancelled"] if arrived else [])
    assert shop.case_kinds() == ["paid_after_cancel"]


def test_anothers_claim_that_was_taken_anew_does_not_renew_the_targets_memory(start, target):
    shop = start(deduplicates_hours=1)
    with second_sidecar(shop) as trial:
        target.lose_reply()
        order, _ = shop.paid_order()
        trial.deliver(*(events := shop.stripe.take_events()))
        target.fail(503, times=None)
        trial.wait(50 * MINUTE)
    target.heal()
    shop.clock.now += 15 * MINUTE
    shop.deliver(*events)
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (1, ["delivery_unknown"])


@pytest.mark.parametrize("lost", ["the claim", "the claim and its release", "the confirmation"])
@pytest.mark.parametrize("fault", ["lose_reply", "drop"])
def test_a_claim_whose_reply_is_lost_costs_no_parcel_and_no_question(start, target, fault, lost):
    shop = start()
    getattr(shop.store, fault)(**CLAIMS, skip=lost == "the confirmation", times=1 + lost.endswith("release"))
    order, _ = sell(shop)
    shop.wait(HOUR)
    assert (target.request_count, target.parcels(order.id), order.emails) == (1, 1, EMAILS)
    assert (shop.cases(), shop.outages()) == ([], {})
    assert [claim["confirmed"] for claim in shop.store.journal.claims.values()] == [True]


@pytest.mark.parametrize("database", ["kept", "new"])
@pytest.mark.parametrize(("choice", "parcels"), [("dismiss", 1), ("send", 2)])
def test_a_sent_order_that_is_deleted_and_imported_is_not_sent_again_unasked(start, target, database, choice, parcels):
    shop = start()
    with second_sidecar(shop) as trial:
        old, intent = sell(shop if database == "kept" else trial)
    shop.store.delete(old.id)
    fields = {name: getattr(old, name) for name in ("key", "transaction_id", "meta", "date_paid")}
    new = shop.store.create_order(status="processing", **fields)
    shop.clock.now += MINUTE
    shop.reconcile()
    if database == "kept":
        attaching.detach(shop.ctx, intent)
    shop.wait(HOUR)
    shop.reconcile()
    if database == "kept":
        [deleted] = [case for case in shop.cases() if case.kind == "details_changed"]
        commands.act(shop.ctx, deleted.id, "dismiss")
    assert (len(target.accepted), shop.case_kinds()) == (1, ["parcel_in_doubt"])
    shop.choose(choice)
    assert (len(target.accepted), target.parcels(new.id), shop.cases()) == (parcels, parcels - 1, [])


def test_parcels_leave_a_store_that_takes_six_seconds_a_request(start, target):
    shop = start(include_order=True)
    orders = [shop.paid_order()[0] for _ in range(3)]
    shop.store.before(lambda request: setattr(shop.clock, "now", shop.clock.now + 6), times=None)
    began = shop.clock.now
    shop.deliver()
    assert [(target.parcels(order.id), order.emails) for order in orders] == [(1, EMAILS)] * 3
    assert (target.accepted[-1].at - began < 150, shop.cases(), shop.outages()) == (True, [], {})


@pytest.mark.slow
@pytest.mark.usefixtures("today")
@pytest.mark.parametrize("plugin", [None, "1.2.0"])
def test_without_the_journal_parcels_wait_and_the_owner_is_told_why(unstarted, start, target, phone, plugin):  # noqa: F811
    store, current = unstarted.store, unstarted.store.guard_header
    store.guard, store.guard_header = bool(plugin), plugin or current
    shop = start()
    orders = [sell(shop)[0] for _ in range(2)]
    assert "nothing is sent to your targets: courier" in doctor(shop)
    serve(shop, 4 * HOUR, step=2 * HOUR)
    assert (target.request_count, [order.emails for order in orders], shop.cases()) == (0, [EMAILS] * 2, [])
    assert "Deliveries need the woo-sidecar plugin" in phone.messages[0]["message"]
    store.guard, store.guard_header = True, current
    shop.wait(15 * MINUTE)
    assert [(target.parcels(order.id), order.emails) for order in orders] == [(1, EMAILS)] * 2
    assert (shop.cases(), shop.outages()) == ([], {})


@pytest.mark.slow
@pytest.mark.usefixtures("today")
def test_while_the_journals_tables_are_missing_orders_are_paid_and_parcels_wait(start, target):
    sent, _ = sell(shop := start())
    shop.store.journal.broken = True
    order, _ = sell(shop)
    assert "journal" in doctor(shop)
    shop.wait(4 * HOUR)
    shop.reconcile()
    assert (target.parcels(order.id), order.emails, shop.cases()) == (0, EMAILS, [])
    assert "cannot read its journal" in shop.outages()["target:courier"]
    shop.store.journal = type(shop.store.journal)()  # made anew, and empty
    shop.wait(15 * MINUTE)
    assert (target.parcels(sent.id), target.parcels(order.id), shop.cases(), shop.outages()) == (1, 1, [], {})


def test_a_store_that_is_restored_alone_gets_its_claims_back_and_nothing_is_sent_again(start, target):
    shop = start()
    orders = [shop.store.create_order() for _ in range(3)]
    backup = shop.store.snapshot()
    for order in orders:
        shop.stripe.pay(shop.payment(order))
    shop.deliver()
    shop.reconcile()
    shop.wait(HOUR)
    shop.store.restore(backup)
    shop.wait(DAY)
    shop.reconcile()
    shop.wait(HOUR)
    restored = [shop.store.order(order.id) for order in orders]
    assert [(o.status, o.emails, target.parcels(o.id)) for o in restored] == [("processing", EMAILS, 1)] * 3
    assert (shop.cases(), [claim["confirmed"] for claim in shop.store.journal.claims.values()]) == ([], [True] * 3)
