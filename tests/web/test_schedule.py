"""The real scheduler. It goes by the machine's clock, so these tests read and move the time of its next run."""

from datetime import UTC, datetime, timedelta

import pytest
from apscheduler.events import EVENT_JOB_ERROR, EVENT_JOB_EXECUTED

from tests.processes import until
from tests.shop import DAY, MINUTE


@pytest.fixture
def runs(shop, monkeypatch):
    """Counts the reconciliations that the running service has finished."""
    monkeypatch.setattr("sidecar.engine.service._LOOK_OUT_EVERY", 0.05)
    finished = []
    scheduler = shop.service.schedule.scheduler
    scheduler.add_listener(lambda run: finished.append(run.job_id), EVENT_JOB_EXECUTED | EVENT_JOB_ERROR)
    yield lambda: finished.count(shop.service.jobs["reconcile"].id)
    shop.service.stop()


@pytest.mark.parametrize(("down_for", "minutes"), [(None, 10), (5 * MINUTE, 1), (DAY, 10)])
def test_it_reconciles_at_the_start_and_comes_back_early_only_after_a_blip(shop, runs, down_for, minutes):
    shop.clock.now += down_for or 0
    shop.stripe.down = bool(down_for)
    shop.service.start()
    until(runs, "the first reconciliation")
    wait = shop.service.jobs["reconcile"].next_run_time - datetime.now(UTC)
    assert round(wait / timedelta(minutes=1)) == minutes


def test_a_clock_that_is_set_back_does_not_stop_the_schedule(shop, runs):
    shop.service.start()
    until(runs, "the first reconciliation")
    order, _ = shop.paid_order()
    shop.service.jobs["reconcile"].modify(next_run_time=datetime.now(UTC) + timedelta(days=1))
    shop.clock.now += 2  # the service sees a jump either way
    until(lambda: order.status == "processing", "polling to find the payment")
