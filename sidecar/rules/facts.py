"""What goes into a decision, and what comes out."""

from collections.abc import Collection, Mapping
from datetime import UTC, tzinfo
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules.combination import Combination
from sidecar.rules.family import Family, Role
from sidecar.rules.money import ZERO
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Payment
from sidecar.rules.problem import Problem
from sidecar.rules.twins import WANTED, Twin
from sidecar.wording import Text, say

ActionKind = Literal["pay", "await", "hold", "fail", "release", "link", "unlink", "refund"]
NoticeKind = Literal[
    "order.paid",
    "order.unverified",
    "order.updated",
    "order.cancelled",
    "order.held",
    "order.released",
    "refund.recorded",
    "dispute.opened",
    "dispute.closed",
]
HoldCause = Literal["dispute", "review", "amount", "under_way"]
Mismatch = Literal["", "short", "over"]
Standing = Literal["confirmed", "confirming", "offline", "failed"]  # what a buyer is told

# Each action as the {step} of a sentence such as "The sidecar could not {step}.", and as a sentence once it is done.
VERBS: dict[str, tuple[Text, Text]] = {
    "pay": (say("mark the order paid"), say("Marked the order paid.")),
    "await": (say("put the order on hold until the money is in"), say("Put the order on hold until the money is in.")),
    "hold": (say("put the order on hold"), say("Put the order on hold.")),
    "fail": (say("mark the order failed"), say("Marked the order failed.")),
    "release": (say("release the order from its hold"), say("Released the order from its hold.")),
    "link": (say("point the order at the payment that is kept"), say("Pointed the order at the payment that is kept.")),
    "unlink": (
        say("take the detached payment's ids off the order"),
        say("Took the detached payment's ids off the order."),
    ),
    "refund": (say("record the refund"), say("Recorded the refund.")),
}


class Line(Struct, frozen=True):
    """A purchase's balance in one currency."""

    currency: str
    due: Decimal = ZERO  # through the gateways: nothing for an order that is cancelled or was paid another way
    recorded: Decimal = ZERO  # as refunded, in the store
    promised: Decimal = ZERO
    captured: Decimal = ZERO
    refunded: Decimal = ZERO  # at the gateway, pending refunds included
    disputed: Decimal = ZERO
    lost: Decimal = ZERO
    shared: Decimal = ZERO  # what its child orders, or those combined with it, hold towards it
    captured_at: float | None = None

    @property
    def net(self) -> Decimal:
        """What the gateways still hold."""
        return self.captured + self.shared - self.refunded - self.lost

    @property
    def difference(self) -> Decimal:
        return self.net - (self.due - self.recorded)


class HoldState(StrEnum):
    ACTIVE = "active"
    RELEASED = "released"  # its cause ended, and the order went ahead
    LIFTED = "lifted"  # a manager let the order go ahead in spite of the cause
    UNDONE = "undone"  # the order went ahead in spite of the cause, and no manager is known to have chosen that
    WRITTEN_OFF = "written_off"  # the order was cancelled, failed or refunded instead
    UNNEEDED = "unneeded"  # its cause ended before the order was ever held


class Hold(Struct, frozen=True):
    key: str  # names the cause: this dispute, this review
    cause: HoldCause
    payment: str  # a Payment.key
    state: HoldState
    began_at: float
    placed_by: Literal["sidecar", "other"] = "other"
    return_to: str = ""  # the paid status from which the sidecar held it
    ended_at: float | None = None
    seq: int = 0  # of the journal's entry that put the order on hold, or 0 if there is none
    saved_at: float | None = None  # the order's time of change in the store's answer to the sidecar's hold


class Memory(Struct, frozen=True, omit_defaults=True):
    """What earlier decisions established about an order."""

    verified: tuple[str, ...] = ()  # the payments found to cover it; later edits are the staff's business
    paid_for: Decimal | None = None  # the total that those were found or accepted to cover
    undated: bool = False  # staff set it to a paid status, and WooCommerce gave it no paid date
    plugin: bool = False  # a gateway's plugin has worked on it
    asked_at: float | None = None  # when a person last asked for it to be settled, history included
    approved: tuple[str, ...] = ()  # the actions that a person has asked for, however old their cause
    recorded: dict[str, int] = {}  # the record in the store that each refund was last paired with
    absorbed: tuple[str, ...] = ()  # refunds of money beyond the total, which need no record whatever is edited later
    role: Role = ""  # what it has been found to be to its parent
    no_parcel: bool = False  # when it was last combined, a person said that it has no parcel of its own
    earned: Decimal = Decimal(0)  # of a combined order, what it keeps of the shared money if it is deleted
    # Refund records and failed refunds that were repaid another way, and returned debits whose debt a person has ended.
    repaid: tuple[str, ...] = ()

    def approving(self, key: str, is_approved: bool) -> tuple[str, ...]:
        """`approved`, with or without this action."""
        if is_approved:
            return self.approved if key in self.approved else (*self.approved, key)
        return tuple(other for other in self.approved if other != key)


