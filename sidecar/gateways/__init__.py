"""One folder per provider. Each has `settings.Settings`, `gateway.connect`, a `plugin` module and `setup.SETUP`."""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from sidecar.gateways.base import Gateway, Setup
    from sidecar.rules.order import Order
    from sidecar.runtime import Runtime
    from sidecar.settings import Section


@functools.cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in Path(__file__).parent.glob("*/settings.py")))


def settings(name: str) -> "type[Section]":
    return cast("type[Section]", importlib.import_module(f"{__name__}.{name}.settings").Settings)


def connect(name: str, section: "Section", runtime: "Runtime") -> "Gateway":
    """Makes no request."""
    return cast("Gateway", importlib.import_module(f"{__name__}.{name}.gateway").connect(section, runtime))


def detach_meta(order: "Order", taker: str) -> dict[str, Any]:
    """Order meta that keeps the other plugins off an order that `taker` has paid, be they in the config or not."""
    plugins = (importlib.import_module(f"{__name__}.{name}.plugin") for name in names() if name != taker)
    return {k: v for plugin in plugins if hasattr(plugin, "detach_meta") for k, v in plugin.detach_meta(order).items()}


def setup(name: str) -> "Setup":
    return cast("Setup", importlib.import_module(f"{__name__}.{name}.setup").SETUP)
