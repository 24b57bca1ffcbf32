"""What the engine, `init` and `doctor` need of a provider. Every call that goes out raises only RemoteError."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, Literal, Protocol, TypeVar

from msgspec import DecodeError, Struct

from sidecar.errors import RemoteError
from sidecar.gateways.movements import Entry, Payout, Period
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Claim, Event, Payment, Refund

if TYPE_CHECKING:
    from sidecar.runtime import Runtime

_Page = TypeVar("_Page")
MODES = {True: "live", False: "test"}  # by Gateway.live
Cause = Literal["signature", "clock", "malformed", "size", "rate", "unconfigured"]
_STATUS: dict[Cause, int] = {"size": 413, "rate": 429}


class Rejected(Exception):
    """A webhook that is refused. The message is ours, and repeats nothing of the request."""

    def __init__(self, cause: Cause, message: str) -> None:
        super().__init__(message)
        self.cause = cause
        self.status = _STATUS.get(cause, 400)


class Fields(Struct, frozen=True):
    """What the gateway's plugin would leave on an order for a payment in its present state."""

    transaction_id: str
    method: str  # written, with its title, only to an order that names another way to pay
    method_title: str
    meta: dict[str, Any]


class Plugins(Protocol):
    """The settings of the store's plugins, or {} for one that is absent. They hold secrets: never keep or log them."""

    def method_settings(self, method: str) -> dict[str, Any]: ...

    def plugin_settings(self, route: str) -> dict[str, Any]: ...


class StoreReader(Protocol):
    """The store, for a gateway that is read through it. Its key may move money there, so this can only GET."""

    url: str

    def get(self, route: str, query: Mapping[str, Any]) -> Any: ...


class Relay(Struct, frozen=True):
    """The provider's webhook about a payment, for a plugin that missed it."""

    route: str  # the plugin's own, under /wp-json/
    body: dict[str, Any]


class Unread(Struct, frozen=True):
    """A payment that a list names with too little detail. It is queued to be read, which survives a restart."""

    ref: str
    created_at: float  # as `read` takes it
    claim: Claim | None  # None where the list does not tell


