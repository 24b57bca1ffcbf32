"""Changes to orders: queued with the decision, marked unknown before they leave, done once seen in the store."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

import structlog
from msgspec import Struct
from msgspec.structs import replace

from sidecar import gateways
from sidecar.cases.writes import GaveUp
from sidecar.context import MOST_ATTEMPTS, STORE, Context
from sidecar.engine import attempts
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.ledger import attachments, balances, cases, history, holds, notes, orders, outbox, state, worded, work
from sidecar.ledger.database import Database, portions
from sidecar.ledger.orders import Entry
from sidecar.ledger.outbox import Row
from sidecar.ledger.rows import encode
from sidecar.ledger.work import Lease
from sidecar.ops.availability import ServiceDown, blame
from sidecar.ops.shop_language import shop_language
from sidecar.rules import detachment
from sidecar.rules.detachment import FORMER_METHOD
from sidecar.rules.facts import VERBS, Action
from sidecar.rules.order import ACTION_META, Order, action_mark
from sidecar.rules.payment import Payment, identifier
from sidecar.rules.problem import Problem
from sidecar.store import refund_lines
from sidecar.store.client import expects
from sidecar.store.transport import DROPPED_IN_FLIGHT, SLOW_IN_FLIGHT, Refused
from sidecar.wording import say, sentences

log = structlog.get_logger()
decode = worded.decoder(Action)
BATCH = 25
_STALE_RECHECK = 10
_READ_BACK_EVERY = 15
_MOST_RELAYS = 5  # a plugin that has answered so often without recording the payment is not going to


class Write(Struct, frozen=True):
    lease: Lease
    entry: Entry
    row: Row
    action: Action
    order: Order  # as it was just rechecked
    payment: Payment


def queue(
    db: Database, entry: Entry, rows: Sequence[Row], action: Action | None, now: float
) -> tuple[Row | None, float]:
    """Make the order's outbox hold this action and no other. Gives its row, and until when nothing may be sent."""
    wanted, blocked_until = None, 0.0
    for row in rows:
        is_wanted = bool(action and action.key == row.key)
        if row.state == "unknown" and row.due_at > now:
            blocked_until = min(row.due_at, now + _READ_BACK_EVERY)  # it may yet land
        elif action and is_wanted:
            _renew(db, row, action, now)
        elif row.state in ("queued", "unknown", "failed"):
            outbox.change(db, row, state="dropped")
            dropped = say("No longer any need to {step}.", step=VERBS[row.kind][0])
            history.add(db, entry.ref, now, "attempt", dropped, row.id)
        if is_wanted:
            wanted = outbox.get(db, row.id)
    if action and not wanted:
        body, amount = encode(action), action.amount
        wanted = outbox.add(
            db, outbox.STORE, entry.ref, action.key, action.kind, body, now, amount=amount, currency=action.currency
        )
    return wanted, blocked_until


def _renew(db: Database, row: Row, action: Action, now: float) -> None:
    """Bring an action's row up to date with the decision that wants it again."""
    outbox.change(db, row, body=encode(action), amount=str(action.amount))
    if row.state in ("done", "dropped"):
        outbox.change(db, row, state="queued", attempts=0, due_at=now)
    elif row.attempts >= MOST_ATTEMPTS:
        outbox.change(db, row, state="failed")


def times_done(rows: Sequence[Row], order: Order | None) -> dict[str, int]:
    """How often each action has taken effect. One that the journal shows has done so at least once."""
    in_journal = {change.action for change in order.changes if change.action} if order else set()
    in_ledger = {row.key: row.times_done for row in rows}
    return in_ledger | {key: in_ledger.get(key) or 1 for key in in_journal}


def gave_up(row: Row) -> Problem:
    action = decode(row.body)
    text = sentences(action.reason, say("The sidecar could not {step}.", step=VERBS[row.kind][0]), row.error or "")
    return GaveUp.problem(text, key=row.key, amount=row.amount, currency=action.currency, payment=action.payment)


def requests_for(ctx: Context, writes: Sequence[Write]) -> list[list[Write]]:
    """The writes in groups that can share a request. A batch is slow enough for an order to change under it,
    so it carries only what the store checks again: a bare set_paid, or with the guard anything."""
    shared, alone = [], []
    for write in writes:
        rechecked = ctx.store.guarded or (write.action.set_paid and not write.action.status)
        one_request = not (write.action.refund or write.action.relay)
        # The guard does not check the stock that a cancelled order needs.
        if rechecked and one_request and write.action.was != "cancelled" and write.row.attempts < 2:
            shared.append(write)
        else:
            alone.append([write])
    groups = [*map(list, portions(shared, BATCH)), *alone]
    return sorted(groups, key=lambda group: group[0].action.kind != "hold")


