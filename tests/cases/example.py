"""An example is a class: a story that ends with a case open, and one test for each way out of that case.

The class's docstring tells the story to an owner, and each test's docstring says what the owner does.
docs/reference/case-examples.md is printed from them. `python -m tests.cases` writes it anew.
"""

import contextlib
import importlib
import tempfile
from pathlib import Path
from typing import ClassVar

from sidecar.cases import KINDS
from tests.cases import page
from tests.cases.story import Story
from tests.shop import MINUTE

PLAYED = {}  # by example and way out, so that the page's test need not play a story again


class Example:
    kind: ClassVar[type]
    title: ClassVar[str] = ""  # tells the examples of one kind apart
    beside = ()  # the kinds of the other cases that the story opens
    opens_after = 10 * MINUTE
    gateways = ("stripe",)
    webhooks = False
    courier_takes = ("order.paid",)  # or nothing, in a shop that packs by hand

    def before_the_sidecar(self, s):
        pass

    def story(self, s):
        raise NotImplementedError

    @classmethod
    def ways_out(cls):
        return [way for name, way in vars(cls).items() if name.startswith("test_")]

    @contextlib.contextmanager
    def playing(self, way):
        with tempfile.TemporaryDirectory() as folder, contextlib.closing(Story(Path(folder), self)) as story:
            yield story
            if story.ending:
                PLAYED[type(self), way.__name__] = page.played(way, story)

    def section(self):
        for way in self.ways_out():
            if (type(self), way.__name__) not in PLAYED:
                # A wrong ending fails its own test. The page shows what happened.
                with self.playing(way) as story, contextlib.suppress(AssertionError, StopIteration):
                    way(self, story)
        return page.section(
            self, [PLAYED[type(self), way.__name__] for way in self.ways_out() if (type(self), way.__name__) in PLAYED]
        )


def examples():
    """In the order of their kinds."""
    for path in sorted(Path(__file__).parent.glob("test_*.py")):
        importlib.import_module(f"tests.cases.{path.stem}")
    return sorted((example() for example in Example.__subclasses__()), key=lambda e: [*KINDS].index(e.kind.name))
