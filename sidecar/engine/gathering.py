"""Gathers the facts for one decision: first from the store, and then, inside the transaction, from the ledger."""

from collections.abc import Collection
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from sidecar import gateways
from sidecar.context import DAY, Context
from sidecar.engine import order_index, twins
from sidecar.ledger import (
    attachments,
    cases,
    combinations,
    holds,
    index,
    orders,
    payments,
    services,
    shop,
    state,
)
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ops import gaps
from sidecar.rules.combination import CALLED_OFF, Combination, Deleted, Part, in_force
from sidecar.rules.facts import Facts, Policy
from sidecar.rules.family import Family, Member
from sidecar.rules.matching import PATIENCE, Candidate, Verdict, may_be_meant_for
from sidecar.rules.money import total
from sidecar.rules.order import UNPLACED, Order, PluginMeta
from sidecar.rules.payment import Payment, has_money
from sidecar.rules.rounds import with_recorded_rounds
from sidecar.store import stock

_MOST_SUGGESTED = 3


class Reading(Struct, frozen=True):
    """What the store says of one order."""

    order: Order
    relatives: tuple[Order, ...] = ()  # its family with itself, the parent first
    shortage: str | None = None  # as in Facts
    rivals: dict[str, Order] = {}
    partners: tuple[Order, ...] = ()  # the orders with which a person has combined it
    children_sought: Collection[int] = ()  # those that the index had when the reading began


def read_store(ctx: Context, ids: Collection[int]) -> dict[int, Reading]:
    """One request for ordinary orders. The others ask only for what their decision turns on."""
    db, found = ctx.ledger.read(), ctx.store.orders(ids, contents=ctx.config.sends_parcels and not ctx.dry_run)
    indexed = {order_id: index.children_of(db, order_id) for order_id in found}
    families = _read_families(ctx, found)
    found |= {member.id: member for members in families.values() for member in members if member.id in found}
    return {
        order.id: Reading(
            _with_refund_ids(ctx, order),
            families.get(order.id) or (() if order.renewal else families.get(order.parent_id, ())),
            stock.shortage(ctx.store, order.id) if _needs_stock(db, order) else None,
            _read_rivals(ctx, db, order),
            _read_partners(ctx, db, order),
            indexed[order.id],
        )
        for order in found.values()
    }


def is_overtaken(db: Database, reading: Reading) -> bool:
    """Whether money came during the reading, for which the order's stock or a child should have been read too."""
    sought = {*reading.children_sought, *(relative.id for relative in reading.relatives)}
    lacks_stock = reading.shortage is None and _needs_stock(db, reading.order)
    return lacks_stock or not sought.issuperset(index.children_of(db, reading.order.id))


def _with_refund_ids(ctx: Context, order: Order) -> Order:
    """Of two equal refunds, a plugin that marks its records would book again the one that we took for recorded."""
    for gateway in ctx.gateways.values():
        if order.refunds and gateway.record_key and gateway.plugin_meta(order).plugin:
            ids = ctx.store.refund_meta(order.id, gateway.record_key)
            order = replace(order, refunds=tuple(replace(r, made_for=ids.get(r.id, r.made_for)) for r in order.refunds))
    return order


def _needs_stock(db: Database, order: Order) -> bool:
    """Whether the order has money, and reinstating it would take stock."""
    return stock.was_given_back(order) and any(payment.net_amount for payment in _payments_of(db, order))


def _may_be_reinstated(ctx: Context, db: Database, order: Order) -> bool:
    """Whether this is a cancelled order with money, in a shop that has store.reinstate_timed_out."""
    wanted = ctx.config.store.reinstate_timed_out and order.status == "cancelled"
    return wanted and any(payment.net_amount for payment in _payments_of(db, order))


def _read_rivals(ctx: Context, db: Database, order: Order) -> dict[str, Order]:
    """For money that this order was not waiting for, the later order that was."""
    strays = _unexpected_money(db, order)
    if any(payment.changed_at > ctx.now() - PATIENCE for payment in strays):
        order_index.catch_up(ctx)
    later = {i for payment in strays for i in index.find(db, payment.ids) if i > order.id}
    others = ctx.store.orders(later, sure_of=()).values() if later else ()
    return {
        payment.key: other
        for other in others
        for payment in strays
        if other.parent_id != order.id or other.renewal
        if (meta := ctx.plugin_meta(other).get(payment.gateway)) and may_be_meant_for(payment, Candidate(other, meta))
    }


def _read_partners(ctx: Context, db: Database, order: Order) -> tuple[Order, ...]:
    entry = orders.entry_of(db, order)
    ids = {member.id for member in combinations.of_order(db, entry.ref)} - {order.id} if entry else set()
    return tuple(ctx.store.orders(ids).values()) if ids else ()


