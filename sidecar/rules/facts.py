"""What goes into a decision, and what comes out."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.cases import Problem
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment

ActionKind = Literal["pay", "await", "hold", "fail", "release", "link", "refund"]
NoticeKind = Literal[
    "order.paid", "order.held", "order.released", "refund.recorded", "dispute.opened", "dispute.closed"
]

# What each action does, as it would be and as it was done.
VERBS: dict[str, tuple[str, str]] = {
    "pay": ("mark the order paid", "Marked the order paid"),
    "await": ("put the order on hold until the money is in", "Put the order on hold until the money is in"),
    "hold": ("put the order on hold", "Put the order on hold"),
    "fail": ("mark the order failed", "Marked the order failed"),
    "release": ("release the order from its hold", "Released the order from its hold"),
    "link": ("point the order at the payment that is kept", "Pointed the order at the payment that is kept"),
    "refund": ("record the refund", "Recorded the refund"),
}


class Memory(Struct, frozen=True, omit_defaults=True):
    """What earlier looks established about an order."""

    verified: tuple[str, ...] = ()  # the payments found to cover it; later edits are the staff's business
    held: Literal["", "contested", "amount"] = ""  # why we hold the paid order, while we do
    holds_seen: tuple[str, ...] = ()  # disputes and reviews over which it has been on hold
    hold_ended: bool = False  # it was seen off hold after they ended, so a new hold is the staff's own
    undated: bool = False  # staff set it to a paid status, and WooCommerce gave it no paid date
    plugin: bool = False
    asked: bool = False  # a person asked for its history to be acted on
    unsaved: bool = False  # we went ahead of a plugin that was to save the payment method
    repaid: tuple[str, ...] = ()  # refund records and failed refunds that were repaid another way


class Policy(Struct, frozen=True):
    grace: float
    cut_off: float  # money that moved before this is history
    listed: Mapping[str, tuple[float, float]] = {}  # per gateway, the period whose payments are all known


class Facts(Struct, frozen=True):
    now: float
    policy: Policy
    order: Order | None  # None once the store no longer has it
    payments: tuple[Payment, ...]
    plugin_meta: Mapping[str, PluginMeta]
    memory: Memory = Memory()
    done: Mapping[str, int] = {}  # how often each action's key has taken effect
    cases: Mapping[tuple[str, str], tuple[str, str]] = {}  # (kind, key) -> (facts, the person's choice)
    last_status: str = ""
    unlinked: tuple[Payment, ...] = ()  # another site's, or with a case of their own, whose ids the order holds


class Action(Struct, frozen=True, omit_defaults=True):
    kind: ActionKind
    key: str  # names the business operation, never an event
    reason: str
    payment: str
    amount: Decimal
    currency: str
    was: str  # the order's status when it was decided
    refund: str = ""
    back_to: str = ""  # the status that a release restores
    verifies: tuple[str, ...] = ()
    holds: Literal["", "contested", "amount"] = ""
    unsaved: bool = False

    def remembered(self, memory: Memory) -> Memory:
        """The order's memory once this has taken effect."""
        return replace(
            memory,
            verified=self.verifies or memory.verified,
            held="" if self.kind == "release" else self.holds or memory.held,
            hold_ended=self.kind == "release" or (memory.hold_ended and not self.holds),
            unsaved=self.unsaved or memory.unsaved,
        )


class Notice(Struct, frozen=True):
    """Something true of the order that fulfilment targets may want to hear of."""

    kind: NoticeKind
    key: str
    at: float
    payment: Payment
    amount: Decimal
    extra: Mapping[str, str] = {}
    money_at: float = 0  # for order.paid: when the last of its money came


class Decision(Struct, frozen=True):
    reason: str
    memory: Memory
    action: Action | None = None
    problems: tuple[Problem, ...] = ()
    notices: tuple[Notice, ...] = ()
    look_again: float | None = None
