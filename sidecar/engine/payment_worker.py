"""Reads payments from their gateway, finds each one's order, and hands over to the order's worker."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

import structlog
from msgspec.structs import replace

from sidecar.context import DAY, STORE, Context
from sidecar.engine import attempts, order_index
from sidecar.gateways.base import Gateway
from sidecar.ledger import cases, history, inbox, index, notes, orders, payments, work
from sidecar.ledger.database import Database, portions
from sidecar.ledger.payments import Known
from sidecar.ledger.work import Lease
from sidecar.ops import identity
from sidecar.ops.availability import calling
from sidecar.rules.cases import Problem
from sidecar.rules.matching import PATIENCE, Candidate, Match, Verdict, contradiction, match, names
from sidecar.rules.money import show
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, merge_previous
from sidecar.rules.problems import open_disputes

log = structlog.get_logger()
FRESH = 30  # how old a reading may be and still justify a change


def handle(ctx: Context, leases: Sequence[Lease]) -> None:
    gateway = ctx.gateways[leases[0].queue]
    known = payments.get(ctx.ledger.read(), gateway.name, (lease.ref for lease in leases))
    readings = {lease.ref: found for lease in leases if (found := _at_hand(ctx, lease, known.get(lease.ref)))}
    if unread := {lease.ref: lease.payment_created_at for lease in leases if lease.ref not in readings}:
        with calling(ctx, gateway.name):
            readings |= {ref: payment for ref, payment in gateway.read(unread).items() if payment}
    now, current = ctx.now(), {}
    for lease in leases:
        if (reading := readings.get(lease.ref)) and reading.id == lease.ref:
            old = known.get(lease.ref)
            current[lease.ref] = merge_previous(
                reading, old.payment if old else None, lease.claimed_state, lease.claimed_state_at, now
            )
    unlinked = [payment for ref, payment in current.items() if not (ref in known and known[ref].order_ref)]
    matches = Matchmaker(ctx, gateway, background=leases[0].background).match(unlinked) if unlinked else {}
    for portion in portions(leases, 15):
        with ctx.ledger.write() as db:
            now = ctx.now()
            for lease in (lease for lease in portion if work.renew(db, lease, now)):
                if payment := current.get(lease.ref):
                    _record(db, lease, payment, known.get(lease.ref), matches.get(lease.ref), now)
                else:
                    _redirect(ctx, db, lease, readings.get(lease.ref), now)
    ctx.wakeup.notify()


def _at_hand(ctx: Context, lease: Lease, known: Known | None) -> Payment | None:
    """A reading that saves asking the gateway."""
    if lease.snapshot:
        listed = payments.decode(lease.snapshot)
        if not known or listed.read_at > known.payment.read_at:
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
    """The id was one of a payment's other ids, or nothing's. Only a payment's own lease may store it."""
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
        payments.save(db, replace(lost.payment, read_at=now), lost.verdict, lost.reason, lost.order_ref)
        work.wake(db, work.ORDERS, lost.order_id, now, background=lease.background)
    doubt = "" if payment else contradiction(lease.claimed_state, None, ctx.gateways[lease.queue].title, lease.ref)
    _conclude(db, lease, now, None, doubt, None, [])


def _record(db: Database, lease: Lease, payment: Payment, old: Known | None, found: Match | None, now: float) -> None:
    order_ref, order_id = (old.order_ref, old.order_id) if old else (None, None)
    if found and found.order:
        order_ref, order_id = orders.enter(db, found.order, now), found.order.id
    outcome = found or old
    assert outcome
    payments.save(db, payment, outcome.verdict, outcome.reason, order_ref)
    if order_ref and (found or not old or _describe(old.payment) != _describe(payment)):
        history.add(db, order_ref, now, "gateway", _describe(payment))
    if order_id:
        # It keeps its place in the queue, so its order is decided while the reading is fresh.
        work.wake(db, work.ORDERS, order_id, lease.due_at, background=lease.background, asked=lease.asked)
    for holder in set(index.find(db, payment.ids)) - {order_id}:
        work.wake(db, work.ORDERS, holder, now, background=lease.background)
    if found and not order_id and (not old or old.verdict is not found.verdict):
        log.info("payment_not_matched", payment=payment.key, verdict=found.verdict, reason=found.reason)

    foreign = outcome.verdict is Verdict.FOREIGN
    followed = payment.unsettled or now < payment.open_until
    again = _follow(now, payment.created_at, 600) if followed and not foreign else None
    problems = [found.problem] if found and found.problem else []
    if problems and found and found.patient and now < payment.changed_at + PATIENCE:
        problems, again = [], min(_follow(now, payment.changed_at, 5), payment.changed_at + PATIENCE)
    if problems and problems[0].kind == "unconfirmed":  # that order is no longer one with no money
        work.wake(db, work.ORDERS, problems[0].fingerprint.partition(":")[0], now, background=lease.background)
    if outcome.verdict is Verdict.UNMATCHED:
        problems += open_disputes(payment)
    doubt = "" if foreign else contradiction(lease.claimed_state, payment, payment.title, payment.id)
    _conclude(db, lease, now, again, doubt, order_ref, problems)


