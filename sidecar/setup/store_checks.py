"""Checks of the connection to the store, in order. The only write goes to order 0, which cannot exist."""

import contextlib
import ipaddress
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from sidecar import config, plugin
from sidecar.errors import RemoteError
from sidecar.gateways.base import Finding
from sidecar.ops.health import span
from sidecar.rules.journal import is_kept_by
from sidecar.rules.payment import identifier
from sidecar.runtime import Runtime
from sidecar.setup.findings import fault
from sidecar.store import journal
from sidecar.store.client import ORDERS, Store
from sidecar.store.transport import CACHED, KeyNotSeen, KeyRefused, Refused

KEYS = "WooCommerce > Settings > Advanced > REST API"
STRIPPED = Finding(
    "fault",
    "The shop's host strips the Authorization header, so the key never arrives.",
    "Set sign_requests = true under [store].",
)
_HTTPS_HIDDEN = Finding(
    "fault",
    "The key is right, but a proxy hides https from WordPress: is_ssl() is false, so WooCommerce ignores the key.",
    "Have the proxy send X-Forwarded-Proto: https, and in wp-config.php set $_SERVER['HTTPS'] = 'on' when it does.",
)
_CLOSED_INDEX = Finding(
    "warning",
    "A security plugin closes the index of the REST API, so the shop's time zone and other addresses are not known.",
    "If WordPress has an address of its own, such as under /wp, list it in store.aliases.",
)
_NEW_KEY = f"Make a Read/Write key for an administrator or shop manager under {KEYS}, and run `woo-sidecar init store`."
ONLY_READS = Finding(
    "warning",
    "The key can only read. That is enough for `woo-sidecar reconcile --dry-run` and `woo-sidecar statement`.",
    f"Before you start the service, give it Read/Write permission under {KEYS}.",
)
_UPLOAD = "Run `woo-sidecar guard`, and upload its zip under Plugins > Add Plugin."
_STILL_AT_WORK = 1800
_DRIFT, _SIGNATURES_FAIL = 60, 300


def check(settings: config.Store, runtime: Runtime, *, must_write: bool = False) -> Iterator[Finding]:
    """Stops at a fault that would only repeat itself in the checks after it."""
    store = Store(settings, runtime)
    try:
        home = identifier(store.profile().home.rstrip("/"))
    except Refused:
        home = ""
        yield _CLOSED_INDEX
    except RemoteError as error:
        yield fault(error, f"Check that {settings.url}/wp-json/ opens from this machine.")
        return
    yield Finding("ok", f"{settings.url} answers, with no redirect, bot check or permalink in the way.")
    if unencrypted(settings.url):
        yield Finding("warning", "Orders travel unencrypted.", "Use the shop's https:// address as store.url.")
    yield _clock(store.server_time, runtime.clock())
    try:
        store.probe()
    except RemoteError as error:
        yield _why_unreadable(settings, runtime, error, home)
        return
    try:
        yield _cache(store)
    except RemoteError as error:
        yield fault(error, "Look in the shop's error log.")
    try:
        store.probe(writing=True)
    except RemoteError as error:
        # It has just read, so a refusal of the key is about its permission, in whatever language the shop says so.
        yield ONLY_READS if isinstance(error, KeyRefused) and not must_write else fault(error, _NEW_KEY)
    else:
        yield Finding("ok", "The key can read and write.")
    yield _guard(store)
    yield from _guard_version(store)
    yield from _dokan(store)


def check_journal(settings: config.Config, store: Store, own_name: str) -> Iterator[Finding]:
    """What needs the plugin's journal, and whether another sidecar works on this shop."""
    try:
        store.probe()
        heard = journal.sidecars(store) if is_kept_by(store.guard) else None
    except RemoteError as error:
        yield fault(error, "Look in WooCommerce > Status > Logs for woo-sidecar-guard. Until then no parcel leaves.")
        return
    if heard is None:
        yield from _without_journal(settings)
        return
    yield Finding("ok", "The plugin keeps its journal.")
    own_mode = unquote(own_name).partition(" ")[0]
    for other in (other for other in heard if other.name != own_name and other.age < _STILL_AT_WORK):
        mode, _, where = "".join(filter(str.isprintable, unquote(other.name))).partition(" ")
        yield Finding(
            "fault" if mode == own_mode else "warning",  # a test mode's database may serve beside the live one
            f"Another sidecar worked on this shop {span(other.age)} ago, with the database {where}.",
            "Stop one of the two. If you have just stopped or moved that one, this message goes within half an hour.",
        )


