"""What attaching a payment would do, worked out by the rules on the facts as they would be."""

from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from sidecar.cases import KINDS
from sidecar.cases.kind import TIME_FOR_STAFF
from sidecar.context import Context
from sidecar.engine import gathering, writer
from sidecar.engine.gathering import Reading
from sidecar.fulfilment.planner import Planner
from sidecar.ledger import attachments, cases, orders, outbox, payments, shop, state, whereabouts
from sidecar.ledger.database import Database
from sidecar.ledger.payments import Known
from sidecar.rules import times
from sidecar.rules.decide import decide
from sidecar.rules.facts import VERBS, Action, Decision, Facts
from sidecar.rules.matching import Evidence, Verdict
from sidecar.rules.money import show
from sidecar.rules.order import Order, status_name
from sidecar.rules.payment import Payment
from sidecar.rules.shipping import PARCEL
from sidecar.wording import Text, listing, say, sentences


class Outlook(Struct, frozen=True):
    order: Order
    payment: Payment
    about_the_order: Text
    about_the_payment: Text
    effects: tuple[str, ...]


class _RollBack(Exception):
    pass


def of_attaching(ctx: Context, payment: Payment, reading: Reading) -> Outlook:
    """The link is made in a transaction that is rolled back, so the facts are gathered just as they will be."""
    with suppress(_RollBack), ctx.ledger.write() as db:
        order, zone = reading.order, shop.zone(db)
        ref = orders.enter(db, order, ctx.now())
        about_the_order = _describe(db, order, ref)
        attachments.save(db, payment, ref, attached=True)
        payments.save(db, Known(payment, Verdict.MATCHED, "", Evidence.PERSON, ref, order.id))
        facts = _facts(ctx, db, ref, reading)
        paused = say("The sidecar is paused, so it changes and sends nothing until you resume it.")
        effects = (*_effects(facts, decide(facts)), *([paused] if state.get(db, "paused") else []))
        raise _RollBack
    made = say("{payment} was made on {time}.", payment=payment.label, time=times.moment(payment.created_at, zone))
    return Outlook(order, payment, about_the_order, made, effects)


def _describe(db: Database, order: Order, ref: int) -> Text:
    placed = say(
        'Order {number} of {total} was placed on {time}, and has the status "{status}".',
        number=order.number,
        total=show(order.total, order.currency),
        time=times.moment(order.created_at, shop.zone(db)),
        status=status_name(order.status),
    )
    own = [payment.label for payment in payments.of_order(db, ref) if payment.net_amount or payment.promised]
    has_money = say("It already has {payment}.", payment=listing(own)) if own else ""
    return sentences(placed, has_money, whereabouts.of_order(db, ref))


def _facts(ctx: Context, db: Database, ref: int, reading: Reading) -> Facts:
    """As of when a plugin's head start has run out, and a case no longer waits for staff."""
    entry, policy = orders.get(db, ref), gathering.policy(ctx, db, has_courier=Planner(ctx, db).has_courier)
    facts = gathering.facts(ctx, db, entry, reading, policy, ctx.now())
    return replace(
        facts,
        now=facts.now + policy.grace + TIME_FOR_STAFF,
        memory=replace(facts.memory, asked_at=facts.now),
        done=writer.times_done(outbox.writes_of(db, ref), reading.order),
        cases={(case.kind, case.key): (case.fingerprint, case.choice) for case in cases.standing(db, entry.subject)},
    )


def _effects(facts: Facts, decision: Decision) -> Iterator[str]:
    action = decision.action
    if action:
        yield sentences(say("The sidecar will {step}.", step=VERBS[action.kind][0]), _what_follows(action))
    else:
        yield say("The order will not be changed.")
    goes_ahead = action.kind in ("pay", "release") if action else any(n.kind == PARCEL for n in decision.notices)
    if goes_ahead and facts.policy.has_courier:
        yield say("Its parcel may then be sent at once, if it has not been sent yet.")
    for problem in decision.problems:
        yield sentences(say('It will have the case "{title}".', title=KINDS[problem.kind].title), problem.text)
    if not (action or decision.problems):
        yield decision.reason


def _what_follows(action: Action) -> str:
    """What WooCommerce itself does on that change."""
    if action.kind in ("pay", "await", "hold") and action.was in ("pending", "failed", "cancelled"):
        return say("WooCommerce then takes its items from stock, and emails the buyer.")
    return say("WooCommerce then emails the buyer.") if action.kind in ("pay", "fail", "refund") else ""
