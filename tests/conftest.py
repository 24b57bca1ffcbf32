import contextlib
import gc
import os

import pytest
from hypothesis import settings

from sidecar.demo.target import Target
from tests import shortcuts, slow
from tests.shop import Shop

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` chooses among them
def pytest_collection_modifyitems(items):
    for item in filter(slow.is_slow, items):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    gc.freeze()  # or every full collection would walk through all the modules and tests


@pytest.fixture(autouse=True)
def _shortcuts(request, monkeypatch):
    """A slow test runs as the product does: every request crosses a socket, and every commit is synced."""
    shortcuts.copy_new_databases(monkeypatch)
    if not request.node.get_closest_marker("slow"):
        shortcuts.skip_syncing(monkeypatch)
        shortcuts.answer_in_process(monkeypatch)
        if request.path.parent.name != "web":  # those are about the server
            shortcuts.start_few_threads(monkeypatch)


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


@pytest.fixture
def target(unstarted):
    with Target(unstarted.clock) as target:
        yield target


@pytest.fixture
def start(unstarted, target):
    """Starts the sidecar with the target as `courier`, in a shop that has the plugin which targets need."""
    unstarted.store.guard = True

    def start(*, deduplicates_hours=0, **settings):
        target.deduplicates_hours = deduplicates_hours
        unstarted.settings["targets"] = {"courier": target.settings(**settings)}
        return unstarted.restart()

    return start
