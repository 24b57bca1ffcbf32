"""The store as the network sees it: WordPress, its host, and the ways in which they misbehave."""

import html
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Unpack

from ..standin import Clock, Fault, Scope, Step
from ..wire import Json, Refusal, Reply, Request
from . import keys
from .call import Call, error, no_route
from .keys import Key
from .rest import Api

BOT_CHECK = "<!DOCTYPE html><html><title>Just a moment...</title><body>Checking your browser</body></html>"
MAINTENANCE = (
    "<!DOCTYPE html><html><head><title>Maintenance</title></head>"
    "<body>Briefly unavailable for scheduled maintenance. Check back in a minute.</body></html>"
)
FATAL_ERROR = "<br />\n<b>Fatal error</b>:  Allowed memory size exhausted in <b>mailer.php</b> on line <b>88</b><br />"
PHP_WARNING = (
    '<br />\n<b>Warning</b>:  Undefined array key "tiers[0]" in <b>{closure} functions.php</b>'
    " on line <b>12</b><br />\n"
)
UNTIL_HEALED: Scope = {"times": None}


class Store(Api):
    """Switches that describe a host last until `heal()`; `fatal_error` happens once."""

    consumer_key = "ck_" + "5a" * 20
    consumer_secret = "cs_" + "c3" * 20

    def __init__(self, clock: Clock = time.time, url: str = "http://shop.test", guard: bool = False) -> None:
        super().__init__(clock, url, guard)
        self.keys = {self.consumer_key: Key(self.consumer_secret)}
        self.https = url.startswith("https:")  # whether WordPress believes so
        self.plain_permalinks = False
        self.decimal_separator = "."
        self.analytics: Json = {
            "woocommerce_excluded_report_order_statuses": ["pending", "cancelled", "failed"],
            "woocommerce_date_type": "",
        }
        self.plugin_routes: dict[str, Callable[[], Json]] = {}  # what plugins show to a key, such as their settings
        self.plugin_apis: dict[str, Callable[[Request, str], Reply]] = {}  # the same, for all routes under a prefix
        self.has_screens = False  # a test that sets this serves their route
        self.namespaces = ["oembed/1.0", "wc/v3", "wc/store/v1", "wp/v2"]
        self.public_routes: dict[str, Callable[[Request], Reply]] = {}  # plugins' own, which take no key

    def add_key(self, key: str, secret: str, permissions: str = "read_write") -> None:
        self.keys[key] = Key(secret, permissions)

    def revoke_key(self, key: str = consumer_key) -> None:
        del self.keys[key]

    def make_read_only(self, key: str = consumer_key) -> None:
        self.keys[key].permissions = "read"

    def route(self, request: Request) -> str:
        return request.params.get("rest_route") or request.path.partition("/wp-json")[2] or "/"

    def respond(self, request: Request) -> Reply:
        pretty = "/wp-json" in request.path and not self.plain_permalinks
        if not pretty and "rest_route" not in request.params:
            status = 200 if request.path == "/" else 404
            return Reply.page("<!DOCTYPE html><html><title>Example Shop</title></html>", status)
        route = self.route(request)
        try:
            reply = self._rest(request, route)
        except Refusal as refusal:
            reply = Reply.of(refusal.data, refusal.status)
        if self.guard and route.startswith("/wc/v3"):
            reply.headers["Woo-Sidecar-Guard"] = self.guard_header
        if self.has_screens and route.startswith("/wc/v3"):
            reply.headers["Woo-Sidecar-Screens"] = "1"
        return reply

    def _rest(self, request: Request, route: str) -> Reply:
        if route in self.public_routes:
            return self.public_routes[route](request)
        if route == "/":
            # Once a site has used an application password, WordPress tries any such header as a login.
            if self.https and request.headers.get("authorization", "").startswith("Basic"):
                raise error(401, "invalid_username", "Unknown username.")
            index = {"name": html.escape(self.name), "url": self.site_url, "home": self.home}
            index["timezone_string"] = self.time_zone
            rest = {"gmt_offset": self.utc_offset / 3600, "namespaces": self.namespaces, "routes": {}}
            return Reply.of(Call(self, request).view.only_wanted(index | rest))
        if route.removesuffix("/") == "/wc/v3" and "wc/v3" in self.namespaces:
            return Reply.of({"namespace": "wc/v3", "routes": {}})
        if route.startswith("/wc/v3/settings/") and "wc/v3" in self.namespaces:
            self._authenticate(request, request.method)
            return self._settings(Call(self, request), route)
        if route in self.plugin_routes:
            self._authenticate(request, request.method)
            return Reply.of(self.plugin_routes[route]())
        for prefix, api in self.plugin_apis.items():
            if route.startswith(prefix):
                self._authenticate(request, request.method)
                return api(request, route.removeprefix(prefix))
        if route == "/wc/v3/sidecar/claims" and self.keeps_journal:
            self._authenticate(request, request.method)
            return self.claims_api(request)
        if "wc/v3" not in self.namespaces or not route.startswith(
            ("/wc/v3/orders", "/wc/v3/refunds", "/wc/v3/products/")
        ):
            raise no_route()
        override = request.params.get("_method") or request.headers.get("x-http-method-override")
        method = (override or request.method).upper()
        self._authenticate(request, method)
        if route.startswith("/wc/v3/products/"):
            return self.products_api(request, route)
        if route == "/wc/v3/refunds":
            return self.refunds_api(request)
        return self.orders_api(request, method, route)

    def _settings(self, call: Call, route: str) -> Reply:
        if route == "/wc/v3/settings/wc_admin":
            return Reply.of([call.view.only_wanted({"id": k, "value": v}) for k, v in self.analytics.items()])
        if route != "/wc/v3/settings/general/woocommerce_price_decimal_sep":
            raise no_route()
        setting = {"id": route.rpartition("/")[2], "value": self.decimal_separator}
        return Reply.of(call.view.alone(call.view.only_wanted(setting)))

    def _authenticate(self, request: Request, method: str) -> None:
        address = f"{'https' if self.https else 'http'}://{request.headers.get('host')}{request.path}"
        key = None
        # WooCommerce looks for a key only in such addresses, so a bare `?rest_route=` is a stranger's.
        if "wp-json/wc/" in request.target:
            with self.lock:
                key = keys.basic(request, self.keys) if self.https else None
                key = key or keys.oauth(request, self.keys, address)
        needed = "read" if method in ("GET", "HEAD") else "write"
        if not key and needed == "read":
            raise error(401, "woocommerce_rest_cannot_view", "Sorry, you cannot list resources.")
        if not key:
            raise error(401, "woocommerce_rest_cannot_edit", "Sorry, you are not allowed to edit this resource.")
        if needed not in key.permissions:
            raise keys.refused(f"The API key provided does not have {needed} permissions.")
        if self.keeps_journal and (name := request.headers.get("woo-sidecar-name")):
            self.journal.hear(name, self.now())

    def _prefix(self, noise: bytes, scope: Scope) -> Fault:
        def around(request: Request, step: Step) -> Reply:
            reply = step(request)
            return replace(reply, body=noise + reply.body)

        return self.intercept(around, **UNTIL_HEALED | scope)

    def byte_order_mark(self, **scope: Unpack[Scope]) -> Fault:
        return self._prefix(b"\xef\xbb\xbf", scope)

    def php_warning(self, **scope: Unpack[Scope]) -> Fault:
        return self._prefix(PHP_WARNING.encode(), scope)

    def fatal_error(self, status: int = 500, **scope: Unpack[Scope]) -> Fault:
        """The next write is applied, and then PHP dies."""
        writes: Scope = {"method": "POST|PUT"}
        return self.lose_reply(Reply.page(FATAL_ERROR, status), **writes | scope)

    def bot_check(self, status: int = 403, **scope: Unpack[Scope]) -> Fault:
        return self.fail(status, BOT_CHECK, {"Content-Type": "text/html"}, **UNTIL_HEALED | scope)

    def maintenance(self, status: int = 503, **scope: Unpack[Scope]) -> Fault:
        return self.fail(status, MAINTENANCE, {"Content-Type": "text/html"}, **UNTIL_HEALED | scope)

    def redirect(self, status: int = 301, to: str | None = None, **scope: Unpack[Scope]) -> Fault:
        """Send every request on to the base address `to`, by default this store's own `/moved`."""

        def around(request: Request, step: Step) -> Reply:
            if request.path.startswith("/moved/"):
                return step(request)
            return Reply(status, b"", {"Location": (to or f"{self.url}/moved") + request.target})

        return self.intercept(around, **UNTIL_HEALED | scope)

    def forbid_put(self, status: int = 403) -> Fault:
        page = "<html><title>Forbidden</title></html>"
        return self.fail(status, page, {"Content-Type": "text/html"}, method="PUT|PATCH|DELETE", times=None)

    def strip_authorization(self) -> Fault:
        def around(request: Request, step: Step) -> Reply:
            headers = {name: value for name, value in request.headers.items() if name != "authorization"}
            return step(replace(request, headers=headers))

        return self.intercept(around, times=None)

    def page_cache(self, ignore_query: bool = False, **scope: Unpack[Scope]) -> Fault:
        """Keep the first good reply to each GET for ever, whatever the request's headers ask."""
        pages: dict[str, Reply] = {}

        def around(request: Request, step: Step) -> Reply:
            if request.method != "GET":
                return step(request)
            address = self.route(request) if ignore_query else request.target
            reply = pages.get(address) or step(request)
            if reply.status == 200:
                pages[address] = reply
            return reply

        return self.intercept(around, **UNTIL_HEALED | scope)
