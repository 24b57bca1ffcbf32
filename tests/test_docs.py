"""Keeps the docs equal to the code. Run it as a module to rewrite the generated tables."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from sidecar.cases import CHOICES, KINDS
from sidecar.rules.transitions import REFUNDABLE, TABLE
from sidecar.views.verdict import LABELS, WITHOUT_A_VERDICT

ROOT = Path(__file__).parent.parent


def table(header, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def transition(row, following):
    """A row's relayed twin follows it in the table, and is shown as a mark."""
    target, twin = row.target, following if following and following.target.relay else None
    when = f"you chose *{CHOICES[row.choice].label}*, and {row.only_when}" if row.choice else row.only_when
    sources = ", ".join(row.sources).replace(", ".join(REFUNDABLE), "*after payment*")
    marks = " †" * target.renewals + " ‡" * bool(twin)
    return sources, target.name + marks, when


def case(kind):
    choices = ", ".join(f"`{choice}`" for choice in kind.choice_names())
    return f"{kind.title} ({choices})" if choices else kind.title


ROWS = [transition(row, following) for row, following in pairwise((*TABLE, None)) if not row.target.relay]
GENERATED = {
    "wp-admin.md": table(
        ("The column says", "Meaning"),
        ((label.text, label.meaning) for label in (*LABELS.values(), *WITHOUT_A_VERDICT)),
    ),
    "deciding.md": table(("From", "To", "Only when"), ROWS),
    "cases.md": table(
        ("Kind", "What happened, and your choices"),
        ((f"`{name}`", case(kind)) for name, kind in KINDS.items()),
    ),
}


def regenerated(name):
    text = (ROOT / "docs" / name).read_text()
    return re.sub(r"(<!-- \w+ -->\n).*?(<!-- end -->)", lambda m: m[1] + GENERATED[name] + m[2], text, flags=re.DOTALL)


@pytest.mark.parametrize("name", GENERATED)
def test_a_generated_table_is_up_to_date(name):
    assert GENERATED[name] in (ROOT / "docs" / name).read_text()


def test_every_link_leads_to_a_file_and_the_readme_lists_every_page():
    pages = list((ROOT / "docs").glob("*.md"))
    links = {
        page: {(page.parent / link).resolve() for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())}
        for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *pages)
    }
    assert [link for found in links.values() for link in found if not link.exists()] == []
    assert {page.resolve() for page in pages} <= links[ROOT / "README.md"]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_every_anchor_leads_to_a_heading(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", page.read_text())
    assert [(file, name) for file, name in links if name not in anchors(page.parent / (file or page.name))] == []


if __name__ == "__main__":
    for page in GENERATED:
        (ROOT / "docs" / page).write_text(regenerated(page))
