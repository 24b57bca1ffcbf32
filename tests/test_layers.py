"""The shape of the source: which package may import which, and who may name a provider."""

import ast
import re
from pathlib import Path

import sidecar
from sidecar import gateways
from sidecar.cases import KINDS

PACKAGE = Path(sidecar.__file__).parent
# From the top. A part imports only from the rows below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"demo", "setup", "shops"},
    {"web"},
    {"statement"},
    {"views"},
    {"engine"},
    {"fulfilment"},
    {"ops"},
    {"context"},
    {"store"},
    {"config"},
    {"gateways"},
    {"ledger"},
    {"clock"},
    {"export", "heap", "logs", "passwords", "rate_limit", "runtime", "settings"},
    {"cases"},
    {"rules", "errors", "http_session", "layout", "plugin", "__init__"},
    {"language"},
    {"wording"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def imports(path):
    """Each import of the sidecar's own as the names below `sidecar`, those inside functions too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            package = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            names = [".".join(filter(None, (*package, node.module, alias.name))) for alias in node.names]
        else:
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        yield from (name.split(".")[1:] for name in names if name.startswith("sidecar."))


def part_of(path):
    return path.relative_to(PACKAGE).parts[0].removesuffix(".py")


def test_every_part_has_a_layer():
    assert {part_of(path) for path in PACKAGE.rglob("*.py")} == DEPTH.keys()


def test_imports_point_down():
    edges = {(path, names[0]) for path in PACKAGE.rglob("*.py") for names in imports(path)}
    assert ("engine", "rules") in {(part_of(path), target) for path, target in edges}
    upward = [
        f"{path.relative_to(PACKAGE)} imports {target}"
        for path, target in edges
        if target != (part := part_of(path))
        and (DEPTH[target] <= DEPTH[part] or (part, target) == ("store", "gateways"))
    ]
    assert sorted(set(upward)) == ["rules/decide.py imports cases"]  # it asks each kind, and the kinds read the rules


def test_no_gateway_imports_another():
    for name in gateways.names():
        modules = [names for path in (PACKAGE / "gateways" / name).glob("*.py") for names in imports(path)]
        # WooPayments is Stripe underneath.
        shared = (["stripe", "snapshot"], ["stripe", "units"]) if name == "woopayments" else ()
        used = {names[1] for names in modules if names[0] == "gateways" and names[1:3] not in shared}
        assert used & {*gateways.names()} == {name}


def test_only_the_gateways_and_the_demo_name_a_provider():
    named = re.compile("|".join(gateways.names()), re.IGNORECASE)
    sources = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".sql", ".html", ".js", ".css")]
    naming = {path.relative_to(PACKAGE).parts[:2] for path in sources if named.search(path.read_text())}
    allowed = {("cli", "demo.py"), *(("gateways", name) for name in (*gateways.names(), "method_names.py"))}
    assert {place for place in naming if place[0] != "demo"} == allowed


def test_only_its_declaration_spells_a_kind_of_case():
    # These are also the words for what the cases are about: a dispute, a buyer's reason for one, the timeline.
    names = KINDS.keys() - {"dispute", "review", "history", "paid_twice", "wrong_amount"}
    spelt = re.compile(f"[\"']({'|'.join(names)})[\"']")
    sources = [
        path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html") and "migrations" not in path.parts
    ]
    found = [(name, path.parent.name) for path in sources for name in spelt.findall(path.read_text())]
    assert sorted(found) == sorted((name, "cases") for name in names)
