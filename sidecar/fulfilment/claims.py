"""Claims: a delivery is claimed in the store's journal before it leaves, and confirmed there afterwards.

The key of a claim is unique, so only one database can send a delivery. Either side can be restored from a backup,
and the other still knows what was sent.
"""

import json
import secrets
from typing import Any

from sidecar.context import STORE, Context
from sidecar.fulfilment import payload, questions
from sidecar.ledger import combinations, deliveries, history, orders
from sidecar.ledger.database import Database
from sidecar.ledger.deliveries import ClaimState, Delivery
from sidecar.ops.availability import calling
from sidecar.rules.journal import DeliveryClaim
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.order import Order
from sidecar.rules.shipping import PARCEL, PARCELS, UNVERIFIED
from sidecar.store import journal
from sidecar.store.client import expects
from sidecar.wording import say

LANDING = 300  # how long a request with no answer may still take effect
_LOOK_AGAIN = 30  # at a claim that someone else has just taken
_MOST_TOKENS = 20


def with_token(delivery: Delivery, token: str = "") -> str:
    """The delivery's tokens with one more, by default a new one."""
    return " ".join([*delivery.claim_tokens.split(), token or secrets.token_hex(8)][-_MOST_TOKENS:])


def _request(db: Database, delivery: Delivery, want: ClaimState, **more: Any) -> journal.ClaimRequest:
    *earlier, token = delivery.claim_tokens.split() or [secrets.token_hex(8)]
    data = json.loads(delivery.body)["data"]
    detail = data["payment_method"] if delivery.kind == UNVERIFIED else delivery.key
    return journal.ClaimRequest(
        want,
        delivery.idempotency_key,
        orders.get(db, delivery.order_ref).id,
        delivery.target,
        delivery.kind,
        detail=f"{detail}|{delivery.told}" if delivery.told else detail,
        payment=_payment_of(db, delivery, data),
        token=token,
        replaces=earlier,
        **more,
    )


def _payment_of(db: Database, delivery: Delivery, data: dict[str, str]) -> str:
    """The store lets one parcel name a payment. Of combined orders, that is the parcel of the payment's own order."""
    if delivery.kind != PARCEL or not data["payment_id"]:
        return ""
    if combinations.is_borrowed(db, delivery.order_ref, data["gateway"], data["payment_id"]):
        return ""
    return f"{data['gateway']}:{data['payment_id']}"


def detail_of(claim: DeliveryClaim) -> str:
    """The delivery's key. For order.unverified, the payment method."""
    return claim.detail.partition("|")[0]


def told_in(claim: DeliveryClaim) -> str | None:
    """What a parcel or an update told its target, so that a restored sidecar can tell what has changed since."""
    return claim.detail.partition("|")[2] or None


def take(ctx: Context, delivery: Delivery, order: Order | None) -> journal.ClaimResult:
    """Under its newest token, which must have been committed. A parcel is claimed only if its order is unchanged."""
    unchanged = expects(order) if order and delivery.kind in PARCELS else {}
    with calling(ctx, STORE, writing=True):
        [result] = journal.claim(ctx.store, [_request(ctx.ledger.read(), delivery, "taken", **unchanged)])
    return result


def is_won(delivery: Delivery, claim: DeliveryClaim | None) -> bool:
    return bool(claim and not claim.confirmed and claim.token == delivery.claim_tokens.split()[-1])


def of(delivery: Delivery, order: Order | None) -> DeliveryClaim | None:
    return next((claim for claim in order.claims if claim.key == delivery.idempotency_key), None) if order else None


def is_anothers(delivery: Delivery, claim: DeliveryClaim | None) -> bool:
    """Whether another database has begun to send it, and has not said how that ended."""
    return bool(claim and not claim.confirmed and claim.token not in delivery.claim_tokens.split())


def report(ctx: Context) -> None:
    """Confirm what has arrived, release what surely has not, and claim what may have."""
    batch = deliveries.unreported(ctx.ledger.read(), journal.MOST_CLAIMS)
    if any(delivery.claim_wanted == "taken" for delivery in batch):
        with ctx.ledger.write() as db:
            for delivery in deliveries.unreported(db, journal.MOST_CLAIMS):
                deliveries.save_claim_tokens(db, delivery, with_token(delivery))
            batch = deliveries.unreported(db, journal.MOST_CLAIMS)
    if batch:
        requests = [_request(ctx.ledger.read(), delivery, delivery.claim_wanted) for delivery in batch]
        with calling(ctx, STORE, writing=True):
            journal.claim(ctx.store, requests)
        with ctx.ledger.write() as db:
            for delivery in batch:
                deliveries.save_claim(db, delivery, delivery.claim_wanted)


def learn(db: Database, delivery: Delivery, claim: DeliveryClaim | None, order: Order | None, now: float) -> Delivery:
    """Bring a delivery up to date with its claim, as the store shows it."""
    if delivery.token and delivery.due_at > now:
        return delivery  # a worker is sending it
    if delivery.state == "done":
        if delivery.claim == "confirmed" and not (claim and claim.confirmed):
            # The store has lost the claim, as if it had been released. The next report confirms it again.
            deliveries.save_claim(db, delivery, "released")
        return delivery
    if claim and claim.confirmed:
        return _sent_already(db, delivery, claim, now)
    if not (claim and is_anothers(delivery, claim) and delivery.state in ("waiting", "withheld")):
        return delivery
    if delivery.state == "withheld":  # by this database, which does not speak for the other
        delivery = deliveries.move(db, delivery, "reinstate", now)
    if claim.age < LANDING:
        return deliveries.move(db, delivery, "wait", now, due_at=now + min(_LOOK_AGAIN, LANDING - claim.age))
    # Whoever took it never said how it went. From now on it is ours to settle.
    # A claim dates only its last try, and a target's memory counts from the first. None is older than its order.
    taken_at = now - claim.age
    first_try_after = order.created_at - CLOCK_SLACK if order else 0
    return deliveries.move(
        db,
        delivery,
        "wait",
        now,
        unsure_at=min(taken_at, first_try_after),
        tried_at=taken_at,
        claim="taken",
        claim_tokens=with_token(delivery, claim.token),
        told=told_in(claim),
        error=say("The shop's journal shows that a request for it was begun, and not how it ended."),
    )


def _sent_already(db: Database, delivery: Delivery, claim: DeliveryClaim, now: float) -> Delivery:
    as_sent = {}
    if claim.kind == UNVERIFIED and delivery.unsure_at is None:  # then the courier may collect cash
        as_sent = {"kind": UNVERIFIED, "body": payload.as_unverified(delivery.body, detail_of(claim))}
    learnt = {"claim": "confirmed", "told": told_in(claim), "tried_at": now - claim.age, "error": None}
    delivery = deliveries.move(db, delivery, "confirm", now, **learnt, **as_sent)
    text = questions.message(delivery).sent_already
    history.add(db, delivery.order_ref, now, "delivery", text)
    questions.withdraw(db, delivery, text, now)
    return delivery
