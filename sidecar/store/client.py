"""Orders, refund records and notes."""

import contextlib
import hmac
import html
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from sidecar import config
from sidecar.errors import RemoteError
from sidecar.ledger.database import portions
from sidecar.ledger.shop import Profile
from sidecar.rules.order import Order, RefundRecord
from sidecar.rules.payment import identifier, order_number
from sidecar.runtime import Runtime
from sidecar.store import journal, order_details
from sidecar.store.listing import PAGE, BadOrders, Listing, gmt
from sidecar.store.transport import CACHED, NO_SUCH_ORDER, UNREADABLE, NoRoute, Refused, StoreFatalError, Transport
from sidecar.wording import say, sentences

_ONLY_LOGGED = BadOrders()
_BAD_META = say("One of its meta values cannot be written as JSON, as with INF or NAN in an array.")
_BAD_FIELD = say("A field of the order holds what it never should.")
ORDERS = "wc/v3/orders"
_FIELDS = {
    "_fields": "id,number,order_key,status,currency,total,date_created_gmt,date_modified_gmt,date_paid_gmt,"
    "payment_method,transaction_id,customer_id,created_via,date_completed_gmt,refunds,meta_data,parent_id,"
    "sidecar_checkouts,sidecar_journal,total_tax,cart_hash,billing.email,shipping"
}
# Each read also asks for some of these at random. An answer with others of them was made for another request.
_CANARIES = (
    "version prices_include_tax discount_total discount_tax shipping_total shipping_tax cart_tax is_editable "
    "date_created date_modified date_paid date_completed payment_method_title currency_symbol"
)


def _time(text: str | None) -> float | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() if text else None


def _offset(hours: Any) -> int:
    """In seconds. WordPress gives a number for a named zone, and text for a plain offset."""
    try:
        return round(float(hours) * 4) * 900 if abs(float(hours)) <= 14 else 0
    except (TypeError, ValueError):
        return 0


def _checkout(data: Any, secret: bytes) -> str:
    """The key is not in the database, so whoever has the database cannot test a guess at a buyer."""
    billing, cart = data.get("billing"), data.get("cart_hash")
    email = billing.get("email") if isinstance(billing, dict) else ""
    if not (cart and email):
        return ""
    purchase = [str(email).casefold(), data.get("shipping"), cart, data["total"], data["currency"]]
    return hmac.new(secret, b"checkout " + json.dumps(purchase, sort_keys=True).encode(), "sha256").hexdigest()


def _refund_record(data: Any) -> RefundRecord:
    return RefundRecord(data["id"], abs(Decimal(data["total"])), data["reason"] or "")


def _status_before_the_trash(status: str, meta: Mapping[str, Any]) -> str:
    return identifier(meta.get("_wp_trash_meta_status", "")).removeprefix("wc-") if status == "trash" else ""


def _order(data: Any, secret: bytes) -> Order:
    try:
        if {} in data["meta_data"]:  # WordPress drops both the key and the value of what JSON cannot hold
            raise StoreFatalError(_BAD_META)
        meta = {item["key"]: item["value"] for item in reversed(data["meta_data"])}  # WooCommerce reads the first
        created_at = _time(data.get("date_created_gmt")) or 0
        renewal = "_subscription_renewal" in meta or data.get("created_via") == "subscription"
        at_the_till = data.get("created_via") in ("pos-rest-api", "woocommerce-pos")
        # These may be copies of an order that a buyer placed, with its cart's hash.
        is_made_by_the_shop = renewal or at_the_till or data.get("parent_id") or data.get("created_via") == "admin"
        return Order(
            id=int(data["id"]),
            number=order_number(data.get("number")) or str(data["id"]),
            key=data["order_key"],
            status=identifier(data["status"]),
            currency=identifier(data["currency"]).upper(),
            total=Decimal(str(data["total"])),
            tax=Decimal(str(data.get("total_tax") or 0)),
            created_at=created_at,
            modified_at=_time(data.get("date_modified_gmt")) or created_at,
            paid_at=_time(data["date_paid_gmt"]),
            method=identifier(data["payment_method"]),
            transaction_id=data["transaction_id"] or "",
            customer_id=data.get("customer_id") or 0,
            renewal=renewal,
            refunds=tuple(map(_refund_record, data["refunds"])),
            completed_at=_time(data.get("date_completed_gmt")),
            meta=meta,
            parent_id=int(data.get("parent_id") or 0),
            checkouts=tuple(map(str, data.get("sidecar_checkouts") or ())),
            at_the_till=at_the_till,
            checkout="" if is_made_by_the_shop else _checkout(data, secret),
            trashed_from=_status_before_the_trash(data["status"], meta),
            journal=journal.of_order(data.get("sidecar_journal"), identifier(data["status"])),
        )
    except (KeyError, TypeError, ValueError, ArithmeticError):
        is_order = isinstance(data, dict) and "order_key" in data
        raise StoreFatalError(_BAD_FIELD if is_order else UNREADABLE) from None


