"""The `wc/v3/orders` endpoints."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from typing import Any

from ..wire import Json, Refusal, Reply, Request
from . import kses
from .call import MOST, Call, error, flag, invalid, no_route
from .guard import actor_of, check_claims, check_expectations, repeated_emails
from .open_order import PAYABLE, OpenOrder
from .order import Item, Line, Order, Query
from .render import VIRTUAL_PRODUCT
from .shop import RefundError, Shop

STATUSES = ("pending", "processing", "on-hold", "completed", "cancelled", "refunded", "failed")
SORT_KEYS = {"date": "created", "modified": "modified", "id": "id", "include": "include"}
WRITABLE = ("transaction_id", "payment_method", "payment_method_title", "currency")
ROUTE = re.compile(r"/wc/v3/orders(?:/(batch)|/(\d+)(?:/(refunds|notes)(?:/(\d+))?)?)?/?")
INVALID_ID = "woocommerce_rest_shop_order_invalid_id"


def _meta(body: Json) -> dict[str, Any]:
    return {item["key"]: item.get("value") for item in body.get("meta_data", ())}


def _refunded_lines(order: Order, body: Json) -> tuple[Line, ...]:
    asked = {item["id"]: item for item in body.get("line_items", ())}
    return tuple(
        replace(
            line,
            net=Decimal(item["refund_total"]),
            taxes={tax["id"]: Decimal(tax["refund_total"]) for tax in item.get("refund_tax", ())},
            quantity=item.get("quantity", 0),
        )
        for line in order.lines
        if (item := asked.get(line.id))
    )


def _page(items: list[Json], total: int, size: int) -> Reply:
    return Reply.of(items, headers={"X-WP-Total": str(total), "X-WP-TotalPages": str(-(-total // size))})


class Api(Shop):
    custom_statuses: tuple[str, ...] = ()
    guard_busy: frozenset[int] | set[int] = frozenset()  # orders whose lock someone else keeps

    def orders_api(self, request: Request, method: str, route: str) -> Reply:
        match = ROUTE.fullmatch(route)
        if not match:
            raise no_route()
        call = Call(self, request)
        batch, order_id, part, part_id = match[1], int(match[2] or 0), match[3], int(match[4] or 0)
        writing = method in ("POST", "PUT", "PATCH")
        if batch and writing:
            return self._batch(call)
        if part == "refunds":
            return self._refunds(call, method, order_id, part_id)
        if part == "notes" and not part_id:
            return self._notes(call, method, order_id)
        if part or batch:
            raise no_route()
        if not match[2] and method == "GET":
            return self._list(call)
        if not match[2] and method == "POST":
            return Reply.of(call.view.order(self._create(self._checked(call.body())), self.home), 201)
        if writing:
            return Reply.of(call.view.order(self._update(order_id, self._checked(call.body())), self.home))
        order = self._existing(order_id, 404, INVALID_ID)
        if method == "DELETE":
            (self.delete if flag(call.params.get("force")) else self.trash)(order_id)
        with self.lock:
            return Reply.of(call.view.order(order, self.home))

    def products_api(self, request: Request, route: str) -> Reply:
        """One product, or one variation."""
        last = route.rpartition("/")[2]
        if not (last.isdecimal() and (product := self.products.get(int(last)))):
            raise error(404, "woocommerce_rest_product_invalid_id", "Invalid ID.")
        view = Call(self, request).view
        return Reply.of(view.alone(view.only_wanted(product.shown())))

    def refunds_api(self, request: Request) -> Reply:
        """Every order's records, by id."""
        call = Call(self, request)
        (after, before), (offset, size) = call.window("after", "before"), call.paging()
        with self.lock:
            made = [
                (r, order.id) for order in self.orders.values() for r in order.refunds if after < r.created < before
            ]
        made = [pair for pair in made if pair[0].id in (call.ids("include") or [pair[0].id])]
        page = sorted(made, key=lambda pair: pair[0].id)[offset : offset + size]
        return _page([call.view.refund(refund) | {"parent_id": parent} for refund, parent in page], len(made), size)

    def _existing(self, order_id: int, status: int, code: str, *, any_type: bool = True) -> Order:
        if order_id not in self.orders or (self.order(order_id).own_type and not any_type):
            raise error(status, code, "Invalid ID.")
        return self.order(order_id)

    def _known(self, status: object) -> bool:
        return status in (*STATUSES, "checkout-draft", "auto-draft", *self.custom_statuses)

    def _list(self, call: Call) -> Reply:
        statuses = call.values("status") or ("any",)
        if not all(status in ("any", "trash") or self._known(status) for status in statuses):
            raise invalid("status")
        orderby, direction = call.params.get("orderby", "date"), call.params.get("order", "desc")
        if orderby not in SORT_KEYS or (orderby == "include" and not call.ids("include")):
            raise invalid("orderby")
        if direction not in ("asc", "desc"):
            raise invalid("order")
        query = Query(
            ("any",) if "any" in statuses else statuses,
            call.ids("include"),
            call.ids("exclude"),
            call.window("after", "before"),
            call.window("modified_after", "modified_before"),
            call.params.get("search", ""),
            call.values("created_via"),
            SORT_KEYS[orderby],
            searches_transactions=self.storage == "hpos",
            parents=call.ids("parent"),
            product=call.number("product", 0, 0),
        )
        offset, size = call.paging()
        with self.lock:
            orders, total = self.table.page(query, direction == "desc" and orderby != "include", offset, size)
            return _page([call.view.order(order, self.home, listed=True) for order in orders], total, size)

    def _create(self, body: Json) -> Order:
        items = body.get("line_items", ())
        total = sum((Decimal(item.get("total", "20.00")) for item in items), Decimal(0))
        virtual = all(item.get("product_id") == VIRTUAL_PRODUCT["product_id"] for item in items)
        order = self.create_order(total, created_via="rest-api", payment_method="", virtual=virtual)
        order.parent_id, order.created_via = int(body.get("parent_id", 0)), body.get("created_via", "rest-api")
        order.items = tuple(Item(i["product_id"], i.get("variation_id", 0), i.get("quantity", 1)) for i in items)
        return self._update(order.id, body)

    @contextmanager
    def guarded(self, order_id: int, body: Json) -> Iterator[OpenOrder]:
        if not self.guard:
            yield self.open(order_id)
            return
        if order_id in self.guard_busy:
            raise error(409, "woo_sidecar_busy", "Another request is changing this order.")
        self.run_meanwhile(order_id)
        with self.order_lock(order_id):
            order = self.open(order_id)
            self._check_expectations(order.seen, body)
            order.actor = actor_of(body)
            order.muted_emails = repeated_emails(order.seen, body)
            yield order

    def _check_expectations(self, order: Order, body: Json) -> None:
        check_expectations(order, body, self.decimals, self.journal.last_seq(order.id) if self.keeps_journal else None)

    def claims_api(self, request: Request) -> Reply:
        if self.journal.broken:
            raise error(500, "woo_sidecar_journal_failed", "The journal cannot be read.")
        if request.method == "GET":
            heard = self.journal.sidecars.items()
            return Reply.of({"sidecars": [{"name": name, "age": self.now() - at} for name, at in heard]})
        items = Call(self, request).body()["claims"]
        check_claims(items)
        return Reply.of({"claims": [self._claim(item) for item in items]})

    def _claim(self, item: Json) -> Json:
        with self.order_lock(item["order_id"]), self.lock:
            changed = item["want"] == "taken" and "sidecar_expects" in item and not self._is_as_expected(item)
            if not changed:
                self.journal.claim(item, self.now())
            same_payment = self.journal.others_with_payment(item)
            return {
                "claim": self.journal.shown(item["key"], self.now()),
                "changed": changed,
                "same_payment": same_payment,
            }

    def _is_as_expected(self, item: Json) -> bool:
        if item["order_id"] not in self.orders or item["order_id"] in self.guard_busy:
            return False
        try:
            self._check_expectations(self.order(item["order_id"]), item)
        except Refusal:
            return False
        return True

    def _checked(self, body: Json) -> Json:
        if "status" in body and not self._known(body["status"]):
            raise invalid("status")
        for name in WRITABLE:
            if not isinstance(body.get(name, ""), str):
                raise invalid(name)
        return body

    def _update(self, order_id: int, body: Json) -> Order:
        self._existing(order_id, 400, INVALID_ID, any_type=False)
        with self.guarded(order_id, body) as order:
            order.set(**{name: str(body[name]) for name in WRITABLE if name in body})
            order.set_meta({key: _as_stored(value) for key, value in _meta(body).items()})
            if status := body.get("status"):  # only a batch lets an unknown one get this far
                order.set_status(status if self._known(status) else "pending")
            order.save(touch=self.storage == "hpos")
            if flag(body.get("set_paid")) and order.seen.status in PAYABLE and order.seen.total > 0:
                order.payment_complete()
            return order.stored.copy()

    def _batch(self, call: Call) -> Reply:
        body = call.body()
        if sum(len(body.get(verb, ())) for verb in ("create", "update", "delete")) > MOST:
            message = f"Unable to accept more than {MOST} items for this request."
            raise error(413, "woocommerce_rest_request_entity_too_large", message)
        results: dict[str, list[Json]] = {}
        for verb in ("create", "update"):
            for item in body.get(verb, ()):
                order_id = int(item.get("id", 0))
                try:
                    order = self._create(item) if verb == "create" else self._update(order_id, item)
                    fields = set(filter(None, item.get("_fields", "").split(",")))  # not the query's
                    view = replace(call.view, decimals=int(item.get("dp", self.decimals)), fields=fields)
                    result = view.order(order, self.home)
                except Refusal as refusal:
                    result = {"id": order_id, "error": refusal.data}
                results.setdefault(verb, []).append(result)
        return Reply.of(call.view.only_wanted(results) or [])

    def _refunds(self, call: Call, method: str, order_id: int, refund_id: int) -> Reply:
        if method == "GET" and not refund_id and order_id not in self.orders:
            return _page([], 0, MOST)
        order = self._existing(order_id, 500 if method == "POST" else 404, "woocommerce_rest_invalid_order_id")
        if refund_id:
            refund = next((refund for refund in order.refunds if refund.id == refund_id), None)
            if not refund:
                raise error(404, "woocommerce_rest_shop_order_refund_invalid_id", "Invalid ID.")
            if method == "DELETE":
                self.delete_refund(order_id, refund_id)
            return Reply.of(call.view.alone(call.view.refund(refund)))
        if method == "GET":
            offset, size = call.paging()
            refunds = order.refunds[::-1][offset : offset + size]
            return _page([call.view.refund(refund) for refund in refunds], len(order.refunds), size)
        if method != "POST":
            raise no_route()
        body = call.body()
        try:
            amount = Decimal(body.get("amount", "0") if isinstance(body.get("amount", ""), str) else "")
        except InvalidOperation:
            raise invalid("amount") from None
        if amount < 0:
            raise error(500, "woocommerce_rest_invalid_order_refund", "Refund amount must be greater than zero.")
        gateway = flag(body.get("api_refund", True))
        with self.guarded(order_id, body) as opened:
            try:
                refund = self.record_refund(
                    order_id, amount, body.get("reason", ""), _meta(body), gateway, opened.actor
                )
            except RefundError as refusal:
                code = "woocommerce_rest_cannot_create_order_refund"
                raise Refusal(500, {"code": code, "message": str(refusal), "data": 500}) from None
            refund.lines = _refunded_lines(order, body)
        if gateway:
            self.money_moved.append((order_id, amount))
        return Reply.of(call.view.alone(call.view.refund(refund)), 201)

    def _notes(self, call: Call, method: str, order_id: int) -> Reply:
        code = INVALID_ID if method == "GET" else "woocommerce_rest_order_invalid_id"
        order = self._existing(order_id, 404, code, any_type=False)
        if method == "GET":
            wanted = {"customer": (True,), "internal": (False,)}.get(call.params.get("type", ""), (True, False))
            return Reply.of([call.view.note(note) for note in order.notes[::-1] if note.for_customer in wanted])
        if method != "POST":
            raise no_route()
        body = call.body()
        if "note" not in body:
            raise error(400, "rest_missing_callback_param", "Missing parameter(s): note")
        if self.guard and (mark := body.get("sidecar_mark")):
            if order_id in self.guard_busy:
                raise error(409, "woo_sidecar_busy", "Another request is changing this order.")
            if written := next((note for note in order.notes if mark in note.text), None):
                return Reply.of({"id": written.id})
        note = self.add_note(order_id, kses.as_stored(body["note"]), flag(body.get("customer_note")), through_api=True)
        return Reply.of(call.view.alone(call.view.note(note)), 201)


def _as_stored(value: Any) -> Any:
    """The database keeps a scalar as text."""
    if isinstance(value, bool):
        return "1" if value else ""
    return str(value) if isinstance(value, int | float) else value