def stock_may_have_moved(ctx: Context, db: Database, write: Write, read_at: float) -> bool:
    """Whether another cancelled order was reinstated since the stock was read for this one, or may be about to be."""
    if write.action.was != "cancelled":
        return False
    in_flight_since = ctx.now() - ctx.config.store.timeout_seconds - SLOW_IN_FLIGHT
    return outbox.other_reinstatement(db, write.row, tried_since=in_flight_since, done_since=read_at)


def mark_in_flight(ctx: Context, db: Database, writes: Sequence[Write]) -> None:
    """From this commit on the outcome is unknown, whatever becomes of the process."""
    now = ctx.now()
    if writes and state.get(db, "guard") != ctx.store.guard:
        state.put(db, "guard", ctx.store.guard)
    for write in writes:
        due_at = now + _settling(ctx, write.action, DROPPED_IN_FLIGHT, len(writes))
        outbox.change(db, write.row, state="unknown", attempts=write.row.attempts + 1, tried_at=now, due_at=due_at)


def _settling(ctx: Context, action: Action, in_flight: float, size: int) -> float:
    """How long a second copy must wait for the first to land. Under the guard, only a relay's two steps need that."""
    return 0 if (ctx.store.guarded and not action.relay) or not in_flight else in_flight + size - 1


def _token(entry: Entry, row: Row) -> str:
    return action_mark(entry.key_hash, row.key, row.times_done)


def _meta(values: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in values.items()]


def _method(gateway: Gateway, payment: Payment, order: Order) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that put the order under the payment's method, and the meta by which that can be taken back."""
    if gateway.plugin_meta(order).owns:
        return {}, {}
    fields = gateway.fields(payment, order)
    return {"payment_method": fields.method, "payment_method_title": fields.method_title}, {FORMER_METHOD: order.method}


def _body(ctx: Context, write: Write) -> dict[str, Any]:
    order, action, gateway = write.order, write.action, ctx.gateways[write.payment.gateway]
    body: dict[str, Any] = expects(order) | {"sidecar_action": action.key}
    meta: dict[str, Any] = {ACTION_META: _token(write.entry, write.row)}
    if action.takes_back:
        body |= {"transaction_id": ""} if order.transaction_id in action.takes_back else {}
        meta |= dict.fromkeys(detachment.meta_naming(order, action.takes_back))  # WooCommerce deletes a null
    if action.kind == "unlink":
        method, traces = _other_traces(ctx, write)
        body, meta = body | method, meta | dict.fromkeys(traces)
    if action.payment_ids:
        fields, (method, former) = gateway.fields(write.payment, order), _method(gateway, write.payment, order)
        body, meta = body | method, meta | gateways.detach_meta(order, gateway.name) | fields.meta | former
        if fields.transaction_id:
            body["transaction_id"] = fields.transaction_id
    if action.status:
        body["status"] = action.status
    if action.set_paid:
        body["set_paid"] = True
    return body | {"meta_data": _meta(meta)}


def _other_traces(ctx: Context, write: Write) -> tuple[dict[str, Any], list[str]]:
    """Besides its ids, what a detached payment brought to the order: the fields to put back, and the meta to delete."""
    order, payment, gateway = write.order, write.payment, ctx.gateways[write.payment.gateway]
    rest = detachment.without(order, write.action.takes_back)
    if gateway.plugin_meta(rest).lookups:
        return {}, []  # they now describe another payment
    written = gateway.fields(payment, order).meta | gateway.fields(payment, rest).meta
    traces = [key for key in written if key in order.meta]
    # A plugin that records each payment in a table of its own would refund it with no id on the order.
    if not (gateway.plugin_meta(order).owns and (FORMER_METHOD in order.meta or payment.obstacle)):
        return {}, traces
    former = identifier(order.meta.get(FORMER_METHOD))
    title = former and ctx.store.plugin_settings(f"wc/v3/payment_gateways/{former}").get("title")
    return {"payment_method": former, "payment_method_title": str(title or former)}, [*traces, FORMER_METHOD]


