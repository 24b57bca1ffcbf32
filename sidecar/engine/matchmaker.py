"""Gathers the orders that a payment might belong to, and lets the rules choose."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import chain, islice, takewhile

from sidecar.context import DAY, STORE, Context
from sidecar.engine import order_index, unreadable
from sidecar.gateways.base import Gateway
from sidecar.ledger import attachments, cases, index, payments
from sidecar.ledger.payments import Known
from sidecar.ops import identity
from sidecar.ops.availability import calling
from sidecar.rules.matching import (
    CLOCK_SLACK,
    PATIENCE,
    Candidate,
    Evidence,
    Match,
    Verdict,
    awaits_plugin,
    match,
    may_have_made,
    names,
    replaces,
)
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, State
from sidecar.wording import say

_CART_LIFE = 30 * DAY  # the longest session in which WooCommerce takes an unpaid order back to the checkout


class Matchmaker:
    def __init__(
        self,
        ctx: Context,
        gateway: Gateway,
        *,
        background: bool,
        read_orders: Callable[..., dict[int, Order]] | None = None,
    ) -> None:
        self._read_orders = read_orders or ctx.store.orders
        self._ctx, self._gateway, self._background = ctx, gateway, background
        self._db = ctx.ledger.read()
        self._sites = identity.sites(ctx, self._db)
        self._orders: dict[int, Order | None] = {}

    def revise(self, readings: Sequence[Payment], known: Mapping[str, Known]) -> dict[str, Match]:
        """The payments' new matches. One whose link stands is left out."""
        found = self.match([p for p in readings if self._is_open_to_doubt(p, known.get(p.id))])
        return {p.id: found[p.id] for p in readings if p.id in found and self._wins(found[p.id], p, known.get(p.id))}

    def _is_open_to_doubt(self, payment: Payment, old: Known | None) -> bool:
        if not (old and old.order_id) or awaits_plugin(old.payment, old.evidence):
            return True
        if attachments.of_payment(self._db, payment):
            return True
        rivals = set(index.find(self._db, payment.ids)) - {old.order_id}
        news = _first_money(payment, old) or payment.claim != old.payment.claim or bool(rivals)
        return news and old.evidence < Evidence.KEY

    def _wins(self, found: Match, payment: Payment, old: Known | None) -> bool:
        if not (old and old.order_id) or awaits_plugin(old.payment, old.evidence):
            return True
        detached = attachments.detached(self._db, payment, old.order_id)
        return detached or replaces(found, old.evidence, first_money=_first_money(payment, old))

    def match(self, unlinked: Sequence[Payment]) -> dict[str, Match]:
        """Cheapest first: the orders named, then those changed lately, then a search."""
        self._fetch(unlinked)
        open_questions = [p for p in unlinked if self._may_be_ours(p) and not self._named(p)]
        # A sweep has indexed its orders already.
        if open_questions and not self._background:
            # The newest orders come first, so a bulk edit of old ones is left to the schedule.
            complete = order_index.catch_up(self._ctx, most_pages=len(open_questions))
            self._fetch(open_questions)
            if not complete and any(map(self._worth_a_search, open_questions)):
                order_index.catch_up(self._ctx)
                self._fetch(open_questions)
            if lost := [p for p in open_questions if self._worth_a_search(p)]:
                self._search(lost)
        self._fetch([p for p in unlinked if any(c.order.parent_id for c in self._candidates(p))])
        found = {payment.id: self._match(payment) for payment in unlinked}
        elsewhere = Match(Verdict.FOREIGN, say("It names a customer who was at no checkout of this shop then."))
        return found | {p.id: elsewhere for p in unlinked if self._customer_was_elsewhere(p, found[p.id])}

    def _customer_was_elsewhere(self, payment: Payment, found: Match) -> bool:
        """Its order is saved before the money moves, so the store is asked once. Deleting it later changes nothing."""
        if not (payment.claim.customer_id and found.verdict is Verdict.UNMATCHED) or self._nominees(payment):
            return False
        known = payments.get(self._db, payment.gateway, [payment.id]).get(payment.id)
        if known and known.payment.claim == payment.claim:
            return known.verdict is Verdict.FOREIGN
        at = payment.created_at
        with calling(self._ctx, STORE):
            for status in ("any", "trash"):
                pages = order_index.listing(self._ctx, modified_after=at - 3600, before=at + CLOCK_SLACK, status=status)
                orders = takewhile(lambda order: order.created_at > at - _CART_LIFE, chain.from_iterable(pages))
                if any(may_have_made(payment, Candidate(o, self._gateway.plugin_meta(o))) for o in orders):
                    return False
        return True

    def _claims_us(self, payment: Payment) -> bool:
        return payment.claim.here or payment.claim.site in self._sites

    def _may_be_ours(self, payment: Payment) -> bool:
        claim = payment.claim
        if not claim.site or claim.site in self._sites:
            return True
        return payment.live and bool(payment.at_stake) and bool(claim.key_hash or claim.signature)

    def _nominees(self, payment: Payment) -> set[int]:
        attached = {attachment.order_id for attachment in attachments.of_payment(self._db, payment)}
        if not self._may_be_ours(payment):
            return attached | set(index.find(self._db, payment.ids))
        claim = payment.claim
        by_number = [f"number:{claim.number}"] if claim.number and not claim.order_id else []
        as_id = int(claim.number) if claim.number.isdecimal() and len(claim.number) < 16 else 0
        named = {claim.order_id or as_id, *attached, *index.find(self._db, [*payments.refs(payment), *by_number])}
        parents = {order.parent_id for order in map(self._orders.get, named) if order and order.total < payment.amount}
        return (named | parents) - {0}

    def _fetch(self, unlinked: Iterable[Payment]) -> None:
        wanted, sure_of = set(), set()
        for payment in unlinked:
            ids = self._nominees(payment) - self._orders.keys()
            wanted |= ids
            if self._background and payment.state is State.DECLINED:
                continue  # not worth a request for each order that was deleted
            if self._claims_us(payment) or not (payment.claim.site or self._background):
                sure_of |= ids
        if wanted:
            with calling(self._ctx, STORE):
                self._orders |= dict.fromkeys(wanted) | self._read_orders(wanted, sure_of=sure_of)

    def _search(self, lost: Sequence[Payment]) -> None:
        store, terms = self._ctx.store, (term for p in lost for term in (p.claim.number, *p.aliases[:1]) if term)
        bad_orders = unreadable.bad_orders(self._ctx)
        with calling(self._ctx, STORE):
            # On posts storage, an id that is saved on an old order does not count as a change to it.
            unpaid = store.pages(status="pending,failed", bad_orders=bad_orders)
            found = [order for page in islice(unpaid, 3) for order in page]
            found += [order for term in terms for order in store.search(term, bad_orders)]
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
        word = attachments.of_payment(self._db, payment)
        return match(payment, list(self._candidates(payment)), self._sites, word, next(chosen, ""))


def _first_money(payment: Payment, old: Known) -> bool:
    had_none = old.payment.state in (State.OPEN, State.DECLINED, State.FAILED)
    return had_none and (payment.state is State.CAPTURED or payment.promised)