def _combination(db: Database, entry: Entry, reading: Reading) -> Combination | None:
    members = combinations.of_order(db, entry.ref)
    read = {(order.id, order.key_hash): order for order in (reading.order, *reading.partners)}
    parts = tuple(
        Part(order, payments.of_order(db, member.order_ref), member.ships)
        for member in members
        if (order := read.get((member.id, member.key_hash)))
    )
    deleted = tuple(
        Deleted(payments.of_order(db, member.order_ref), orders.get(db, member.order_ref).remembered.earned)
        for member in members
        if (member.id, member.key_hash) not in read
    )
    return in_force(Combination(parts, members[0].credit, deleted), reading.order) if members else None


def _has_heir(db: Database, entry: Entry) -> bool:
    others = (orders.get(db, m.order_ref) for m in combinations.of_order(db, entry.ref) if m.order_ref != entry.ref)
    return any(not other.gone and other.status not in CALLED_OFF for other in others)


def _unexpected_money(db: Database, order: Order) -> list[Payment]:
    if not order.paid and order.status in ("pending", "failed", "on-hold"):
        return []
    linked = _payments_of(db, order)
    expected = [p for p in linked if order.paid and order.transaction_id in p.ids and p.amount == order.total]
    return [payment for payment in linked if payment.net_amount and payment not in expected]


def _read_families(ctx: Context, found: dict[int, Order]) -> dict[int, tuple[Order, ...]]:
    parent_ids = {order.parent_id for order in found.values() if order.parent_id and not order.renewal}
    parent_ids |= {order.id for order in found.values() if _children_may_matter(ctx.ledger.read(), order)}
    parent_ids |= {order.id for order in found.values() if _may_be_reinstated(ctx, ctx.ledger.read(), order)}
    if not parent_ids:
        return {}
    parents = ctx.store.orders(parent_ids - found.keys()) | {i: found[i] for i in parent_ids & found.keys()}
    children = [child for child in _read_children(ctx, parent_ids, found) if not child.renewal]
    families = {i: (parent, *(child for child in children if child.parent_id == i)) for i, parent in parents.items()}
    return {parent_id: members for parent_id, members in families.items() if len(members) > 1}


def _read_children(ctx: Context, parent_ids: Collection[int], found: dict[int, Order]) -> list[Order]:
    """Those of a plugin's own order type are in no list. One is known once a payment names it, and is read by id."""
    known = {i for parent_id in parent_ids for i in index.children_of(ctx.ledger.read(), parent_id)}
    known |= {order.id for order in found.values() if order.parent_id in parent_ids}
    listed = {child.id: found.get(child.id, child) for child in ctx.store.children(parent_ids)}
    others = filter(None, (found.get(i) or ctx.store.order(i) for i in sorted(known - listed.keys())))
    return [*listed.values(), *(replace(child, own_type=True) for child in others if child.status not in UNPLACED)]


def _children_may_matter(db: Database, order: Order) -> bool:
    """The index may not have its children yet, so the store is asked whenever they could explain its money."""
    linked = _payments_of(db, order)
    differs = total(payment.net_amount for payment in linked) != order.total - order.refunded
    return (order.paid and has_money(linked) and differs) or bool(index.children_of(db, order.id))


def _payments_of(db: Database, order: Order) -> tuple[Payment, ...]:
    return payments.of_order(db, entry.ref) if (entry := orders.entry_of(db, order)) else ()


def family(ctx: Context, db: Database, reading: Reading) -> Family | None:
    def member(order: Order) -> Member:
        entry = orders.entry_of(db, order)
        return Member(
            order,
            _payments_of(db, order),
            any(meta.owns for meta in ctx.plugin_meta(order).values()),
            entry.remembered.role if entry else "",
        )

    if not reading.relatives:
        return None
    parent, *children = map(member, reading.relatives)
    return Family(parent, tuple(children))


def policy(ctx: Context, db: Database, *, has_courier: bool) -> Policy:
    listed = {}
    for name, gateway in ctx.gateways.items():
        cursor = services.cursor(db, name)
        since = ctx.now() if cursor.listed_since is None else cursor.listed_since
        listed[name] = (since, (cursor.changes_until or 0) - gateway.listing_lag)
    return Policy(
        grace=ctx.config.store.grace_seconds,
        cut_off=0 if ctx.dry_run else state.get(db, "cut_off", ctx.now()),
        listed=listed,
        keeps_sub_orders=ctx.store.keeps_sub_orders,
        watched_since=gaps.watched_since(db),
        has_courier=has_courier,
        reinstates_timed_out=ctx.config.store.reinstate_timed_out,
        zone=shop.zone(db),
        added_at={} if ctx.dry_run else services.added_at(db),
    )


