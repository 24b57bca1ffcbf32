"""A Viva.com merchant's checkouts and transactions, and what buyers, staff and banks do to them."""

import hashlib
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

from sidecar.demo.standin import Clock, StandIn

ATHENS = ZoneInfo("Europe/Athens")
CURRENCIES = {"EUR": 978, "GBP": 826, "HUF": 348, "PLN": 985, "USD": 840, "JPY": 392}
CAPTURE, PREAUTH, REFUND, CHARGE, VOID, CHARGEBACK, MULTIBANCO = 0, 1, 4, 5, 7, 13, 56
IN_INSTALMENTS = 6
CREATED, REVERSED, FAILED = 1796, 1797, 1798


class NotAllowed(Exception):
    """Viva would refuse this in the transaction's present state."""


@dataclass(eq=False)
class Checkout:
    """What Viva calls a payment order. The buyer may try several times."""

    code: int
    amount: Decimal
    currency: int
    reference: str
    source: str
    preauth: bool
    attempts: list["Transaction"] = field(default_factory=list)
    cancelled: bool = False

    @property
    def approved(self) -> "Transaction | None":
        return next((attempt for attempt in self.attempts if attempt.status != "E"), None)


@dataclass(eq=False)
class Transaction:
    id: str
    type: int
    status: str
    amount: Decimal
    at: datetime
    checkout: Checkout
    code: int  # the order code that it is filed under
    parent: "Transaction | None" = None
    children: list["Transaction"] = field(default_factory=list)
    hidden: bool = False  # it is in the lists, but a read by id comes back empty
    garbled: dict[str, object] = field(default_factory=dict)  # fields that the API gives in place of the right ones

    def amendments(self, *types: int, statuses: str = "F") -> list["Transaction"]:
        return [child for child in self.children if child.type in types and child.status in statuses]

    @property
    def left(self) -> Decimal:
        return self.amount + sum(child.amount for child in self.amendments(REFUND, VOID, CHARGEBACK, statuses="FA"))

    @property
    def charge(self) -> "Transaction | None":
        """The transaction that took the money: this one, or its capture."""
        if self.type == PREAUTH:
            return next((child for child in self.children if child.type == CAPTURE), None)
        return None if self.status in ("A", "E") else self


@dataclass(frozen=True)
class Event:
    type: int
    transaction: Transaction
    status: str  # as it was then
    id: str
    at: float


