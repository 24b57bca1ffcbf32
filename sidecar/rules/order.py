"""An order as the store reports it. Snapshots live in memory only: keys and meta are never stored."""

import hashlib
import re
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct

from sidecar.rules.contents import Contents
from sidecar.rules.journal import ONE_SAVE, DeliveryClaim, Journal, StatusChange, payment_among
from sidecar.rules.money import total
from sidecar.wording import say_as

STANDARD = frozenset({"pending", "failed", "on-hold", "processing", "completed", "refunded", "cancelled"})
UNPLACED = frozenset({"checkout-draft", "auto-draft", "draft", "trash"})
OFFLINE_METHODS = frozenset({"bacs", "cheque", "cod"})
ACTION_META = "_woo_sidecar_action"  # tells our write from anyone else's when a reply is lost
# Found in the statuses that deposit plugins add.
_PART_PAID = re.compile("part(ial|ially|ly)?-pa(id|y)|deposit|instal+ment|layaway|scheduled-pay")
_STATUS_NAMES = {
    "pending": say_as("order status", "pending"),
    "failed": say_as("order status", "failed"),
    "on-hold": say_as("order status", "on-hold"),
    "processing": say_as("order status", "processing"),
    "completed": say_as("order status", "completed"),
    "refunded": say_as("order status", "refunded"),
    "cancelled": say_as("order status", "cancelled"),
    "trash": say_as("order status", "trash"),
}


def status_name(status: str) -> str:
    """A custom status is known only by its code."""
    return _STATUS_NAMES.get(status, status)


def hash_key(order_key: str) -> str:
    return hashlib.sha256(order_key.encode(errors="replace")).hexdigest()[:32] if order_key else ""


def action_mark(key_hash: str, action_key: str, times_done: int) -> str:
    """What a write leaves in ACTION_META."""
    return hashlib.sha256(f"{key_hash} {action_key} {times_done}".encode()).hexdigest()[:16]


def is_custom(status: str) -> bool:
    return status not in STANDARD and status not in UNPLACED


def is_part_paid(status: str) -> bool:
    return is_custom(status) and bool(_PART_PAID.search(status))


def counts_as_paid(status: str, paid_at: float | None) -> bool:
    """Whether the store counts an order as paid. A hold after payment does not undo that."""
    if status in ("processing", "completed", "refunded"):
        return True
    return paid_at is not None and (status == "on-hold" or is_custom(status))


class RefundRecord(Struct, frozen=True):
    id: int
    amount: Decimal
    reason: str
    made_for: str = ""  # the refund's id, where a plugin keeps that on the record

    def names(self, refund_id: str) -> bool:
        return refund_id in self.reason.replace("(", " ").replace(")", " ").split()


class Order(Struct, frozen=True):
    id: int
    number: str
    key: str
    status: str
    currency: str
    total: Decimal
    created_at: float
    modified_at: float
    paid_at: float | None = None
    method: str = ""
    transaction_id: str = ""
    customer_id: int = 0
    renewal: bool = False
    completed_at: float | None = None
    refunds: tuple[RefundRecord, ...] = ()
    meta: dict[str, Any] = {}
    parent_id: int = 0
    trashed_from: str = ""  # of an order in the trash, the status that it had before
    checkouts: tuple[str, ...] = ()  # "gateway:id", from a plugin's own table, which only the guard can show
    at_the_till: bool = False  # sold through WooCommerce's point of sale or WCPOS, so the buyer has the goods
    journal: Journal | None = None  # None without the plugin
    tax: Decimal = Decimal(0)  # the part of the total that is tax
    checkout: str = ""  # a keyed digest of its buyer, address, cart and total, if a buyer placed it from a cart
    own_type: bool = False  # a child of a plugin's own order type. Known only once its family has been read
    contents: Contents | None = None  # read only for a decision, in a shop that sends parcels

    @property
    def changes(self) -> tuple[StatusChange, ...]:
        """The changes of its status that are known, oldest first."""
        return self.journal.changes if self.journal else ()

    @property
    def claims(self) -> tuple[DeliveryClaim, ...]:
        return self.journal.claims if self.journal else ()

    @property
    def last_seq(self) -> int:
        return self.journal.last_seq if self.journal else 0

    @property
    def key_hash(self) -> str:
        return hash_key(self.key)

    @property
    def fingerprint(self) -> str:
        """Of all that a verdict on its money rests on. The wp-admin screens work it out too, and compare."""
        status = "processing" if self.status == "completed" else self.status  # shipping it moves no money
        money = (status, f"{self.total:f}", self.currency, "paid" if self.paid_at else "", self.method)
        refunds = (f"{record.id}:{record.amount:f}" for record in sorted(self.refunds, key=lambda record: record.id))
        return hash_key("|".join((str(self.id), self.key, *money, self.transaction_id, *refunds)))

    @property
    def custom(self) -> bool:
        return is_custom(self.status)

    @property
    def awaits_the_rest(self) -> bool:
        return is_part_paid(self.status)

    @property
    def paid(self) -> bool:
        return counts_as_paid(self.status, self.paid_at)

    @property
    def ever_paid(self) -> bool:
        return self.paid or self.paid_at is not None

    @property
    def may_have_gone_out(self) -> bool:
        return self.status == "completed" or self.completed_at is not None or (self.custom and self.paid)

    @property
    def split_by_dokan(self) -> bool:
        return bool(self.meta.get("has_sub_order"))

    @property
    def refunded(self) -> Decimal:
        return total(record.amount for record in self.refunds)

    def recorded_for(self, refund_id: str) -> Decimal | None:
        return next((record.amount for record in self.refunds if record.names(refund_id)), None)

    @property
    def paid_total(self) -> Decimal | None:
        """The total when the order was marked paid, if the journal shows that."""
        payment = payment_among(self.changes, self.paid_at) if self.paid_at else None
        return payment.total if payment and payment.currency == self.currency else None

    @property
    def changed_since_paid(self) -> bool:
        """With no paid date, it may have been."""
        return self.paid_at is None or self.modified_at > self.paid_at + ONE_SAVE


# What a write does to an order that a plugin may answer by capturing or voiding an authorisation.
Effect = Literal["marked paid", "marked refunded", "refund recorded"]


class PluginMeta(Struct, frozen=True):
    """What one gateway's plugin has left on an order."""

    title: str  # the gateway's name as people write it
    owns: bool = False  # the order's payment method is this gateway's
    plugin: bool = False  # the gateway's plugin has worked on the order
    ids: frozenset[str] = frozenset()  # every payment or checkout id that the order holds
    lookups: tuple[str, ...] = ()  # those of them that name its current payment, best first
    due: Decimal | None = None  # the total as the plugin would charge it, where that rounds
    locked_until: float = 0
    saves_method: bool = False
    completes_held: bool = False  # the plugin completes an on-hold order whenever it hears that the payment succeeded
    surplus_warning: str = ""  # what the plugin does to the order when a surplus payment is refunded
    obstacle: str = ""  # why the order cannot be changed from outside and stay refundable
    # Those effects on which this plugin would move money. For a plugin that is not known, it is all of them.
    moves_money_on: tuple[Effect, ...] = ("marked paid", "marked refunded", "refund recorded")
