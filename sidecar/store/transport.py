"""One request to WooCommerce, and what its answer really means.

Of the `woocommerce` package only the signer is used. Its API class takes no session and no headers, always
uses the weak nonce, and cannot sign over https.
"""

import contextlib
import itertools
import json
import re
import secrets
import threading
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlencode, urlsplit

import requests
from woocommerce.oauth import OAuth

from sidecar import config
from sidecar.errors import RemoteError
from sidecar.http_session import LARGEST_REPLY_MIB, ReplyTooLarge
from sidecar.rules.payment import identifier
from sidecar.runtime import CONNECT_TIMEOUT, Runtime, never_sent, retry_after, server_time
from sidecar.wording import say

NO_SUCH_ORDER = "woocommerce_rest_shop_order_invalid_id"
CACHED = say("A cache answers for the store. Exclude /wp-json/ from caching.")
UNREADABLE = say("The store's answer is not what WooCommerce would say. Is a firewall or a plugin in the way?")
# PHP goes on after its client has left, and for longer when it was already slow.
DROPPED_IN_FLIGHT, SLOW_IN_FLIGHT = 60, 300
_PERMANENT = ("woocommerce_rest_invalid_order_id", "woocommerce_rest_cannot_create_order_refund", "rest_invalid_param")
_BAD_KEY = "woocommerce_rest_authentication_error"
_SIGNATURE_LASTS = 15 * 60
_JSON_START = re.compile(r'\{"|\[[{\]]')
_CACHE_HEADERS = (
    "X-Cache",
    "X-Cache-Status",
    "CF-Cache-Status",
    "X-LiteSpeed-Cache",
    "X-Proxy-Cache",
    "X-FastCGI-Cache",
)
_HEADERS = {"User-Agent": "woo-sidecar", "Accept": "application/json", "Cache-Control": "no-cache"}


class Refused(RemoteError):
    """WooCommerce itself said no, with this error code."""

    def __init__(self, error: Mapping[str, Any]) -> None:
        self.code, self.said = identifier(error.get("code")), str(error.get("message"))
        super().__init__(say("WooCommerce refused it ({code}).", code=self.code), permanent=self.code in _PERMANENT)


class KeyRefused(RemoteError):
    """The store does not take the key, or not for this request."""


class KeyNotSeen(KeyRefused):
    """The store answered as it does to a visitor. A wrong key gets that too, and so does one that never arrived."""


class NoRoute(RemoteError):
    """WordPress answers, but no active plugin serves this address."""

    code = "rest_no_route"


class StoreFatalError(RemoteError):
    """PHP failed or crashed on this request, or gave what cannot be read. One bad order is enough for that."""


class _Signer(OAuth):  # type: ignore[misc]
    @staticmethod
    def generate_nonce() -> str:
        # WooCommerce refuses a nonce seen in the last 15 minutes, and the package's eight digits would repeat.
        return secrets.token_hex(8)


