"""The seam between the engine and a provider. Every call that goes out raises only RemoteError."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import Struct

from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Event, Payment, Refund

Cause = Literal["signature", "clock", "malformed", "size", "rate", "unconfigured"]
_STATUS: dict[Cause, int] = {"size": 413, "rate": 429}


class Rejected(Exception):
    """A delivery that is refused. The message is ours, and repeats nothing of the request."""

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


class Gateway(ABC):
    name: str
    title: str
    live: bool
    credential: str  # a fingerprint of the keys: when it changes, the account is checked again
    receives: bool  # whether deliveries are expected
    signed = True  # whether a delivery proves where it came from
    most_reads = 100  # how many payments one `read` may be asked for
    listing_lag: float = 0  # how long a new payment may be missing from `changes` and `payments`

    @abstractmethod
    def verify(self, body: bytes, headers: Mapping[str, str]) -> Event:
        """Authenticate a delivery, or raise Rejected. Header names are in lower case."""

    def handshake(self) -> bytes | None:
        """The JSON answer to a GET of the webhook's address, if the provider wants one."""
        return None

    @abstractmethod
    def account(self) -> str:
        """The account that the keys belong to, or "" if the provider will not say."""

    @abstractmethod
    def probe(self) -> None:
        """One cheap read that fails while the provider is down or refuses the keys."""

    @abstractmethod
    def read(self, refs: Mapping[str, float]) -> dict[str, Payment | None]:
        """The payment behind each id, or None where there is none. Values are Event.payment_created_at, or 0.

        Each payment's `read_at` is the time just before it was asked for.
        """

    @abstractmethod
    def changes(self, since: float) -> Iterator[list[Event]]:
        """Pages of events for all that changed since then. The same change must get the same event id."""

    @abstractmethod
    def payments(self, since: float, until: float) -> Iterator[list[Payment]]:
        """Pages of the payments made, refunded or disputed in the period."""

    @abstractmethod
    def plugin_meta(self, order: Order) -> PluginMeta: ...

    def signs(self, payment: Payment, order: Order) -> bool:
        """Whether the payment's Claim.signature proves that it is for this order."""
        return False

    @abstractmethod
    def fields(self, payment: Payment, order: Order) -> Fields: ...

    def refund_meta(self, payment: Payment, refund: Refund, order: Order) -> dict[str, Any]:
        """Order meta that keeps the plugin from booking this refund again."""
        return {}

    @abstractmethod
    def link(self, payment_id: str) -> str:
        """The payment's page in the provider's dashboard."""


def fingerprint(*secrets: str) -> str:
    return hashlib.sha256("\n".join(secrets).encode()).hexdigest()[:16]


class Finding(Struct, frozen=True):
    """One line of `doctor`."""

    level: Literal["ok", "warning", "fault"]
    text: str
    cure: str = ""


class Question(Struct, frozen=True):
    setting: str  # within the gateway's section
    prompt: str
    secret: bool = True


class Setup(ABC):
    """What `init` and `doctor` need of a provider."""

    title: str
    questions: Sequence[Question]
    permissions: str  # where to get the keys, and the least that they need
    webhook_question: Question | None  # asks for what `manual_steps` ends with

    @abstractmethod
    def manual_steps(self, url: str) -> str:
        """What to click to send events to this address."""

    def register(self, gateway: Any, url: str) -> dict[str, Any] | None:
        """Register the address, once however often it is called. Gives the settings to save.

        None means that the provider or the key does not allow it.
        """
        return None

    @abstractmethod
    def check(self, gateway: Any, url: str | None, plugin: Callable[[str], Mapping[str, Any]]) -> Iterator[Finding]:
        """Check the keys, the mode against the shop's, and the endpoint at `url`. Changes nothing.

        `plugin` gives a WooCommerce payment method's settings, which may hold secrets, or {}.
        """
