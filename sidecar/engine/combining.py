"""A person says that orders and payments are one purchase, or takes that back."""

from collections.abc import Collection, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.cases import KINDS
from sidecar.cases.choices import COMBINE
from sidecar.context import STORE, Context
from sidecar.engine import order_index
from sidecar.engine.refusal import NotPossible
from sidecar.errors import RemoteError
from sidecar.ledger import cases, combinations, history, orders, payments, work
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.combination import CALLED_OFF
from sidecar.rules.money import ZERO, show, total
from sidecar.rules.order import Order, counts_as_paid
from sidecar.rules.payment import Payment, State
from sidecar.wording import Text, listing, say, sentences

MOST_ORDERS = 10


class Share(Struct, frozen=True):
    """One order of a purchase."""

    id: int
    number: str
    status: str
    total: Decimal
    currency: str
    is_paid: bool
    payments: tuple[Payment, ...]  # those that were captured

    @property
    def due(self) -> Decimal:
        return ZERO if self.status in CALLED_OFF else self.total

    @property
    def effect(self) -> Text:
        if self.status in CALLED_OFF:
            return say("It stays as it is, and its money pays for the rest.")
        if self.is_paid:
            return say("It counts as paid by the money of the whole purchase.")
        return say("If the money covers the whole purchase, it is marked paid, which takes stock and emails the buyer.")


class Proposal(Struct, frozen=True):
    shares: tuple[Share, ...]

    @property
    def paid(self) -> Decimal:
        """A payment that has gone back in full pays for nothing."""
        return total(payment.amount for share in self.shares for payment in share.payments if payment.net_amount)

    @property
    def due(self) -> Decimal:
        return total(share.due for share in self.shares)

    @property
    def credit(self) -> Decimal:
        """Of one order's payments, what its total no longer shows."""
        return self.paid - self.due if len(self.shares) == 1 else ZERO

    @property
    def fingerprint(self) -> str:
        return " ".join(f"{share.id}:{share.status}:{share.total}" for share in self.shares) + f" {self.paid}"

    @property
    def outcome(self) -> Text:
        currency, gap = self.shares[0].currency, self.paid - self.due
        paid, due = show(self.paid, currency), show(self.due, currency)
        if self.credit:
            return say(
                "The order's total is {due}. All {paid} that was paid will count as its price.", due=due, paid=paid
            )
        together = say("Together the orders come to {due}, and {paid} was paid.", due=due, paid=paid)
        if not gap:
            return together
        return sentences(together, say("That leaves a difference of {amount}.", amount=show(abs(gap), currency)))

    @property
    def refusal(self) -> str:
        currencies = {share.currency for share in self.shares} | {p.currency for s in self.shares for p in s.payments}
        if len(currencies) > 1:
            return say("Orders and payments in different currencies cannot share a balance.")
        if not self.paid:
            return say("None of these orders has a payment to share.")
        if not self.due:
            return say("None of these orders is to be paid for.")
        if len(self.shares) == 1 and (len(self.shares[0].payments) < 2 or self.credit <= 0):
            return say("Name the other order of this purchase.")
        return ""


def propose(ctx: Context, names: Sequence[str]) -> Proposal:
    """What combining these orders would come to. It changes nothing."""
    found = _read(ctx, names)
    return _proposal(ctx.ledger.read(), found)


def combine(ctx: Context, names: Sequence[str], *, no_parcel: Collection[str] = (), seen: str | None = None) -> Text:
    """`no_parcel` has the numbers of those that are not to be shipped. `seen` is the fingerprint of the proposal."""
    found = _read(ctx, names)
    if unknown := set(no_parcel) - {order.number for order in found}:
        raise NotPossible(say("Order {number} is not one of these.", number=min(unknown)))
    with ctx.ledger.write() as db:
        now, proposal = ctx.now(), _proposal(db, found)
        if seen not in (None, proposal.fingerprint):
            raise NotPossible(say("An order or its money has changed since you looked. Read it again."))
        ships = {orders.enter(db, order, now): order.number not in no_parcel for order in found}
        for case in (case for ref in ships for case in cases.standing(db, f"order:{ref}")):
            if COMBINE in KINDS[case.kind].choices:
                cases.add_step(db, case, cases.Step(now, COMBINE.name, "", ""))
        text = _record(db, proposal, ships, now)
    ctx.wakeup.notify()
    return text


