import contextlib
import os

import pytest
from hypothesis import settings

from tests.shop import Shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_settings_from_the_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("WOO_SIDECAR_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def unstarted(tmp_path):
    """A shop on which the sidecar has never run."""
    with contextlib.closing(Shop(tmp_path)) as shop:
        yield shop


@pytest.fixture
def shop(unstarted):
    return unstarted.restart()
