"""The question at the end of a pause names every order whose money came, and the answer covers them all."""

import re

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.engine import commands
from tests.shop import DAY, HOUR, MINUTE
from tests.web.conftest import QUICK_HASH
from tests.web.owner import Owner, text


def pile_up(shop, completed, missed, *, waited=10 * MINUTE):
    commands.pause(shop.ctx)
    orders = [shop.store.create_order() for _ in range(completed + missed)]
    for order in orders[:completed]:
        shop.plugin.buy(order.id)
    for order in orders[completed:]:
        shop.stripe.pay(shop.plugin.checkout(order.id))
    shop.deliver()
    shop.wait(waited)
    return orders


def named(question):
    return [int(number) for number in re.search(r"for \d+ orders?: ([\d, ]+)\.", question)[1].split(", ")]


@pytest.fixture(params=["command", "dashboard"])
def resume(request, start, unstarted):
    """Starts the shop. `resume(answer)` gives the question that it answered."""
    unstarted.settings["dashboard"] = {"password_hash": QUICK_HASH}
    start()

    def on_the_dashboard(answer):
        with Owner(unstarted) as person:
            question = person.submit(person.open("/"), "/resume")
            person.submit(question, "/resume", deliveries=answer)
        return text(question)

    def by_command(answer):
        arguments = ["--config", str(unstarted.config_file()), "resume"]
        asked = CliRunner().invoke(main, arguments)
        assert (asked.exit_code, CliRunner().invoke(main, [*arguments, "--deliveries", answer]).exit_code) == (2, 0)
        return asked.output

    return by_command if request.param == "command" else on_the_dashboard


@pytest.mark.parametrize(("answer", "parcels"), [("skip", 0), ("send", 1)])
@pytest.mark.parametrize(("completed", "waited"), [(2, 10 * MINUTE), (0, 10 * MINUTE), (0, 10), (2, 10)])
def test_the_answer_covers_orders_not_yet_marked_paid(unstarted, target, resume, completed, waited, answer, parcels):
    shop, orders = unstarted, pile_up(unstarted, completed, 3, waited=waited)
    assert named(resume(answer)) == [order.id for order in orders]
    shop.wait(DAY)
    shop.reconcile()
    assert [(order.completions, target.parcels(order.id)) for order in orders] == [(1, parcels)] * len(orders)
    later, _ = shop.paid_order()
    shop.deliver()
    assert (target.parcels(later.id), shop.cases()) == (1, [])


@pytest.mark.parametrize("plugin_hears", [False, True])
def test_money_that_came_during_a_skipped_pause_and_is_seen_after_it_is_asked_about(
    unstarted, start, target, plugin_hears
):
    paypal = unstarted.add_driver("paypal")
    shop, order = start(), unstarted.store.create_order(payment_method="")
    paypal.pay(payment := paypal.checkout(order, way="delayed"))
    shop.clock.now += 4 * HOUR
    shop.reconcile()
    commands.pause(shop.ctx)
    shop.wait(HOUR)
    paypal.take_events()
    paypal.capture(payment)
    for event in paypal.take_events() if plugin_hears else ():
        paypal.plugin_hears(event)
    shop.clock.now += 60
    commands.resume(shop.ctx, skip_deliveries=True)
    shop.clock.now += 60
    commands.recheck(shop.ctx, order.id)
    shop.wait(HOUR)
    assert (order.status, target.accepted, shop.case_kinds()) == ("processing", [], ["parcel_in_doubt"])


@pytest.mark.parametrize(("answer", "cases"), [("skip", []), ("send", ["parcel_in_doubt"])])
def test_an_order_in_a_custom_status_with_no_paid_date_is_named_and_not_shipped_twice(
    unstarted, target, resume, answer, cases
):
    shop = unstarted
    [order] = pile_up(shop, 0, 1)
    shop.store.set_status(order.id, "shipped")
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.date_paid, shop.case_kinds()) == (None, ["paid_but_not_placed"])
    question = resume(answer)
    assert (named(question), f"Nothing is sent for {order.id} until" in question) == ([order.id], True)
    shop.store.set_status(order.id, "completed")
    shop.reconcile()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (0, cases)


def test_orders_with_nothing_to_ship_are_not_named(unstarted, resume):
    shop = unstarted
    shop.paid_order()
    shop.deliver()
    [order] = pile_up(shop, 0, 1)
    shop.plugin.checkout(shop.store.create_order().id)
    shop.stripe.start_debit(shop.payment(shop.store.create_order()))
    shop.stripe.pay(shop.payment(shop.store.create_order(), 1))
    shop.stripe.refund(shop.paid_order()[1], 2000)
    shop.store.set_status(shop.paid_order()[0].id, "cancelled")
    shop.deliver()
    shop.wait(HOUR)
    assert named(resume("skip")) == [order.id]


@pytest.mark.parametrize("shipped", ["before the answer", "after the answer"])
def test_sending_covers_what_staff_did_before_the_answer_and_no_more(start, target, shipped):
    [order] = pile_up(shop := start(), 1, 0, waited=HOUR)
    if shipped == "before the answer":
        shop.store.set_status(order.id, "completed")
    target.fail(503, times=None)
    commands.resume(shop.ctx)
    shop.wait(HOUR)
    shop.store.set_status(order.id, "completed")
    target.heal()
    shop.wait(HOUR)
    expected = (1, []) if shipped == "before the answer" else (0, ["parcel_in_doubt"])
    assert (target.parcels(order.id), shop.case_kinds()) == expected