def _searchable(text: str) -> bool:
    """WooCommerce signs these two characters in a way of its own, and then says that the key is wrong."""
    return "/" not in text and "%" not in text


def _listed(data: Any) -> list[Any]:
    if not isinstance(data, list):
        raise RemoteError(UNREADABLE)
    return data


def expects(order: Order) -> dict[str, Any]:
    """The precondition of a write, which the guard checks under its lock and WooCommerce alone ignores."""
    return {
        "sidecar_expects": {
            "order_key": order.key,
            "status": order.status,
            "paid": order.paid_at is not None,
            "total": str(order.total),
            "currency": order.currency,
            "refunded": str(order.refunded),
            "transaction_id": order.transaction_id,
            **({"entry": order.last_seq} if order.journal else {}),
        }
    }


class Store(Transport):
    def __init__(self, settings: config.Store, runtime: Runtime) -> None:
        super().__init__(settings, runtime)
        self.url, self._rng = settings.url, runtime.rng
        self._digest_key = settings.consumer_secret.get_secret_value().encode()
        self._cached: tuple[int | None, dict[str, Any]] | None = None

    @property
    def guarded(self) -> bool:
        return bool(self.guard) and "locks=no" not in str(self.guard)

    @property
    def keeps_sub_orders(self) -> bool:
        """The guard stops Dokan from splitting an order anew, since version 1.1."""
        return bool(self.guard) and not str(self.guard).startswith("1.0.")

    def profile(self) -> Profile:
        index = self.call("", {"_fields": "name,url,home,timezone_string,gmt_offset"})
        if not isinstance(index, dict) or not index.get("url"):
            raise RemoteError(UNREADABLE)
        name = " ".join(html.unescape(str(index.get("name") or "")).split())[:200]  # WordPress keeps it escaped
        url, home = str(index["url"]), str(index.get("home") or index["url"])
        return Profile(name, url, home, str(index.get("timezone_string") or "")[:100], _offset(index.get("gmt_offset")))

    def probe(self, *, writing: bool = False) -> None:
        """Fails while the store is down or refuses the key. There is no order 0, so it changes nothing."""
        if not writing:
            # A cache may hold only some routes, so the read that met it is repeated.
            if self._cached:
                with contextlib.suppress(Refused):
                    self._read(self._cached[0], **self._cached[1])
                self._cached = None
            try:
                _listed(self.call(ORDERS, {"per_page": 1, "_fields": "id"}))
            except StoreFatalError:  # perhaps only on the newest order
                _listed(self.call(ORDERS, {"per_page": 1, "_fields": "id", "order": "asc"}))
            return
        try:
            self.call(f"{ORDERS}/0", body={})
        except Refused as refusal:
            if refusal.code != NO_SUCH_ORDER:
                raise
        else:
            raise RemoteError(UNREADABLE)

    def order(self, order_id: int, *, contents: bool = False) -> Order | None:
        try:
            [order] = self._read(order_id, contents=contents)
        except Refused as refusal:
            if refusal.code == NO_SUCH_ORDER:
                return None
            raise
        if order.id != order_id:
            raise RemoteError(UNREADABLE)
        return order

    def payment_page(self, order_id: int) -> tuple[Order, str]:
        """The order, and where its buyer can pay it, or "" if WooCommerce would not let them."""
        data = self.call(f"{ORDERS}/{order_id}", {"_fields": f"{_FIELDS['_fields']},needs_payment,payment_url"})
        order, url = _order(data, self._digest_key), str(data.get("payment_url"))
        return order, url if data.get("needs_payment") and url.startswith(("https://", "http://")) else ""

    def orders(
        self, ids: Collection[int], *, sure_of: Collection[int] | None = None, contents: bool = False
    ) -> dict[int, Order]:
        """The orders that exist. Lists leave out trash and drafts, so those in `sure_of` (all) are asked for by id."""
        wanted = sorted(ids)
        found: dict[int, Order] = {}
        if len(wanted) == 1:
            sure_of = None  # asking by id costs no more than a list
        else:
            for portion in portions(wanted, PAGE):
                page = self._read(None, contents=contents, per_page=PAGE, include=",".join(map(str, portion)))
                found |= {order.id: order for order in page}
        if not found.keys() <= set(ids):
            raise RemoteError(CACHED, outage=True)
        for order_id in wanted:
            ask = order_id not in found and (sure_of is None or order_id in sure_of)
            if ask and (order := self.order(order_id, contents=contents)):
                found[order_id] = order
        return found

    def pages(
        self,
        *,
        modified_after: float | None = None,
        before: float | None = None,
        status: str = "any",
        first_page: int = 0,
        bad_orders: BadOrders = _ONLY_LOGGED,
    ) -> Iterator[list[Order]]:
        times = {"modified_after": modified_after, "before": before}
        query = {name: gmt(at) for name, at in times.items() if at is not None}
        return Listing(self, query | {"status": status, "dates_are_gmt": "true"}, bad_orders).pages(first_page)

    def children(self, parent_ids: Collection[int]) -> list[Order]:
        """The orders that have one of these as their parent, without trash and drafts. All of them, or an error."""

        def refuse(order_id: int, error: RemoteError) -> None:
            which = say("The store fails on its child order with id {id}.", id=str(order_id))
            raise RemoteError(sentences(which, str(error)))

        queries = ({"parent": ",".join(map(str, portion))} for portion in portions(sorted(parent_ids), PAGE))
        pages = (page for query in queries for page in Listing(self, query, BadOrders(found=refuse)).pages())
        found = {order.id: order for page in pages for order in page}
        if any(order.parent_id not in parent_ids for order in found.values()):
            raise RemoteError(CACHED, outage=True)
        return list(found.values())

    def search(self, text: str, bad_orders: BadOrders = _ONLY_LOGGED) -> list[Order]:
        """Finds a transaction id, and with some plugins an order number."""
        return next(Listing(self, {"search": text}, bad_orders).pages(), []) if _searchable(text) else []

    def newest_and_matching(self, text: str) -> Iterator[list[Order]]:
        """A page of each, for a person who is waiting: an order that the store fails on fails the list."""
        yield self.listed(per_page=PAGE)
        if _searchable(text):
            yield self.listed(per_page=PAGE, search=text)

    def refund_meta(self, order_id: int, key: str) -> dict[int, str]:
        """What each of the order's refund records holds under this key. The order itself does not show it."""
        records = _listed(self.call(f"{ORDERS}/{order_id}/refunds", {"per_page": PAGE, "_fields": "id,meta_data"}))
        return {
            r["id"]: identifier(item["value"]) for r in records for item in r["meta_data"] if item.get("key") == key
        }

    def order_of_refund(self, refund_id: int) -> int | None:
        """WooCommerce lists refunds apart from their orders since 9.0."""
        try:
            listed = _listed(self.call("wc/v3/refunds", {"include": refund_id, "_fields": "id,parent_id"}))
        except NoRoute:
            return None
        return next((item["parent_id"] for item in listed if item["id"] == refund_id), None)

    def listed(self, **query: Any) -> list[Order]:
        return self._read(None, **query)

    def listed_ids(self, **query: Any) -> list[int]:
        return [int(item["id"]) for item in _listed(self.call(ORDERS, query | {"_fields": "id"}))]

    def _read(self, order_id: int | None, *, contents: bool = False, **query: Any) -> list[Order]:
        """The canaries catch a cache that ignores the query and Cache-Control and sends no cache header."""
        canaries = _CANARIES.split()
        self._rng.shuffle(canaries)
        asked, unasked = canaries[::2], canaries[1::2]
        query["_fields"] = ",".join((_FIELDS["_fields"], *asked, *([order_details.CONTENTS] if contents else [])))
        items = _listed(self.call(ORDERS, query)) if order_id is None else [self.call(f"{ORDERS}/{order_id}", query)]
        orders = [_order(item, self._digest_key) for item in items]
        if any("coupon_lines" not in item and item.keys() & unasked for item in items):
            self._cached = (order_id, query)
            raise RemoteError(CACHED, outage=True)
        if not contents:
            return orders
        return [replace(o, contents=order_details.contents(self, item)) for o, item in zip(orders, items, strict=True)]

    def update(self, changes: Mapping[int, dict[str, Any]]) -> dict[int, Order | RemoteError]:
        """Each order as the store returned it, or why not. Several go as one batch."""
        if len(changes) == 1:
            [(order_id, body)] = changes.items()
            return {order_id: _order(self.call(f"{ORDERS}/{order_id}", _FIELDS, body), self._digest_key)}
        # A batch ignores the query's `_fields`. Without its own, each order's line items are loaded for the reply.
        updates = [{"id": i, **body, **_FIELDS} for i, body in changes.items()]
        reply = self.call(f"{ORDERS}/batch", body={"update": updates})
        items = _listed(reply.get("update") if isinstance(reply, dict) else None)
        if len(items) != len(changes):
            raise RemoteError(UNREADABLE)
        return {
            order_id: Refused(item["error"]) if "error" in item else _order(item, self._digest_key)
            for order_id, item in zip(changes, items, strict=True)
        }

    def record_refund(
        self,
        order: Order,
        amount: Decimal,
        reason: str,
        meta: Sequence[Mapping[str, Any]] = (),
        action: str = "",
        lines: Sequence[Mapping[str, Any]] = (),
    ) -> None:
        # api_refund defaults to true, and would send the money a second time.
        body = {"amount": f"{amount:f}", "reason": reason, "api_refund": False, "api_restock": False, "meta_data": meta}
        body |= {"line_items": lines} if lines else {}
        self._create(f"{ORDERS}/{order.id}/refunds", body | expects(order) | {"sidecar_action": action})

    def add_note(self, order_id: int, text: str, mark: str, link: tuple[str, str] | None = None) -> None:
        """The guard adds nothing if one of the order's notes has `mark`, which is a piece of the text.

        `link` is some words near the end of the text, and the address to which they lead.
        """
        note = html.escape(text, quote=False)
        if link:
            before, words, after = note.rpartition(link[0])
            note = f'{before}<a href="{html.escape(link[1])}">{words}</a>{after}'
        self._create(f"{ORDERS}/{order_id}/notes", {"note": note, "customer_note": False, "sidecar_mark": mark})

    def notes(self, order_id: int) -> list[str]:
        return [str(note["note"]) for note in _listed(self.call(f"{ORDERS}/{order_id}/notes", {"_fields": "note"}))]

    def _create(self, route: str, body: dict[str, Any]) -> None:
        reply = self.call(route, {"_fields": "id"}, body)
        if not (isinstance(reply, dict) and reply.get("id")):
            raise RemoteError(UNREADABLE)

    def plugin_settings(self, route: str) -> dict[str, Any]:
        """What a plugin shows at this route, or {} without that plugin. It can hold the shop's secret keys."""
        try:
            reply = self.call(route)
        except (Refused, NoRoute):
            return {}
        return reply if isinstance(reply, dict) else {}

    def method_settings(self, method: str) -> dict[str, Any]:
        """A payment method's settings, or {}. They can hold the shop's secret keys."""
        if not (reply := self.plugin_settings(f"wc/v3/payment_gateways/{method}")):
            return {}
        values = {name: setting.get("value") for name, setting in (reply.get("settings") or {}).items()}
        return values | {"enabled": "yes" if reply.get("enabled") else "no"}
