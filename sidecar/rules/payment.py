"""A payment as its gateway reports it, in terms common to all gateways."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import tzinfo
from decimal import Decimal
from enum import StrEnum
from typing import Literal, NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules import methods, times
from sidecar.rules.methods import Method
from sidecar.rules.money import ZERO, show, total
from sidecar.wording import NOTHING, Text, say, say_as

_DISPUTES_STAY_LISTED = 90 * 86400  # at the least
_IDENTIFIER = re.compile(r"[\w#.:/-]{1,255}", re.ASCII)


def identifier(value: object) -> str:
    """Outside text that looks like an id, else "": free text may hold customer details."""
    text = str(value) if isinstance(value, str | int) else ""
    return text if _IDENTIFIER.fullmatch(text) else ""


def order_number(value: object) -> str:
    """An order's number as the shop writes it, else "". An email address or markup is none."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).split()) if isinstance(value, str | int) else ""
    is_number = text.isprintable() and len(text) <= 64 and re.search(r"\d", text) and not re.search(r'[@<>"`]', text)
    return text if is_number else identifier(text)


class State(StrEnum):
    OPEN = "open"  # the buyer has not finished, as during 3-D Secure
    DECLINED = "declined"  # a declined card or an abandoned checkout
    UNDERWAY = "underway"  # a bank debit or a voucher
    AUTHORISED = "authorised"
    CAPTURED = "captured"
    FAILED = "failed"  # a delayed payment or an authorisation that failed for good


_STATE_NAMES = {
    State.OPEN: say_as("a payment is", "open"),
    State.DECLINED: say_as("a payment is", "declined"),
    State.UNDERWAY: say_as("a payment is", "underway"),
    State.AUTHORISED: say_as("a payment is", "authorised"),
    State.CAPTURED: say_as("a payment is", "captured"),
    State.FAILED: say_as("a payment is", "failed"),
}


def state_name(state: State) -> Text:
    return _STATE_NAMES[state]


class Event(Struct, frozen=True):
    """A hint that a payment changed. Nothing in it is believed until the payment is read."""

    id: str
    type: str
    ref: str  # any id by which the gateway can find the payment; "" if the event is of no interest
    created_at: float
    live: bool
    account: str = ""  # "" is the key's own account
    claimed_state: State | None = None  # set only if the event announces this state and nothing else
    payment_created_at: float = 0  # about when the payment was made, which lets a list serve many reads


class Refund(Struct, frozen=True):
    id: str
    amount: Decimal
    state: Literal["pending", "succeeded", "failed", "cancelled"]
    created_at: float
    changed_at: float = 0
    disputed: bool = False  # it failed because the buyer disputed the payment while it was pending
    retried_until: float = 0  # until when a webhook about it may still reach a plugin that would record it again


class Reason(StrEnum):
    """Why a payment is disputed, or was returned."""

    UNKNOWN = ""
    NOT_RECEIVED = "not_received"
    NOT_AS_DESCRIBED = "not_as_described"
    UNAUTHORISED = "unauthorised"
    UNRECOGNISED = "unrecognised"
    PAID_TWICE = "paid_twice"
    WRONG_AMOUNT = "wrong_amount"
    NOT_REFUNDED = "not_refunded"
    CANCELLED = "cancelled"  # a subscription
    OBJECTED = "objected"  # the buyer had it taken back, and needed to give no reason
    NO_FUNDS = "no_funds"
    BAD_ACCOUNT = "bad_account"
    BANK_REFUSED = "bank_refused"


Stage = Literal["", "inquiry", "claim", "chargeback"]  # the gateway decides a claim, and a bank a chargeback


class Sum(NamedTuple):
    """Money in the shop's balance, whose currency may not be the payment's."""

    amount: Decimal
    currency: str


class Dispute(Struct, frozen=True):
    id: str
    amount: Decimal
    state: Literal["open", "won", "lost"]  # "won" is any end at which the dispute itself took no money
    created_at: float
    changed_at: float = 0
    respond_by: float | None = None  # 0 where the bank accepts no answer
    reopened: int = 0  # how often it has come back after being won
    answered: bool = False  # it is the turn of the bank, the gateway or the buyer
    provisional: bool = False  # the money has gone, so it counts as lost, but the gateway never says that this is final
    reason: Reason = Reason.UNKNOWN
    stage: Stage = ""
    taken: Sum | None = None  # from the balance, while it is open. None where the gateway does not say
    fee: Sum | None = None
    refunded: bool = False  # it took nothing because the shop refunded the buyer
    booked_by_plugin: bool = False  # the plugin records its loss as a refund, with nobody asked

    @property
    def outcome(self) -> Literal["open", "won", "lost", "refunded"]:
        """The state as people and targets are told it."""
        return "refunded" if self.state == "won" and self.refunded else self.state

    @property
    def round(self) -> str:
        """Each round is held, told of and released by itself."""
        return f"{self.id}:{self.reopened}" if self.reopened else self.id

    def number_of(self, key: str) -> int | None:
        """The value of `reopened` in the round with this key, or None if it is no round of this dispute."""
        dispute_id, _, number = key.rpartition(":")
        if dispute_id == self.id and number.isdecimal():
            return int(number)
        return 0 if key == self.id else None


