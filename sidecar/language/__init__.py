"""Shows a Text in a shop's language, with the shop's own way of writing amounts.

Babel is imported only once a language other than English is needed, so commands never wait for it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from gettext import NullTranslations
from typing import Any

from sidecar.language import catalogue
from sidecar.language.numbers import NumberFormat
from sidecar.wording import Form, Text, english, listing


@dataclass(frozen=True)
class Language:
    code: str  # for HTML's `lang`. It is "en" where we lack the language that was asked for
    messages: NullTranslations
    numbers: NumberFormat

    def show(self, text: str) -> str:
        """A plain string stays as it is. The result is plain text, which HTML must still escape."""
        if not isinstance(text, Text):
            return text
        # "$20.00" beside "20.00 CAD" could be read as one currency, so then both go by their codes.
        numbers = self.numbers if len(set(_currencies(text.form))) < 2 else self.numbers.without_symbol()
        try:
            return self._shown(text.form, numbers)
        except KeyError:  # a translation has a blank that the stored message lacks
            return english(text)

    def _shown(self, form: Form | str | int, numbers: NumberFormat) -> str:
        def each(parts: list[Any]) -> list[str]:
            return [self._shown(part, numbers) for part in parts]

        def filled(message: str, blanks: dict[str, Any]) -> str:
            return message.format_map(dict(zip(blanks, each([*blanks.values()]), strict=True)))

        match form:
            case ["say", message, blanks]:
                return filled(self.messages.gettext(message), blanks)
            case ["counted", one, many, count, blanks]:
                return filled(self.messages.ngettext(one, many, count), {**blanks, "count": numbers.number(count)})
            case ["say_as", context, message]:
                return self.messages.pgettext(context, message)
            case ["value", shown, tag, *parts]:
                return self._value(shown, tag, parts, numbers)
            case ["verbatim", str(shown)]:
                return shown
            case ["sentences", *parts]:
                return " ".join(each(parts))
            case ["listing", *parts]:
                return self._value(english(listing(items := each(parts))), "listing", items, numbers)
            case ["joined", str(separator), *parts]:
                return separator.join(each(parts))
        return str(form)

    def _value(self, in_english: str, tag: str, parts: list[Any], numbers: NumberFormat) -> str:
        if tag == "money":
            return numbers.amount(Decimal(parts[0]), parts[1])
        if tag == "number":
            return numbers.number(Decimal(parts[0]))
        if self.code == catalogue.ENGLISH:
            return in_english
        from sidecar.language import cldr

        return cldr.WRITERS[tag](self.code, *parts) if tag in cldr.WRITERS else in_english


def get(locale: str, numbers: NumberFormat | None = None) -> Language:
    """For a locale such as "de", "de_DE_formal" or "pt-BR". Without `numbers`, they are written as is usual there."""
    code = catalogue.best_for(locale) or catalogue.ENGLISH
    if code == catalogue.ENGLISH:
        return Language(code, NullTranslations(), numbers or NumberFormat())
    from sidecar.language import cldr

    return Language(code.replace("_", "-"), catalogue.load(code), numbers or cldr.usual_numbers(code))


def _currencies(form: Any) -> Iterator[str]:
    match form:
        case ["value", _, "money", _, currency]:
            yield currency
        case list() | dict():
            for part in form.values() if isinstance(form, dict) else form:
                yield from _currencies(part)


ENGLISH = get(catalogue.ENGLISH)
