"""Writes the table of docs/configuration.md from the models: python -m tests.cli.reference"""

import json
from pathlib import Path

from sidecar import config

PAGE = Path(__file__).parents[2] / "docs" / "configuration.md"
MARK = "<!-- From here on, written by `python -m tests.cli.reference`. -->\n"
_BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}


def _row(name, field):
    value = json.dumps(field.default, default=str) if not field.is_required() else ""
    default = {"": "required", "null": "unset"}.get(value, f"`{value}`")
    bounds = [
        f"{word} {getattr(rule, b):g}" for rule in field.metadata for b, word in _BOUNDS.items() if hasattr(rule, b)
    ]
    limits = f" {', '.join(bounds).capitalize()}." if bounds else ""
    return f"| `{name}` | {default} | {field.description}{limits} |\n"


def page():
    rows = "".join(_row(*item) for item in config.settings_of(config.model()).items())
    return f"{PAGE.read_text().partition(MARK)[0]}{MARK}\n| Setting | Default | Meaning |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    PAGE.write_text(page())