class Claim(Struct, frozen=True, omit_defaults=True):
    """What the payment says about its order. It only nominates: the store's data must confirm it."""

    site: str = ""  # as matching.site_of gives it
    order_id: int = 0  # only where it is certainly the real id
    number: str = ""  # the order number, which may or may not be the id
    key_hash: str = ""
    signature: str = ""
    checkout: str = ""  # as in Order.checkouts; a copy of the shop makes checkouts of its own
    by_plugin: bool = False
    here: bool = False  # it names no site, but the gateway takes it for this shop's
    customer_id: int = 0  # where it names no order, but the account that was signed in, on whichever shop


OTHER_SHOP = Claim(by_plugin=True)  # a plugin made it, but not under this shop's mark


class Payment(Struct, frozen=True, omit_defaults=True):
    gateway: str
    title: str  # the gateway's name as people write it
    id: str
    state: State
    live: bool
    currency: str  # ISO 4217, upper case
    amount: Decimal  # captured, or asked for while nothing is
    created_at: float
    changed_at: float  # when it reached this state, as far as the gateway tells
    read_at: float = 0
    changed_after: float = 0  # the earliest time of the change, where `changed_at` is only when it was seen
    aliases: tuple[str, ...] = ()  # its other ids that an order may hold: charge, checkout, capture
    checkout_id: str = ""  # that one of them, if the checkout can pass from one order to another
    claim: Claim = Claim()
    refunds: tuple[Refund, ...] = ()
    disputes: tuple[Dispute, ...] = ()
    review: Literal["", "open", "closed"] = ""
    fraud_warned_at: float = 0  # when the card's issuer reported it as fraud, which is not yet a dispute
    released: Decimal = ZERO  # the part of an authorisation that was not captured
    was_authorised: bool = False  # before it was captured
    lapses_at: float | None = None
    open_until: float = 0  # until when an open checkout may be paid without any list showing it
    shown_as: str = ""  # the id by which the provider's dashboard knows it, if not `id`
    saves_method: bool = False
    method: Method = Method.UNKNOWN
    needs: Text = NOTHING  # what the owner must do at the gateway before a payment under way can arrive
    obstacle: Text = NOTHING  # as PluginMeta.obstacle, for an order that has moved on to another way to pay
    relay_id: str = ""  # the id under which the plugin would still record it, if its webhook were relayed
    details: dict[str, str] = {}  # the adapter's own: ids and amounts to leave on the order

    @property
    def key(self) -> str:
        return f"{self.gateway}:{self.id}"

    @property
    def ids(self) -> frozenset[str]:
        return frozenset((self.id, *self.aliases))

    @property
    def name(self) -> Text:
        return say("{gateway} payment {id}", gateway=self.title, id=self.shown_as or self.id)

    @property
    def label(self) -> Text:
        amount = show(self.amount, self.currency)
        return say("{gateway} payment {id} ({amount})", gateway=self.title, id=self.shown_as or self.id, amount=amount)

    def when_and_how(self, zone: tzinfo) -> Text:
        """Such as "4 Jan 2027, 14:05:09 CET, by card". Two payments for one order can be seconds apart."""
        time = times.moment(self.created_at, zone, seconds=True)
        return say("{time}, by {method}", time=time, method=methods.NAMES[self.method]) if self.method else time

    @property
    def is_debit(self) -> bool:
        """The buyer's bank can return it after it has arrived, and nobody then judges who was right."""
        return self.method in methods.DEBITS

    @property
    def parts(self) -> tuple[Refund | Dispute, ...]:
        return (*self.refunds, *self.disputes)

    @property
    def promised(self) -> bool:
        return self.state in (State.UNDERWAY, State.AUTHORISED)

    @property
    def refunded(self) -> Decimal:
        """Pending refunds count, since that money is leaving."""
        return min(self.amount, total(r.amount for r in self.refunds if r.state in ("pending", "succeeded")))

    @property
    def lost(self) -> Decimal:
        return total(dispute.amount for dispute in self.disputes if dispute.state == "lost")

    @property
    def repaid_twice(self) -> Decimal:
        """A dispute can take money that was refunded already."""
        return max(ZERO, self.refunded + self.lost - self.amount)

    @property
    def disputed(self) -> bool:
        return any(dispute.state == "open" for dispute in self.disputes)

    @property
    def net_amount(self) -> Decimal:
        """What the shop still has of it."""
        if self.state is not State.CAPTURED:
            return ZERO
        return max(ZERO, self.amount - self.refunded - self.lost)

    @property
    def at_stake(self) -> Decimal:
        """What the shop has, or would lose by leaving an authorisation to lapse."""
        return self.amount if self.state is State.AUTHORISED else self.net_amount

    @property
    def earliest_arrival(self) -> float:
        """Its money cannot have come before then. `changed_at` may be when it was seen, or when a review ended."""
        return self.created_at if self.review else min(self.changed_after or self.changed_at, self.changed_at)

    @property
    def contested(self) -> bool:
        return self.review == "open" or any(d.state != "won" for d in self.disputes)

    @property
    def unsettled(self) -> bool:
        """Something about it is still to be decided at the gateway."""
        return (
            self.promised
            or self.review == "open"
            or any(r.state == "pending" or r.retried_until > self.read_at for r in self.refunds)
            or self.disputed
        )