def _conclude(
    db: Database,
    lease: Lease,
    now: float,
    again: float | None,
    doubt: str,
    order_ref: int | None,
    problems: list[Problem],
) -> None:
    key = f"{lease.queue}:{lease.ref}"
    if doubt:
        again = _follow(now, lease.claimed_state_at, 5) if now < lease.claimed_state_at + 30 * DAY else None
        if now >= lease.claimed_state_at + PATIENCE:
            problems = [*problems, Problem("contradicted", "", doubt, payment=key)]
        elif again:
            again = min(again, lease.claimed_state_at + PATIENCE)
        if order_ref and lease.refresh_level:
            history.add(db, order_ref, now, "gateway", f"{doubt} Looking again shortly.")
    notes.with_cases(db, f"payment:{key}", problems, now, order_ref)
    attempts.finish(db, lease, now, again, keep_claim=bool(doubt))


def _follow(now: float, since: float, soonest: float) -> float:
    """Ever less often: after a quarter of the time that it has already taken, and at least daily."""
    return now + min(DAY, max(soonest, (now - since) / 4))


def _describe(payment: Payment) -> str:
    parts = [f"{payment.label} is {payment.state}"]
    parts += [f"fraud review {payment.review}"] if payment.review else []
    parts += [f"refund of {show(r.amount, payment.currency)} {r.state}" for r in payment.refunds]
    parts += [f"dispute over {show(d.amount, payment.currency)} {d.state}" for d in payment.disputes]
    return "; ".join(parts) + "."


class Matchmaker:
    """Gathers the orders that a payment might belong to, and lets the rules choose."""

    def __init__(self, ctx: Context, gateway: Gateway, *, background: bool) -> None:
        self._ctx, self._gateway, self._background = ctx, gateway, background
        self._db = ctx.ledger.read()
        self._sites = identity.sites(ctx, self._db)
        self._orders: dict[int, Order | None] = {}

    def match(self, unlinked: Sequence[Payment]) -> dict[str, Match]:
        """Cheapest first: the orders named, then those changed lately, then a search."""
        self._fetch(unlinked)
        open_questions = [p for p in unlinked if self._may_be_ours(p) and not self._named(p)]
        # A sweep has indexed its orders already.
        if open_questions and not self._background:
            order_index.catch_up(self._ctx)
            self._fetch(open_questions)
            if lost := [p for p in open_questions if self._worth_a_search(p)]:
                self._search(lost)
        return {payment.id: self._match(payment) for payment in unlinked}

    def _claims_us(self, payment: Payment) -> bool:
        return payment.claim.here or payment.claim.site in self._sites

    def _may_be_ours(self, payment: Payment) -> bool:
        claim = payment.claim
        if not claim.site or claim.site in self._sites:
            return True
        return payment.live and bool(payment.at_stake) and bool(claim.key_hash or claim.signature)

    def _nominees(self, payment: Payment) -> set[int]:
        if not self._may_be_ours(payment):
            return set()
        claim = payment.claim
        by_number = [f"number:{claim.number}"] if claim.number and not claim.order_id else []
        as_id = int(claim.number) if claim.number.isdecimal() and len(claim.number) < 16 else 0
        return {claim.order_id or as_id, *index.find(self._db, [*payments.refs(payment), *by_number])} - {0}

    def _fetch(self, unlinked: Iterable[Payment]) -> None:
        wanted, sure_of = set(), set()
        for payment in unlinked:
            ids = self._nominees(payment) - self._orders.keys()
            wanted |= ids
            if self._claims_us(payment) or not (payment.claim.site or self._background):
                sure_of |= ids
        if wanted:
            with calling(self._ctx, STORE):
                self._orders |= dict.fromkeys(wanted) | self._ctx.store.orders(wanted, sure_of=sure_of)

    def _search(self, lost: Sequence[Payment]) -> None:
        store, terms = self._ctx.store, (term for p in lost for term in (p.claim.number, *p.aliases[:1]) if term)
        with calling(self._ctx, STORE):
            # On posts storage, an id that is saved on an old order does not count as a change to it.
            found = [order for page in islice(store.pages(status="pending,failed"), 3) for order in page]
            found += [order for term in terms for order in store.search(term)]
        with self._ctx.ledger.write() as db:
            for order in found:
                order_index.add(self._ctx, db, order)
                self._orders[order.id] = order

    def _candidates(self, payment: Payment) -> Collection[Candidate]:
        found = filter(None, map(self._orders.get, sorted(self._nominees(payment))))
        return [
            Candidate(order, self._gateway.plugin_meta(order), self._gateway.signs(payment, order)) for order in found
        ]

    def _named(self, payment: Payment) -> bool:
        return any(names(payment, candidate) for candidate in self._candidates(payment))

    def _worth_a_search(self, payment: Payment) -> bool:
        """Searching is the store's dearest request: once when the money comes, and again before a case opens."""
        if not (payment.at_stake and self._claims_us(payment)) or self._match(payment).verdict is Verdict.MATCHED:
            return False
        known = payments.get(self._db, payment.gateway, [payment.id]).get(payment.id)
        return not (known and known.payment.at_stake) or self._ctx.now() >= payment.changed_at + PATIENCE

    def _match(self, payment: Payment) -> Match:
        chosen = (case.fingerprint for case in cases.standing(self._db, f"payment:{payment.key}") if case.choice)
        return match(payment, list(self._candidates(payment)), self._sites, next(chosen, ""))
