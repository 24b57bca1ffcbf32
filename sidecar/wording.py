"""Words for people, kept as a message and its blanks so that they can be shown in any language.

A Text is also a string in English, which is what commands and logs print. Joining it with `+` or an f-string
leaves only that English. Use `sentences`, `listing`, or a blank.
"""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Self

Form = list[Any]  # a tag and its parts, as JSON can hold them. A part that is a list is itself a form


class Text(str):
    form: Form

    def __new__(cls, english: str, form: Form | None = None) -> Self:
        text = super().__new__(cls, english)
        text.form = form or ["verbatim", str.__str__(english)]
        return text

    def __str__(self) -> str:
        return self  # so that the wording survives a trip through an exception

    def __format__(self, spec: str) -> str:
        return format(english(self), spec)  # or an f-string of one Text would be that Text


NOTHING = Text("")


def english(text: str) -> str:
    """A plain string, for a library that takes no other."""
    return str.__str__(text)


def say(message: str, /, **blanks: str | int) -> Text:
    """A whole sentence or label. `message` must be a literal, so that it gets into the catalogues."""
    return Text(message.format_map(blanks), ["say", message, _forms(blanks)])


def say_as(context: str, message: str, /) -> Text:
    """A word that other languages translate in more than one way."""
    return Text(message, ["say_as", context, message])


def counted(one: str, many: str, count: int, /, **blanks: str | int) -> Text:
    """Both messages may use {count}."""
    return Text(_plural(one, many, count, blanks), ["counted", one, many, count, _forms(blanks)])


def sentences(*parts: str) -> Text:
    """One after another. Empty ones are left out."""
    said = [part for part in parts if part]
    if len(said) == 1 and isinstance(said[0], Text):
        return said[0]
    return Text(" ".join(said), ["sentences", *map(_form, said)])


def listing(items: Iterable[str]) -> Text:
    """Such as "a and b", or "a, b and c"."""
    named = list(items)
    if len(named) == 1 and isinstance(named[0], Text):
        return named[0]
    return Text(_listed(named), ["listing", *map(_form, named)])


def joined(separator: str, items: Iterable[str]) -> Text:
    """For what is no sentence, such as lines or labels."""
    parts = [item for item in items if item]
    return Text(separator.join(parts), ["joined", separator, *map(_form, parts)])


def value(shown: str, tag: str, *parts: str | float) -> Text:
    """An amount, a time or the like, which each language writes in its own way."""
    return Text(shown, ["value", shown, tag, *parts])


def number(figure: int | Decimal) -> Text:
    """With separators, such as "1,240". An int in a blank has none, which is right for an id."""
    return value(f"{Decimal(figure):,f}", "number", str(figure))


def percent(figure: int | Decimal) -> Text:
    """Such as "12.5%" for 12.5."""
    return value(f"{Decimal(figure):f}%", "percent", str(figure))


def restore(form: Form | str) -> Text:
    """The Text that had this form."""
    return Text(_english(form), form if isinstance(form, list) else None)


def _form(part: str | int) -> Form | str | int:
    return part.form if isinstance(part, Text) else part


def _forms(blanks: dict[str, str | int]) -> dict[str, Form | str | int]:
    return {name: _form(blank) for name, blank in blanks.items()}


def _plural(one: str, many: str, count: int, blanks: dict[str, Any]) -> str:
    return (one if count == 1 else many).format(count=f"{count:,}", **blanks)


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def _english(form: Form | str | int) -> str:
    match form:
        case ["say", str(message), dict(blanks)]:
            return message.format_map({name: _english(blank) for name, blank in blanks.items()})
        case ["counted", one, many, count, blanks]:
            return _plural(one, many, count, {name: _english(blank) for name, blank in blanks.items()})
        case ["say_as", _, str(shown)] | ["value", str(shown), *_] | ["verbatim", str(shown)]:
            return shown
        case ["sentences", *parts]:
            return " ".join(map(_english, parts))
        case ["listing", *parts]:
            return _listed([*map(_english, parts)])
        case ["joined", str(separator), *parts]:
            return separator.join(map(_english, parts))
    return str(form)
