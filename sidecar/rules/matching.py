"""Which order a payment belongs to."""

import hashlib
import re
from collections.abc import Collection, Sequence
from enum import Enum, IntEnum, StrEnum, auto
from urllib.parse import urlsplit

from msgspec import Struct

from sidecar.rules.money import show, shows_as
from sidecar.rules.order import Order, PluginMeta
from sidecar.rules.payment import Claim, Payment, State, state_name
from sidecar.wording import listing, say, sentences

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


class Doubt(Enum):
    """Why a payment that may be the shop's has no order."""

    FITS_NONE = auto()
    FITS_SEVERAL = auto()
    ONLY_LIKELY = auto()
    MADE_ELSEWHERE = auto()


class Evidence(IntEnum):
    """What ties a payment to its order. A link is made again when something stronger turns up."""

    NONE = 0
    NUMBER = 1  # the payment names this shop and the order's number
    CHECKOUT = 2  # the order holds the id of its checkout, which may serve several orders
    PAYMENT_ID = 3  # the order holds its own id
    KEY = 4  # it carries the order's key or signature
    PERSON = 5


class Candidate(Struct, frozen=True):
    order: Order
    plugin_meta: PluginMeta
    signed: bool = False  # the plugin's signature on the payment fits this order


class Attachment(Struct, frozen=True):
    """A person's word that a payment is, or is not, for this order."""

    order_id: int
    key_hash: str
    attached: bool

    def is_about(self, order: Order) -> bool:
        return (self.order_id, self.key_hash) == (order.id, order.key_hash)


class Match(Struct, frozen=True):
    verdict: Verdict
    reason: str
    order: Order | None = None
    evidence: Evidence = Evidence.NONE
    doubt: Doubt | None = None
    fingerprint: str = ""  # of the orders that the doubt is about
    patient: bool = False  # its case waits a while, since the order may still turn up


def names(payment: Payment, candidate: Candidate) -> bool:
    """The payment carries a secret of this very order, or comes from a checkout that was made for it here."""
    key_hash = payment.claim.key_hash
    if key_hash:
        return key_hash == candidate.order.key_hash
    return candidate.signed or payment.claim.checkout in candidate.order.checkouts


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


def _same_sum(payment: Payment, candidate: Candidate) -> bool:
    order = candidate.order
    rounded = payment.claim.by_plugin and shows_as(payment.amount, order.total)
    return payment.currency == order.currency and (
        payment.amount in (order.total, candidate.plugin_meta.due) or rounded
    )


def _adds_to(payment: Payment, candidate: Candidate) -> bool:
    """It is a further part of an order that holds another payment's id, as an upsell after the checkout is."""
    order, claim = candidate.order, payment.claim
    if payment.obstacle:  # a plugin that must record each payment itself takes only one
        return False
    named = (claim.site or claim.here) and not claim.key_hash and _numbers(payment, order)
    is_part = payment.currency == order.currency and payment.amount < order.total
    return bool(named and is_part and candidate.plugin_meta.lookups) and _existed(payment, order)


def _existed(payment: Payment, order: Order) -> bool:
    return order.created_at <= payment.created_at + CLOCK_SLACK


def _evidence(payment: Payment, candidate: Candidate) -> Evidence:
    if names(payment, candidate):
        return Evidence.KEY
    if _holds(payment, candidate) and (payment.ids - {payment.checkout_id}) & candidate.plugin_meta.ids:
        return Evidence.PAYMENT_ID
    # When the cart changes, the same checkout is charged another sum for a new order.
    if _holds(payment, candidate) and (_same_sum(payment, candidate) or not payment.at_stake):
        return Evidence.CHECKOUT
    return Evidence.NUMBER if _adds_to(payment, candidate) else Evidence.NONE


def _claimants(payment: Payment, candidates: Sequence[Candidate]) -> tuple[Evidence, list[Order]]:
    """The strongest evidence, and the orders that have it."""
    found = [(_evidence(payment, candidate), candidate.order) for candidate in candidates]
    best = max((evidence for evidence, _ in found), default=Evidence.NONE)
    orders = [order for evidence, order in found if best and evidence is best]
    if best is Evidence.NUMBER and sum(_numbers(payment, candidate.order) for candidate in candidates) > 1:
        return Evidence.NONE, []  # one order's number is another's id
    orders = [order for order in orders if _numbers(payment, order)] or orders
    # Marketplaces copy a parent's ids to its children.
    orders = [order for order in orders if all(order.parent_id != other.id for other in orders)]
    return best, [max(orders, key=lambda order: order.id)] if best is Evidence.CHECKOUT else orders


