"""One module per gateway, named as its folder in sidecar/gateways, with a subclass of base.Driver in DRIVER."""

import importlib
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem not in ("__init__", "base"))


def driver(name):
    return importlib.import_module(f"{__name__}.{name}").DRIVER


def able_to(*abilities):
    return [name for name in NAMES if driver(name).can(*abilities)]