class Policy(Struct, frozen=True):
    grace: float
    cut_off: float  # money that moved before this is history
    listed: Mapping[str, tuple[float, float]] = {}  # per gateway, the period whose payments are all known
    keeps_sub_orders: bool = False  # a write to an order that Dokan has split is safe
    watched_since: float = 0  # money that came after this has been followed without a break
    has_courier: bool = False  # a target is told of each paid order
    reinstates_timed_out: bool = False  # the setting of that name
    zone: tzinfo = UTC  # the shop's, for texts only
    added_at: Mapping[str, float] = {}  # per gateway, when it came into the config. Its earlier money is history too


class Facts(Struct, frozen=True):
    now: float
    policy: Policy
    order: Order | None  # None once the store no longer has it
    payments: tuple[Payment, ...]
    plugin_meta: Mapping[str, PluginMeta]
    memory: Memory = Memory()
    holds: tuple[Hold, ...] = ()
    done: Mapping[str, int] = {}  # how often each action's key has taken effect
    cases: Mapping[tuple[str, str], tuple[str, str]] = {}  # (kind, key) -> (fingerprint, the person's choice)
    last_status: str = ""
    unlinked: tuple[Payment, ...] = ()  # another site's, or with a case of their own, that may be for the order
    family: Family | None = None
    combination: Combination | None = None
    has_heir: bool = False  # it is deleted, and an order that it was combined with sees to its payments
    shared: Collection[str] = ()  # those of its payments that are linked to its children, or to a combined order
    spare_is_asked_for: bool = False  # another order has a case for lacking exactly what this one has too much
    attached: Collection[str] = ()  # those that a person vouched for
    detached: tuple[Payment, ...] = ()  # payments of which a person said that they are not this order's
    unclaimed: tuple[Payment, ...] = ()  # payments with no order that fit what is missing
    rivals: Mapping[str, Order] = {}  # per payment, a later, unpaid order that it may have been meant for
    signed_totals: Collection[str] = ()  # payments whose amount the plugin signed as the order's total
    shortage: str | None = None  # why its items cannot be had, or "". Read only where reinstating would take stock
    overtook_plugin: bool = False  # a write of ours went ahead of a plugin that was to save the payment method
    claimed_by: Collection[str] = ()  # gateways whose plugins treat the order as theirs, whoever was paid
    twin: Twin | None = None

    @property
    def may_be_duplicate(self) -> bool:
        return self.twin is not None and WANTED not in self.memory.approved

    @property
    def cut_off(self) -> float:
        """What happened to this order's money before then is history."""
        return max([self.policy.cut_off, *(self.policy.added_at.get(p.gateway, 0) for p in self.payments)])


class Action(Struct, frozen=True, omit_defaults=True):
    """One write to an order. The writer sends what this says, and nothing else."""

    kind: ActionKind
    key: str  # names the business operation, never an event
    reason: Text
    payment: str
    amount: Decimal
    currency: str
    was: str  # the order's status when it was decided
    status: str = ""
    set_paid: bool = False
    payment_ids: bool = False  # leave the ids and flags that the gateway's plugin would
    relay: str = ""  # have the plugin record this transaction, once `status` and the payment method are in place
    refund: str = ""  # make a record of this refund
    takes_back: tuple[str, ...] = ()  # remove these ids of a detached payment, wherever the order holds them
    case: tuple[str, str] | None = None  # the (kind, key) of the case whose choice it carries out
    # Once it has taken effect, these are true.
    holds: tuple[Hold, ...] = ()
    verifies: tuple[str, ...] = ()
    unsaved: bool = False  # it goes ahead of a plugin that was to save the payment method
    total: Decimal | None = None  # the order's, when it was decided

    def remembered(self, memory: Memory, order: Order) -> Memory:
        """Without the guard, an edit can overtake the write. The next look then compares the amounts again."""
        verified = self.verifies if self.verifies and self.total in (None, order.total) else memory.verified
        return replace(memory, verified=verified)


class Notice(Struct, frozen=True):
    """Something true of the order that fulfilment targets may want to hear of."""

    kind: NoticeKind
    key: str
    at: float
    payment: Payment | None  # None for order.unverified
    amount: Decimal
    extra: Mapping[str, str] = {}
    # For a parcel:
    money_at: float = 0  # when the last of its money came
    money_from: float = 0  # none of the order's money can have come before then
    doubt: str = ""  # why a person must be asked first, whenever it leaves
    moved: bool = False  # its money may once have been another order's


class Decision(Struct, frozen=True):
    reason: str
    memory: Memory
    holds: tuple[Hold, ...]
    lines: tuple[Line, ...]
    standing: Standing
    action: Action | None = None
    problems: tuple[Problem, ...] = ()
    disagreement: Problem | None = None  # one that becomes a case if it lasts
    notices: tuple[Notice, ...] = ()
    look_again: float | None = None
    missing: Decimal = ZERO  # money that the order should have, and a stray payment could be
    differs: bool = False  # the store counts it as paid, and its balance is not zero
    spare: Decimal = ZERO  # money that it has too much, and another order could lack
