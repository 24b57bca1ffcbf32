"""Finds the order behind each movement, by the engine's own rules of matching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sidecar.context import Context
from sidecar.engine.matchmaker import Matchmaker
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.gateways.movements import Movement
from sidecar.ledger import orders, payments
from sidecar.ledger.payments import Known
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.matching import Match, Verdict
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment
from sidecar.statement.order_cache import OrderCache
from sidecar.statement.rows import Owner
from sidecar.wording import say, sentences

_OWNERS: dict[Verdict, Owner] = {Verdict.MATCHED: "shop", Verdict.UNMATCHED: "unmatched", Verdict.FOREIGN: "foreign"}


@dataclass(frozen=True)
class Link:
    owner: Owner
    order: Order | None = None
    note: str = ""


@dataclass
class Linker:
    ctx: Context
    gateway: Gateway
    cache: OrderCache
    indexed_since: float  # the orders saved since then have been read
    lacks: Callable[[str], None]

    def links(self, batch: Sequence[Movement]) -> dict[str, Link]:
        """By payment. Cheapest first: the orders already read, then the whole payment, then a search of the store."""
        # A sale's row has more details of the payment than a refund's, so it is sorted last and wins.
        by_detail = sorted(batch, key=lambda movement: movement.kind == "payment")
        listed = {movement.payment.id: movement.payment for movement in by_detail if movement.payment}
        links = self._match(listed, search=False)
        partial = {movement.payment.id for movement in batch if movement.payment and movement.partial}
        for ref in [ref for ref in listed if ref in partial and links[ref].owner != "shop"]:
            try:
                listed[ref] = self._read_in_full(ref) or listed[ref]
            except (RemoteError, ServiceDown) as error:
                self.lacks(
                    sentences(
                        say(
                            "Some {gateway} payments could not be matched to their orders.", gateway=self.gateway.title
                        ),
                        str(error),
                    )
                )
                links[ref] = Link("unknown")
            else:
                links |= self._match({ref: listed[ref]}, search=False)
        older = {ref: payment for ref, payment in listed.items() if payment.created_at < self.indexed_since}
        return links | self._match({r: p for r, p in older.items() if links[r].owner == "unmatched"}, search=True)

    def _read_in_full(self, ref: str) -> Payment | None:
        self.gateway.set_pace(slow=True)  # there may be many, and a block would also stop the shop's checkout
        with calling(self.ctx, self.gateway.name):
            return self.gateway.read({ref: 0})[ref]

    def _match(self, listed: dict[str, Payment], *, search: bool) -> dict[str, Link]:
        """Starts from the links in the database, so a payment that a person attached keeps its order."""
        known = self._known(listed)
        # The database may have the payment under another of its ids, as a checkout's.
        renamed = {ref: known[ref].payment for ref in listed if ref in known and known[ref].payment.id != ref}
        whole = listed | renamed
        matchmaker = Matchmaker(self.ctx, self.gateway, background=not search, read_orders=self.cache.orders)
        revised = matchmaker.revise(list(whole.values()), known)
        links = {ref: _from_match(revised[payment.id]) for ref, payment in whole.items() if payment.id in revised}
        return links | self._from_ledger({ref: known[ref] for ref in whole if ref not in links})

    def _known(self, listed: dict[str, Payment]) -> dict[str, Known]:
        stored = payments.known_as(self.ctx.ledger.read(), listed)
        return {
            ref: known for known in stored if known.payment.gateway == self.gateway.name for ref in known.payment.ids
        }

    def _from_ledger(self, linked: dict[str, Known]) -> dict[str, Link]:
        found = self.cache.orders({known.order_id for known in linked.values() if known.order_id})
        return {ref: self._stored_link(known, found) for ref, known in linked.items()}

    def _stored_link(self, known: Known, found: dict[int, Order]) -> Link:
        assert known.order_ref is not None
        entry = orders.get(self.ctx.ledger.read(), known.order_ref)
        # After a restore of WordPress, another order may have its id.
        if (order := found.get(entry.id)) and order.key_hash == entry.key_hash:
            return Link("shop", order)
        return Link("unmatched", note=say("its order, {number}, is no longer in the store", number=entry.number))


def _from_match(match: Match) -> Link:
    return Link(_OWNERS[match.verdict], match.order)