class Gateway(ABC):
    name: str
    title: str
    live: bool
    credential: str  # a fingerprint of the keys: when it changes, the account is checked again
    receives: bool  # whether webhooks are expected
    webhook_key = ""  # a fingerprint of what verifies them, by which `doctor` tells that the service has an old one
    signed = True  # whether a webhook proves where it came from
    most_reads = 100  # how many payments one `read` may be asked for
    listing_lag: float = 0  # how long a new payment may be missing from `changes` and `payments`
    through_store = False  # it is made with a StoreReader too, and is blind while the store is down
    record_key = ""  # the meta in which its plugin keeps a refund's id on the refund's own record
    shop_marks: frozenset[str] = frozenset()  # every `read_shop_mark` so far; set before any payment is read
    # The last readings of the payments that go by these ids. The engine sets it.
    stored: Callable[[Collection[str]], Mapping[str, Payment]] = staticmethod(lambda refs: {})
    # Every address that means this shop, as `matching.site_of` gives them. The engine sets it too.
    sites: Callable[[], Collection[str]] = staticmethod(tuple)

    @abstractmethod
    def __init__(self, settings: Any, runtime: "Runtime") -> None:
        """Takes the folder's own Settings, and makes no request."""

    def verify(self, body: bytes, headers: Mapping[str, str]) -> Event:
        """The event in a webhook, or raise Rejected. Header names are in lower case."""
        self._require_webhooks()
        try:
            return self._authenticate(body, headers)
        except (DecodeError, UnicodeDecodeError, RecursionError):
            raise Rejected("malformed", f"the body is not a {self.title} event") from None

    def _require_webhooks(self) -> None:
        if not self.receives:
            raise Rejected("unconfigured", f"[{self.name}] in the config has no webhook, so this sidecar only polls")

    def _authenticate(self, body: bytes, headers: Mapping[str, str]) -> Event:
        """Needed only by a gateway that has webhooks."""
        raise NotImplementedError

    def handshake(self) -> bytes | None:
        """The JSON answer to a GET of the webhook's address, if the provider wants one."""
        return None

    @abstractmethod
    def account(self) -> str:
        """The account that the keys belong to, or "" if the provider will not say."""

    def bind(self, account: str, *, live: bool) -> None:  # noqa: B027
        """Tells the database's account and mode to a gateway whose settings have neither, so it can refuse others."""

    def read_shop_mark(self, plugins: Plugins) -> str:
        """What the plugin now puts on each payment to tell this shop from others on the account, or "". It is kept."""
        return ""

    @abstractmethod
    def probe(self) -> None:
        """One cheap read that fails while the provider is down or refuses the keys."""

    def set_pace(self, *, slow: bool) -> None:  # noqa: B027 - a provider that publishes its limit needs none
        """`slow` while the provider has lately blocked us for asking too often."""

    @abstractmethod
    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        """The payment behind each id, or None where there is none. Values are Event.payment_created_at, or 0.

        Each payment's `read_at` is the time just before it was asked for.
        """

    def follow_up(self, payment: Payment, events: Mapping[str, float], previous: Payment | None) -> Payment:
        """Add to a reading what only events or an earlier reading point to. `events` has each type's first time."""
        return payment

    @abstractmethod
    def changes(self, since: float) -> Iterator[list[Event]]:
        """Pages of events for all that changed since then. The same change must get the same event id."""

    @abstractmethod
    def payments(self, since: float, until: float) -> Iterator[Sequence[Payment | Unread]]:
        """Pages of the payments made, refunded or disputed in the period.

        A stored reading may stand in for a fresh one, where the provider's lists agree with it.
        """

    def listing_overdue(self) -> float:
        """By how much the lists were later than `listing_lag` when they were last read."""
        return 0

    @abstractmethod
    def statement(self, period: Period) -> Iterator[Entry]:
        """The whole account's movements in the period, whichever shop's, in any order and a page at a time.

        Also each payout that arrives in it, comes back in it or holds one of them. Other payouts may be given, and
        are left out. And each currency's balance, if the provider can tell it.
        """

    def payout(self, payout_id: str, recent: Period) -> Iterator[Entry]:
        """That payout, and all the movements that it holds, whatever their dates. Nothing if there is no such payout.

        The id is as a person typed it. `recent` gives the time zone, and how far back to look if there is no lookup.
        """
        return iter(())

    def payouts(self, period: Period) -> Iterator[Payout]:
        """Those that arrive in the period or later, for a search. Their `net` is not needed."""
        return iter(())

    @abstractmethod
    def plugin_meta(self, order: Order) -> PluginMeta: ...

    def signs(self, payment: Payment, order: Order) -> bool:
        """Whether the payment's Claim.signature proves that it is for this order."""
        return False

    @abstractmethod
    def fields(self, payment: Payment, order: Order) -> Fields: ...

    def relay(self, payment: Payment) -> Relay:
        """Needed only by a gateway that sets Payment.relay_id. May ask the provider."""
        raise NotImplementedError

    def refund_meta(self, payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
        """Order meta that keeps the plugin from booking this refund again."""
        return {}

    @abstractmethod
    def link(self, payment_id: str) -> str:
        """The payment's page in the provider's dashboard."""

    def dispute_link(self, dispute_id: str) -> str:
        """Needed only where a dispute is not answered on its payment's page."""
        return ""

    def page_of(self, payment: Payment) -> str:
        """Where a person acts on the payment: its open dispute's page, or else its own."""
        waiting = sorted((d for d in payment.disputes if d.state == "open"), key=lambda dispute: dispute.answered)
        return (self.dispute_link(waiting[0].id) if waiting else "") or self.link(payment.shown_as or payment.id)


def in_turn(*lists: Iterator[_Page]) -> Iterator[_Page]:
    """The pages of each list. One list's error is raised after the others are read, and a second's at once."""
    failure = None
    for pages in lists:
        try:
            yield from pages
        except RemoteError as error:
            if error.outage or failure:
                raise
            failure = error
    if failure:
        raise failure


def fingerprint(*secrets: str) -> str:
    return hashlib.sha256("\n".join(secrets).encode()).hexdigest()[:16]


def sender_of(headers: Mapping[str, str]) -> str:
    """Who posted a webhook, for limits per sender. The last address is the one that our own proxy saw."""
    return headers.get("x-forwarded-for", "").rpartition(",")[2].strip()[:45]


class Finding(Struct, frozen=True):
    """One line of `doctor`."""

    level: Literal["ok", "warning", "fault"]
    text: str
    cure: str = ""


INIT_WEBHOOKS = "Run `woo-sidecar init webhooks`."


class WebhookFault(Finding, frozen=True, kw_only=True):
    """A fault that registering the webhook again cures, which `doctor` offers to do."""

    text: str
    level: Literal["fault"] = "fault"
    cure: str = INIT_WEBHOOKS


def unsubscribed(needed: Sequence[str], chosen: Collection[str]) -> list[str]:
    return [] if "*" in chosen else [kind for kind in needed if kind not in chosen]


class Question(Struct, frozen=True):
    setting: str  # within the gateway's section
    prompt: str
    secret: bool = True


_Gateway = TypeVar("_Gateway", bound=Gateway)
# Gives a WooCommerce payment method's settings, which may hold secrets, or {}.
PluginSettings = Callable[[str], Mapping[str, Any]]


class Setup(ABC, Generic[_Gateway]):
    """What `init` and `doctor` need of a provider."""

    title: str
    questions: Sequence[Question] = ()
    permissions: str  # where to get the keys, and the least that they need
    webhook_question: Question | None = None  # asks for the id or secret that `manual_steps` yields
    keyless_method = ""  # the payment method of a gateway with no keys and no webhook, which `init` offers unasked

    def manual_steps(self, url: str) -> str:
        """What to click to send events to this address. Not needed with `keyless_method`."""
        raise NotImplementedError

    def register(self, gateway: _Gateway, url: str) -> dict[str, Any] | None:
        """Register the address, once however often it is called. Gives the settings to save.

        None means that the provider or the key does not allow it.
        """
        return None

    @abstractmethod
    def check(self, gateway: _Gateway, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        """Check the keys, the mode against the shop's, and the endpoint at `url`. Changes nothing."""

    def check_claims(self, payments: Sequence[Payment]) -> Finding | None:
        """These payments are known to be on this shop's orders. A fault if the settings call them another shop's."""
        return None
