"""What saving an order sets off: stock, emails and hooks."""

from typing import TYPE_CHECKING, Any

from .journal import GATEWAY
from .order import Order

if TYPE_CHECKING:
    from .shop import Shop

PAYABLE = ("pending", "failed", "checkout-draft")
COMPLETABLE = (*PAYABLE, "on-hold", "cancelled")
UNPAID = ("pending", "failed", "cancelled")
PAID = ("processing", "completed")
# An email's id, the statuses it follows (None: any) and the statuses it announces.
EMAILS = (
    ("failed_order", ("pending", "on-hold"), ("failed",)),
    ("cancelled_order", ("processing", "on-hold"), ("cancelled",)),
    ("customer_failed_order", None, ("failed",)),
    ("customer_on_hold_order", UNPAID, ("on-hold",)),
    ("customer_processing_order", (*UNPAID, "on-hold"), ("processing",)),
    ("customer_completed_order", None, ("completed",)),
)


class OpenOrder:
    """An order as one PHP request holds it: read once, and saved over whatever happened since."""

    def __init__(self, shop: "Shop", stored: Order) -> None:
        self.shop = shop
        self.stored = stored
        self.seen = stored.copy()
        self.actor = GATEWAY
        self.remark = ""  # with which the note on a change of status begins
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
        return "completed" if self.seen.virtual or self.seen.payment_method == "cod" else "processing"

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
            if self.shop.guard:
                self._catch_up()
            for hook in self.shop.save_hooks:
                hook(self)
            if self.shop.guard and self.stored.date_paid is None and self._changes.get("date_paid"):
                self.stored.guard_saw |= {"paid"}
            if self._changes or touch or (self._meta and self.shop.storage == "hpos"):
                self._changes["modified"] = self.shop.now()
            if self._changes or self._meta:
                self.stored.meta = _merged(self.stored.meta, self._meta)
                self.shop.update(self.stored, self._changes, self.actor)
                self._changes, self._meta = {}, {}
        old, self._saved_status = self._saved_status, self.seen.status
        if old != self.seen.status:
            self._moved(old, self.seen.status)

    def _catch_up(self) -> None:
        """Under the guard, learn what others saved since the read, and drop what would undo a payment."""
        stored, wanted = self.stored, self._changes.get("status", self.stored.status)
        if self._saved_status == stored.status:
            return
        overtaken = self._saved_status in COMPLETABLE and stored.status in ("processing", "completed")
        if wanted == stored.status or (overtaken and wanted in (*COMPLETABLE, "processing")):
            self._changes.pop("status", None)
        for name in ("date_paid", "transaction_id") if overtaken else ():
            if getattr(stored, name):
                self._changes.pop(name, None)
        for name in ("status", "date_paid", "transaction_id", "stock_reduced", "announced"):
            setattr(self.seen, name, self._changes.get(name, getattr(stored, name)))
        self._saved_status = stored.status

    def payment_complete(self, transaction_id: str = "") -> None:
        with self.shop.order_lock(self.stored.id):
            if self.shop.guard:
                self._catch_up()
            if self.seen.status not in COMPLETABLE or (self.shop.guard and transaction_id in self.stored.completed_by):
                return
            if self.shop.guard:
                payment = transaction_id or self.seen.transaction_id
                self.stored.guard_saw |= {"paid"}
                self.stored.completed_by += (payment,) if payment else ()
            self.set(transaction_id=transaction_id or self.seen.transaction_id)
            self.set(date_paid=self.seen.date_paid or self.shop.now())
            self.actor = self.actor if self.actor.by in ("person", "sidecar") else GATEWAY
            self.update_status(self.paid_status)
            self.stored.completions += 1

    def reduce_stock(self, reduced: bool = True) -> None:
        if self.seen.stock_reduced != reduced:
            self.seen.stock_reduced = self.stored.stock_reduced = reduced
            self.stored.stock_taken += 1 if reduced else -1
            for item in self.stored.items:
                if product := self.shop.products.get(item.variation_id or item.product_id):
                    product.take(item.quantity if reduced else -item.quantity)

    def _moved(self, old: str, new: str) -> None:
        order = self.stored
        order.history.append(new)
        if new in ("processing", "completed", "on-hold"):
            self.reduce_stock()
            if old in UNPAID and not self.seen.announced:
                self.seen.announced = order.announced = True
                self.shop.send_email(order.id, "new_order")
        elif new in ("pending", "cancelled"):
            self.reduce_stock(False)
        elif new == "refunded" and order.refunded < order.total:
            self.shop.record_refund(order.id, order.total - order.refunded, "Order fully refunded.")
        for email, after, announces in EMAILS:
            if new in announces and (after is None or old in after) and email not in self.muted_emails:
                self.shop.send_email(order.id, email)
        for hook in self.shop.status_hooks:
            hook(order.id, old, new)
        note = self.shop.language(f"{self.remark}Order status changed from {old} to {new}.")
        self.shop.add_note(order.id, note, author=self.actor.name or "WooCommerce")


def _merged(meta: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in (meta | changes).items() if value is not None}
