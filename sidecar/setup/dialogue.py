"""Asks for settings, unless flags or the environment have answered already."""

import sys
from collections.abc import Callable, Iterable
from typing import Any, get_origin

import click
from pydantic import TypeAdapter

from sidecar import config
from sidecar.gateways.base import Finding
from sidecar.settings import listed
from sidecar.setup.draft import Draft
from sidecar.setup.findings import faults, show, wrap

NONE = "none"


class Dialogue:
    def __init__(self, draft: Draft[Any], given: dict[str, Any], *, asks: bool, force: bool = False) -> None:
        self.draft, self.asks, self._force = draft, asks, force
        self._answered: set[str] = set()
        for setting, value in given.items():
            self.answer(setting, value)

    def answer(self, setting: str, value: Any) -> None:
        """Answers the next question about this setting beforehand."""
        self._answered.add(setting)
        self.put(setting, value)

    def answered(self, setting: str) -> bool:
        return setting in self._answered or self.draft.from_environment(setting)

    def heading(self, title: str, advice: str = "") -> None:
        click.secho(f"\n{title}", bold=True)
        if advice:
            click.echo(wrap(advice))

    def prompt(self, text: str, default: str = "", *, secret: bool = False, twice: bool = False) -> str:
        """Gives "" when nobody is there to ask."""
        if not self.asks:
            return ""
        try:
            # Where there is no terminal, hiding the answer would take it from somewhere other than the input.
            hide = secret and sys.stdin.isatty()
            answer: str = click.prompt(text, default, hide, twice, show_default=bool(default))
        except click.Abort as abort:
            if sys.stdin.isatty() or not isinstance(abort.__context__, EOFError):
                raise
            click.echo()
            self.asks, answer = False, ""
        return answer if twice else answer.strip()  # a password is taken as typed

    def agrees(self, question: str, *, default: bool) -> bool:
        answer = self.prompt(f"{question} [{'Y/n' if default else 'y/N'}]")
        return self.asks and (answer.lower().startswith("y") if answer else default)

    def put(self, setting: str, value: Any) -> None:
        """Answers are text. The file gets each in its own type, so that it reads as if written by hand."""
        field = config.field_of(setting)
        if value == NONE and not (field and field.is_required()):
            value = None
        self.draft.set(setting, value)
        if field and isinstance(value, str) and not self.draft.problem(setting):
            self.draft.set(setting, _typed(field.annotation, value))
        if self.draft.from_environment(setting):
            name = config.variable(setting)
            show(Finding("warning", f"{name} is set, and wins over {setting} in the file.", "Unset it."))

    def ask(self, setting: str, text: str, *, secret: bool = False, suggestion: str = "") -> None:
        """Ask until the answer is valid. Enter keeps the present value."""
        settled, field = self.answered(setting), config.field_of(setting)
        assert field
        suggestion = suggestion or _as_answer(field.default)
        self._answered.discard(setting)
        while True:
            before = self.draft.get(setting)
            if not settled:
                shown = "" if secret else suggestion if before is None else _as_answer(before)
                keeps = " [Enter keeps it]" if secret and before else ""
                if answer := self.prompt(text + keeps, shown, secret=secret):
                    self.put(setting, answer)
            missing = self.draft.get(setting) is None and field.is_required()
            if not (problem := f"{setting} is missing." if missing else self.draft.problem(setting)):
                return
            if not self.asks or self.draft.from_environment(setting):
                raise config.ConfigError(f"{problem} `woo-sidecar init --help` lists the flags.")
            show(Finding("fault", problem))
            settled = False

    def until_it_works(self, step: Callable[[], Iterable[Finding]]) -> None:
        while True:
            found = list(step())
            for finding in found:
                show(finding)
            if not faults(found) or self._force:
                return
            if self.agrees("Try again?", default=True):
                continue
            if self.agrees("Keep these settings all the same?", default=False):
                return
            raise click.ClickException("Stopped at that fault, without saving this step. --force saves it anyway.")


def _as_answer(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else value if isinstance(value, str) else ""


def _typed(kind: Any, text: str) -> Any:
    if get_origin(kind) is list:
        return listed(text)
    if kind in (bool, int, float):
        value = TypeAdapter(kind).validate_python(text)
        return int(value) if kind is float and value.is_integer() else value
    return text
