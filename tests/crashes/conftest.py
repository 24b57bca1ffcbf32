import contextlib

import pytest

from tests.crashes.processes import Shop


@pytest.fixture
def shop(tmp_path):
    with contextlib.closing(Shop(tmp_path)) as shop:
        yield shop