def _payer(payment: Payment, order: Order, candidates: Sequence[Candidate]) -> Order:
    """A payment of the whole purchase is the parent's, though a child holds it."""
    parent = next((c for c in candidates if c.order.id == order.parent_id and not order.renewal), None)
    return parent.order if parent and payment.amount > order.total and _same_sum(payment, parent) else order


def _entered_for(payment: Payment, candidate: Candidate) -> bool:
    """Staff made the order afterwards, as for a sale by phone, and gave it the payment's id."""
    order = candidate.order
    return _same_sum(payment, candidate) and order.paid and not order.renewal and order.transaction_id in payment.ids


def _resembles(payment: Payment, candidate: Candidate) -> bool:
    order, claim = candidate.order, payment.claim
    if _holds(payment, candidate):
        return True
    if claim.key_hash or not _numbers(payment, order) or not _existed(payment, order):
        return False
    if claim.here and claim.number:
        return claim.number == order.number
    open_to_it = candidate.plugin_meta.owns or order.status in ("pending", "failed") or claim.order_id == order.id
    return _same_sum(payment, candidate) and open_to_it


def _plugin_can_confirm(payment: Payment, candidate: Candidate) -> bool:
    """Whether the plugin can be passed the payment's webhook unasked. It ignores one that is not for this order."""
    order, meta = candidate.order, candidate.plugin_meta
    return bool(payment.relay_id and meta.owns and meta.obstacle) and order.status == "pending" and not order.paid


def awaits_plugin(payment: Payment, evidence: Evidence) -> bool:
    """Until the plugin takes it, it may be from a copy of the shop. So its link is made afresh at each reading."""
    return evidence is Evidence.NUMBER and bool(payment.relay_id)


def match(
    payment: Payment,
    candidates: Sequence[Candidate],
    sites: Collection[str],
    attachments: Sequence[Attachment] = (),
    confirmed: str = "",
) -> Match:
    """`confirmed` is the fingerprint of a likely match for which a person has vouched for the order."""
    said = {c.order.id: a.attached for c in candidates for a in attachments if a.is_about(c.order)}
    if attached := [candidate.order for candidate in candidates if said.get(candidate.order.id)]:
        return _matched(attached[0], Evidence.PERSON)
    candidates = [candidate for candidate in candidates if candidate.order.id not in said]
    if payment.claim.site and payment.claim.site not in sites:
        return _from_another_site(payment, candidates)
    found = _by_evidence(payment, candidates) or _by_resemblance(payment, candidates, confirmed)
    return found or _with_no_order(payment, detached=bool(attachments))


def _matched(order: Order, evidence: Evidence) -> Match:
    if evidence is Evidence.PERSON:
        reason = say("A person said that it belongs to order {number}.", number=order.number)
    else:
        reason = say("It belongs to order {number}.", number=order.number)
    return Match(Verdict.MATCHED, reason, order, evidence)


def _unmatched(doubt: Doubt, text: str, fingerprint: str = "", *, patient: bool = False) -> Match:
    return Match(Verdict.UNMATCHED, text, doubt=doubt, fingerprint=fingerprint, patient=patient)


def _from_another_site(payment: Payment, candidates: Sequence[Candidate]) -> Match:
    """A copy of the shop has the same keys, but only this shop's own payments leave their ids on its orders."""
    named, site = [candidate for candidate in candidates if names(payment, candidate)], payment.claim.site
    if ours := [candidate.order for candidate in named if payment.ids & candidate.plugin_meta.ids]:
        return _matched(ours[0], Evidence.KEY)
    if payment.live and payment.at_stake and (unpaid := [c.order for c in named if not c.order.paid]):
        text = say(
            "{payment} fits unpaid order {number}, but was made on {site}.",
            payment=payment.label,
            number=unpaid[0].number,
            site=site,
        )
        return _unmatched(Doubt.MADE_ELSEWHERE, text)
    return Match(Verdict.FOREIGN, say("It was made on another site, {site}.", site=site))


