"""Each check runs on the stand-in, and on a real throw-away store if the environment names one.

WOO_TEST_URL, WOO_TEST_KEY and WOO_TEST_SECRET name it; it needs tests/real/probe.php to count effects.
WOO_TEST_READ_KEY and WOO_TEST_READ_SECRET add the check of a read-only key.
Set WOO_TEST_STORAGE=posts if the store does not use HPOS.
"""

import os

import pytest

from sidecar.demo.woo import Store
from tests.store.sites import RealSite, StandInSite

KINDS = ["stand-in", "real"] if os.environ.get("WOO_TEST_URL") else ["stand-in"]


@pytest.fixture(params=KINDS)
def site(request):
    if request.param == "real":
        yield RealSite(os.environ)
        return
    with Store() as store:
        yield StandInSite(store)


@pytest.fixture
def unguarded(site):
    return site.with_guard(False)


@pytest.fixture
def guarded(site):
    return site.with_guard(True)