def has_money(payments: Iterable[Payment]) -> bool:
    return any(payment.state is State.CAPTURED for payment in payments)


def has_money_left(payments: Iterable[Payment]) -> bool:
    return any(payment.net_amount for payment in payments)


_Part = TypeVar("_Part", Refund, Dispute)


def _dated(parts: tuple[_Part, ...], earlier: tuple[_Part, ...], now: float) -> tuple[_Part, ...]:
    before = {part.id: part for part in earlier}

    def changed_at(part: _Part) -> float:
        old = before.get(part.id)
        if old is None:
            return min(now, max(part.created_at, part.changed_at))
        return min(now, old.changed_at) if old.state == part.state else now

    # Within one second the gateway's own order stands, since a plugin may go by which is the newest.
    return tuple(replace(p, changed_at=changed_at(p)) for p in sorted(parts, key=lambda p: p.created_at))


def _continued(dispute: Dispute, old: Dispute | None) -> Dispute:
    if old is None:
        return dispute
    if old.state == "won" != dispute.state:
        return replace(dispute, reopened=old.reopened + 1)
    asks_again = old.answered and not dispute.answered  # so the deadline that was met no longer counts
    respond_by = old.respond_by if dispute.respond_by is None and not asks_again else dispute.respond_by
    return replace(dispute, reopened=old.reopened, respond_by=respond_by)


def merge_previous(
    new: Payment, old: Payment | None, claimed_state: State | None, claimed_state_at: float, now: float
) -> Payment:
    """Add to a fresh reading what only the past can tell: when things changed, and what was under way."""
    was_promised = claimed_state is State.UNDERWAY or (old and (old.promised or old.state is State.FAILED))
    state = State.FAILED if new.state is State.DECLINED and was_promised else new.state
    review = new.review or ("closed" if old and old.review else "")
    new = replace(new, state=state, review=review)
    changed_at, changed_after = _time_of_change(new, old, claimed_state_at if claimed_state is state else None, now)
    return replace(
        _with_what_was_known(new, old) if old else new,
        changed_at=min(changed_at, now),
        changed_after=changed_after,
        refunds=_dated(new.refunds, old.refunds if old else (), now),
        disputes=_all_disputes(new, old.disputes if old else (), now),
    )


def _with_what_was_known(new: Payment, old: Payment) -> Payment:
    return replace(
        new,
        fraud_warned_at=old.fraud_warned_at or new.fraud_warned_at,
        aliases=tuple(dict.fromkeys((*new.aliases, *old.aliases))),
        was_authorised=new.was_authorised or old.was_authorised or old.state is State.AUTHORISED,
    )


def _time_of_change(new: Payment, old: Payment | None, announced_at: float | None, now: float) -> tuple[float, float]:
    """Its `changed_at` and `changed_after`. `announced_at` is the time of an event that announced its state."""
    changed_at = max(new.changed_at, announced_at or 0)
    if old and old.state is new.state:
        if old.review == "open" != new.review:
            return now, old.changed_after
        # A date in the future would be cut back to a later "now" at each reading.
        return max(changed_at if changed_at <= now else 0, old.changed_at), old.changed_after
    if old and announced_at is None:
        return now, max(old.read_at, new.changed_at)
    return changed_at, 0


def _all_disputes(new: Payment, before: tuple[Dispute, ...], now: float) -> tuple[Dispute, ...]:
    """Some gateways stop listing a dispute after a while, and the money that it took stays gone."""
    listed, earlier = {d.id for d in new.disputes}, {d.id: d for d in before}
    missing = [d for d in before if d.id not in listed]
    # A recent one that vanishes was a placeholder for a reversal, so only an old one is kept.
    old_losses = tuple(d for d in missing if d.state == "lost" and d.created_at < now - _DISPUTES_STAY_LISTED)
    # The gateway may show that old loss again as a reversal, which must not count twice.
    rest = new.amount - total(d.amount for d in old_losses)
    current = tuple(d for d in new.disputes if not (old_losses and d.state == "lost" and d.amount > rest))
    won = tuple(d for d in missing if d.state == "won")  # kept, since it can be reopened
    return tuple(_continued(d, earlier.get(d.id)) for d in _dated(current + won + old_losses, before, now))
