"""Finds and reads the gettext catalogues. Each language is one .po file, which all shops of a process share."""

import functools
import io
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

ENGLISH = "en"  # the messages themselves
FOLDER = Path(__file__).with_name("catalogues")


@functools.cache
def translations() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FOLDER.glob("*.po")))


def codes() -> tuple[str, ...]:
    """The languages that we have."""
    return (ENGLISH, *translations())


def best_for(locale: str) -> str | None:
    """Such as "de" for "de_DE_formal". None if we lack the language."""
    wanted = locale.lower().replace("-", "_") + "_"
    return max((code for code in codes() if wanted.startswith(f"{code.lower()}_")), key=len, default=None)


def read(code: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with (FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file, locale=code, abort_invalid=True)


def compiled(messages: "Catalog") -> bytes:
    """As a .mo file."""
    from babel.messages.mofile import write_mo

    write_mo(file := io.BytesIO(), messages)
    return file.getvalue()


@functools.cache
def load(code: str) -> NullTranslations:
    """A message that it lacks, such as one that an earlier release stored, stays English."""
    return GNUTranslations(io.BytesIO(compiled(read(code))))
