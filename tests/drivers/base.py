"""A provider, its WooCommerce plugin and its buyers, in words that fit every gateway.

The conformance suite and the simulation know gateways only through this. Amounts are Decimal, in major units.
A `payment` is whatever hashable value `checkout` returns. A driver never imports sidecar.gateways or sidecar.rules.
"""

import contextlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import ClassVar

ABILITIES = {
    "bare": "a shop without the plugin can tie a payment to its order, and the sidecar completes it",
    "ties_to_paid": "a payment for an order that is paid already is tied to it; otherwise it is unconfirmed",
    "awaits": "beside the plugin too, the sidecar holds an order unpaid while its money is under way",
    "polling": "a payment is found though no delivery came and the order holds no id of it",
    "tells_shops_apart": "another shop's payment for the same order number is known as such, and raises no case",
    "webhooks": "the provider can send the sidecar webhooks",
    "lists_failures": "a delayed payment's failure is announced or listed; otherwise it is seen at its next reading",
    "announces": "every change has a delivery; otherwise some are seen only by polling",
    "proves_order": "a payment whose id the order does not hold is still tied to it; otherwise it is unconfirmed",
    "signs_total": "the plugin signs the order's total on the payment",
    "signed": "a delivery proves where it came from",
    "delayed": "a payment can be under way for days, and holds the order",
    "debit": "its delayed payment is a direct debit, which may come back after it has arrived",
    "authorise": "a payment can be authorised, and captured or voided later; it holds the order",
    "review": "a captured payment can be in fraud review",
    "dispute": "disputes can be read",
    "open_dispute": "a dispute is open before it ends; otherwise it is lost at once, and may be won later",
    "dates_disputes": "a dispute says when it began; otherwise it is as new as its first sighting",
    "pending_refund": "a refund can be pending, and then succeed or fail",
    "other_currency": "a payment can be made in USD for an order in EUR",
}


class Refused(Exception):
    """The provider would not allow this step in the payment's present state."""


def refusing(error):
    """A decorator that turns a stand-in's own error into Refused."""

    @contextlib.contextmanager
    def translated():
        try:
            yield
        except error as refusal:
            raise Refused(refusal) from None

    return translated()


@dataclass(frozen=True)
class Truth:
    """A payment as the provider's own books have it."""

    currency: str  # in capitals
    captured: Decimal = Decimal(0)  # before refunds and disputes; 0 while only authorised or under way
    under_way: bool = False  # authorised, or a delayed payment that has not ended
    in_review: bool = False
    refunds: tuple[Decimal, ...] = ()  # those that have succeeded
    disputed: bool = False  # and not yet decided
    lost: Decimal = Decimal(0)  # to disputes
    pending_refunds: tuple[Decimal, ...] = ()
    refund_failed: bool = False
    answered: bool = False  # its open dispute needs nothing more from the shop
    returned: bool = False  # what it has lost was a direct debit that came back


class Driver(ABC):
    name: str
    cannot: ClassVar[dict[str, str]] = {}  # ability -> why not. Its stories are skipped with that reason
    currencies = (("EUR", "20.00"),)  # each with a total that tries its units

    def __init__(self, store, clock):
        """Subclasses set `provider`, a StandIn that is not yet started, and install the plugin in the store."""
        self.store, self.clock = store, clock

    @classmethod
    def can(cls, *abilities):
        assert {*abilities, *cls.cannot} <= ABILITIES.keys()
        return not cls.cannot.keys() & abilities

    # The sidecar's side.

    @abstractmethod
    def settings(self, webhooks):
        """The gateway's config section. Called once `provider.url` is final."""

    def mount(self, session):
        """Answer the session's requests to the provider in process."""
        self.provider.mount(session)

    def take_events(self):
        """The events that the provider would post, made since the last call. Opaque to the caller."""
        return self.provider.take_events()

    def delivery(self, event):
        """The event as it would be posted now: a demo.wire.Delivery. Called again for each repeat."""
        return self.provider.delivery(event)

    @abstractmethod
    def sign(self, body):
        """A delivery of any bytes, with the headers that the provider would give them."""

    def event_id(self, event):
        """What the sidecar stores its delivery under."""
        return event["id"]

    def describe(self, event):
        """For traces."""
        fields = event if isinstance(event, dict) else vars(event)
        return fields.get("type") or fields.get("event_type") or "an event"

    def forged(self, event):
        """The event's delivery, not signed by the provider. Needs "signed"."""
        raise NotImplementedError

    # The truth.

    @abstractmethod
    def truth(self, payment) -> Truth: ...

    @abstractmethod
    def ids(self, payment):
        """Every id that the provider has given the payment, as a set of strings."""

    @abstractmethod
    def money_moved(self):
        """How many captures, voids and refunds were asked for through the provider's API or by the plugin."""

    # Buyers.

    @abstractmethod
    def checkout(self, order, *, plugin=True, amount=None, currency=None, way="card"):
        """Start a payment that nobody has paid yet, for the order's total unless told otherwise.

        With `plugin` the order gets the plugin's method and meta; without, it is left alone (needs "bare").
        `way` says what will follow: "card" (`pay` or `decline`), "delayed" or "authorise".
        """

    @abstractmethod
    def foreign_checkout(self, order):
        """The same, by another shop on this account, for its own order with this one's id, number and total."""

    @abstractmethod
    def pay(self, payment):
        """The buyer approves: the money is captured, under way or authorised, as `way` was."""

    @abstractmethod
    def decline(self, payment):
        """A card is refused. `pay` may still follow."""

    def abandon(self, payment):  # noqa: B027
        """The unpaid checkout expires, if the provider has such a thing."""

    def pay_into_review(self, payment):
        raise NotImplementedError

    # The provider, and staff in its dashboard. Raise Refused where the state does not allow the step.

    def capture(self, payment):
        """All of a delayed payment arrives, or all of an authorisation is captured."""
        raise NotImplementedError

    def fail(self, payment):
        """A delayed payment bounces, or an authorisation is voided."""
        raise NotImplementedError

    def approve_review(self, payment):
        raise NotImplementedError

    @abstractmethod
    def refund(self, payment, amount, pending=False):
        """Returns a value for `end_refund`."""

    def end_refund(self, refund, succeeds):
        raise NotImplementedError

    def open_dispute(self, payment, amount=None):
        """`amount` is what losing it will cost, if not all. Returns a value for `close_dispute`."""
        raise NotImplementedError

    def answer_dispute(self, dispute):
        """Needs "open_dispute"."""
        raise NotImplementedError

    def close_dispute(self, dispute, won):
        raise NotImplementedError

    # The plugin. Staff refund through it with `store.refund(order.id, amount, gateway=True)`.

    @abstractmethod
    def buyer_returns(self, order, payment):
        """The plugin's checkout request ends: it acts on the payment as it is now."""

    @abstractmethod
    def plugin_hears(self, event):
        """The plugin's own webhook gets one of `take_events`."""

    def plugin_jobs(self):  # noqa: B027
        """Run the plugin's deferred work that is due."""