def offers(db: Database, order_ref: int) -> dict[str, list[Entry]]:
    """The combinations that a case can offer with one button: each choice, and the other orders in it."""
    if combinations.of_order(db, order_ref):
        return {}
    entry = orders.get(db, order_ref)
    partners = [each for each in combinations.likely_partners(db, order_ref) if not combinations.of_order(db, each.ref)]
    found = {f"{COMBINE.name}:{partner.ref}": [partner] for partner in partners}
    found[COMBINE.name] = []  # its own payments
    return {choice: others for choice, others in found.items() if not _as_last_seen(db, [entry, *others]).refusal}


def take_offer(db: Database, order_ref: int, choice: str, now: float) -> None:
    entries = [orders.get(db, order_ref), *offers(db, order_ref)[choice]]
    _record(db, _as_last_seen(db, entries), {entry.ref: True for entry in entries}, now)


def undo(ctx: Context, order_id: int) -> Text:
    with ctx.ledger.write() as db:
        members = [member for entry in orders.with_id(db, order_id) for member in combinations.of_order(db, entry.ref)]
        if not members:
            raise NotPossible(say("This order is not combined."))
        text = say("Undid the combination. Each order counts only its own payments again.")
        combinations.undo(db, members)
        _tell(db, [member.order_ref for member in members], text, ctx.now())
    ctx.wakeup.notify()
    return text


def _read(ctx: Context, names: Sequence[str]) -> list[Order]:
    if len(names) > MOST_ORDERS:
        raise NotPossible(say("At most {most} orders can be combined.", most=MOST_ORDERS))
    try:
        ids = sorted({order_index.id_of(ctx, name) for name in names})
        with calling(ctx, STORE):
            found = ctx.store.orders(ids)
    except (order_index.NoSuchNumber, ServiceDown, RemoteError) as error:
        raise NotPossible(str(error)) from None
    if missing := set(ids) - found.keys():
        raise NotPossible(say("The store has no order {id}.", id=min(missing)))
    return [found[order_id] for order_id in ids]


def _proposal(db: Database, found: Sequence[Order]) -> Proposal:
    shares = []
    for order in found:
        entry = next((each for each in orders.with_id(db, order.id) if each.key_hash == order.key_hash), None)
        if entry and combinations.of_order(db, entry.ref):
            raise NotPossible(say("Order {number} is combined already. Undo that first.", number=order.number))
        captured = _captured(db, entry.ref) if entry else ()
        shares.append(Share(order.id, order.number, order.status, order.total, order.currency, order.paid, captured))
    if refusal := (proposal := Proposal(tuple(shares))).refusal:
        raise NotPossible(refusal)
    return proposal


def _as_last_seen(db: Database, entries: Sequence[Entry]) -> Proposal:
    def share(entry: Entry) -> Share:
        is_paid, captured = counts_as_paid(entry.status, entry.paid_at), _captured(db, entry.ref)
        return Share(entry.id, entry.number, entry.status, Decimal(entry.total), entry.currency, is_paid, captured)

    return Proposal(tuple(share(entry) for entry in sorted(entries, key=lambda entry: entry.id)))


def _captured(db: Database, order_ref: int) -> tuple[Payment, ...]:
    return tuple(payment for payment in payments.of_order(db, order_ref) if payment.state is State.CAPTURED)


def _record(db: Database, proposal: Proposal, ships: dict[int, bool], now: float) -> Text:
    combinations.save(db, ships, proposal.credit)
    numbers = [share.number for share in proposal.shares]
    if len(numbers) == 1:
        text = say("Combined the payments of order {number} into one purchase.", number=numbers[0])
    else:
        text = say("Combined orders {numbers} into one purchase.", numbers=listing(numbers))
    unshipped = (orders.get(db, ref).number for ref, has_parcel in ships.items() if not has_parcel)
    text = sentences(text, *(say("Order {number} has no parcel of its own.", number=number) for number in unshipped))
    _tell(db, ships, text, now)
    return text


def _tell(db: Database, refs: Collection[int], text: Text, now: float) -> None:
    for ref in refs:
        history.add(db, ref, now, "person", text)
        work.wake(db, work.ORDERS, orders.get(db, ref).id, now)