def _by_evidence(payment: Payment, candidates: Sequence[Candidate]) -> Match | None:
    evidence, claimants = _claimants(payment, candidates)
    if len(claimants) > 1:
        numbers = [order.number for order in sorted(claimants, key=lambda order: order.id)]
        text = say("Orders {numbers} each claim {payment}.", numbers=listing(numbers), payment=payment.label)
        return _unmatched(Doubt.FITS_SEVERAL, text, " and ".join(numbers))
    return _matched(_payer(payment, claimants[0], candidates), evidence) if claimants else None


def _by_resemblance(payment: Payment, candidates: Sequence[Candidate], confirmed: str) -> Match | None:
    """Where one order is likely, and nothing proves it."""
    entered = [candidate for candidate in candidates if _entered_for(payment, candidate)]
    likely = entered or [candidate for candidate in candidates if _resembles(payment, candidate)]
    if len(likely) != 1:
        return None
    order = likely[0].order
    fingerprint = f"{order.id}:{order.key_hash}"
    if entered and payment.claim == Claim():
        return _matched(order, Evidence.PAYMENT_ID)
    if confirmed == fingerprint:
        return _matched(order, Evidence.PERSON)
    if _plugin_can_confirm(payment, likely[0]):
        return _matched(order, Evidence.NUMBER)
    text = _why_unconfirmed(payment, order, entered=bool(entered))
    return _unmatched(Doubt.ONLY_LIKELY, text, fingerprint, patient=True)


def _why_unconfirmed(payment: Payment, order: Order, *, entered: bool) -> str:
    blanks = {"payment": payment.label, "number": order.number}
    if entered and not _numbers(payment, order):
        return say("Order {number} is marked paid with {payment}, which was made for another order.", **blanks)
    if not _numbers(payment, order):
        total = show(order.total, order.currency)
        return say(
            "{payment} comes from the checkout of order {number}, whose total is {total}.", **blanks, total=total
        )
    text = say("{payment} names order {number}, but nothing on that order confirms it.", **blanks)
    return sentences(text, say("It may have been made on a copy of the shop.") if payment.obstacle else "")


def _with_no_order(payment: Payment, *, detached: bool) -> Match:
    if detached:
        text = say("{payment} was detached from its order, and fits no other.", payment=payment.label)
        return _unmatched(Doubt.FITS_NONE, text)
    if payment.claim.site or payment.claim.here:
        text = say("{payment} was made on this shop, but fits no order.", payment=payment.label)
        return _unmatched(Doubt.FITS_NONE, text, patient=True)
    return Match(Verdict.FOREIGN, say("It names no order of this shop, as with an invoice or a till."))


def may_have_made(payment: Payment, candidate: Candidate) -> bool:
    """For a payment that names only a customer, and an order that was at the checkout about then."""
    order, meta = candidate.order, candidate.plugin_meta
    lacks_it = meta.owns and not meta.lookups and _same_sum(payment, candidate)
    return order.customer_id == payment.claim.customer_id or lacks_it


def may_be_meant_for(payment: Payment, other: Candidate) -> bool:
    """Though it is linked elsewhere, this unpaid order has its amount, and its id or that of its checkout."""
    order, held = other.order, payment.ids & other.plugin_meta.ids
    waits = not order.paid and order.status != "trash" and order.created_at <= payment.changed_at + CLOCK_SLACK
    return bool(held) and waits and _same_sum(payment, other)


def replaces(found: Match, evidence: Evidence, *, first_money: bool) -> bool:
    """Whether a new match ends a link that rests on this evidence. An order may have lost the ids that it held."""
    as_strong = found.order is not None and found.evidence >= evidence
    return as_strong or (first_money and evidence in (Evidence.NUMBER, Evidence.CHECKOUT))


def contradiction(claimed_state: State | None, payment: Payment | None, title: str, ref: str) -> str:
    """How the gateway's record contradicts its own event, or ""."""
    if claimed_state is not State.CAPTURED or (payment and payment.state is State.CAPTURED):
        return ""
    if not payment:
        return say(
            "An event said that payment {id} succeeded, but {gateway} has no such payment.", id=ref, gateway=title
        )
    return say(
        "An event said that {payment} succeeded, but {gateway} shows it as {state}.",
        payment=payment.label,
        gateway=title,
        state=state_name(payment.state),
    )
