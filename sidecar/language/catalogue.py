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
def codes() -> tuple[str, ...]:
    """The languages that we have."""
    return (ENGLISH, *sorted(path.stem for path in FOLDER.glob("*.po")))


def best_for(locale: str) -> str | None:
    """Such as "de" for "de_DE_formal". None if we lack the language."""
    wanted = locale.lower().replace("-", "_") + "_"
    return max((code for code in codes() if wanted.startswith(f"{code.lower()}_")), key=len, default=None)


def read(code: str) -> "Catalog":
    from babel.messages.pofile import read_po

    with (FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file, locale=code, abort_invalid=True)


@functools.cache
def load(code: str) -> NullTranslations:
    """A message that it lacks, such as one that an earlier release stored, stays English."""
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, read(code))
    compiled.seek(0)
    return GNUTranslations(compiled)