def _without_journal(settings: config.Config) -> Iterator[Finding]:
    lacking = "Without version 2 or later of the woo-sidecar plugin"
    if settings.targets:
        yield Finding("fault", f"{lacking}, nothing is sent to your targets: {', '.join(settings.targets)}.", _UPLOAD)
    if settings.store.reinstate_timed_out:
        yield Finding("fault", f"{lacking}, store.reinstate_timed_out reinstates no order.", _UPLOAD)
    yield Finding("warning", f"{lacking}, changing an order's status in wp-admin answers no case.", _UPLOAD)


def unencrypted(url: str) -> bool:
    parts = urlsplit(url)
    try:
        local = ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        local = parts.hostname == "localhost"
    return parts.scheme == "http" and not local


class _SignsAsHttp(Store):
    """Sends over https a request that is signed for the http address."""

    def _signed(self, url: str, method: str) -> str:
        return "https" + super()._signed("http" + url.removeprefix("https"), method).removeprefix("http")


def _why_unreadable(settings: config.Store, runtime: Runtime, error: RemoteError, home: str) -> Finding:
    """A wrong key, a stripped header and a hidden https get the same answer. Signed requests tell them apart."""
    if not isinstance(error, KeyRefused):
        return fault(error, "Look in the shop's error log.")
    signing = settings.model_copy(update={"sign_requests": True})
    if isinstance(error, KeyNotSeen):
        try:
            Store(signing, runtime).probe()
        except RemoteError as signed:
            error = signed
        else:
            return STRIPPED
    if settings.url.startswith("https:"):
        with contextlib.suppress(RemoteError):
            _SignsAsHttp(signing, runtime).probe()
            return _HTTPS_HIDDEN
    found = fault(error, _NEW_KEY)
    # WooCommerce checks a signature against its own idea of its address.
    if isinstance(error, KeyRefused) and home and home.partition("//")[2] != settings.url.partition("//")[2]:
        return Finding("fault", found.text, f"The shop calls itself {home}: try that as store.url. Or: {_NEW_KEY}")
    return found


def _cache(store: Store) -> Finding:
    """WooCommerce refuses per_page=0, so an answer to that came from a cache."""
    try:
        store.call(ORDERS, {"per_page": 0, "_fields": "id"})
    except Refused:
        for newest in store.call(ORDERS, {"per_page": 1, "_fields": "id"}):
            for _ in range(2):  # Store.order raises if its second answer is a copy of the first
                store.order(newest["id"])
        return Finding("ok", "No cache answers for the store.")
    raise RemoteError(CACHED)


def _clock(theirs: float | None, now: float) -> Finding:
    if theirs is None:
        cure = "Check with `timedatectl` that this clock is synchronised."
        return Finding("warning", "The store's answers have no date, so the clock was not compared.", cure)
    ahead = now - theirs
    if abs(ahead) <= _DRIFT:
        return Finding("ok", "This machine's clock agrees with the store's.")
    return Finding(
        "fault" if abs(ahead) > _SIGNATURES_FAIL else "warning",
        f"This machine's clock is {abs(ahead):,.0f} seconds {'ahead of' if ahead > 0 else 'behind'} the store's. "
        "Webhooks are refused from 5 minutes off.",
        "Run `timedatectl set-ntp true` on the machine that is wrong.",
    )


def _guard(store: Store) -> Finding:
    if store.guarded:
        return Finding("ok", "The guard is installed.")
    if store.guard:
        cure = "Ask the host to allow MySQL's GET_LOCK."
        return Finding("warning", "The guard is installed, but the shop's database gives it no locks.", cure)
    return Finding(
        "warning",
        "The guard is not installed, so a checkout and a webhook that meet can complete an order twice.",
        _UPLOAD,
    )


def _guard_version(store: Store) -> Iterator[Finding]:
    if working := plugin.older_version(store.guard):
        yield Finding(
            "warning",
            f"The guard that is working is version {working}, and this sidecar comes with {plugin.version()}.",
            f"{_UPLOAD} A copy in wp-content/mu-plugins wins over the plugin, so delete that.",
        )


def _dokan(store: Store) -> Iterator[Finding]:
    if store.keeps_sub_orders:
        return
    with contextlib.suppress(RemoteError):  # a closed index has its own warning
        if "dokan/v1" in store.call("", {"_fields": "namespaces"}).get("namespaces", ()):
            yield Finding(
                "warning",
                "Dokan is active without guard 1.1 or later, and would split an order anew when it is changed from "
                "outside. So the sidecar changes no order that has sub-orders, and opens a case instead.",
                _UPLOAD,
            )
