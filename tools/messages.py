"""Brings each catalogue up to date with the source, and says what is left to translate.

`python -m tools.messages fr` also starts a catalogue for French.
"""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from string import Formatter

from babel.messages import Catalog, Message
from babel.messages.pofile import write_po

from sidecar import plugin
from sidecar.language import catalogue
from tools import extraction
from tools.extraction import Found

_HEADER = """# {name} messages of woo-sidecar and its WordPress plugin.
msgid ""
msgstr ""
"Language: {code}\\n"
"Plural-Forms: {plural_forms}\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"""


def template(found: Iterable[Found], code: str | None = None) -> Catalog:
    """Every message, with no translation."""
    empty = Catalog(code)
    for each in found:
        empty.add(
            (each.message, each.plural) if each.plural else each.message,
            ("",) * empty.num_plurals if each.plural else "",
            locations=[(each.file, None)],
            auto_comments=[each.comment] if each.comment else [],
            context=each.context,
        )
    return empty


def update(code: str, found: Iterable[Found]) -> None:
    """A message whose English has changed starts empty: a near match could say the wrong thing about money."""
    old, new = catalogue.read(code), template(found, code)
    for message in new:
        if message.id and (before := old.get(message.id, message.context)) and before.id == message.id:
            message.string, message.user_comments = before.string, before.user_comments
            message.flags |= before.flags & {"fuzzy"}
    save(code, new)


def save(code: str, messages: Catalog) -> None:
    """It keeps the header as it is, and writes no line numbers, so that only a change of words changes the file."""
    path, body = catalogue.FOLDER / f"{code}.po", io.BytesIO()
    write_po(body, messages, width=None, omit_header=True, include_lineno=False)
    header = path.read_text("utf-8").partition("\n\n")[0].rstrip()
    path.write_text(f"{header}\n\n{body.getvalue().decode().rstrip()}\n", "utf-8")


def faults(wanted: Catalog, translated: Catalog) -> Iterator[str]:
    for message in wanted:
        if message.id:
            theirs = translated.get(message.id, message.context)
            if problem := fault(message, theirs, translated.num_plurals):
                yield f"{problem}: {message.id!r}"
    for message in (*translated, *translated.obsolete.values()):
        if message.id and not wanted.get(message.id, message.context):
            yield f"stale: {message.id!r}"


def fault(message: Message, theirs: Message | None, plurals: int) -> str:
    """What is wrong with this translation, or ""."""
    if not theirs or theirs.id != message.id:
        return "missing"
    forms = list(theirs.string) if message.pluralizable else [theirs.string]
    if not all(forms) or len(forms) != (plurals if message.pluralizable else 1):
        return "missing"
    if theirs.fuzzy:
        return "fuzzy"
    english = message.id[-1] if message.pluralizable else message.id
    for number, form in enumerate(forms):
        # The first form may say "one" in words.
        optional = {"{count}"} if message.pluralizable and number == 0 else set()
        if (_blanks(form, message) ^ _blanks(english, message)) - optional:
            return "changed blanks"
    return ""


def _blanks(text: str, message: Message) -> set[str]:
    """Commands in backticks count too, since a translated one would not run."""
    found = set(re.findall(r"`[^`]*`", text))
    if any(file.endswith(".php") for file, _ in message.locations):
        found |= {f"{mark} {text.count(mark)}" for mark in re.findall(r"%(?:\d\$)?.?", text)}
    try:
        parts = list(Formatter().parse(text))
    except ValueError:
        return {"a stray brace"}
    return found | {f"{{{name}{spec}{kind or ''}}}" for _, name, spec, kind in parts if name is not None}


def main(new_codes: list[str]) -> None:
    for code in new_codes:
        if not (path := catalogue.FOLDER / f"{code}.po").exists():
            empty = Catalog(code)
            path.write_text(_HEADER.format(name=empty.locale.english_name, code=code, plural_forms=empty.plural_forms))
    found = list(extraction.messages())
    for code in catalogue.translations():
        update(code, found)
        left = list(faults(template(found), catalogue.read(code)))
        print(f"{code}.po: {len(left)} left to translate or correct", *left[:5], sep="\n  ")
    plugin.write_translations()


if __name__ == "__main__":
    main(sys.argv[1:])
