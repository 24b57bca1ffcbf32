"""Who is signed in, on Flask's session."""

import secrets
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any, NamedTuple

from flask import Flask, Request, request, session
from flask.json.tag import JSONTag, TaggedJSONSerializer
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf

from sidecar.web.dashboard import proxy
from sidecar.wording import Text, restore

FROM_OVERVIEW = "woo_sidecar.from_overview"  # in the WSGI environment: a SignIn at the overview of many shops
_LIFETIME = timedelta(hours=12)
_MOST_SESSIONS = 50


class SignIn(NamedTuple):
    role: str
    path: str  # this and the next are the cookie's
    secure: bool


class _TagText(JSONTag):
    """A flashed message keeps its wording until the next page shows it."""

    key = " w"

    def check(self, value: Any) -> bool:
        return isinstance(value, Text)

    def to_json(self, value: Text) -> Any:
        return value.form

    def to_python(self, value: Any) -> Text:
        return restore(value)


class _Cookies(SecureCookieSessionInterface):
    """The dashboard is reached both through a proxy and directly, so each cookie has its own path and Secure flag."""

    serializer = TaggedJSONSerializer()
    serializer.register(_TagText)

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        # Opening and saving even an empty session would add a tenth to Flask's time for a webhook.
        return None if request.path.startswith("/webhooks/") else super().open_session(app, request)

    def get_cookie_path(self, app: Flask) -> str:
        return str(session.get("path", "/"))

    def get_cookie_secure(self, app: Flask) -> bool:
        return bool(session.get("secure"))


class Sessions:
    """A signed cookie cannot be taken back, so it counts only while its id is on the list that is kept here."""

    def __init__(self, app: Flask, clock: Callable[[], float], cookie: str = "woo_sidecar_session") -> None:
        self._app, self._clock = app, clock
        self._lists: dict[str, dict[str, float]] = {"owner": {}, "reader": {}}  # for each role, id -> when it ends
        app.session_interface = _Cookies()
        app.config.update(
            SECRET_KEY=secrets.token_bytes(),
            SESSION_COOKIE_NAME=cookie,
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_REFRESH_EACH_REQUEST=False,
            PERMANENT_SESSION_LIFETIME=_LIFETIME,
        )

    @property
    def _open(self) -> dict[str, float]:
        """The sign-ins with this session's password. A reader cannot end or crowd out the owner's."""
        return self._lists[session.get("role", "reader")]

    def signed_in(self) -> bool:
        return self._is_open(session) or self._come_in_from_overview()

    def _is_open(self, cookie: Mapping[str, Any]) -> bool:
        return self._clock() < self._lists[cookie.get("role", "reader")].get(cookie.get("id", ""), 0)

    def of_request(self, environ: dict[str, Any]) -> SignIn | None:
        """Who is signed in here, in a request that another app will answer."""
        cookie = self._app.session_interface.open_session(self._app, Request(environ, populate_request=False))
        return SignIn(cookie["role"], cookie["path"], cookie["secure"]) if cookie and self._is_open(cookie) else None

    def _come_in_from_overview(self) -> bool:
        """This shop's cookie then has no id, so it opens nothing once the sign-in at the overview has ended."""
        if not (there := request.environ.get(FROM_OVERVIEW)):
            return False
        here = there._replace(path=there.path.rstrip("/") + request.environ[proxy.MOUNT])
        if "id" in session or tuple(session.get(name) for name in SignIn._fields) != here:
            session.pop("id", None)
            session.update(here._asdict())
        return True

    def sign_in(self, role: str, *, path: str, secure: bool) -> None:
        self._open.pop(session.get("id", ""), None)
        session.clear()
        session.update(id=secrets.token_urlsafe(), role=role, path=path, secure=secure)
        session.permanent = True
        generate_csrf()  # now, or two pages that load at once would each make their own
        self._open[session["id"]] = self._clock() + _LIFETIME.total_seconds()
        for oldest in list(self._open)[:-_MOST_SESSIONS]:
            self._open.pop(oldest, None)

    def sign_out(self) -> None:
        """Ends every sign-in with this password, since one browser has a cookie for each address that it used."""
        self._open.clear()
        session.pop("id", None)
