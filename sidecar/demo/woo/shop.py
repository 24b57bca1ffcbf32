"""The store's orders, and what buyers and staff do with them."""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, replace
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from ..standin import Clock, StandIn
from .journal import GATEWAY, MANAGER, TIMER, UNKNOWN, Actor, Journal
from .open_order import OpenOrder
from .order import Note, Order, OrderTable, Query, Refund
from .product import Product


class RefundError(Exception):
    """The store or its gateway plugin refused a refund."""


class Shop(StandIn):
    def __init__(self, clock: Clock = time.time, url: str = "http://shop.test", guard: bool = False) -> None:
        super().__init__(clock, url)
        self.guard = guard
        self.guard_header = "2.0.1"
        self.journal = Journal()
        self.storage = "hpos"  # or "posts"
        self.decimals = 2
        self.utc_offset = 7200  # not UTC, so that a client that muddles the two is caught
        self.time_zone = ""  # a name such as Europe/Berlin, where the shop has not chosen a plain offset
        self.name = "Example Shop"
        self.table = OrderTable()
        self.products = {product_id: Product(product_id) for product_id in (11, 12)}
        self.language: Callable[[str], str] = str  # translates WooCommerce's own name, and its notes
        self.next_id = 100
        self.write_seconds = 0.0  # real time between reading an order and saving it, for true races
        self.money_moved: list[tuple[int, Decimal]] = []  # by `api_refund`: order id and amount
        # The seams for gateway plugins.
        self.status_hooks: list[Callable[[int, str, str], None]] = []  # order id, old, new
        self.save_hooks: list[Callable[[OpenOrder], None]] = []  # before each save
        self.refund_handlers: dict[str, Callable[[int, Decimal], None]] = {}  # by payment method
        self.keep_unpaid: list[Callable[[Order], bool]] = []
        self._site_url: str | None = None
        self._home: str | None = None
        self._serial = 0
        self._meanwhile: dict[int, list[Callable[[], object]]] = defaultdict(list)
        self._order_locks: dict[int, threading.RLock] = {}

    @property
    def site_url(self) -> str:
        """Where WordPress lives: `url` in the REST index, and what plugins tell the gateway."""
        return self._site_url or self.url

    @site_url.setter
    def site_url(self, address: str) -> None:
        self._site_url = address

    @property
    def home(self) -> str:
        return self._home or self.site_url

    @home.setter
    def home(self, address: str) -> None:
        self._home = address

    @property
    def orders(self) -> dict[int, Order]:
        return self.table.rows

    def order(self, order_id: int) -> Order:
        """The stored order itself, which follows later changes. Change it only through the store."""
        return self.table.rows[order_id]

    def order_holding(self, reference: str | None) -> Order | None:
        """The order that now has this transaction id, or this id in its meta."""
        order = self.orders.get(self.table.by_reference.get(reference or "", 0))
        return order if order and reference in (order.transaction_id, *order.meta.values()) else None

    def now(self) -> int:
        return int(self.clock())

    def _take_id(self, wanted: int | None = None) -> int:
        with self.lock:
            taken = wanted or self.next_id
            self.next_id = max(self.next_id, taken + 1)
            return taken

    def _take_serial(self) -> int:
        with self.lock:
            self._serial += 1
            return self._serial

    def order_lock(self, order_id: int) -> AbstractContextManager[object]:
        return self._order_locks.setdefault(order_id, threading.RLock()) if self.guard else nullcontext()

    @property
    def keeps_journal(self) -> bool:
        return self.guard and not self.guard_header.startswith("1.")

    def update(self, order: Order, changes: dict[str, Any], actor: Actor) -> None:
        was = order.status
        self.table.update(order, changes)
        if order.status != was:
            self._enter(order, was, actor)

    def _enter(self, order: Order, was: str, actor: Actor) -> None:
        if self.keeps_journal and not self.journal.broken:
            total = order.total.quantize(Decimal(1).scaleb(-self.decimals), ROUND_HALF_UP)
            change = {"at": self.now(), "from": was, "to": order.status, "paid": order.date_paid is not None}
            self.journal.add(order.id, change | {"total": str(total), "currency": order.currency} | asdict(actor))

    def meanwhile(self, order_id: int, callback: Callable[[], object]) -> None:
        """Provoke a race: call back once, after the next writer has read the order and before it saves.

        A REST write under the guard holds the lock from before its read, so there the callback goes first.
        """
        self._meanwhile[order_id].append(callback)

    def run_meanwhile(self, order_id: int) -> None:
        for callback in self._meanwhile.pop(order_id, ()):
            callback()

    def open(self, order_id: int, racing: bool = True) -> OpenOrder:
        with self.lock:
            order = OpenOrder(self, self.order(order_id))
        if racing:
            self.run_meanwhile(order_id)
            if self.write_seconds:
                time.sleep(self.write_seconds)
        return order

    def create_order(
        self, total: str | Decimal = "20.00", currency: str = "EUR", status: str = "pending", **fields: Any
    ) -> Order:
        """`fields` are those of `Order`. A status past pending is reached as staff would reach it."""
        order_id = self._take_id(fields.pop("id", None))
        if order_id in self.orders:
            raise ValueError(f"order {order_id} exists")
        key = hashlib.sha256(f"{self.site_url} {self._take_serial()}".encode()).hexdigest()[:13]
        created = int(fields.pop("created", self.clock()))
        defaults: dict[str, Any] = {"number": str(order_id), "key": f"wc_order_{key}", "modified": created}
        defaults["status"] = status if status == "checkout-draft" else "pending"
        fields = defaults | fields | {"meta": dict(fields.get("meta", {}))}
        order = Order(order_id, total=Decimal(total), currency=currency, created=created, **fields)
        with self.lock:
            self.table.add(order)
            self._enter(order, "", UNKNOWN)
        if status != order.status:
            self.set_status(order_id, status)
        return order

    def add_product(self, **fields: Any) -> Product:
        product = Product(self._take_id(), **fields)
        self.products[product.id] = product
        return product

    def delete_product(self, product_id: int) -> None:
        """Its order lines stay, and lose its id."""
        del self.products[product_id]
        for order in self.orders.values():
            for name in ("product_id", "variation_id"):
                order.items = tuple(
                    replace(i, **{name: 0}) if getattr(i, name) == product_id else i for i in order.items
                )

    def edit(self, order_id: int, meta: dict[str, Any] | None = None, **fields: Any) -> None:
        order = self.open(order_id)
        order.actor = UNKNOWN
        if "total" in fields:
            fields["total"] = Decimal(fields["total"])
        status = fields.pop("status", order.seen.status)
        order.set(**fields)
        order.set_meta(meta or {})
        order.update_status(status)

    def set_status(self, order_id: int, status: str, by: Actor = MANAGER) -> None:
        """As staff do in wp-admin."""
        order = self.open(order_id)
        order.actor = by
        order.update_status(status)

    def payment_complete(self, order_id: int, transaction_id: str = "") -> None:
        """What any gateway plugin does when it is paid."""
        self.open(order_id).payment_complete(transaction_id)

    def trash(self, order_id: int) -> None:
        with self.lock:
            order = self.order(order_id)
            meta = {"_wp_trash_meta_status": f"wc-{order.status}"} | order.meta
            self.update(order, {"status": "trash", "modified": self.now(), "meta": meta}, MANAGER)

    def delete(self, order_id: int) -> None:
        with self.lock:
            self.table.remove(self.order(order_id))

    def add_note(
        self,
        order_id: int,
        text: str,
        for_customer: bool = False,
        through_api: bool = False,
        author: str = "WooCommerce",
    ) -> Note:
        author = self.language(author) if author == "WooCommerce" else author
        note = Note(self._take_serial(), text, self.now(), for_customer, through_api, author)
        self.order(order_id).notes.append(note)
        if for_customer:
            self.send_email(order_id, "customer_note")
        return note

    def send_email(self, order_id: int, email: str) -> None:
        order = self.order(order_id)
        order.emails.append(email)
        if self.guard:
            order.guard_saw |= {email}
        self.add_note(order_id, f'Email "{email}" sent.')

    def refund(self, order_id: int, amount: str | Decimal, reason: str = "", gateway: bool = True) -> Refund:
        """Staff refund in wp-admin: through the gateway's plugin, or as a record only."""
        return self.record_refund(order_id, Decimal(amount), reason, gateway=gateway, by=MANAGER)

    def record_refund(
        self,
        order_id: int,
        amount: Decimal,
        reason: str,
        meta: dict[str, Any] | None = None,
        gateway: bool = False,
        by: Actor = GATEWAY,
    ) -> Refund:
        order = self.order(order_id)
        left = order.total - order.refunded
        if not 0 <= amount <= left:
            raise RefundError("Invalid refund amount.")
        refund = Refund(self._take_id(), amount, reason, self.now(), meta or {}, gateway)
        order.refunds.append(refund)
        try:
            if gateway and order.payment_method not in self.refund_handlers:
                raise RefundError("The payment gateway for this order does not exist.")
            if gateway:
                self.refund_handlers[order.payment_method](order_id, amount)
        except RefundError:
            order.refunds.remove(refund)
            raise
        self.send_email(order_id, "customer_refunded_order" if amount == left else "customer_partially_refunded_order")
        parent = self.open(order_id, racing=False)
        parent.actor = by
        if amount == left:
            parent.set_status("refunded")
        parent.save(touch=True)
        return refund

    def delete_refund(self, order_id: int, refund_id: int) -> None:
        order = self.order(order_id)
        order.refunds = [refund for refund in order.refunds if refund.id != refund_id]

    def cancel_unpaid(self, minutes: int = 60) -> list[int]:
        """Run the unpaid-order timer once. Returns the ids it cancelled."""
        idle = (float("-inf"), self.clock() - minutes * 60)
        query = Query(("pending",), modified=idle, created_via=("checkout", "store-api"))
        with self.lock:
            due, _ = self.table.page(query, False, 0, len(self.orders))
        cancelled = [order.id for order in due if not any(keep(order) for keep in self.keep_unpaid)]
        for order_id in cancelled:
            order = self.open(order_id)
            order.remark = "Unpaid order cancelled - time limit reached. "
            order.actor = TIMER
            order.update_status("cancelled")
        return cancelled

    def snapshot(self) -> tuple[int, list[Order], Journal]:
        with self.lock:
            return self.next_id, [order.copy() for order in self.orders.values()], self.journal.copy()

    def restore(self, snapshot: tuple[int, list[Order], Journal]) -> None:
        """Go back to a backup, so that later ids are used again. Fetch orders anew afterwards."""
        with self.lock:
            self.next_id, orders, journal = snapshot
            self.table, self.journal = OrderTable(), journal.copy()
            for order in orders:
                self.table.add(order.copy())
