"""Which order a payment belongs to."""

import hashlib
import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from urllib.parse import urlsplit

from msgspec import Struct

from sidecar.rules.cases import Problem
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Claim, Payment, State

PATIENCE = 1800  # how long a payment may lack its order, or contradict its event, before a person is asked
CLOCK_SLACK = 300


def site_of(url: str) -> str:
    """An address without what does not tell sites apart: scheme, www., letter case, a final slash."""
    try:
        parts = urlsplit(url.strip().lower() if "//" in url else f"//{url.strip().lower()}")
        host = (parts.hostname or "").removeprefix("www.").encode("idna").decode()
        port = "" if parts.port in (None, 80, 443) else f":{parts.port}"
    except ValueError:
        return "an unreadable address"
    site = f"{host}{port}{parts.path.rstrip('/')}"[:200]
    if re.search(r"[^\w.:/~%-]|%40", site):  # free text may hold customer details, so it is only told apart
        return f"an unusual address ({hashlib.sha256(site.encode(errors='replace')).hexdigest()[:12]})"
    return site


class Verdict(StrEnum):
    MATCHED = "matched"
    FOREIGN = "foreign"
    UNMATCHED = "unmatched"


class Candidate(Struct, frozen=True):
    order: Order
    plugin_meta: PluginMeta
    signed: bool = False  # the plugin's signature on the payment fits this order


class Match(Struct, frozen=True):
    verdict: Verdict
    reason: str
    order: Order | None = None
    problem: Problem | None = None
    patient: bool = False  # the problem waits a while, since the order may still turn up


def names(payment: Payment, candidate: Candidate) -> bool:
    """The payment carries a secret of this very order."""
    key_hash = payment.claim.key_hash
    return key_hash == candidate.order.key_hash if key_hash else candidate.signed


def _numbers(payment: Payment, order: Order) -> bool:
    return payment.claim.order_id == order.id or payment.claim.number in (order.number, str(order.id))


def _holds(payment: Payment, candidate: Candidate) -> bool:
    """The order holds the payment's id, and nothing says that it was merely copied there."""
    claim, order = payment.claim, candidate.order
    if not payment.ids & candidate.plugin_meta.ids or claim.key_hash or claim.order_id not in (0, order.id):
        return False
    if _numbers(payment, order):
        return True
    younger = order.created_at > payment.changed_at + CLOCK_SLACK
    return not (younger or (claim.number and claim.site))


def _entered_for(payment: Payment, order: Order) -> bool:
    """Staff made the order afterwards, as for a sale by phone, and gave it the payment's id."""
    same_sum = (payment.amount, payment.currency) == (order.total, order.currency)
    return same_sum and order.paid and not order.renewal and order.transaction_id in payment.ids


def _resembles(payment: Payment, candidate: Candidate) -> bool:
    order, claim = candidate.order, payment.claim
    if claim.key_hash or not _numbers(payment, order) or order.created_at > payment.created_at + CLOCK_SLACK:
        return False
    if claim.here and claim.number:
        return claim.number == order.number
    same_sum = (payment.amount, payment.currency) == (order.total, order.currency)
    return same_sum and (
        candidate.plugin_meta.owns or order.status in ("pending", "failed") or claim.order_id == order.id
    )


def match(payment: Payment, candidates: Sequence[Candidate], sites: Collection[str], confirmed: str = "") -> Match:
    """`confirmed` is the fingerprint of an "unconfirmed" case on which a person has vouched for the order."""
    claim = payment.claim
    named = [c.order for c in candidates if names(payment, c)]

    def unmatched(kind: str, text: str, fingerprint: str = "", patient: bool = False) -> Match:
        problem = Problem.about(payment, kind, text, fingerprint=fingerprint) if payment.at_stake else None
        return Match(Verdict.UNMATCHED, text, problem=problem, patient=patient)

    if claim.site and claim.site not in sites:
        if payment.live and payment.at_stake and (unpaid := [order for order in named if not order.paid]):
            text = f"{payment.label} fits unpaid order {unpaid[0].number}, but was made on {claim.site}."
            return unmatched("other_site", text)
        return Match(Verdict.FOREIGN, f"It was made on another site, {claim.site}.")

    claimants = named or [c.order for c in candidates if _holds(payment, c)]
    claimants = [order for order in claimants if _numbers(payment, order)] or claimants
    if len(claimants) == 1:
        return Match(Verdict.MATCHED, f"It belongs to order {claimants[0].number}.", claimants[0])
    if claimants:
        numbers = " and ".join(order.number for order in sorted(claimants, key=lambda order: order.id))
        return unmatched("two_orders", f"Orders {numbers} each claim {payment.label}.", numbers)

    entered = [c.order for c in candidates if _entered_for(payment, c.order)]
    if len(entered) == 1 and claim == Claim():
        return Match(Verdict.MATCHED, f"Order {entered[0].number} was entered for it.", entered[0])
    if len(likely := entered or [c.order for c in candidates if _resembles(payment, c)]) == 1:
        order = likely[0]
        fingerprint = f"{order.id}:{order.key_hash}"
        if confirmed == fingerprint:
            return Match(Verdict.MATCHED, f"A person confirmed that it belongs to order {order.number}.", order)
        text = f"{payment.label} names order {order.number}, but nothing on that order confirms it."
        if entered:
            text = f"Order {order.number} is marked paid with {payment.label}, which was made for another order."
        return unmatched("unconfirmed", text, fingerprint, patient=True)
    if claim.site or claim.here:
        return unmatched("no_order", f"{payment.label} was made on this shop, but fits no order.", patient=True)
    return Match(Verdict.FOREIGN, "It names no order of this shop, as with an invoice or a till.")


def contradiction(claimed_state: State | None, payment: Payment | None, title: str, ref: str) -> str:
    """How the gateway's record contradicts its own event, or ""."""
    if claimed_state is not State.CAPTURED or (payment and payment.state is State.CAPTURED):
        return ""
    record = f"shows it as {payment.state}" if payment else "has no such payment"
    return f"An event said that {payment.label if payment else f'payment {ref}'} succeeded, but {title} {record}."
