"""Prints docs/reference/case-examples.md from what the examples showed."""

import inspect
import re
from dataclasses import dataclass
from pathlib import Path

from sidecar.rules.order import status_name

PATH = Path(__file__).parents[2] / "docs" / "reference" / "case-examples.md"
INTRODUCTION = """\
# An example of every case

A case is a problem that the sidecar puts in front of you, because it cannot safely settle it alone.
This page shows each kind of case in its own words, and how things end if you follow its advice.

- The **gateway** is the company that takes the payment, such as Stripe. Its **plugin** connects it to WooCommerce.
- A **target** is a service that the sidecar tells about paid orders. The shop on this page has one, named `courier`.
- Most cases have the buttons **Recheck** and **Dismiss**. Recheck looks at the order and its payments again.
  Dismiss puts the case away, and changes nothing in the store. Only a case's other buttons are listed here.
- Each table shows how things stand a day after your step. "Gateway holds" is what was paid, less refunds and lost
  disputes, and before fees. It includes money in a dispute that is not decided yet. "Parcels" counts every time that
  the courier was asked to ship the order, before the case too. "Emails" are those that the buyer got after the case
  opened.

The page is printed from the tests in `tests/cases/`, which run the real sidecar against stand-ins for the store, the
gateways and the courier. Ids are shortened. To print it again, run `python -m tests.cases`.
"""
_LONG_ID = re.compile(
    r"\b(?P<prefix>[a-z]{2,4})_[0-9A-Za-z]{10,}\b|\b[0-9a-f]{8}-[0-9a-f-]{27}\b|\b[0-9A-Z]{17}\b|\b[0-9a-f]{32,}\b"
)


@dataclass(frozen=True)
class Played:
    case: str
    row: str


def whole(examples):
    kinds = dict.fromkeys(example.kind for example in examples)
    parts = [INTRODUCTION, "".join(f"- [{kind.title}](#{kind.name})\n" for kind in kinds)]
    for kind in kinds:
        parts += [f"## {kind.name}\n", *(example.section() for example in examples if example.kind is kind)]
    return "\n".join(parts)


def section(example, ways):
    header = "| What you do | The case | Gateway holds | The store | Emails | Parcels |\n" + "| --- " * 6 + "|\n"
    title = f"### {example.title}\n\n" if example.title else ""
    rows = "".join(way.row for way in ways)
    return _with_short_ids(f"{title}{_one_line(example)}\n\n{ways[0].case}\n{header}{rows}")


def played(way, story):
    return Played(_case(story), _row(way, story.ending))


def _one_line(documented):
    return " ".join(inspect.getdoc(documented).split())


def _case(story):
    case = story.opened
    paragraphs = [f"**{case.title}**", case.text, f"**What to do:** {case.advice}"]
    paragraphs += [
        f"Button **{b.label}**. {b.effect}".strip() for b in case.buttons if b.choice not in ("recheck", "dismiss")
    ]
    before = "".join(
        f' Order {order.number} is {_status(order)}, and its row in wp-admin says "{order.packers_read}".'
        for order in story.orders_at_first
        if order.packers_read
    )
    quote = "\n>\n".join(f"> {paragraph}" for paragraph in paragraphs)
    return f"{quote}\n\nThe gateway holds {story.held_at_first:.2f}.{before}\n"


def _status(order):
    return f"*{status_name(order.status)}*" + (f" with {order.refunded:.2f} refunded" if order.refunded else "")


def _row(way, end):
    def each(say):
        if len(end.orders) == 1:
            return say(end.orders[0])
        return "<br>".join(f"{order.number}: {say(order)}" for order in end.orders) or "no order"

    cases = [_fate(end.case), *(f'Next case: "{other.title}". {_fate(other)}' for other in end.later_cases)]
    cells = (
        _one_line(way),
        "<br>".join(cases),
        f"{end.held:.2f}",
        each(lambda order: _status(order) + (f', "{order.packers_read}"' if order.packers_read else "")),
        each(lambda order: ", ".join(order.emails.split()).replace("_", " ") or "none"),
        each(lambda order: str(order.parcels)),
    )
    return f"| {' | '.join(cells)} |\n"


def _fate(case):
    return f"Closed: {case.outcome}" if case.state == "closed" else f"{case.state.capitalize()}."


def _with_short_ids(text):
    seen = {}

    def short(found):
        same_sort = seen.setdefault(prefix := found["prefix"] or "id", {})
        return f"{prefix}_{same_sort.setdefault(found[0], len(same_sort) + 1)}"

    return _LONG_ID.sub(short, text)
