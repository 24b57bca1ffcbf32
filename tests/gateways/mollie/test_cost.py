import contextlib

import pytest

from tests.gateways.mollie import costs
from tests.shop import Shop


@pytest.fixture
def shop(tmp_path):
    with contextlib.closing(Shop(tmp_path, stripe=False, sockets=False)) as shop:
        yield shop


@pytest.mark.slow
def test_the_daily_pass_takes_ten_requests_at_most_and_a_quiet_run_three(shop):
    daily, quiet = costs.daily_and_quiet(shop, 100)
    assert (daily <= 10, quiet) == (True, 3), daily


@pytest.mark.parametrize("webhooks", [True, False])
def test_a_backlog_takes_one_request_for_twenty_payments(shop, webhooks):
    assert costs.backlog(shop, 100, webhooks=webhooks) <= 5
