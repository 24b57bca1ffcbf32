import pytest
from werkzeug.security import generate_password_hash

from sidecar.demo.target import Target
from tests.dashboard.owner import PASSWORD, Owner

QUICK_HASH = generate_password_hash(PASSWORD, "pbkdf2:sha256:1")


@pytest.fixture
def world(unstarted):
    unstarted.settings["dashboard"] = {"password_hash": QUICK_HASH}
    unstarted.restart().reconcile()
    return unstarted


@pytest.fixture
def courier(world):
    with Target(world.clock) as target:
        world.settings["targets"] = {"courier": target.settings()}
        world.restart()
        yield target


@pytest.fixture
def owner(world):
    with Owner(world) as session:
        yield session
