"""Shows the templates' words in the language of whoever reads the page.

Whatever a template prints goes through `shown`, and is then escaped as usual. Jinja's `~` and its string filters
lose a Text's wording, so templates join with `sentences`, `listing` and `joined`.
"""

from collections.abc import Callable
from typing import Any

from flask import Flask, g
from jinja2 import pass_context
from werkzeug.exceptions import HTTPException

from sidecar import wording
from sidecar.language import Language
from sidecar.wording import Text, say

_WHY_REFUSED = {
    400: say("The form or the address was incomplete. Go back, reload the page and try again."),
    404: say("There is no page at this address."),
    405: say("This address cannot be opened in that way."),
    413: say("That is more than the sidecar takes at once."),
}
_FAILED = say("The sidecar could not answer. If that lasts, its log says why.")


def _why_refused(error: HTTPException) -> str:
    """Werkzeug has only English for an error that was raised with no description."""
    return str(vars(error).get("description") or _WHY_REFUSED.get(error.code or 500, _FAILED))


def install(app: Flask, choose: Callable[[], Language]) -> None:
    """`choose` is asked once in a request, unless its page has set `g.language`."""

    def language() -> Language:
        if "language" not in g:
            g.language = choose()
        found: Language = g.language
        return found

    def shown(value: Any) -> Any:
        return language().show(value) if isinstance(value, Text) else value

    # Taking the context keeps Jinja from calling it while a template is compiled.
    app.jinja_env.finalize = pass_context(lambda _, value: shown(value))
    app.jinja_env.globals.update(
        language=language,
        shown=shown,
        why_refused=_why_refused,
        sentences=wording.sentences,
        listing=wording.listing,
        joined=wording.joined,
        number=wording.number,
        percent=wording.percent,
    )
