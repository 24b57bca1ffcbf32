"""The question at the end of a pause names every order whose money came, and the answer covers them all."""

import re
import time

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
    return [int(number) for number in re.findall(r"Order (\d+)", question)]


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


@pytest.mark.parametrize("shipped", ["unseen before the answer", "after the answer"])
def test_sending_does_not_cover_a_status_that_the_person_was_not_shown(start, target, shipped):
    [order] = pile_up(shop := start(), 1, 0, waited=HOUR)
    if shipped != "after the answer":
        shop.store.set_status(order.id, "completed")
    target.fail(503, times=None)
    commands.resume(shop.ctx)
    shop.wait(HOUR)
    shop.store.set_status(order.id, "completed")
    target.heal()
    shop.wait(HOUR)
    assert (target.parcels(order.id), shop.case_kinds()) == (0, ["parcel_in_doubt"])


@pytest.fixture
def mixed(unstarted, start):
    """Two orders that wait, two that staff completed, and a download that WooCommerce completed itself."""
    unstarted.settings["dashboard"] = {"password_hash": QUICK_HASH}
    unstarted.clock.now = time.time() - 70 * MINUTE  # so the pile is ready at the time by which commands go
    orders = pile_up(shop := start(), 4, 0)
    shop.plugin.buy((download := shop.store.create_order(virtual=True)).id)
    for order in orders[2:]:
        shop.store.set_status(order.id, "completed")
    shop.reconcile()
    shop.wait(HOUR)
    return [*orders, download]


def sent(shop, target, orders):
    shop.wait(HOUR)
    shop.reconcile()
    assert shop.cases() == []
    return [target.parcels(order.id) for order in orders]


def run(shop, *arguments, **options):
    return CliRunner().invoke(main, ["--config", str(shop.config_file()), *map(str, arguments)], **options)


def test_orders_completed_by_hand_are_shown_so_and_not_sent_by_default(unstarted, target, mixed, resume):
    statuses = re.findall(r"Order \d+ \(?(\w+)", resume("send"))
    assert [status.lower() for status in statuses] == ["processing"] * 2 + ["completed"] * 3
    assert sent(unstarted, target, mixed) == [1, 1, 0, 0, 1]


@pytest.mark.parametrize("way", ["options", "prompt", "dashboard"])
def test_each_order_can_be_chosen(unstarted, target, mixed, monkeypatch, way):
    if way == "options":
        run(unstarted, "resume", "--deliveries", "send", "--skip", mixed[1].id, "--send", mixed[2].id)
    elif way == "prompt":
        monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
        run(unstarted, "resume", input="choose\n\nn\ny\n\n\n")
    else:
        with Owner(unstarted) as person:
            page = person.submit(person.open("/"), "/resume")
            rows = re.findall(r'<select [^>]*?name="([^"]+)".*?<option value="(\w+)"', page.text, re.DOTALL)
            answers = {name: "skip" if place in (1, 3) else send for place, (name, send) in enumerate(rows)}
            assert page.text.count(" selected>") == 2
            person.submit(page, "/resume", deliveries="send", **answers)
    assert sent(unstarted, target, mixed) == [1, 0, 1, 0, 1]


def test_a_mistyped_order_leaves_the_pause_as_it_is(unstarted, mixed):
    result = run(unstarted, "resume", "--deliveries", "send", "--skip", 99)
    assert (result.exit_code, "Nothing waits for order 99" in result.output) == (2, True)
    assert unstarted.rows("SELECT 1 FROM state WHERE key = 'paused'")


@pytest.mark.parametrize("marked_paid", [True, False])
def test_a_skipped_parcel_can_be_sent_later(start, target, marked_paid):
    [order] = pile_up(shop := start(), int(marked_paid), int(not marked_paid))
    commands.resume(shop.ctx, skip_deliveries=True)
    assert (sent(shop, target, [order]), [note for note in order.api_notes if "Case" in note]) == ([0], [])
    [case] = re.findall(r"`woo-sidecar cases ACTION (\d+)` takes: .*send", run(shop, "order", order.id).output)
    commands.act(shop.ctx, int(case), "send")
    assert sent(shop, target, [order]) == [1]