class Transport:
    def __init__(self, settings: config.Store, runtime: Runtime) -> None:
        self.guard: str | None = None  # its header on the latest answer: "" without it, None before any answer
        self.has_screens = False  # whether the plugin's wp-admin screens announced themselves on it
        self.server_time: float | None = None  # the date on the latest answer
        self.sidecar_name = ""  # set while this process works on the shop, so that `doctor` can tell of two at work
        self._settings = settings
        self._session, self._retrying, self._clock = runtime.session(), runtime.retrying, runtime.clock
        self._keys = (settings.consumer_key.get_secret_value(), settings.consumer_secret.get_secret_value())
        self._signs = settings.sign_requests or settings.url.startswith("http:")
        self._slots = threading.Semaphore(settings.concurrency)
        self._holder = threading.local()

    @contextlib.contextmanager
    def slot(self) -> Iterator[None]:
        """One of `concurrency` request slots. The writer keeps one from a recheck to its write, so none waits."""
        if getattr(self._holder, "holds", False):
            yield
            return
        with self._slots:
            self._holder.holds = True
            try:
                yield
            finally:
                self._holder.holds = False

    def call(self, route: str, query: Mapping[str, Any] | None = None, body: Any = None) -> Any:
        """GET, or with a body POST, which more hosts allow than PUT."""
        return self._retrying(lambda: self._call_once(route, query, body))

    def _call_once(self, route: str, query: Mapping[str, Any] | None, body: Any) -> Any:
        method = "GET" if body is None else "POST"
        # An address that was never asked for before is in no cache.
        url = f"{self._settings.url}/wp-json/{route}?{urlencode({**(query or {}), '_': secrets.token_hex(6)})}"
        # WooCommerce reads its key only on its own routes. On the index, WordPress takes it for a failed login.
        return self._answer(self._send(method, url, body, with_key=bool(route)), method, route)

    def _send(self, method: str, url: str, body: Any, *, with_key: bool) -> requests.Response:
        try:
            with self.slot():
                return self._session.request(
                    method,
                    self._signed(url, method) if with_key and self._signs else url,
                    json=body,
                    auth=self._keys if with_key and not self._signs else None,
                    headers=_HEADERS | ({"Woo-Sidecar-Name": self.sidecar_name} if self.sidecar_name else {}),
                    timeout=(CONNECT_TIMEOUT, self._settings.timeout_seconds),
                    allow_redirects=False,  # a followed write turns into a GET that answers 200
                )
        except requests.RequestException as error:
            raise _unreachable(error) from None  # the original quotes the signed URL

    def get(self, route: str, query: Mapping[str, Any]) -> Any:
        return self.call(route, query)

    def _signed(self, url: str, method: str) -> str:
        return str(_Signer(url, *self._keys, version="wc/v3", method=method).get_oauth_url())

    def post_webhook(self, route: str, body: Mapping[str, Any]) -> int:
        """POST to a plugin's public route, with no key. Gives the HTTP status, unless the store itself failed."""
        response = self._send("POST", f"{self._settings.url}/wp-json/{route}", body, with_key=False)
        if response.status_code >= 500:
            raise _not_the_api(response.status_code, response.text)
        return response.status_code

    def _answer(self, response: requests.Response, method: str, route: str) -> Any:
        status, headers = response.status_code, response.headers
        if 300 <= status < 400:
            target = urlsplit(headers.get("Location", ""))
            where = identifier(f"{target.scheme}://{target.hostname}" if target.hostname else target.path)
            raise RemoteError(
                say("The store redirects to {address}. Set store.url to its final address.", address=where)
                if where
                else say("The store redirects elsewhere. Set store.url to its final address.")
            )
        if status == 429:
            wait = retry_after(headers.get("Retry-After"))
            raise RemoteError(say("The store asks for fewer requests."), outage=True, retry_after=wait, transient=True)
        if method == "GET" and route and _cached(headers):
            raise RemoteError(CACHED, outage=True)
        text = response.content.decode("utf-8-sig", errors="replace")
        data = _json_at_the_end(text)
        is_error = isinstance(data, dict) and "code" in data and "message" in data
        if not is_error and (data is None or status not in (200, 201)):
            raise _not_the_api(status, text)
        self.server_time = server_time(response)
        if route:
            self.guard = headers.get("Woo-Sidecar-Guard", "")[:40]
        if route.startswith("wc/v3"):
            self.has_screens = "Woo-Sidecar-Screens" in headers
        if is_error:
            # Output before the JSON sends the headers early, so the status is the body's.
            inner = data["data"].get("status") if isinstance(data.get("data"), dict) else None
            raise self._refusal(data, inner or status, method, route)
        return data

    def _refusal(self, error: dict[str, Any], status: int, method: str, route: str) -> RemoteError:
        code, message = error["code"], str(error["message"]).lower()
        if code == "rest_no_route":
            return NoRoute(say("WordPress answers, but WooCommerce's REST API does not. Is WooCommerce active?"))
        if code == "internal_server_error":
            return StoreFatalError(say("The store had a PHP fatal error. Its error log names the plugin."))
        if code == "rest_encode_error":
            return StoreFatalError(say("WordPress cannot write the data as JSON."))
        if status not in (401, 403) or not route:  # the index takes no key
            return Refused(error)
        # WooCommerce gives one code for all faults of a key, and its words are in the shop's language.
        if method == "POST" and ("write" in message or (code == _BAD_KEY and self._can_read())):
            return KeyRefused(say("store.consumer_key can only read. Give it Read/Write permission in WooCommerce."))
        if "timestamp" in message or (code == _BAD_KEY and self._signature_is_too_old()):
            return RemoteError(say("The store's clock and this machine's are over 15 minutes apart."))
        if str(code).startswith("woocommerce_rest_cannot_") and not self._signs:
            return KeyNotSeen(
                say(
                    "The store does not accept store.consumer_key. If the key is right, the host strips the "
                    "Authorization header (set store.sign_requests = true), or hides https from WordPress. "
                    "`woo-sidecar doctor` tells which."
                )
            )
        return KeyRefused(
            say(
                "The store refuses store.consumer_key or store.consumer_secret. Was the key revoked, "
                "or is store.url not exactly the shop's address?"
            )
        )

    def _can_read(self) -> bool:
        try:
            self._call_once("wc/v3/orders", {"per_page": 1, "_fields": "id"}, None)
        except RemoteError:
            return False
        return True

    def _signature_is_too_old(self) -> bool:
        return self._signs and abs(self._clock() - (self.server_time or self._clock())) > _SIGNATURE_LASTS