def learn_rounds(db: Database, entry: Entry, order: Order, now: float) -> None:
    """Record the rounds of its disputes that the store's journal names and this database missed."""
    for payment in payments.of_order(db, entry.ref) if order.journal else ():
        if (learnt := with_recorded_rounds(payment, order, now)) != payment:
            known = payments.get(db, payment.gateway, [payment.id])[payment.id]
            payments.save(db, replace(known, payment=learnt))


def facts(ctx: Context, db: Database, entry: Entry, reading: Reading | None, policy: Policy, now: float) -> Facts:
    """`reading` is None for an order that the store no longer has."""
    own = payments.of_order(db, entry.ref)
    known = Facts(now, policy, None, own, {}, entry.remembered, holds.of_order(db, entry.ref), last_status=entry.status)
    if reading is None:
        return replace(known, has_heir=_has_heir(db, entry))
    order, relatives = reading.order, family(ctx, db, reading)
    combination = _combination(db, entry, reading)
    shared = _shared(order, relatives, combination)
    linked, attached = (*own, *shared), payments.attached_to(db, entry.ref)
    # A gateway that was taken out of the config leaves its payments behind.
    plugin_meta = {payment.gateway: PluginMeta(payment.title) for payment in linked} | ctx.plugin_meta(order)
    short = total(p.net_amount for p in linked if p.currency == order.currency) < order.total - order.refunded
    unlinked = _unlinked(db, entry, plugin_meta, now) if short or not has_money(linked) else ()
    if has_money(linked):  # one that a person has dismissed is not the rest
        unlinked = tuple(p for p in unlinked if all(c.state == "open" for c in cases.standing(db, f"payment:{p.key}")))
    return replace(
        known,
        order=order,
        payments=linked,
        plugin_meta=plugin_meta,
        unlinked=unlinked,
        family=relatives,
        combination=combination,
        shared=[payment.key for payment in shared],
        attached=attached,
        detached=tuple(
            p for p in payments.detached_from(db, entry.ref) if p.gateway in ctx.gateways and p not in linked
        ),
        rivals=reading.rivals,
        signed_totals=[payment.key for payment in own if _signs_amount(ctx, payment, order)],
        shortage=reading.shortage,
        claimed_by=gateways.claiming(order),
        twin=twins.find(db, entry, order, replace(known, payments=linked).cut_off),
    )


def _shared(order: Order, relatives: Family | None, combination: Combination | None) -> tuple[Payment, ...]:
    """Other orders' payments that count towards this one."""
    childrens = relatives.shared_with(order) if relatives else ()
    partners = combination.shared_with(order) if combination else ()
    return (*childrens, *(payment for payment in partners if payment not in childrens))


def _signs_amount(ctx: Context, payment: Payment, order: Order) -> bool:
    gateway = ctx.gateways.get(payment.gateway)
    return bool(gateway and gateway.signs(payment, replace(order, total=payment.amount)))


def _unlinked(db: Database, entry: Entry, plugin_meta: dict[str, PluginMeta], now: float) -> tuple[Payment, ...]:
    likely = cases.payments_likely_for(db, f"{entry.id}:{entry.key_hash}")
    held = payments.known_as(db, (*likely, *(ref for meta in plugin_meta.values() for ref in meta.ids)))
    # Those that name the order, but whose case has not opened yet.
    waiting = payments.unmatched_naming(db, entry.number, now - 2 * PATIENCE)
    held += [k for k in waiting if k.payment.claim.here]
    # A payment that is foreign for naming nothing explains no order.
    named = (k for k in held if k.verdict is Verdict.UNMATCHED or k.payment.claim.site)
    return tuple(k.payment for k in named if k.order_ref is None and not attachments.detached(db, k.payment, entry.id))


def unclaimed(db: Database, order: Order, amount: Decimal) -> tuple[Payment, ...]:
    """Payments of that sum, from the order's first month, that are neither an order's nor another site's."""
    found = payments.unclaimed(db, amount, order.currency, order.created_at - DAY, order.created_at + 30 * DAY)
    free = (k.payment for k in found if k.verdict is Verdict.UNMATCHED or not k.payment.claim.site)
    fitting = [p for p in free if p.net_amount == amount and p.claim.key_hash in ("", order.key_hash)]
    fitting = [payment for payment in fitting if not attachments.detached(db, payment, order.id)]
    return tuple(sorted(fitting, key=lambda payment: abs(payment.changed_at - order.modified_at))[:_MOST_SUGGESTED])
