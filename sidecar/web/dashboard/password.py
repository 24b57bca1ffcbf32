"""Checks the dashboard's two passwords, and limits guesses."""

import hmac
import secrets
from collections import deque
from collections.abc import Callable
from typing import Literal

from flask import Response, request

from sidecar.config import Dashboard
from sidecar.passwords import check_password
from sidecar.rate_limit import BoundedLock, Busy, Limit, RateLimiter
from sidecar.web.dashboard import proxy

Role = Literal["owner", "reader"]
DEVICE_COOKIE = "woo_sidecar_device"
_DEVICE_SECONDS = 365 * 86400
_EACH_CLIENT, _ALL_STRANGERS = Limit(5, 60), Limit(20, 15)
_MOST_KNOWN_ADDRESSES = 50


def _same(one: str, other: str) -> bool:
    return hmac.compare_digest(one.encode(), other.encode())


class Password:
    """A browser or an address that has given it before has tries of its own, so strangers cannot lock it out."""

    def __init__(self, settings: Dashboard, clock: Callable[[], float]) -> None:
        reader, owner = settings.read_only_password_hash, settings.password_hash
        # The reader's is tried first, so a password that is set as both can only read.
        self._hashes: dict[Role, str] = {"reader": reader.get_secret_value()} if reader else {}
        self._hashes["owner"] = owner.get_secret_value() if owner else ""
        self.is_set = bool(owner)
        self._stranger_tries = RateLimiter(clock, _ALL_STRANGERS, _EACH_CLIENT)
        self._known_tries = RateLimiter(clock, None, _EACH_CLIENT)
        self._known_addresses: deque[str] = deque(maxlen=_MOST_KNOWN_ADDRESSES)
        self._hashing = BoundedLock(4)
        # Keyed digests of the right passwords, so that a scrape of /metrics costs no slow hash.
        self._key = secrets.token_bytes()
        self._accepted: dict[str, Role] = {}

    def check(self, given: str) -> tuple[Role | None, float]:
        """Whose password the current request gave, and how long it must wait if that was not checked."""
        device = self._device()
        client = device or proxy.client_address()
        stranger = not device and client not in self._known_addresses
        tries = self._stranger_tries if stranger else self._known_tries
        if wait := tries.take(client):
            return None, wait
        try:
            if not (role := self._role_of(given)):
                return None, 0
        except Busy:
            tries.refund(client)
            return None, 2
        tries.refund(client)
        if stranger and role == "owner":
            self._known_addresses.append(client)
        return role, 0

    def remember_device(self, response: Response, role: Role, *, secure: bool) -> None:
        # Readers share one name and its tries. Otherwise each sign-in would buy new guesses at the owner's password.
        cookie = self._signed(secrets.token_hex(8) if role == "owner" else role)
        # With no path, the browser keeps the cookie to the folder of /login, so WordPress never gets it.
        response.set_cookie(
            DEVICE_COOKIE, cookie, _DEVICE_SECONDS, path=None, secure=secure, httponly=True, samesite="Lax"
        )

    def _role_of(self, given: str) -> Role | None:
        digest = hmac.digest(self._key, given.encode(), "sha256").hex()
        if digest not in self._accepted:
            with self._hashing:
                role = next((role for role, kept in self._hashes.items() if check_password(kept, given)), None)
            if not role:
                return None
            self._accepted[digest] = role
        return self._accepted[digest]

    def _signed(self, name: str) -> str:
        return f"{name}.{hmac.digest(self._hashes['owner'].encode(), name.encode(), 'sha256').hex()}"

    def _device(self) -> str:
        cookie = request.cookies.get(DEVICE_COOKIE, "")
        name = cookie.partition(".")[0]
        return f"device {name}" if _same(cookie, self._signed(name)) else ""
