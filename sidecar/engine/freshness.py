"""Which readings from the gateways a decision needs, and how the order's worker gets them.

A decision that changes nothing may rest on stored readings. A write, a new case, and sending or stopping a parcel
need fresh ones.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import partial

from msgspec import Struct

from sidecar.cases import KINDS
from sidecar.cases.missing_money import NoMoney
from sidecar.cases.surplus import PaidTwice
from sidecar.context import FRESH, Context
from sidecar.engine import attempts, linking, reconciler
from sidecar.ledger import outages, payments, work
from sidecar.ledger.database import Database
from sidecar.rules.facts import Action, Decision, Facts
from sidecar.rules.payment import has_money_left
from sidecar.rules.problem import Problem

_SOON = 60


class Need(Struct, frozen=True):
    """Something to ask a gateway."""

    gateway: str
    ref: str = ""  # an id of a payment, or "" for the list of all that has changed
    created_at: float = 0  # the payment's, where a stored reading of it is too old


def reachable(ctx: Context, db: Database) -> set[str]:
    return ctx.gateways.keys() - outages.current(db).keys()


def unknown_payments(ctx: Context, db: Database, facts: Facts) -> Iterator[Need]:
    """Payments whose ids the order holds. A gateway that is down is left out if another gateway has paid."""
    for name in ctx.gateways if facts.order else ():
        unknown = [ref for ref in facts.plugin_meta[name].lookups if not payments.looked_up(db, name, ref)]
        paid_elsewhere = has_money_left(payment for payment in facts.payments if payment.gateway != name)
        if unknown and (not paid_elsewhere or name in reachable(ctx, db)):
            yield Need(name, unknown[0])


def stale_payments(
    ctx: Context, db: Database, facts: Facts, action: Action | None, read_since: float
) -> Iterator[Need]:
    """Payments that were last read before then, or about which an event has come since."""
    for payment in facts.payments:
        is_acted_on = action and action.payment == payment.key
        matters = payment.at_stake or is_acted_on or not has_money_left(facts.payments)
        if payment.gateway not in (ctx.gateways if matters else reachable(ctx, db)):
            continue
        if not read_since <= payment.read_at <= facts.now:
            yield Need(payment.gateway, payment.id, payment.created_at)
        else:
            yield from (Need(payment.gateway, ref) for ref in work.with_unread_events(db, payment))


def polls(ctx: Context, db: Database, decision: Decision, new: Sequence[Problem], began: float) -> Iterator[Need]:
    """Before an order is failed or held as short, since a payment for it may have lost its webhook."""
    if _finds_too_little(decision, new):
        for name in sorted(reachable(ctx, db)):
            if not began - FRESH <= reconciler.polled_at(db, ctx.gateways[name]) <= ctx.now():
                yield Need(name)


def _finds_too_little(decision: Decision, new: Sequence[Problem]) -> bool:
    return _fails(decision) or any((problem.difference or 0) < 0 and not problem.history for problem in new)


def _fails(decision: Decision) -> bool:
    return bool(decision.action and decision.action.kind == "fail")


def when_all_are_linked(
    ctx: Context, db: Database, facts: Facts, decision: Decision, new: Sequence[Problem], *, background: bool
) -> float | None:
    """When to try again, if the decision says that money is missing while payments have yet to be linked to orders."""
    kinds = {problem.kind for problem in new}
    needs_every_payment = kinds & {NoMoney.name, PaidTwice.name} or _finds_too_little(decision, new)
    if needs_every_payment and _names_an_unread_payment(ctx, db, facts):
        return facts.now + _SOON  # that payment's gateway is down
    owners = [name for name, meta in facts.plugin_meta.items() if meta.owns]
    if NoMoney.name in kinds and work.unread(db, owners, facts.now, background=True) is not None:
        return facts.now + _SOON
    if _fails(decision) or any(KINDS[kind].takes_a_payment for kind in kinds):
        return work.unread(db, reachable(ctx, db), facts.now, background=background)
    return None


def _names_an_unread_payment(ctx: Context, db: Database, facts: Facts) -> bool:
    """At any gateway: a plugin may keep the order under its own method after another one has been paid."""
    linked = {ref for payment in facts.payments for ref in payment.ids}
    named = ((name, ref) for name in ctx.gateways if facts.order for ref in facts.plugin_meta[name].lookups)
    return any(ref not in linked and not payments.looked_up(db, name, ref) for name, ref in named)


def fetch(ctx: Context, needs: Collection[Need], asked_for: Collection[Need], *, background: bool) -> set[Need]:
    """Ask the gateways, and give the needs that could not be met.

    `asked_for` are those of orders that a person asked to have settled, even if they are from before the first start.
    """
    refs = defaultdict(list)
    for need in needs:
        if need.ref:
            refs[need.gateway].append(need.ref)
        else:
            reconciler.poll_early(ctx, ctx.gateways[need.gateway])
    if not refs:
        return set()
    # Through the payments' own leases, so that no two workers store readings of one payment out of order.
    with ctx.ledger.write() as db:
        for need in (need for need in needs if need.ref):
            if not need.created_at and need not in asked_for and work.is_leased(db, need.gateway, need.ref):
                continue  # another worker is reading it now, and will queue the order when it has
            level = work.Refresh.ANYTHING if need.created_at else work.Refresh.NOTHING
            wake = partial(work.wake, db, need.gateway, need.ref, ctx.now(), background=background)
            wake(refresh_level=level, payment_created_at=need.created_at, asked=need in asked_for)
    for name in refs:
        _link(ctx, name, refs[name])
    db = ctx.ledger.read()
    return {need for need in needs if need.ref and work.is_unfinished(db, need.gateway, need.ref, ctx.now())}


def _link(ctx: Context, gateway: str, refs: Sequence[str]) -> None:
    limit = ctx.gateways[gateway].most_reads
    # An id may be one of a payment's other ids. The payment is then stored in a second turn, under its own.
    for _ in range(2 * (len(refs) // limit + 1)):
        db = ctx.ledger.read()
        if gateway not in reachable(ctx, db) or not work.due_for(db, gateway, refs, ctx.now(), 1):
            return
        with ctx.ledger.write() as db:
            leases = work.take(db, work.due_for(db, gateway, refs, ctx.now(), limit), ctx.owner, ctx.now())
        if leases:
            attempts.run(ctx, leases, linking.link)
