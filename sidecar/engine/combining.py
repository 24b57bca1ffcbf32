"""A person says that orders and payments are one purchase, or takes that back."""

from collections.abc import Collection, Sequence

from sidecar.cases import KINDS
from sidecar.cases.choices import COMBINE
from sidecar.context import STORE, Context
from sidecar.engine import order_index
from sidecar.engine.refusal import NotPossible, refusing
from sidecar.ledger import cases, combinations, history, orders, work
from sidecar.ledger.database import Database
from sidecar.ops.availability import calling
from sidecar.rules.order import Order
from sidecar.rules.proposal import Proposal, Share
from sidecar.wording import Text, listing, say, sentences

MOST_ORDERS = 10


def propose(ctx: Context, names: Sequence[str]) -> Proposal:
    """What combining these orders would come to. It changes nothing."""
    found = _read(ctx, names)
    return _proposal(ctx.ledger.read(), found)


def combine(ctx: Context, names: Sequence[str], *, no_parcel: Collection[str] = (), seen: str | None = None) -> Text:
    """`no_parcel` names those that are not to be shipped. `seen` is the fingerprint of the proposal."""
    found = _read(ctx, names)
    unshipped = {id_of(ctx, name): name for name in no_parcel}
    if others := unshipped.keys() - {order.id for order in found}:
        raise NotPossible(say("Order {number} is not one of these.", number=unshipped[min(others)]))
    with ctx.ledger.write() as db:
        now, proposal = ctx.now(), _proposal(db, found)
        if seen not in (None, proposal.fingerprint):
            raise NotPossible(say("An order or its money has changed since you looked. Read it again."))
        shipped = {share.id for share in proposal.shares if share.ships} - unshipped.keys()
        ships = {orders.enter(db, order, now): order.id in shipped for order in found}
        for case in (case for ref in ships for case in cases.standing(db, f"order:{ref}")):
            if COMBINE in KINDS[case.kind].choices:
                cases.add_step(db, case, cases.Step(now, COMBINE.name, "", ""))
        text = _record(db, proposal, ships, now)
    ctx.wakeup.notify()
    return text


def take_offer(db: Database, order_ref: int, choice: str, now: float) -> None:
    entries = [orders.get(db, order_ref), *combinations.offers(db, order_ref)[choice]]
    ships = {entry.ref: True for entry in entries} | {
        m.order_ref: m.ships for m in combinations.of_order(db, order_ref)
    }
    _record(db, combinations.as_last_seen(db, entries), ships, now)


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


def id_of(ctx: Context, name: str) -> int:
    with refusing():
        return order_index.id_of(ctx, name)


def _read(ctx: Context, names: Sequence[str]) -> list[Order]:
    if len(names) > MOST_ORDERS:
        raise NotPossible(say("At most {most} orders can be combined.", most=MOST_ORDERS))
    ids = sorted({id_of(ctx, name) for name in names})
    with refusing(), calling(ctx, STORE):
        found = ctx.store.orders(ids)
    if missing := set(ids) - found.keys():
        raise NotPossible(say("The store has no order {id}.", id=min(missing)))
    return [found[order_id] for order_id in ids]


def _proposal(db: Database, found: Sequence[Order]) -> Proposal:
    shares = []
    for order in found:
        entry = orders.entry_of(db, order)
        members = combinations.of_order(db, entry.ref) if entry else []
        # A purchase may grow by an order or a payment, but no order is left behind in silence.
        if not {(m.id, m.key_hash) for m in members} <= {(each.id, each.key_hash) for each in found}:
            raise NotPossible(say("Order {number} is combined already. Undo that first.", number=order.number))
        captured = combinations.captured_for(db, entry.ref) if entry else ()
        ships = all(member.ships for member in members if member.id == order.id)
        shares.append(
            Share(order.id, order.number, order.status, order.total, order.currency, order.paid, captured, ships)
        )
    if refusal := (proposal := Proposal(tuple(shares))).refusal:
        raise NotPossible(refusal)
    return proposal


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
