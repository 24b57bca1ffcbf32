"""Checks the dashboard's password, and limits guesses."""

import hmac
import secrets
from collections import deque

from flask import Response, request

from sidecar.context import Context
from sidecar.passwords import check_password
from sidecar.rate_limit import BoundedLock, Busy, Limit, RateLimiter
from sidecar.web.dashboard import proxy

DEVICE_COOKIE = "woo_sidecar_device"
_DEVICE_SECONDS = 365 * 86400
_EACH_CLIENT, _ALL_STRANGERS = Limit(5, 60), Limit(20, 15)
_MOST_KNOWN_ADDRESSES = 50


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


class Password:
    """A browser or an address that has given it before has tries of its own, so strangers cannot lock it out."""

    def __init__(self, ctx: Context) -> None:
        secret = ctx.config.dashboard.password_hash
        self._hash = secret.get_secret_value() if secret else ""
        self.is_set = bool(self._hash)
        self._stranger_tries = RateLimiter(ctx.now, _ALL_STRANGERS, _EACH_CLIENT)
        self._known_tries = RateLimiter(ctx.now, None, _EACH_CLIENT)
        self._known_addresses: deque[str] = deque(maxlen=_MOST_KNOWN_ADDRESSES)
        self._hashing = BoundedLock(4)
        # A keyed digest of the right password, so that a scrape of /metrics costs no slow hash.
        self._key, self._accepted = secrets.token_bytes(), ""

    def check(self, given: str) -> tuple[bool, float]:
        """Whether the current request gave the password, and how long it must wait if that was not checked."""
        device = self._device()
        client = device or proxy.client_address()
        stranger = not device and client not in self._known_addresses
        tries = self._stranger_tries if stranger else self._known_tries
        if wait := tries.take(client):
            return False, wait
        try:
            if not self._matches(given):
                return False, 0
        except Busy:
            tries.refund(client)
            return False, 2
        tries.refund(client)
        if stranger:
            self._known_addresses.append(client)
        return True, 0

    def remember_device(self, response: Response, *, secure: bool) -> None:
        # With no path, the browser keeps the cookie to the folder of /login, so WordPress never gets it.
        cookie = self._signed(secrets.token_hex(8))
        response.set_cookie(
            DEVICE_COOKIE, cookie, _DEVICE_SECONDS, path=None, secure=secure, httponly=True, samesite="Lax"
        )

    def _matches(self, given: str) -> bool:
        digest = hmac.digest(self._key, given.encode(), "sha256").hex()
        if not _same(digest, self._accepted):
            with self._hashing:
                if not check_password(self._hash, given):
                    return False
        self._accepted = digest
        return True

    def _signed(self, name: str) -> str:
        return f"{name}.{hmac.digest(self._hash.encode(), name.encode(), 'sha256').hex()}"

    def _device(self) -> str:
        cookie = request.cookies.get(DEVICE_COOKIE, "")
        name = cookie.partition(".")[0]
        return f"device {name}" if _same(cookie, self._signed(name)) else ""
