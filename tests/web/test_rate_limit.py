import pytest

from sidecar.rate_limit import Limit, RateLimiter
from tests.shop import DAY, Clock


def test_a_burst_passes_and_then_one_at_each_interval():
    limiter = RateLimiter(clock := Clock(), Limit(3, 10))
    assert [limiter.take() for _ in range(5)] == [0, 0, 0, 10, 10]
    clock.now += 14
    assert [limiter.take(), limiter.take()] == [0, 6]
    clock.now += DAY
    assert [limiter.take() for _ in range(4)] == [0, 0, 0, 10]


def test_a_client_that_is_refused_uses_up_nothing_of_the_others_share():
    limiter = RateLimiter(Clock(), Limit(3, 1), per_client=Limit(2, 60))
    assert [limiter.take("eager") for _ in range(4)] == [0, 0, 60, 60]
    assert [limiter.take("second"), limiter.take("third")] == [0, 1]
    limiter.refund("second")
    assert limiter.take("third") == 0


def test_callers_that_reserve_are_spaced_out():
    limiter = RateLimiter(Clock(), Limit(4, 0.1))
    assert [limiter.reserve() for _ in range(7)] == pytest.approx([0, 0, 0, 0, 0.1, 0.2, 0.3])


def test_a_clock_that_is_set_back_neither_refills_nor_locks_out():
    limiter = RateLimiter(clock := Clock(), Limit(1, 10))
    limiter.take()
    clock.now -= DAY
    assert limiter.take() == 10
    clock.now += 10
    assert limiter.take() == 0
