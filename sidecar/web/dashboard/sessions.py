"""Who is signed in, on Flask's session."""

import secrets
from collections.abc import Callable
from datetime import timedelta

from flask import Flask, Request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_wtf.csrf import generate_csrf

_LIFETIME = timedelta(hours=12)
_MOST_SESSIONS = 50


class _Cookies(SecureCookieSessionInterface):
    """The dashboard is reached both through a proxy and directly, so each cookie has its own path and Secure flag."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        # Opening and saving even an empty session would add a tenth to Flask's time for a webhook.
        return None if request.path.startswith("/webhooks/") else super().open_session(app, request)

    def get_cookie_path(self, app: Flask) -> str:
        return str(session.get("path", "/"))

    def get_cookie_secure(self, app: Flask) -> bool:
        return bool(session.get("secure"))


class Sessions:
    """A signed cookie cannot be taken back, so it counts only while its id is on the list that is kept here."""

    def __init__(self, app: Flask, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._lists: dict[str, dict[str, float]] = {"owner": {}, "reader": {}}  # for each role, id -> when it ends
        app.session_interface = _Cookies()
        app.config.update(
            SECRET_KEY=secrets.token_bytes(),
            SESSION_COOKIE_NAME="woo_sidecar_session",
            SESSION_COOKIE_SAMESITE="Lax",
            SESSION_REFRESH_EACH_REQUEST=False,
            PERMANENT_SESSION_LIFETIME=_LIFETIME,
        )

    @property
    def _open(self) -> dict[str, float]:
        """The sign-ins with this session's password. A reader cannot end or crowd out the owner's."""
        return self._lists[session.get("role", "reader")]

    def signed_in(self) -> bool:
        return self._clock() < self._open.get(session.get("id", ""), 0)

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
