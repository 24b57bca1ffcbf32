"""Reads payments from their gateway, finds out which order each belongs to, and queues that order to be settled."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import structlog
from msgspec.structs import replace

from sidecar.cases import endings, finding
from sidecar.cases.kind import Stray
from sidecar.cases.strays import Contradicted, Unconfirmed
from sidecar.context import DAY, FRESH, Context
from sidecar.engine import attempts, shop_marks
from sidecar.engine.former_account import FormerAccounts
from sidecar.engine.matchmaker import Matchmaker
from sidecar.gateways.base import Gateway
from sidecar.ledger import cases, history, inbox, index, notes, orders, payments, services, shop, work
from sidecar.ledger.database import Database, portions
from sidecar.ledger.payments import Known
from sidecar.ledger.work import Lease
from sidecar.ops.availability import calling, require_right_clock
from sidecar.rules import progress
from sidecar.rules.matching import PATIENCE, Match, Verdict, contradiction
from sidecar.rules.payment import Payment, merge_previous
from sidecar.rules.problem import Problem
from sidecar.wording import say, sentences

log = structlog.get_logger()


@dataclass
class _Findings:
    """What came of reading a payment."""

    payment: Payment | None
    order_ref: int | None = None
    problems: Sequence[Problem] = ()
    read_again_at: float | None = None
    doubt: str = ""  # how the gateway contradicts the event, if it does


def link(ctx: Context, leases: Sequence[Lease]) -> None:
    gateway = ctx.gateways[leases[0].queue]
    known = payments.get(ctx.ledger.read(), gateway.name, (lease.ref for lease in leases))
    if not (leases := _without_former_accounts(ctx, leases, known)):
        return
    readings = _read(ctx, gateway, leases, known)
    now, current = ctx.now(), {}
    for lease in leases:
        if (reading := readings.get(lease.ref)) and reading.id == lease.ref:
            old = known[lease.ref].payment if lease.ref in known else None
            current[lease.ref] = merge_previous(reading, old, lease.claimed_state, lease.claimed_state_at, now)
    matches = Matchmaker(ctx, gateway, background=leases[0].background).revise(list(current.values()), known)
    for portion in portions(leases, 15):
        with ctx.ledger.write() as db:
            require_right_clock(ctx)
            now = ctx.now()
            for lease in (lease for lease in portion if work.renew(db, lease, now)):
                if payment := current.get(lease.ref):
                    _record(db, lease, payment, known.get(lease.ref), matches.get(lease.ref), now)
                else:
                    _redirect(ctx, db, lease, readings.get(lease.ref), now)
    ctx.wakeup.notify()


def _without_former_accounts(ctx: Context, leases: Sequence[Lease], known: dict[str, Known]) -> Sequence[Lease]:
    """A payment of an account that the shop has left cannot be read again, so its work ends here."""
    former = FormerAccounts(services.moves(ctx.ledger.read()))

    def is_out_of_reach(lease: Lease) -> bool:
        # The present account can list it too, as when the shop has gone back to its first one.
        return not lease.snapshot or former.hold(payments.decode(lease.snapshot))

    held = (lease for lease in leases if lease.ref in known and former.hold(known[lease.ref].payment))
    ended = list(filter(is_out_of_reach, held))
    if ended:
        with ctx.ledger.write() as db:
            for lease in (lease for lease in ended if work.renew(db, lease, ctx.now())):
                attempts.finish(db, lease, ctx.now())
                if order_id := known[lease.ref].order_id:
                    work.wake(db, work.ORDERS, order_id, ctx.now(), background=lease.background)
    return [lease for lease in leases if lease not in ended]


def _read(ctx: Context, gateway: Gateway, leases: Sequence[Lease], known: dict[str, Known]) -> dict[str, Payment]:
    """The payment behind each lease's id, where the gateway has one."""
    marks = gateway.shop_marks
    readings = {lease.ref: found for lease in leases if (found := _at_hand(ctx, lease, known.get(lease.ref)))}

    def ask(refs: dict[str, float]) -> None:
        readings.update({ref: payment for ref, payment in gateway.read(refs).items() if payment})

    with calling(ctx, gateway.name):
        if unread := {lease.ref: lease.payment_created_at for lease in leases if lease.ref not in readings}:
            ask(unread)
        new = {ref: payment for ref, payment in readings.items() if ref not in known}
        if shop_marks.outdates(ctx, gateway, new.values(), marks):
            ask({ref: payment.created_at for ref, payment in new.items()})
        for ref, found in readings.items():
            events = inbox.types_about(ctx.ledger.read(), gateway.name, found.ids)
            readings[ref] = gateway.follow_up(found, events, known[ref].payment if ref in known else None)
    return readings