def _lines_with_tax(ctx: Context, write: Write) -> list[dict[str, Any]]:
    """The lines by which the record reverses tax. Where there can be none, the action is given the reason."""
    order, action = write.order, write.action
    reversal = refund_lines.reversal(ctx.store, order, action.amount)
    # Those requests took time, in which the plugin may have made its own record.
    if not (fresh := ctx.store.order(order.id)) or expects(fresh) != expects(order):
        raise Refused({"code": "order_changed"})
    if reversal.left_to_do:
        with ctx.ledger.write() as db:  # before the record is sent, so that the note says it even after a crash
            explained = replace(action, reason=sentences(action.reason, reversal.left_to_do))
            outbox.change(db, write.row, body=encode(explained))
    return refund_lines.as_request(reversal.lines)


def _record_refund(ctx: Context, write: Write) -> None:
    order, payment, gateway = write.order, write.payment, ctx.gateways[write.payment.gateway]
    refund = next(refund for refund in payment.refunds if refund.id == write.action.refund)
    lines = _lines_with_tax(ctx, write) if order.tax else ()
    # The plugin's mark goes first, so that its webhook cannot slip in behind our record.
    meta = gateway.refund_meta(payment, refund, order)
    if meta:
        asked_at = ctx.now()
        marked = ctx.store.update({order.id: expects(order) | {"meta_data": _meta(meta)}})[order.id]
        stalled = abs(ctx.now() - asked_at) > _STALE_RECHECK  # the next try needs no mark, so a slow store gets through
        if stalled or isinstance(marked, RemoteError) or expects(marked) != expects(order):
            raise Refused({"code": "order_changed"})
    where = shop_language(ctx.config, ctx.ledger.read()).show(say("Refunded at {gateway}", gateway=payment.title))
    reason = f"{where} ({refund.id})"  # the record is known by this id, so no translation may move it
    mark = {gateway.record_key: refund.id} if gateway.record_key else {}
    ctx.store.record_refund(order, write.action.amount, reason, _meta(mark), write.action.key, lines=lines)


def _reopen(ctx: Context, write: Write) -> Order:
    """A plugin records a payment only on a pending order under its own method."""
    order, gateway = write.order, ctx.gateways[write.payment.gateway]
    body, former = _method(gateway, write.payment, order)
    if write.action.status:
        body["status"] = write.action.status
    if meta := gateways.detach_meta(order, gateway.name) | former:
        body["meta_data"] = _meta(meta)
    signed = expects(order) | {"sidecar_action": write.action.key}
    reopened = ctx.store.update({order.id: signed | body})[order.id] if body else order
    if isinstance(reopened, RemoteError):
        raise reopened
    return reopened


def _relay(ctx: Context, write: Write, read_at: float) -> Order:
    """Pass the plugin the webhook that it missed. It answers 200 to one that it ignores, so the order is read back."""
    payment, order = write.payment, write.order
    try:
        relay = ctx.gateways[payment.gateway].relay(payment)
    except RemoteError as error:
        raise RemoteError(str(error)) from None  # no outage of the store's
    _require_fresh(ctx, read_at)
    asked_at, reopened = ctx.now(), _reopen(ctx, write)
    _require_fresh(ctx, asked_at)  # the next try finds it reopened, so a slow store gets through
    as_intended = replace(order, status=write.action.status or order.status, journal=reopened.journal)
    if expects(reopened) != expects(as_intended):
        raise Refused({"code": "order_changed"})
    status = ctx.store.post_webhook(relay.route, relay.body | expects(reopened))
    found = ctx.store.order(order.id)
    if found and _took_effect(write.entry, write.row, write.action, found):
        return found
    if status == HTTPStatus.CONFLICT or not found or expects(found) != expects(reopened):
        raise Refused({"code": "order_changed"})
    if status == HTTPStatus.OK:
        why = say(
            "The {gateway} plugin ignored the payment. "
            "It may have been made on a copy of the shop: compare the buyer with the order.",
            gateway=payment.title,
        )
    else:
        why = say(
            "The {gateway} plugin refused the payment (HTTP {status}). Check its keys, and that nothing blocks {path}.",
            gateway=payment.title,
            status=f"{status:d}",
            path=f"/wp-json/{relay.route}",
        )
    raise RemoteError(why, permanent=write.row.attempts + 1 >= _MOST_RELAYS)


def _require_fresh(ctx: Context, read_at: float) -> None:
    if abs(ctx.now() - read_at) > _STALE_RECHECK:
        raise Refused({"code": "order_changed"})


