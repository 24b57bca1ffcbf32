"""A gateway's keys and endpoint, its webhook's public address, and whether its payments fit the shop's orders."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import Any

import requests

from sidecar import gateways
from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.engine import order_index, shop_marks
from sidecar.engine.matchmaker import Matchmaker
from sidecar.errors import RemoteError, Unclear
from sidecar.gateways.base import INIT_WEBHOOKS, Finding, Gateway, Unread
from sidecar.ledger import services
from sidecar.ops import identity
from sidecar.ops.availability import ServiceDown
from sidecar.rules.matching import Verdict
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.runtime import CONNECT_TIMEOUT, Runtime
from sidecar.setup.findings import fault
from sidecar.setup.store_checks import unencrypted
from sidecar.store.client import Store

_DAYS, _PAYMENTS, _ORDERS, _PAGES = 30, 20, 5, 3


def webhook_url(config: Config, name: str) -> str | None:
    return None if gateways.setup(name).keyless_method else config.public_url and f"{config.public_url}/webhooks/{name}"


def check(gateway: Gateway, store: Store | None, url: str | None) -> Iterator[Finding]:
    def plugin(method: str) -> Mapping[str, Any]:
        try:
            return store.method_settings(method) if store else {}
        except RemoteError:  # the store's own checks say why
            return {}

    try:
        yield from gateways.setup(gateway.name).check(gateway, url, plugin)
    except RemoteError as error:
        yield fault(error, f"Check this machine's connection, or enter keys with `woo-sidecar init {gateway.name}`.")


def public_address(gateway: Gateway, url: str | None, runtime: Runtime, *, started: bool) -> Iterator[Finding]:
    """Asks for the webhook's address as the gateway would, but with a GET, which stores nothing."""
    if not url:
        if gateway.receives:
            yield Finding("warning", "public_url is not set, so the webhook was not checked.", INIT_WEBHOOKS)
        else:
            yield Finding("ok", "No webhook is set up: payments are found by polling.")
        return
    if unencrypted(url):
        yield Finding("warning", "Webhooks and the dashboard travel unencrypted.", "Use https:// in public_url.")
    try:
        with runtime.session() as session:
            reply = session.get(url, timeout=(CONNECT_TIMEOUT, 15), allow_redirects=False)
    except requests.RequestException:
        answer = "cannot be reached from this machine"
    else:
        refusal = reply.status_code == 405 and b"events are delivered here" in reply.content
        if refusal or (reply.status_code == 200 and _is_handshake(gateway, reply.content)):
            yield Finding("ok", f"{url} reaches the sidecar.")
            return
        answer = f"answers with HTTP {reply.status_code}, and not as the sidecar does"
    yield Finding(
        "fault" if started else "warning",
        f"{url} {answer}.",
        "Start `woo-sidecar serve`, and have the web server pass public_url on to it without the prefix.",
    )


def _is_handshake(gateway: Gateway, body: bytes) -> bool:
    try:
        return body == gateway.handshake()
    except RemoteError:
        return False


def recent_payments(ctx: Context, gateway: Gateway) -> Iterator[Finding]:
    """Matches as the engine does, so `ctx` must be on a scratch copy of the database."""
    try:
        identity.confirm(ctx, STORE)
        shop_marks.load(ctx, refresh=True)
        pages = list(islice(ctx.store.pages(), _PAGES))
        order_index.store_pages(ctx, pages, deep=False)
        with ctx.ledger.write() as db:
            services.move_cursor(db, STORE, "changes_until", ctx.now())  # those pages are enough
        yield _payments_have_orders(ctx, gateway)
        yield from _orders_have_payments(gateway, list(chain(*pages)))
    except (RemoteError, ServiceDown) as error:
        yield fault(error, "Run `woo-sidecar doctor` again in a minute.")


def _read(gateway: Gateway, item: Unread) -> Payment | None:
    try:
        return gateway.read({item.ref: item.created_at})[item.ref]
    except Unclear:
        return None  # the service makes it a case


def _payments_have_orders(ctx: Context, gateway: Gateway) -> Finding:
    listed = chain.from_iterable(islice(gateway.payments(ctx.now() - _DAYS * 86400, ctx.now() + 60), _PAGES))
    readings = (_read(gateway, item) if isinstance(item, Unread) else item for item in listed)
    payments = list({p.id: p for p in islice((p for p in readings if p and p.net_amount), _PAYMENTS)}.values())
    if not payments:
        cure = "Make a purchase, and run `woo-sidecar doctor` again."
        return Finding("warning", f"No recent payment was found, in {_DAYS} days, to try matching on.", cure)
    matches = Matchmaker(ctx, gateway, background=False).match(payments).values()
    count = Counter(match.verdict for match in matches)
    text = f"Recent payments that match an order: {count[Verdict.MATCHED]} of {len(payments)}."
    if count[Verdict.UNMATCHED]:
        example = next(match.reason for match in matches if match.verdict is Verdict.UNMATCHED)
        return Finding("warning", f"{text} {example}", "`woo-sidecar reconcile --dry-run` lists all that disagrees.")
    if not count[Verdict.MATCHED]:
        return Finding(
            "warning",
            f"{text} About the first: {next(iter(matches)).reason}",
            "Check that this is the shop's own account. If the shop had another address, add it to store.aliases.",
        )
    return Finding("ok", text + (" The rest are not this shop's." if count[Verdict.FOREIGN] else ""))


def _orders_have_payments(gateway: Gateway, orders: list[Order]) -> Iterator[Finding]:
    metas = (gateway.plugin_meta(order) for order in orders if order.paid)
    refs = list(islice((meta.lookups[0] for meta in metas if meta.owns and meta.lookups), _ORDERS))
    try:
        found = list(filter(None, gateway.read(dict.fromkeys(refs, 0)).values())) if refs else []
    except Unclear:
        return  # the gateway does know that payment, and the service will open a case about it
    if disowned := gateways.setup(gateway.name).check_claims(found):
        yield disowned
    if refs and not found:
        yield Finding(
            "warning",
            f"{gateway.title} knows none of the payments on the shop's newest paid orders, such as {refs[0]}.",
            "Check that the sidecar reads the account and mode in which those orders were paid.",
        )
