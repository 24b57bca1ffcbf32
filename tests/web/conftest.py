import pytest
from werkzeug.security import generate_password_hash

from sidecar.demo.target import Target
from tests.web.chromium import browser, page  # noqa: F401
from tests.web.owner import PASSWORD, Owner

QUICK_HASH = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


@pytest.fixture
def shop(unstarted):
    unstarted.settings["dashboard"] = {"password_hash": QUICK_HASH}
    unstarted.restart().reconcile()
    return unstarted


@pytest.fixture
def courier(shop):
    with Target(shop.clock) as target:
        shop.store.guard = True
        shop.settings["targets"] = {"courier": target.settings()}
        shop.restart()
        yield target


@pytest.fixture
def owner(shop):
    with Owner(shop) as session:
        yield session
