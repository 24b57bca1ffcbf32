import contextlib
import time
from datetime import UTC, datetime

import pytest

from sidecar.engine import commands
from sidecar.ops import alert_sender, alerts
from sidecar.views import weekly
from tests.fulfilment.conftest import sell
from tests.ops.test_alerts_and_health import Phone
from tests.processes import RealClock, until
from tests.shop import DAY, HOUR, MINUTE, Shop

WEEK = 7 * DAY
MONDAY = datetime(2027, 1, 18, 6, tzinfo=UTC).timestamp()  # 08:00 in the shop; its clock starts the Friday before


@pytest.fixture
def sent(unstarted, monkeypatch):
    """The summaries, as title and text."""
    messages = []

    def send(url, title, body):
        if "weekly summary" in title:
            messages.append((title.partition("summary: ")[2], body))
        return True

    monkeypatch.setattr(alert_sender, "send", send)
    unstarted.settings["alerts"] = {"urls": ["json://phone.test"]}
    unstarted.restart().reconcile()
    return messages


def run_at(shop, now):
    shop.clock.now = now
    shop.reconcile()
    weekly.queue_if_due(shop.ctx)
    while alerts.step(shop.ctx):
        pass


def test_a_healthy_shop_hears_so_on_monday_morning_with_the_figures_of_its_own_week(unstarted, sent):
    shop = unstarted
    shop.plugin.buy(shop.store.create_order("30.00").id)
    shop.stripe.refund(sell(shop)[1], 500)
    run_at(shop, shop.clock.now + HOUR)
    for minutes in (-1, 1):  # around the shop's midnight, which is Sunday in UTC
        shop.clock.now = MONDAY - 8 * HOUR + minutes * MINUTE
        shop.paid_order("7.00", "USD")
        shop.deliver()
    run_at(shop, MONDAY - MINUTE)
    assert sent == []
    run_at(shop, MONDAY + MINUTE)
    [(title, text)] = sent
    assert title == "All is well"
    assert text.split("\n\n")[1].splitlines() == [
        "11 Jan 2027 to 17 Jan 2027",
        "Paid, and verified with the gateway: 3 orders, 50.00 EUR and 7.00 USD.",
        "Of that, refunded: 5.00 EUR.",
        "Rescued, that is, marked paid by the sidecar: 2 orders, 20.00 EUR and 7.00 USD.",
    ]


def test_it_names_what_is_open_dismissed_uncollected_and_due(unstarted, sent):
    shop = unstarted
    shop.paid_order("11.00", status="cancelled")
    shop.deliver()
    shop.choose("dismiss")
    (edited, _), (disputed, intent) = shop.paid_order(), shop.paid_order("40.00")
    shop.deliver()
    shop.clock.now += HOUR
    shop.store.edit(edited.id, total="29.95")
    shop.stripe.open_dispute(intent)
    run_at(shop, MONDAY)
    [(title, text)] = sent
    assert title == "1 case needs you"
    for line in (
        "Open cases: 1, for 40.00 EUR.",
        "Dismissed but still wrong: 1, for 11.00 EUR.",
        "Not collected: 1, for 9.95 EUR.",
    ):
        assert line in text.splitlines()
    assert text.partition("The next deadlines:\n")[2].splitlines()[0].endswith(f"order {disputed.number}")


@pytest.mark.parametrize("trouble", ["dismissed", "paused", "store down"])
def test_all_is_not_well_just_because_no_case_is_open(unstarted, sent, trouble):
    shop = unstarted
    if trouble == "dismissed":
        shop.paid_order(status="cancelled")
        shop.deliver()
        shop.choose("dismiss")
    elif trouble == "paused":
        commands.pause(shop.ctx)
    shop.store.down = trouble == "store down"
    for hours in (0, 2):
        run_at(shop, MONDAY + hours * HOUR)
    [(title, text)] = sent
    assert "All is well" not in f"{title} {text}".lower()
    assert {"dismissed": "still wrong: 1", "paused": "is paused", "store down": "to the store broke"}[trouble] in text


def test_after_a_stop_it_waits_until_the_sidecar_has_caught_up(unstarted, sent):
    shop = unstarted
    shop.paid_order()
    shop.clock.now = MONDAY + DAY
    weekly.queue_if_due(shop.restart().ctx)
    shop.service.reconcile()
    weekly.queue_if_due(shop.ctx)
    run_at(shop, shop.clock.now + MINUTE)
    [(title, text)] = sent
    assert (title, "gateway: 1 order, 20.00 EUR" in text) == ("All is well", True)


@pytest.mark.parametrize(
    ("weeks", "told_of"),
    [
        ((0, 0, 0.5, 1, 1.9, 2), ["11 Jan", "18 Jan", "25 Jan"]),
        ((0, 4, 4), ["11 Jan", "8 Feb"]),
        ((0, 1, 0, -50, 1, 2), ["11 Jan", "18 Jan", "25 Jan"]),
        ((0, 2, 0, 1, 2), ["11 Jan", "25 Jan", "18 Jan", "25 Jan"]),
        ((0, 52, 0, 1), ["11 Jan", "10 Jan", "18 Jan"]),
    ],
    ids=["restarts", "a month off", "set back", "ahead by two weeks", "ahead by a year"],
)
def test_each_week_has_one_whatever_the_clock_does(unstarted, sent, weeks, told_of):
    for turn, week in enumerate(weeks):
        unstarted.clock.now = MONDAY + week * WEEK + turn
        unstarted.restart().service.reconcile()  # which also prunes
        run_at(unstarted, unstarted.clock.now + 2 * HOUR)
    assert [text.split("\n\n")[1].partition(" 202")[0] for _, text in sent] == told_of


def test_one_setting_turns_it_off(unstarted, sent):
    unstarted.settings["alerts"]["weekly_summary"] = False
    run_at(unstarted.restart(), MONDAY + 2 * HOUR)
    assert sent == []


@pytest.mark.parametrize("first", ["serve", "reconcile"])
def test_the_service_and_the_timer_each_send_it_and_never_both(tmp_path, first):
    with contextlib.closing(Shop(tmp_path, clock=RealClock())) as shop, Phone(shop.clock) as phone:
        shop.settings |= {"alerts": {"urls": [phone.url.replace("http", "json")]}, "reconcile": {"every_seconds": 1}}
        # A zone in which this Monday's morning is over, whenever the test runs.
        shop.store.utc_offset = 12 * HOUR * (1 if datetime.now(UTC).weekday() < 3 else -1)
        shop.clock.now = time.time() - 2 * WEEK
        shop.restart().reconcile()
        shop.stop()
        shop.clock.now = None
        if first == "serve":
            shop.serve()
            until(lambda: phone.titles, "the summary")
        for _ in range(1 + (first == "reconcile")):
            assert shop.run("reconcile").returncode == 0
        assert phone.titles == ["weekly summary: All is well"]
