import contextlib

import pytest

from tests.crashes.processes import Shop


@pytest.fixture
def served(tmp_path):
    with contextlib.closing(Shop(tmp_path)) as served:
        yield served
