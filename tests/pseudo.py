"""A made-up language that marks every translated word, so that a test can find English that escaped.

Its dates and lists are Greek, so they hold no Latin letters either.
"""

import re
from gettext import NullTranslations

from sidecar import language
from sidecar.language import Language
from sidecar.language.numbers import NumberFormat


def _marked(message):
    """The blanks stay outside the marks, since English can hide in them."""
    return "".join(part if part[:1] in "{" else f"⟦{part}⟧" for part in re.split(r"(\{\w+\})", message))


class Marking(NullTranslations):
    def gettext(self, message):
        return _marked(message)

    def ngettext(self, one, many, count):
        return _marked(one if count == 1 else many)

    def pgettext(self, context, message):
        return _marked(message)


PSEUDO = Language("el", Marking(), NumberFormat(",", "."))


def speak_pseudo(monkeypatch):
    """From now on every shop in this process speaks it."""
    monkeypatch.setattr(language, "get", lambda locale, numbers=None: PSEUDO)


def escaped(shown, allowed=()):
    """The words outside the marks, but for `allowed` phrases, codes such as EUR, ids, and addresses."""
    rest = re.sub(r"⟦[^⟧]*⟧", " ", shown)
    for phrase in sorted({*allowed, "woo-sidecar"}, key=len, reverse=True):
        rest = rest.replace(phrase, " ")
    rest = re.sub(r"\[[0-9a-f]{8}\]|\S*(?:[\d_@]|://)\S*", " ", rest)
    return re.findall(r"[A-Za-z]+[a-z]", rest)
