"""The password, and the sessions of those who gave it. Sessions live in memory, so a restart ends them."""

import hmac
import ipaddress
import secrets
import weakref
from collections import deque
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from flask import Response, request

from sidecar.context import Context
from sidecar.engine.service import Service
from sidecar.passwords import check_password
from sidecar.rate_limit import BoundedLock, Busy, Limit, RateLimiter

SESSION_COOKIE, DEVICE_COOKIE = "woo_sidecar_session", "woo_sidecar_device"
SESSION_SECONDS = 12 * 3600
_DEVICE_SECONDS = 365 * 86400
_MOST_REMEMBERED = 50
_EACH_CLIENT, _ALL_STRANGERS = Limit(5, 60), Limit(20, 15)


@dataclass
class Session:
    ends_at: float
    csrf: str = field(default_factory=secrets.token_urlsafe)
    messages: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=30))  # (tone, text), shown once


def same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        found = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(found, "ipv4_mapped", None) or found


def _client() -> str:
    """Who is asking. Only a nearby proxy is believed about that, and only for the entry that it added."""
    peer = _address(request.remote_addr or "")
    if peer and peer.is_private:
        peer = _address(request.headers.get("X-Forwarded-For", "").rpartition(",")[2]) or peer
    return peer.packed[:8].hex() if peer else ""  # whoever has one IPv6 address has its whole /64


class Door:
    def __init__(self, ctx: Context) -> None:
        secret = ctx.config.dashboard.password_hash
        self.hash = secret.get_secret_value() if secret else ""
        self._now, self._public_url = ctx.now, ctx.config.public_url or ""
        self._strangers = RateLimiter(ctx.now, _ALL_STRANGERS, _EACH_CLIENT)
        self._known = RateLimiter(ctx.now, None, _EACH_CLIENT)
        self._hashing = BoundedLock(4)
        self._accepted = ""  # a keyed digest of the password, so that each scrape of /metrics costs no slow hash
        self._key = secrets.token_bytes()
        self._friends: deque[str] = deque(maxlen=_MOST_REMEMBERED)
        self._sessions: dict[str, Session] = {}

    def _device_cookie(self, name: str) -> str:
        return f"{name}.{hmac.digest(self.hash.encode(), name.encode(), 'sha256').hex()}"

    def _device(self) -> str:
        """The name of a browser that has signed in before. It has tries of its own, so nobody can lock it out."""
        cookie = request.cookies.get(DEVICE_COOKIE, "")
        name = cookie.partition(".")[0]
        return f"device {name}" if same(cookie, self._device_cookie(name)) else ""

    def check_password(self, password: str) -> tuple[bool, float]:
        """Whether it is the password, and how long to wait if it was not even looked at."""
        if not self.hash:
            return False, 0
        device = self._device()
        client = device or _client()
        stranger = not device and client not in self._friends
        tries = self._strangers if stranger else self._known
        if wait := tries.take(client):
            return False, wait
        digest = hmac.digest(self._key, password.encode(), "sha256").hex()
        if not same(digest, self._accepted):
            try:
                with self._hashing:
                    if not check_password(self.hash, password):
                        return False, 0
            except Busy:
                tries.refund(client)
                return False, 1
        self._accepted = digest
        tries.refund(client)
        if stranger:
            self._friends.append(client)
        return True, 0

    def session(self) -> Session | None:
        found = self._sessions.get(request.cookies.get(SESSION_COOKIE, ""))
        return found if found and self._now() < found.ends_at else None

    def sign_in(self, response: Response) -> None:
        token = secrets.token_urlsafe()
        self._sessions[token] = Session(self._now() + SESSION_SECONDS)
        for oldest in list(self._sessions)[:-_MOST_REMEMBERED]:
            self._sessions.pop(oldest, None)
        self._set(response, SESSION_COOKIE, token, SESSION_SECONDS)
        self._set(response, DEVICE_COOKIE, self._device_cookie(secrets.token_hex(8)), _DEVICE_SECONDS)

    def sign_out(self, response: Response) -> None:
        self._sessions.pop(request.cookies.get(SESSION_COOKIE, ""), None)
        self._set(response, SESSION_COOKIE, "", 0)

    def _set(self, response: Response, name: str, value: str, seconds: int) -> None:
        # With no path a cookie keeps to the folder in which the browser found /login, so WordPress never gets it.
        response.set_cookie(name, value, seconds, path=None, secure=self._secure(), httponly=True, samesite="Lax")

    def _secure(self) -> bool:
        origin, forwarded = request.headers.get("Origin", ""), request.headers.get("X-Forwarded-Proto", "")
        if origin.startswith("https:") or forwarded.startswith("https"):
            return True
        host = urlsplit(origin or request.host_url).hostname or ""
        local = host == "localhost" or bool((address := _address(host)) and address.is_loopback)
        direct = local and "X-Forwarded-For" not in request.headers
        return self._public_url.startswith("https:") and not direct


_doors: weakref.WeakKeyDictionary[Service, Door] = weakref.WeakKeyDictionary()


def door(service: Service) -> Door:
    if service not in _doors:
        _doors[service] = Door(service.engine.ctx)
    return _doors[service]


def password_ok(service: Service, password: str) -> bool:
    """For the current request. It shares the login's throttle, and is False while no password is set."""
    return door(service).check_password(password)[0]
