"""What an installation brings with it."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_dependencies_are_exactly_what_the_product_imports():
    modules = {name for path in (ROOT / "sidecar").rglob("*.py") for name in imports(path)}
    providers = packages_distributions()
    imported = {
        provider.lower().replace("_", "-")
        for name in modules - sys.stdlib_module_names - {"sidecar"}
        for provider in providers.get(name, [name])
    }
    assert imported == {re.match(r"[\w-]+", line)[0] for line in PROJECT["project"]["dependencies"]}


def test_the_wheel_holds_no_stand_in_that_the_demo_does_not_load():
    assert PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"] == {"packages": ["sidecar"]}
    script = """import sys
from sidecar.demo import past, stage, stories
print(*(module.__file__ for name, module in sys.modules.items() if name.startswith("sidecar.demo")), sep="\\n")"""
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).splitlines()
    assert set(map(Path, loaded)) == set((ROOT / "sidecar" / "demo").rglob("*.py"))


def test_paying_an_order_loads_no_library_of_a_gateway_that_is_not_in_use():
    script = """import sys, types
from sidecar import gateways
gateways.detach_meta(types.SimpleNamespace(meta={}), "viva")
print(*{"stripe", "cryptography"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split() == []
