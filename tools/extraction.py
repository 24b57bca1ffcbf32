"""Finds the messages in the Python, the templates and the WordPress plugin."""

import ast
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from string import Formatter
from typing import NamedTuple

import jinja2
from jinja2 import nodes

ROOT = Path(__file__).parents[1]
# What each function's leading arguments are.
_OURS = {"say": ("message",), "say_as": ("context", "message"), "counted": ("message", "plural")}
_WORDPRESS = {"__": ("message",), "_x": ("message", "context"), "_n": ("message", "plural")}
_PHP_STRING = r"\s*'((?:[^'\\]|\\.)*)'\s*,"
_PHP_CALL = re.compile(rf"\b(?:esc_html|esc_attr)?(__|_x|_n)\((?:{_PHP_STRING}(?:{_PHP_STRING})?)?")
_COMMENT = re.compile(r"\s*(?:#|\{#|/\*)\s*translators: (.*?)\s*(?:#\}|\*/)?", re.IGNORECASE)


class Unreadable(Exception):
    """A call whose message could never be translated."""


class Found(NamedTuple):
    file: str
    message: str
    plural: str | None = None
    context: str | None = None
    comment: str = ""


class _Call(NamedTuple):
    line: int
    roles: Sequence[str]
    literals: Sequence[object]
    blanks: set[str | None] | None = None  # the keywords that it passes, where that can be told


def messages(root: Path = ROOT) -> Iterator[Found]:
    """A comment that begins with "Translators:", on the line above a call, goes with its message."""
    for pattern, read in (("sidecar/**/*.py", _python), ("sidecar/**/*.html", _template), ("wordpress/**/*.php", _php)):
        for path in sorted(root.glob(pattern)):
            source, file = path.read_text(), path.relative_to(root).as_posix()
            lines = ["", "", *source.splitlines()]
            for call in sorted(read(source), key=lambda call: call.line):
                comment = _COMMENT.fullmatch(lines[call.line])
                yield Found(file, **_parts(call, file), comment=comment[1] if comment else "")


def blanks(message: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(message) if name is not None}


def _parts(call: _Call, file: str) -> dict[str, str]:
    parts = {
        role: part for role, part in zip(call.roles, call.literals, strict=False) if isinstance(part, str) and part
    }
    if len(parts) < len(call.roles):
        raise Unreadable(f"{file}:{call.line}: the message is not a literal")
    if call.blanks is not None and None not in call.blanks:
        wanted = blanks(parts["message"] + parts.get("plural", "")) - ({"count"} if "plural" in parts else set())
        if missing := wanted - call.blanks:
            raise Unreadable(f"{file}:{call.line}: nothing fills {sorted(missing)}")
    return parts


def _python(source: str) -> Iterator[_Call]:
    if "wording" not in source:
        return
    everything = list(ast.walk(ast.parse(source)))
    # Commands have a `say` of their own, so a name counts only where it is imported from `wording`.
    names = {f"wording.{name}": name for name in _OURS} | {
        alias.asname or alias.name: alias.name
        for node in everything
        if isinstance(node, ast.ImportFrom) and node.module == "sidecar.wording"
        for alias in node.names
    }
    for node in everything:
        if isinstance(node, ast.Call) and (roles := _OURS.get(names.get(ast.unparse(node.func), ""))):
            literals = [argument.value if isinstance(argument, ast.Constant) else None for argument in node.args]
            yield _Call(node.lineno, roles, literals, {keyword.arg for keyword in node.keywords})


def _template(source: str) -> Iterator[_Call]:
    for node in jinja2.Environment().parse(source).find_all(nodes.Call):
        if isinstance(node.node, nodes.Name) and (roles := _OURS.get(node.node.name)):
            literals = [argument.value if isinstance(argument, nodes.Const) else None for argument in node.args]
            yield _Call(node.lineno, roles, literals, None if node.dyn_kwargs else {each.key for each in node.kwargs})


def _php(source: str) -> Iterator[_Call]:
    """It reads only single-quoted messages, which is WordPress's own style."""
    if description := re.search(r"^ \* Description: (.*)", source, re.MULTILINE):
        yield _Call(1, ("message",), [description[1]])
    for call in _PHP_CALL.finditer(source):
        literals = [part and re.sub(r"\\(['\\])", r"\1", part) for part in call.groups()[1:]]
        yield _Call(source.count("\n", 0, call.start()) + 1, _WORDPRESS[call[1]], literals)