def send(ctx: Context, writes: Sequence[Write], read_at: float) -> dict[int, Order | None]:
    """Make one request. Gives the orders whose write the store took, each with its answer if that shows the order.

    For the others the failure is recorded, and their leases end.
    """
    replies: Mapping[int, Order | RemoteError | None]
    counts = True
    try:
        _require_fresh(ctx, read_at)
        replies = _request(ctx, writes, read_at)
    except RemoteError as error:
        replies = {write.order.id: error for write in writes}
        counts = isinstance(error, Refused) or not isinstance(blame(ctx, STORE, error, writing=True), ServiceDown)
    taken, failed = {}, []
    for write in writes:
        reply = replies[write.order.id]
        if isinstance(reply, RemoteError):
            failed.append((write, reply))
        elif reply and not _took_effect(write.entry, write.row, write.action, reply):
            failed.append((write, RemoteError(say("The store answered, but the order did not change."))))
        else:
            taken[write.order.id] = reply
    for portion in portions(failed, 9):
        with ctx.ledger.write() as db:
            now = ctx.now()
            for write, failure in (item for item in portion if work.renew(db, item[0].lease, now)):
                _not_confirmed(ctx, db, outbox.get(db, write.row.id), failure, len(writes), counts=counts)
                attempts.finish(db, write.lease, now, again=now)
    return taken


def _request(ctx: Context, writes: Sequence[Write], read_at: float) -> Mapping[int, Order | RemoteError | None]:
    first = writes[0]
    if first.action.refund:
        _record_refund(ctx, first)
        return {first.order.id: None}
    if first.action.relay:
        return {first.order.id: _relay(ctx, first, read_at)}
    return ctx.store.update({write.order.id: _body(ctx, write) for write in writes})


def _not_confirmed(ctx: Context, db: Database, row: Row, error: RemoteError, size: int, *, counts: bool) -> None:
    """The row stays unknown, since even an error can come after the effect. The next look reads the order back."""
    now = ctx.now()
    due_at = max(
        ctx.backoff(row.attempts) if counts else now, now + _settling(ctx, decode(row.body), error.in_flight, size)
    )
    spent = MOST_ATTEMPTS if error.permanent else row.attempts - (not counts)
    outbox.change(db, row, due_at=now if error.permanent else due_at, error=str(error), attempts=spent)
    history.add(
        db,
        row.order_ref,
        now,
        "attempt",
        sentences(say("Tried to {step}.", step=VERBS[row.kind][0]), str(error)),
        row.id,
    )
    log.warning("write_unconfirmed", order=orders.get(db, row.order_ref or 0).id, action=row.kind, cause=str(error))


def _took_effect(entry: Entry, row: Row, action: Action, order: Order) -> bool:
    if action.refund:
        return order.recorded_for(action.refund) is not None
    if action.relay:
        return order.paid and order.transaction_id == action.relay
    if order.meta.get(ACTION_META) != _token(entry, row):
        return False
    if action.set_paid:
        return order.paid_at is not None and order.status not in ("pending", "failed", action.was)
    return not action.status or order.status != action.was


def _journal_entry_of(action: Action, order: Order) -> int:
    """Its number, or 0. The entry of a relayed webhook is in the name of the plugin that took it."""
    if action.relay:
        made = (change for change in order.changes if change.by == "gateway")
    else:
        made = (change for change in order.changes if change.action == action.key)
    return max((change.seq for change in made), default=0)


def read_back(db: Database, entry: Entry, row: Row, order: Order, now: float, *, is_the_answer: bool) -> bool:
    """Finish a sent action if the order shows its effect. `is_the_answer`: this is how the write itself left it."""
    if row.state not in ("unknown", "failed"):
        return False
    action = decode(row.body)
    if not _took_effect(entry, row, action, order):
        return False
    text = sentences(VERBS[action.kind][1], action.reason)
    outbox.done(db, row, now)
    orders.remember(db, entry.ref, action.remembered(entry.remembered, order), text)
    placed = {"seq": _journal_entry_of(action, order), "saved_at": order.modified_at if is_the_answer else None}
    holds.save(db, entry.ref, (replace(hold, **placed) if hold.ended_at is None else hold for hold in action.holds))
    if action.case:
        cases.choice_carried_out(db, entry.subject, *action.case)
    if (
        action.kind == "pay"
        and not row.times_done
        and not attachments.paid_another_order(db, action.payment, entry.ref)
    ):
        balances.add_to_total(db, now, "rescued", action.currency, 1, action.amount)
    history.add(db, entry.ref, now, "change", text, row.id)
    # A hold's case has a note already, which says why.
    note = VERBS[action.kind][1] if action.kind == "hold" else text
    notes.add(db, entry, f"{row.key}:{row.times_done}", note, now, may_be_there=not is_the_answer)
    log.info("changed", order=entry.id, action=action.kind, payment=action.payment)
    return True
