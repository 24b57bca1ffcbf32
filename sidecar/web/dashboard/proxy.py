"""What the proxy hides of the current request: the client's address, HTTPS, and the prefix."""

import ipaddress
import re
from urllib.parse import urlsplit

from flask import request

MOUNT = "woo_sidecar.mount"  # in the WSGI environment: "/NAME" for one shop among many
_LOGIN_PAGE = re.compile(r"https?://[^/?#]+(/[^?#;]{1,200}?)?/login(\?.*)?")


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        found = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(found, "ipv4_mapped", None) or found


def client_address() -> str:
    """Only a proxy on a private address is believed, and only for the entry that it added."""
    peer = _address(request.remote_addr or "")
    if peer and peer.is_private:
        peer = _address(request.headers.get("X-Forwarded-For", "").rpartition(",")[2]) or peer
    return peer.packed[:8].hex() if peer else ""  # one IPv6 client has a whole /64


def _is_direct() -> bool:
    """Whether the browser is on this machine, or in an SSH tunnel to it."""
    host = urlsplit(request.headers.get("Origin") or request.host_url).hostname or ""
    local = host == "localhost" or bool((address := _address(host)) and address.is_loopback)
    return local and "X-Forwarded-For" not in request.headers


def is_https(public_url: str) -> bool:
    origin, forwarded = request.headers.get("Origin", ""), request.headers.get("X-Forwarded-Proto", "")
    if origin.startswith("https:") or forwarded.startswith("https"):
        return True
    return public_url.startswith("https:") and not _is_direct()


def prefix(public_url: str) -> str:
    """The folder in which the browser found the sign-in form that it is now posting."""
    if page := _LOGIN_PAGE.fullmatch(request.referrer or ""):
        return page[1] or "/"
    own: str = request.environ.get(MOUNT, "/")
    return own if _is_direct() or not public_url else urlsplit(public_url).path.rstrip("/") or "/"