class Books(StandIn):
    def __init__(self, clock: Clock = time.time, url: str = "http://viva.test") -> None:
        super().__init__(clock, url)
        self.checkouts: dict[int, Checkout] = {}
        self.transactions: dict[str, Transaction] = {}
        self.by_day: dict[date, list[Transaction]] = defaultdict(list)
        self.by_code: dict[int, list[Transaction]] = defaultdict(list)
        self.keeps_order_code = True  # whether captures and refunds are filed under their parent's
        self._events: list[Event] = []
        self.serial = 0

    def _new_id(self) -> UUID:
        self.serial += 1
        return UUID(bytes=hashlib.sha256(b"viva %d" % self.serial).digest()[:16], version=4)

    def _new_code(self) -> int:
        return 9_100_000_000_000_001 + self._new_id().int % 10**14 * 2  # odd and past 2**53, so no float holds it

    def take_events(self) -> list[Event]:
        with self.lock:
            events, self._events = self._events, []
        return events

    def announce(self, kind: int, transaction: Transaction) -> Event:
        with self.lock:
            self._events.append(Event(kind, transaction, transaction.status, str(self._new_id()), self.clock()))
            return self._events[-1]

    def create_checkout(
        self,
        amount: str | Decimal,
        currency: str | int = "EUR",
        reference: str = "",
        source: str = "Default",
        preauth: bool = False,
    ) -> Checkout:
        number = CURRENCIES[currency] if isinstance(currency, str) else currency
        with self.lock:
            checkout = Checkout(self._new_code(), Decimal(amount), number, reference, source, preauth)
            self.checkouts[checkout.code] = checkout
        return checkout

    def record(
        self, checkout: Checkout, kind: int, status: str, amount: Decimal, parent: Transaction | None = None
    ) -> Transaction:
        with self.lock:
            code = checkout.code if self.keeps_order_code or not parent else self._new_code()
            at = datetime.fromtimestamp(self.clock(), ATHENS)
            row = Transaction(str(self._new_id()), kind, status, amount, at, checkout, code, parent)
            self.transactions[row.id] = row
            for holder in (
                self.by_day[at.date()],
                self.by_code[code],
                parent.children if parent else checkout.attempts,
            ):
                holder.append(row)
        if status == "F" and kind != CHARGEBACK:
            self.announce(REVERSED if amount < 0 else CREATED, row)
        return row

    def attempt(self, checkout: Checkout, status: str, kind: int | None = None) -> Transaction:
        if checkout.approved or checkout.cancelled:
            raise NotAllowed("the checkout is closed")
        return self.record(checkout, kind or (PREAUTH if checkout.preauth else CHARGE), status, checkout.amount)

    def pay(self, checkout: Checkout) -> Transaction:
        return self.attempt(checkout, "F")

    def decline(self, checkout: Checkout) -> Transaction:
        return self.announce(FAILED, self.attempt(checkout, "E")).transaction

    def issue_voucher(self, checkout: Checkout) -> Transaction:
        return self.attempt(checkout, "A", MULTIBANCO)

    def cancel(self, checkout: Checkout) -> None:
        if checkout.approved:
            raise NotAllowed("the checkout was paid")
        checkout.cancelled = True

    def finish(self, pending: Transaction, succeeds: bool) -> None:
        """A voucher, a 3-D Secure step or a pending refund ends."""
        _require(pending, "A")
        pending.status = "F" if succeeds else "E"
        if not pending.parent:
            self.announce(CREATED if succeeds else FAILED, pending)
        elif succeeds:
            pending.parent.status = "R" if pending.parent.status == "F" else pending.parent.status
            self.announce(REVERSED, pending)

    def capture(self, preauth: Transaction, amount: str | Decimal | None = None) -> Transaction:
        _require(preauth, "F", kind=PREAUTH)
        preauth.status = "C"
        return self.record(preauth.checkout, CAPTURE, "F", Decimal(amount or preauth.amount), preauth)

    def void(self, transaction: Transaction) -> Transaction:
        """All of an authorisation, or of a sale that has not been cleared."""
        _require(transaction, "F")
        transaction.status = "X"
        return self.record(transaction.checkout, VOID, "F", -transaction.amount, transaction)

    def refund(self, charge: Transaction, amount: str | Decimal, pending: bool = False) -> Transaction:
        _require(charge, "F", "R", "MW")
        if charge.type == PREAUTH or not 0 < Decimal(amount) <= charge.left:
            raise NotAllowed("the amount cannot be refunded")
        if not pending and charge.status == "F":
            charge.status = "R"
        return self.record(charge.checkout, REFUND, "A" if pending else "F", -Decimal(amount), charge)

    def renew(self, first: Transaction, amount: str | Decimal, reference: str) -> Transaction:
        """A recurring charge, which has the first sale as its parent."""
        checkout = self.create_checkout(amount, first.checkout.currency, reference, first.checkout.source)
        return self.record(checkout, CHARGE, "F", checkout.amount, first)

    def instalment(self, sale: Transaction, amount: str | Decimal) -> Transaction:
        _require(sale, "F", "R", kind=IN_INSTALMENTS)
        return self.record(sale.checkout, CHARGE, "F", Decimal(amount), sale)

    def open_dispute(self, charge: Transaction) -> Transaction:
        """No event tells of a dispute."""
        _require(charge, "F", "R")
        if not charge.left or charge.amendments(REFUND, statuses="A"):
            raise NotAllowed("the money was given back")
        charge.status = "MA"
        return charge

    def close_dispute(self, charge: Transaction, won: bool, amount: str | Decimal | None = None) -> None:
        _require(charge, "MA", "MI")
        charge.status = "MW" if won else "ML"
        if not won:
            self.record(charge.checkout, CHARGEBACK, "F", -Decimal(amount or charge.left), charge)


def _require(transaction: Transaction, *statuses: str, kind: int | None = None) -> None:
    if transaction.status not in statuses or kind not in (None, transaction.type):
        raise NotAllowed(f"the transaction is of type {transaction.type}, with status {transaction.status}")