def _json_at_the_end(text: str) -> Any:
    """The JSON that ends the text: plugins print PHP warnings before it."""
    starts = (found.start() for found in _JSON_START.finditer(text, 1, 65536))
    for start in (0, *itertools.islice(starts, 19)):
        if start and text[start - 1] in ":,[":
            continue  # inside JSON that was cut short
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(text[start:])
    return None


def _cached(headers: Mapping[str, str]) -> bool:
    hit = any(re.search("hit|stale", headers.get(name, ""), re.IGNORECASE) for name in _CACHE_HEADERS)
    return hit or headers.get("Age", "0") != "0"


def _unreachable(error: requests.RequestException) -> RemoteError:
    if isinstance(error, ReplyTooLarge):
        return StoreFatalError(
            say("The store's answer is over {size} MiB.", size=LARGEST_REPLY_MIB), in_flight=DROPPED_IN_FLIGHT
        )
    if never_sent(error):
        if isinstance(error, requests.exceptions.SSLError):
            return RemoteError(say("The store's certificate is not valid."))
        return RemoteError(say("The store cannot be reached."), transient=True)
    if "timed out" in str(error) or isinstance(error, requests.Timeout):
        return RemoteError(say("The store did not answer in time."), in_flight=SLOW_IN_FLIGHT)
    return RemoteError(say("The connection to the store broke."), in_flight=DROPPED_IN_FLIGHT, transient=True)


def _not_the_api(status: int, text: str) -> RemoteError:
    page, fatal = text[:20000].lower(), False
    if re.search("captcha|challenge|just a moment|checking your browser|bot.protection|are you (a )?human", page):
        cause = say(
            "A bot check answers for the store (HTTP {status}). Allow this machine in the firewall or CDN.",
            status=status,
        )
    elif re.search("maintenance|coming soon", page):
        cause = say("The store shows a maintenance page (HTTP {status}).", status=status)
    elif re.search("fatal error|critical error", page):
        cause, fatal = (
            say("The store had a PHP fatal error (HTTP {status}). Its error log names the plugin.", status=status),
            True,
        )
    elif status >= 500:
        cause = say("The store answered with HTTP {status}.", status=status)
    elif status in (401, 403, 405, 406):
        cause = say(
            "A firewall or password blocks the store's API (HTTP {status}). Allow GET and POST to /wp-json/.",
            status=status,
        )
    else:
        cause = say(
            "The store answered with a page and not its API (HTTP {status}). Check store.url, and in "
            "Settings > Permalinks choose anything but Plain.",
            status=status,
        )
    # When a proxy gives up, the PHP behind it may still carry out the request.
    in_flight = SLOW_IN_FLIGHT if status in (504, 524) else DROPPED_IN_FLIGHT if status == 502 or status > 504 else 0
    return (StoreFatalError if status in (500, 502) or fatal else RemoteError)(
        cause, in_flight=in_flight, transient=status >= 500 and not fatal
    )
