"""One folder per provider, with `settings.Settings`, `gateway.GATEWAY` and `setup.SETUP`. Each loads on first use."""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sidecar.gateways.base import Gateway, Setup
from sidecar.rules.order import Order
from sidecar.settings import Section

if TYPE_CHECKING:  # commands that only read start faster without requests
    from sidecar.runtime import Runtime


@functools.cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.parent.name for path in Path(__file__).parent.glob("*/settings.py")))


def settings(name: str) -> type[Section]:
    return cast("type[Section]", importlib.import_module(f"{__name__}.{name}.settings").Settings)


def setup(name: str) -> Setup[Gateway]:
    return cast("Setup[Gateway]", importlib.import_module(f"{__name__}.{name}.setup").SETUP)


def connect(name: str, section: Section, runtime: "Runtime") -> Gateway:
    return cast("Gateway", importlib.import_module(f"{__name__}.{name}.gateway").GATEWAY(section, runtime))


def _detaching(order: Order) -> dict[str, dict[str, Any]]:
    # Not through their Gateway classes: the libraries of gateways that are not in use would take 10 MB and more.
    plugins = {name: importlib.import_module(f"{__name__}.{name}.plugin") for name in names()}
    return {name: plugin.detach_meta(order) for name, plugin in plugins.items() if hasattr(plugin, "detach_meta")}


def claiming(order: Order) -> frozenset[str]:
    """The gateways whose plugins treat the order as theirs whoever is paid, configured or not."""
    return frozenset(name for name, meta in _detaching(order).items() if meta)


def detach_meta(order: Order, paid_through: str) -> dict[str, Any]:
    """Order meta that keeps every other gateway's plugin off the order, whether or not that gateway is configured."""
    others = (meta for name, meta in _detaching(order).items() if name != paid_through)
    return {key: value for meta in others for key, value in meta.items()}
