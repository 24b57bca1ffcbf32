"""One folder per provider. Each has `settings.Settings`, `gateway.connect` and `setup.SETUP`."""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from sidecar.gateways.base import Gateway, Setup
    from sidecar.settings import Section
    from sidecar.wire import Wire


@functools.cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in Path(__file__).parent.glob("*/settings.py")))


def settings(name: str) -> "type[Section]":
    return cast("type[Section]", importlib.import_module(f"{__name__}.{name}.settings").Settings)


def connect(name: str, section: "Section", wire: "Wire") -> "Gateway":
    """Makes no request."""
    return cast("Gateway", importlib.import_module(f"{__name__}.{name}.gateway").connect(section, wire))


def setup(name: str) -> "Setup":
    return cast("Setup", importlib.import_module(f"{__name__}.{name}.setup").SETUP)
