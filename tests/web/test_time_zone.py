"""People read the shop's own clock. Programs read UTC."""

import json
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from sidecar.engine.reconciler import wake_order
from sidecar.ledger import shop as profile
from sidecar.rules import times
from sidecar.views import status
from tests.shop import DAY, HOUR

WINTER, SUMMER = (datetime(2027, month, 15, 23, 30, tzinfo=UTC) for month in (1, 7))


def move(shop, name, hours):
    """The daily pass finds the new setting."""
    shop.store.time_zone, shop.store.utc_offset = name, hours * HOUR
    shop.clock.now += DAY
    shop.reconcile()


@pytest.mark.parametrize(
    ("name", "hours", "winter", "summer"),
    [
        ("Europe/Berlin", 1, "16 Jan 2027, 00:30 CET", "16 Jul 2027, 01:30 CEST"),
        ("America/Sao_Paulo", -3, "15 Jan 2027, 20:30 UTC-03", "15 Jul 2027, 20:30 UTC-03"),
        ("", 5.75, "16 Jan 2027, 05:15 UTC+05:45", "16 Jul 2027, 05:15 UTC+05:45"),
        ("", 0, "15 Jan 2027, 23:30 UTC", "15 Jul 2027, 23:30 UTC"),
        ("Mars/Olympus", -8, "15 Jan 2027, 15:30 UTC-08:00", "15 Jul 2027, 15:30 UTC-08:00"),
        ("../Europe", 99, "15 Jan 2027, 23:30 UTC", "15 Jul 2027, 23:30 UTC"),
    ],
)
def test_the_zone_is_read_from_the_store(shop, name, hours, winter, summer):
    move(shop, name, hours)
    zone = profile.zone(shop.ctx.ledger.read())
    assert (times.moment(WINTER, zone), times.moment(SUMMER, zone)) == (winter, summer)


def test_summer_time_changes_the_length_of_a_day():
    first, second = (times.midnight(date(2027, 3, day), ZoneInfo("Europe/Berlin")) for day in (28, 29))
    assert second - first == 23 * HOUR


def test_only_an_upgraded_database_asks_outside_the_daily_pass(shop):
    with shop.ctx.ledger.write() as db:
        db.execute("DELETE FROM state WHERE key = 'utc_offset'")
    before = len(shop.store.requests("GET", "^/$"))
    for _ in range(3):
        shop.clock.now += 300
        shop.reconcile()
    assert len(shop.store.requests("GET", "^/$")) == before + 1
    assert str(profile.zone(shop.ctx.ledger.read())) == "UTC+02:00"


def test_a_new_zone_rewords_a_case_and_does_not_reopen_it(shop, owner):
    move(shop, "Asia/Tokyo", 9)
    order, intent = shop.paid_order()
    shop.deliver()
    shop.stripe.open_dispute(intent)
    shop.deliver()
    [case] = shop.cases()
    tokyo, denver = (times.moment(case.deadline, ZoneInfo(name)) for name in ("Asia/Tokyo", "America/Denver"))
    assert tokyo.endswith("JST")
    for shown in (owner.read(f"/cases/{case.id}"), shop.run("cases").stdout, " ".join(shop.ctx.store.notes(order.id))):
        assert tokyo in shown
        assert "UTC" not in shown
    [listed] = json.loads(shop.run("cases", "--json").stdout)["cases"]
    assert listed["deadline"] == f"{datetime.fromtimestamp(case.deadline, UTC):%Y-%m-%dT%H:%M:%SZ}"

    shop.choose("dismiss")
    move(shop, "America/Denver", -7)
    with shop.ctx.ledger.write() as db:
        wake_order(shop.ctx, db, order.id)
    shop.settle()
    [row] = shop.rows("SELECT * FROM cases")
    assert (row["state"], row["fingerprint"]) == ("dismissed", case.fingerprint)
    assert denver in row["text"]


def test_takings_and_the_export_go_by_the_shops_day(shop, owner):
    move(shop, "Asia/Kathmandu", 5.75)
    midnight = times.midnight(date(2027, 1, 18), ZoneInfo("Asia/Kathmandu"))
    for at in (midnight - 60, midnight + 60, midnight + 120):
        shop.clock.now = at
        shop.paid_order()
        shop.deliver()
    days = status.status(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now).days
    assert [(day.day.day, day.paid, day.rescued) for day in days[-2:]] == [(17, 1, 1), (18, 2, 2)]
    assert len(owner.open("/changes.csv?from=2027-01-18&to=2027-01-18").text.splitlines()) == 1 + 2


def test_a_date_given_to_reconcile_is_the_shops_day(unstarted):
    made = {}
    for hour in (21, 22):  # the shop is two hours ahead, so its 2 March begins between these
        unstarted.clock.now = datetime(2026, 3, 1, hour, 30, tzinfo=UTC).timestamp()
        made[hour] = unstarted.paid_order()[0].id
    ran = unstarted.run("reconcile", "--dry-run", "--json", "--since", "2026-03-02", "--until", "2026-03-02")
    assert [finding["order_id"] for finding in json.loads(ran.stdout)["findings"]] == [made[22]]
