"""Gathers the orders that a payment might belong to, and lets the rules choose."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from sidecar.context import STORE, Context
from sidecar.engine import order_index
from sidecar.gateways.base import Gateway
from sidecar.ledger import cases, index, payments
from sidecar.ops import identity
from sidecar.ops.availability import calling
from sidecar.rules.matching import PATIENCE, Candidate, Match, Verdict, match, names
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment


class Matchmaker:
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
