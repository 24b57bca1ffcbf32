"""Every kind has an example, every button is pressed in one, and the page shows them as they are."""

import inspect
import re

import pytest

from sidecar.cases import KINDS
from tests.cases import page
from tests.cases.example import examples

EXAMPLES = examples()
STALE = "Print the page again with `python -m tests.cases`, and read what has changed."


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_a_kind_has_examples_in_its_own_test_file_that_take_each_of_its_choices(kind):
    own = [example for example in EXAMPLES if example.kind is kind]
    assert {example.__module__ for example in own} == {kind.__module__.replace("sidecar.cases.", "tests.cases.test_")}
    assert all(example.ways_out() for example in own)
    steps = "".join(inspect.getsource(way) for example in own for way in example.ways_out())
    taken = re.findall(r's\.press\("(\w+)"\)', steps) + re.findall(r"s\.(combine)\(\)", steps)
    assert set(kind.choice_names()) <= set(taken)


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: type(example).__name__)
def test_the_page_shows_an_example_as_it_plays(example):
    is_shown = f"\n{example.section()}\n#" in page.PATH.read_text() + "\n#"
    assert is_shown, STALE


def test_the_page_shows_nothing_else():
    text = page.PATH.read_text()
    assert text.startswith(page.INTRODUCTION), STALE
    assert (re.findall(r"(?m)^## (.*)", text), text.count("| What you do |")) == ([*KINDS], len(EXAMPLES)), STALE