def _at_hand(ctx: Context, lease: Lease, known: Known | None) -> Payment | None:
    """A reading that saves asking the gateway."""
    if lease.snapshot:
        listed = payments.decode(lease.snapshot)
        # A sweep queues the stored reading again if the gateway's lists show that nothing has changed.
        if not known or listed.read_at > known.payment.read_at or listed == known.payment:
            return listed
    if (
        known
        and known.order_ref
        and lease.refresh_level == work.Refresh.STATE
        and lease.claimed_state is known.payment.state
    ):
        return known.payment if 0 <= ctx.now() - known.payment.read_at < FRESH else None
    return None


def _redirect(ctx: Context, db: Database, lease: Lease, payment: Payment | None, now: float) -> None:
    """For work whose id is not a payment's main id. It may be that of a charge or a refund, or be unknown.

    The payment is queued under its main id, since only the worker with that lease may store it.
    """
    if payment:
        work.wake(
            db,
            lease.queue,
            payment.id,
            lease.due_at,
            background=lease.background,
            asked=lease.asked,
            snapshot=payment,
            claimed_state=lease.claimed_state,
            claimed_state_at=lease.claimed_state_at,
        )
    else:
        inbox.forget_unsigned(db, lease.queue, lease.ref)
    for order_id in index.find(db, [lease.ref]):
        payments.add_ref(db, lease.queue, lease.ref, payment.id if payment else "")
        work.wake(db, work.ORDERS, order_id, now, background=lease.background)
    lost = None if payment else payments.get(db, lease.queue, [lease.ref]).get(lease.ref)
    if lost and lost.order_id:
        # The gateway has forgotten it, as some do with old checkouts, so the last reading is the last word.
        payments.save(db, replace(lost, payment=replace(lost.payment, read_at=now)))
        work.wake(db, work.ORDERS, lost.order_id, now, background=lease.background)
    doubt = "" if payment else contradiction(lease.claimed_state, None, ctx.gateways[lease.queue].title, lease.ref)
    _conclude(db, lease, _Findings(None, doubt=doubt), now)


def _record(db: Database, lease: Lease, payment: Payment, old: Known | None, found: Match | None, now: float) -> None:
    """`found` is None where the payment's link stands."""
    if found and found.order:
        index.add_to_its_parent(db, found.order)
    if found:
        linked = (orders.enter(db, found.order, now), found.order.id) if found.order else (None, None)
        new = Known(payment, found.verdict, found.reason, found.evidence, *linked)
    else:
        assert old
        new = replace(old, payment=payment)
    payments.save(db, new)
    _add_to_timelines(db, old, new, now)
    _queue_orders(db, lease, old, new, now)
    if found and not new.order_id and (not old or old.verdict is not found.verdict):
        log.info("payment_not_matched", payment=payment.key, verdict=found.verdict, reason=found.reason)

    if new.verdict is Verdict.FOREIGN:
        _conclude(db, lease, _Findings(payment), now)
        return
    problems, again = _problems_of(db, new, found, now)
    for likely in (p for p in problems if p.kind == Unconfirmed.name):  # that order is no longer one with no money
        work.wake(db, work.ORDERS, likely.fingerprint.partition(":")[0], now, background=lease.background)
    doubt = contradiction(lease.claimed_state, payment, payment.title, payment.id)
    _conclude(db, lease, _Findings(payment, new.order_ref, problems, read_again_at=again, doubt=doubt), now)


