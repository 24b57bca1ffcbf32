"""Reads payments from any of their ids, in few requests, since the shop's checkout shares Mollie's rate limit."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal

from sidecar.errors import RemoteError
from sidecar.gateways.base import MODES
from sidecar.gateways.mollie import snapshot
from sidecar.gateways.mollie.api import Api, Refused
from sidecar.gateways.mollie.shapes import ChargebackRow, OrderRow, Parts, PaymentRow, RefundRow, amount
from sidecar.rules.money import total
from sidecar.rules.payment import Payment, State
from sidecar.wording import say, sentences

_ID = re.compile(r"(tr|ord|re|chb)_[A-Za-z0-9.]{1,100}")
_WORTH_A_LIST = 3  # a page is large, so fewer payments than this are read one by one
_MOST_MISSES = 3  # the list lacks another profile's payments, and they may all be
_EMBEDDED = 50  # a payment that embeds this many refunds may have more: it is a list's usual length
_MONEY_FIRST = (State.CAPTURED, State.AUTHORISED, State.UNDERWAY)


class Reader:
    def __init__(self, api: Api, *, live: bool, sites: Callable[[], Collection[str]]) -> None:
        self._api, self.live, self._sites = api, live, sites

    def read(self, refs: Mapping[str, float], stored: Mapping[str, Payment]) -> dict[str, Payment | None]:
        """A list has all of a payment but its refunds and chargebacks, so one that has either is read by itself."""
        plain = {ref: at for ref, at in refs.items() if at and ref.startswith("tr_") and ref not in stored}
        plain |= {p.id: p.created_at for p in stored.values() if p.id in refs and not (p.refunds or p.disputes)}
        whole = ((at, row) for at, row in self.listed(plain) if not (row.has_refunds or row.has_chargebacks))
        found: dict[str, Payment | None] = {row.id: self.payment(row, Parts(), at) for at, row in whole}
        return found | {ref: self._find(ref) for ref in refs if ref not in found}

    def payment(self, row: PaymentRow, parts: Parts, read_at: float) -> Payment:
        self.require_mode(row)
        return snapshot.payment(row, parts, self._sites(), read_at)

    def require_mode(self, row: PaymentRow) -> None:
        """A token does not show its mode, and one that is limited to test mode answers with test payments."""
        if row.mode != MODES[self.live]:
            found = (
                say("Mollie gives test payments, but the config is for live mode.")
                if self.live
                else say("Mollie gives live payments, but the config is for test mode.")
            )
            cure = say("Check mollie.test_mode, and use a token that is not limited to one mode.")
            raise RemoteError(sentences(found, cure), outage=True)

    def listed(self, created: Mapping[str, float]) -> Iterator[tuple[float, PaymentRow]]:
        """Those of these payments that are cheap to find in the list, each with the time of its reading.

        Each page begins at the newest payment still wanted, so it costs no more than reading that one.
        """
        wanted, misses = dict(sorted(created.items(), key=lambda item: item[1])), 0
        while len(wanted) >= _WORTH_A_LIST and misses < _MOST_MISSES:
            newest, at = next(reversed(wanted.items()))
            for direction in ("desc", "asc"):
                read_at, rows = self._api.clock(), self._api.page_from("payments", PaymentRow, newest, sort=direction)
                misses += not rows
                yield from ((read_at, row) for row in rows if row.id in wanted)
                for ref in (newest, *(row.id for row in rows)):
                    wanted.pop(ref, None)
                # Times are whole seconds, so others of the same second may lie on the newer side.
                if not (rows and at in wanted.values()):
                    break

    def _find(self, ref: str) -> Payment | None:
        if not (known := _ID.fullmatch(ref)):
            return None
        if known[1] == "tr":
            return self._one(ref)
        if known[1] == "ord":
            return self._of_order(ref)
        # A refund or a chargeback cannot be read without its payment's id, but its list can begin with it.
        rows: list[RefundRow] | list[ChargebackRow]
        if known[1] == "re":
            rows = self._api.page_from("refunds", RefundRow, ref, limit=1)
        else:
            rows = self._api.page_from("chargebacks", ChargebackRow, ref, limit=1)
        return self._one(rows[0].payment_id) if rows and rows[0].id == ref else None

    def _one(self, payment_id: str) -> Payment | None:
        read_at, path = self._api.clock(), f"payments/{payment_id}"
        if not (row := self._api.find(path, PaymentRow, embed="refunds,chargebacks")):
            return None
        parts = row.embedded or Parts()
        refunds, chargebacks = parts.refunds, parts.chargebacks
        # Mollie does not promise that what it embeds is whole.
        if len(refunds) >= _EMBEDDED or _standing(refunds) < amount(row.amount_refunded):
            refunds = tuple(r for _, page in self._api.pages(f"{path}/refunds", RefundRow) for r in page)
        if row.has_chargebacks and not chargebacks:
            chargebacks = tuple(c for _, page in self._api.pages(f"{path}/chargebacks", ChargebackRow) for c in page)
        return self.payment(row, Parts(refunds=refunds, chargebacks=chargebacks), read_at)

    def _of_order(self, order_id: str) -> Payment | None:
        """Of an order's attempts, the one with money, or else the latest."""

        def rank(row: PaymentRow) -> tuple[bool, float]:
            return snapshot.state_of(row) in _MONEY_FIRST, row.created

        best = max(self._attempts(order_id), key=rank, default=None)
        return self._one(best.id) if best else None

    def _attempts(self, order_id: str) -> Collection[PaymentRow]:
        try:
            order = self._api.find(f"orders/{order_id}", OrderRow, embed="payments")
        except Refused as refusal:
            if not refusal.forbidden:
                raise
            # Without orders.read, a recent order's payment is still in the list.
            _, newest = next(self._api.pages("payments", PaymentRow))
            return [row for row in newest if row.order_id == order_id]
        return order.embedded.payments if order else ()


def _standing(refunds: Collection[RefundRow]) -> Decimal:
    return total(r.amount for r in map(snapshot.refund, refunds) if r.state in ("pending", "succeeded"))
