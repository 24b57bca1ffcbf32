"""WooCommerce's order logic, and what buyers and staff do with it."""

import hashlib
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from ..standin import Clock, StandIn
from .order import Note, Order, OrderTable, Query, Refund

PAYABLE = ("pending", "failed", "checkout-draft")
COMPLETABLE = (*PAYABLE, "on-hold", "cancelled")
UNPAID = ("pending", "failed", "cancelled")
# An email's id, the statuses it follows (None: any) and the statuses it announces.
EMAILS = (
    ("failed_order", ("pending", "on-hold"), ("failed",)),
    ("cancelled_order", ("processing", "on-hold"), ("cancelled",)),
    ("customer_failed_order", None, ("failed",)),
    ("customer_on_hold_order", UNPAID, ("on-hold",)),
    ("customer_processing_order", (*UNPAID, "on-hold"), ("processing",)),
    ("customer_completed_order", None, ("completed",)),
)


class RefundError(Exception):
    """The store or its gateway plugin refused a refund."""


class OpenOrder:
    """An order as one PHP request holds it: read once, and saved over whatever happened since."""

    def __init__(self, shop: "Shop", stored: Order) -> None:
        self.shop = shop
        self.stored = stored
        self.seen = stored.copy()
        self.muted_emails: tuple[str, ...] = ()
        self._changes: dict[str, Any] = {}
        self._meta: dict[str, Any] = {}
        self._saved_status = stored.status

    def set(self, **fields: Any) -> None:
        for name, value in fields.items():
            if getattr(self.seen, name) != value:
                setattr(self.seen, name, value)
                self._changes[name] = value

    def set_meta(self, meta: dict[str, Any]) -> None:
        """A value of None deletes its key."""
        self._meta |= {key: value for key, value in meta.items() if self.seen.meta.get(key) != value}
        self.seen.meta = _merged(self.seen.meta, meta)

    @property
    def paid_status(self) -> str:
        return "completed" if self.seen.virtual else "processing"

    def set_status(self, status: str) -> None:
        if status == self.seen.status:
            return
        self.set(status=status)
        if self.seen.date_paid is None and status in (self.paid_status, "completed"):
            self.set(date_paid=self.shop.now())
        if status == "completed":
            self.set(date_completed=self.shop.now())

    def update_status(self, status: str) -> None:
        self.set_status(status)
        self.save()

    def save(self, touch: bool = False) -> None:
        with self.shop.order_lock(self.stored.id), self.shop.lock:
            if self.shop.guard and self._would_undo_payment():
                del self._changes["status"]
                self.seen.status = self._saved_status = self.stored.status
            if self._changes or self._meta or touch:
                self.stored.meta = _merged(self.stored.meta, self._meta)
                self.shop.table.update(self.stored, self._changes | {"modified": self.shop.now()})
                self._changes, self._meta = {}, {}
        old, self._saved_status = self._saved_status, self.seen.status
        if old != self.seen.status:
            self._moved(old, self.seen.status)

    def _would_undo_payment(self) -> bool:
        paid_since_read = self._saved_status in COMPLETABLE and self.stored.status not in COMPLETABLE
        return paid_since_read and self._changes.get("status") in COMPLETABLE

    def payment_complete(self, transaction_id: str = "") -> None:
        with self.shop.order_lock(self.stored.id):
            if self.seen.status not in COMPLETABLE:
                return
            if self.shop.guard and self.stored.status not in COMPLETABLE:
                return
            if self.shop.guard:
                self.seen.stock_reduced = self.stored.stock_reduced
                self.seen.announced = self.stored.announced
            self.set(transaction_id=transaction_id or self.seen.transaction_id)
            self.set(date_paid=self.seen.date_paid or self.shop.now())
            self.update_status(self.paid_status)
            self.stored.completions += 1

    def reduce_stock(self, reduced: bool = True) -> None:
        if self.seen.stock_reduced != reduced:
            self.seen.stock_reduced = self.stored.stock_reduced = reduced
            self.stored.stock_taken += 1 if reduced else -1

    def _moved(self, old: str, new: str) -> None:
        order = self.stored
        order.history.append(new)
        if new in ("processing", "completed", "on-hold"):
            self.reduce_stock()
            if old in UNPAID and not self.seen.announced:
                self.seen.announced = order.announced = True
                order.emails.append("new_order")
        elif new in ("pending", "cancelled"):
            self.reduce_stock(False)
        elif new == "refunded" and order.refunded < order.total:
            self.shop.record_refund(order.id, order.total - order.refunded, "Order fully refunded.")
        for email, after, announces in EMAILS:
            if new in announces and (after is None or old in after) and email not in self.muted_emails:
                order.emails.append(email)
        for hook in self.shop.status_hooks:
            hook(order.id, old, new)
        self.shop.add_note(order.id, f"Order status changed from {old} to {new}.")