def _add_to_timelines(db: Database, old: Known | None, new: Known, now: float) -> None:
    if old and old.order_ref and old.order_ref != new.order_ref:
        moved = say("{payment} is no longer this order's.", payment=new.payment.label)
        history.add(db, old.order_ref, now, "gateway", sentences(moved, new.reason))
    if new.order_ref:
        before = old.payment if old and old.order_ref == new.order_ref else None
        for at, text in progress.since(before, new.payment, shop.zone(db)):
            history.add(db, new.order_ref, now, "gateway", text, happened_at=at)


def _queue_orders(db: Database, lease: Lease, old: Known | None, new: Known, now: float) -> None:
    payment, wake = new.payment, partial(work.wake, db, work.ORDERS, background=lease.background)
    if new.order_id:
        # It keeps the payment's place in the queue, so it is settled while the reading is fresh.
        wake(new.order_id, lease.due_at, lane=lease.queue, asked=lease.asked)
    # Other orders may have had it, hold its id, or lack exactly its amount and so have it as a suggestion.
    others = {old.order_id if old else None, *index.find(db, payment.ids)}
    if _stray_money(old) != _stray_money(new):
        others |= {*orders.lacking(db, payment.amount, payment.currency)}
    for other in filter(None, others - {new.order_id}):
        wake(other, now)


def _problems_of(db: Database, known: Known, found: Match | None, now: float) -> tuple[list[Problem], float | None]:
    """The cases that the payment has apart from any order, and when to read it again."""
    payment, again = known.payment, None
    if payment.unsettled or now < payment.open_until:
        # Counted from the reading, so that a stored reading which is used again does not put off the next one.
        again = max(now, _follow(min(now, payment.read_at), payment.created_at, 600))
        # By its deadline a dispute has been answered, or its case must say that it is too late.
        deadlines = (dispute.respond_by for dispute in payment.disputes if dispute.state == "open")
        again = min([again, *(at for at in deadlines if at and at > now)])
    is_stray = known.verdict is Verdict.UNMATCHED
    problems = finding.on_stray(Stray(payment, found, shop.zone(db))) if is_stray else []
    if early := [problem.not_before for problem in problems if now < problem.not_before]:
        again = min(_follow(now, payment.changed_at, 5), *early)
    return [problem for problem in problems if now >= problem.not_before], again


def _stray_money(known: Known | None) -> bool:
    return bool(known and not known.order_ref and known.payment.net_amount)


def _conclude(db: Database, lease: Lease, found: _Findings, now: float) -> None:
    """Open and close the payment's own cases, and end its lease."""
    key, problems, again = f"{lease.queue}:{lease.ref}", list(found.problems), found.read_again_at
    if found.doubt:
        again = _follow_a_doubt(now, lease.claimed_state_at)
        if now >= lease.claimed_state_at + PATIENCE:
            problems.append(Contradicted.problem(found.doubt, payment=key))
        if found.order_ref and lease.refresh_level:
            history.add(db, found.order_ref, now, "gateway", sentences(found.doubt, say("Looking again shortly.")))

    def ending(case: cases.Case) -> str:
        number = orders.get(db, found.order_ref).number if found.order_ref else ""
        return endings.of_payment(found.payment, number, case.kind, case.key)

    notes.with_cases(db, f"payment:{key}", problems, now, found.order_ref, ending=ending)
    attempts.finish(db, lease, now, again, keep_claim=bool(found.doubt))


def _follow_a_doubt(now: float, since: float) -> float | None:
    """When to look again: in time for the doubt to become a case, and then for a month."""
    if now < since + PATIENCE:
        return min(_follow(now, since, 5), since + PATIENCE)
    return _follow(now, since, 5) if now < since + 30 * DAY else None


def _follow(now: float, since: float, soonest: float) -> float:
    """When to look again. The longer it has taken, the less often: after 2 hours at 8 hours, and at least daily."""
    return now + min(DAY, max(soonest, (now - since) / 4))
