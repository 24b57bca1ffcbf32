"""Keeps the docs equal to the code. Run it as a module to rewrite the generated parts."""

import json
import re
import shlex
from itertools import pairwise
from pathlib import Path
from typing import get_args

import click
import pytest

from sidecar import config
from sidecar.cases import CHOICES, KINDS
from sidecar.cli import COMMANDS, main
from sidecar.ledger import deliveries
from sidecar.rules.transitions import REFUNDABLE, TABLE
from sidecar.views.verdict import LABELS, WITHOUT_A_VERDICT

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.rglob("*.md")])
BOUNDS = {"ge": "at least", "gt": "over", "le": "at most", "lt": "under"}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def labels():
    rows = ((label.text, label.meaning) for label in (*LABELS.values(), *WITHOUT_A_VERDICT))
    return table(("The column says", "Meaning"), rows)


def transition(row, following):
    """A row's relayed twin follows it in the table, and is shown as a mark."""
    target, twin = row.target, following if following and following.target.relay else None
    when = f"you chose *{CHOICES[row.choice].label}*, and {row.only_when}" if row.choice else row.only_when
    sources = ", ".join(row.sources).replace(", ".join(REFUNDABLE), "*after payment*")
    marks = " †" * target.renewals + " ‡" * bool(twin)
    return sources, target.name + marks, when


def transitions():
    rows = (transition(row, following) for row, following in pairwise((*TABLE, None)) if not row.target.relay)
    return table(("From", "To", "Only when"), rows)


def kinds():
    rows = (
        (
            f"[{kind.title}](case-examples.md#{name})<br>`{name}`",
            kind.advice,
            "<br>".join(choice.label for choice in kind.choices),
        )
        for name, kind in KINDS.items()
    )
    return table(("Case", "What to do", "Its own choices"), rows)


def choices():
    rows = ((choice.label, f"`{name}`", choice.effect) for name, choice in CHOICES.items())
    return table(("Button", "In commands", "Before you choose it"), rows)


def commands():
    return table(("Command", "What it does"), ((f"`{name}`", summary) for name, (_, summary) in COMMANDS.items()))


def setting(name, field):
    value = "" if field.is_required() else json.dumps(field.default, default=str)
    default = {"": "required", "null": "unset"}.get(value, f"`{value}`")
    bounds = [
        f"{word} {getattr(rule, bound):g}"
        for rule in field.metadata
        for bound, word in BOUNDS.items()
        if hasattr(rule, bound)
    ]
    limits = f" {', '.join(bounds).capitalize()}." if bounds else ""
    return f"`{name}`", default, field.description + limits


def settings():
    rows = (setting(name, field) for name, field in config.settings_of(config.model()).items())
    return table(("Setting", "Default", "Meaning"), rows)


def states():
    moves = (
        f"{source} --> {target}: {name}"
        for name, (sources, target) in deliveries.TRANSITIONS.items()
        for source in sources
    )
    return "```mermaid\nstateDiagram-v2\n" + "".join(f"    {line}\n" for line in ("[*] --> waiting", *moves)) + "```\n"


# Each function writes the lines between `<!-- its name -->` and `<!-- end -->`.
GENERATED = {
    labels: "wp-admin.md",
    transitions: "reference/deciding.md",
    kinds: "reference/kinds.md",
    choices: "reference/kinds.md",
    commands: "reference/commands.md",
    settings: "reference/settings.md",
    states: "reference/deliveries.md",
}


def regenerated(part):
    before, mark, rest = (DOCS / GENERATED[part]).read_text().partition(f"<!-- {part.__name__} -->\n")
    return before + mark + part() + rest[rest.index("<!-- end -->") :]


@pytest.mark.parametrize("part", GENERATED)
def test_a_generated_part_is_up_to_date(part):
    assert (DOCS / GENERATED[part]).read_text() == regenerated(part), "run: python -m tests.test_docs"


def test_every_state_of_a_delivery_is_explained():
    explained = (DOCS / GENERATED[states]).read_text().partition("## States of a delivery")[2]
    assert sorted(re.findall(r"(?m)^\| `(\w+)` \| \w.+ \|$", explained)) == sorted(get_args(deliveries.State))


def test_the_smallest_config_loads(tmp_path):
    example = re.search(r"```toml\n(.*?)```", (DOCS / GENERATED[settings]).read_text(), re.DOTALL)[1]
    (path := tmp_path / "sidecar.toml").write_text(example)
    assert list(config.load(path).gateways) == ["stripe"]


def links(page):
    """The file and the anchor of each link that stays within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())
    return [((page.parent / (file or page.name)).resolve(), anchor) for file, anchor in found]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    assert {page.resolve() for page in PAGES if page != readme} <= {file for file, _ in links(readme)}


def unknown_words(line):
    """The command and the options in a command line that the program does not have."""
    words = shlex.split(re.sub(r"^--(shop|config) \S+", "", line), comments=True)
    if not (command := main.get_command(click.Context(main), words[0])):
        return words[:1]
    options = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return [word for word in words if word.startswith("--") and word not in {*options, "--help"}]


@each_page
def test_every_command_that_is_shown_exists(page):
    text = page.read_text()
    code = [*re.findall(r"`([^`\n]+)`", text), *"".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL)).splitlines()]
    lines = [found[1] for line in code if (found := re.match(r" *(?:sudo )?(?:\.venv/bin/)?woo-sidecar (.+)", line))]
    assert [word for line in lines for word in unknown_words(line)] == []


if __name__ == "__main__":
    for generated, name in GENERATED.items():
        (DOCS / name).write_text(regenerated(generated))