def _merged(meta: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in (meta | changes).items() if value is not None}


class _NoLock:
    def __enter__(self) -> None: ...
    def __exit__(self, *exception: object) -> None: ...


class Shop(StandIn):
    def __init__(self, clock: Clock = time.time, url: str = "http://shop.test", guard: bool = False) -> None:
        super().__init__(clock, url)
        self.guard = guard
        self.table = OrderTable()
        self.next_id = 100
        self.write_seconds = 0.0  # real time between reading an order and saving it, for true races
        self.money_moved: list[tuple[int, Decimal]] = []  # by `api_refund`: order id and amount
        # The seams for gateway plugins.
        self.status_hooks: list[Callable[[int, str, str], None]] = []  # order id, old, new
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

    def order_lock(self, order_id: int) -> "threading.RLock | _NoLock":
        return self._order_locks.setdefault(order_id, threading.RLock()) if self.guard else _NoLock()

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
        if status != order.status:
            self.set_status(order_id, status)
        return order

    def edit(self, order_id: int, meta: dict[str, Any] | None = None, **fields: Any) -> None:
        order = self.open(order_id)
        if "total" in fields:
            fields["total"] = Decimal(fields["total"])
        status = fields.pop("status", order.seen.status)
        order.set(**fields)
        order.set_meta(meta or {})
        order.update_status(status)

    def set_status(self, order_id: int, status: str) -> None:
        self.open(order_id).update_status(status)

    def payment_complete(self, order_id: int, transaction_id: str = "") -> None:
        """What any gateway plugin does when it is paid."""
        self.open(order_id).payment_complete(transaction_id)

    def trash(self, order_id: int) -> None:
        with self.lock:
            self.table.update(self.order(order_id), {"status": "trash", "modified": self.now()})

    def delete(self, order_id: int) -> None:
        with self.lock:
            self.table.remove(self.order(order_id))

    def add_note(
        self, order_id: int, text: str, for_customer: bool = False, through_api: bool = False
    ) -> Note:
        note = Note(self._take_serial(), text, self.now(), for_customer, through_api)
        self.order(order_id).notes.append(note)
        if for_customer:
            self.order(order_id).emails.append("customer_note")
        return note

    def refund(self, order_id: int, amount: str | Decimal, reason: str = "", gateway: bool = True) -> Refund:
        """Staff refund in wp-admin: through the gateway's plugin, or as a record only."""
        return self.record_refund(order_id, Decimal(amount), reason, gateway=gateway)

    def record_refund(
        self,
        order_id: int,
        amount: Decimal,
        reason: str,
        meta: dict[str, Any] | None = None,
        gateway: bool = False,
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
        order.emails.append(
            "customer_refunded_order" if amount == left else "customer_partially_refunded_order"
        )
        parent = self.open(order_id, racing=False)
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
            self.set_status(order_id, "cancelled")
        return cancelled

    def snapshot(self) -> tuple[int, list[Order]]:
        with self.lock:
            return self.next_id, [order.copy() for order in self.orders.values()]

    def restore(self, snapshot: tuple[int, list[Order]]) -> None:
        """Go back to a backup, so that later ids are used again. Fetch orders anew afterwards."""
        with self.lock:
            self.next_id, orders = snapshot
            self.table = OrderTable()
            for order in orders:
                self.table.add(order.copy())
