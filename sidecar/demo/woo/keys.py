"""How WooCommerce checks an API key."""

import base64
import hmac
import time
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from ..wire import Refusal, Request
from .call import error

OAUTH = ("oauth_consumer_key", "oauth_timestamp", "oauth_nonce", "oauth_signature", "oauth_signature_method")
OAUTH_WINDOW = 15 * 60


@dataclass
class Key:
    secret: str
    permissions: str = "read_write"  # or read, or write
    nonces: dict[str, int] = field(default_factory=dict)


def refused(message: str) -> Refusal:
    return error(401, "woocommerce_rest_authentication_error", message)


def basic(request: Request, keys: dict[str, Key]) -> Key | None:
    name, secret = request.params.get("consumer_key", ""), request.params.get("consumer_secret", "")
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if not (name and secret) and scheme == "Basic":
        name, _, secret = base64.b64decode(credentials).decode().partition(":")
    if name in keys and keys[name].secret != secret:
        raise refused("Consumer secret is invalid.")
    return keys.get(name)


def oauth(request: Request, keys: dict[str, Key], address: str) -> Key | None:
    params = _as_php_reads(request.query)
    scheme, _, listed = request.headers.get("authorization", "").partition(" ")
    if scheme == "OAuth":
        pairs = (item.strip().partition("=") for item in listed.split(","))
        params |= {name: unquote(value.strip('"')) for name, _, value in pairs if name.startswith("oauth_")}
    missing = [name for name in OAUTH if not params.get(name)]
    if len(missing) == len(OAUTH):
        return None
    if missing:
        raise refused(f"Missing OAuth parameter {', '.join(missing)}")
    key = keys.get(params["oauth_consumer_key"])
    if not key:
        raise refused("Consumer key is invalid.")
    if params["oauth_signature_method"] not in ("HMAC-SHA1", "HMAC-SHA256"):
        raise refused("Invalid signature - signature method is invalid.")
    given = unquote(params.pop("oauth_signature").replace(" ", "+"))
    ordered = sorted(params.items(), key=lambda pair: pair[0].partition("[")[0])
    joined = "&".join(f"{quote(name, '')}={quote(value, '')}" for name, value in ordered)
    text = f"{request.method}&{quote(address, '')}&{quote(joined, '')}"
    digest = hmac.digest(f"{key.secret}&".encode(), text.encode(), params["oauth_signature_method"][5:].lower())
    if base64.b64encode(digest).decode() != given:
        raise refused("Invalid signature - provided signature does not match.")
    _use_nonce(key, params["oauth_nonce"], params["oauth_timestamp"])
    return key


def _as_php_reads(query: list[tuple[str, str]]) -> dict[str, str]:
    params: dict[str, str] = {}
    for name, value in query:
        if name.endswith("[]"):
            name = f"{name[:-1]}{sum(known.startswith(name[:-1]) for known in params)}]"
        params[name] = value
    return params


def _use_nonce(key: Key, nonce: str, timestamp: str) -> None:
    # Real time, because clients sign with it whatever clock the rest of a test runs on.
    now = int(time.time())
    if not timestamp.isdecimal() or abs(int(timestamp) - now) > OAUTH_WINDOW:
        raise refused("Invalid timestamp.")
    if nonce in key.nonces:
        raise refused("Invalid nonce - nonce has already been used.")
    key.nonces[nonce] = now
    if len(key.nonces) % 50_000 == 0:
        key.nonces = {known: used for known, used in key.nonces.items() if used >= now - OAUTH_WINDOW}
