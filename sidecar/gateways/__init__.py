"""One folder per provider, with `settings.Settings`, `gateway.GATEWAY` and `setup.SETUP`. Each loads on first use."""

import functools
import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sidecar.gateways.base import Gateway, Setup, StoreReader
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


def _gateway(name: str) -> Any:
    return importlib.import_module(f"{__name__}.{name}.gateway").GATEWAY


def through_store(name: str) -> bool:
    return bool(_gateway(name).through_store)


def connect(name: str, section: Section, runtime: "Runtime", store: StoreReader | None = None) -> Gateway:
    return cast("Gateway", _gateway(name)(section, runtime, *([store] if through_store(name) else [])))


def _ask_plugins(question: str, order: Order) -> dict[str, Any]:
    # Not through their Gateway classes: the libraries of gateways that are not in use would take 10 MB and more.
    plugins = {name: importlib.import_module(f"{__name__}.{name}.plugin") for name in names()}
    return {name: getattr(plugin, question)(order) for name, plugin in plugins.items() if hasattr(plugin, question)}


def owner(order: Order) -> str:
    """The gateway whose payment method the order has, configured or not, or ""."""
    return next((name for name, meta in _ask_plugins("plugin_meta", order).items() if meta.owns), "")


def claiming(order: Order) -> frozenset[str]:
    """The gateways whose plugins treat the order as theirs whoever is paid, configured or not."""
    return frozenset(name for name, meta in _ask_plugins("detach_meta", order).items() if meta)


def detach_meta(order: Order, paid_through: str) -> dict[str, Any]:
    """Order meta that keeps every other gateway's plugin off the order, whether or not that gateway is configured.

    `disarm_meta` is for a plugin that does not claim the order, but would capture money when its status changes.
    """
    answers = (*_ask_plugins("detach_meta", order).items(), *_ask_plugins("disarm_meta", order).items())
    return {key: value for name, meta in answers if name != paid_through for key, value in meta.items()}
