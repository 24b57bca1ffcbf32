"""Each safeguard, taken out from the test's side, to show that the simulation notices."""

import contextlib
import itertools
from unittest.mock import patch

from sidecar.engine.decider import Decider
from sidecar.errors import RemoteError
from sidecar.fulfilment import claims as delivery_claims
from sidecar.fulfilment import target_client
from sidecar.ledger import inbox, work
from sidecar.ops import gaps
from sidecar.rules import balance
from sidecar.rules.order import ACTION_META, Order
from sidecar.store.client import Store

SAFEGUARDS = {}


def safeguard(take_out):
    SAFEGUARDS[take_out.__name__.replace("_", "-")] = contextlib.contextmanager(take_out)
    return take_out


@safeguard
def event_deduplication():
    """Each copy of an event is stored as a new one."""
    row, copies = inbox._row, itertools.count()
    with patch.object(inbox, "_row", lambda arrival: (arrival.gateway, str(next(copies)), *row(arrival)[2:])):
        yield


@safeguard
def action_deduplication():
    """Each try at a target carries a new idempotency key."""
    tries, send = itertools.count(), target_client.send
    with patch.object(
        target_client, "send", lambda runtime, to, _, body: send(runtime, to, f"wsc_{next(tries)}", body)
    ):
        yield


@safeguard
def lease_token():
    """A worker that has lost its lease goes on."""
    renew = work.renew
    with patch.object(work, "renew", lambda *arguments: renew(*arguments) or True):
        yield


@safeguard
def recheck():
    """A change that had to wait goes out on the order as it was when the wait began."""
    decide, waited = Decider.decide, {}

    def stale(decider, turn, reading):
        earlier = waited.get(turn.order_id)
        if earlier and reading and earlier.order.meta.get(ACTION_META) == reading.order.meta.get(ACTION_META):
            reading = earlier
        decide(decider, turn, reading)
        if reading and reading.order.status == "pending":
            waited[turn.order_id] = reading

    with patch.object(Decider, "decide", stale):
        yield


@safeguard
def read_back():
    """A write whose reply is lost is simply sent again."""
    call = Store.call

    def blindly(store, route, query=None, body=None):
        if body and not route.endswith("notes"):
            with contextlib.suppress(RemoteError):
                return call(store, route, query, body)
        return call(store, route, query, body)

    with patch.object(Store, "call", blindly):
        yield


@safeguard
def claims():
    """A delivery leaves whatever the store's journal says of it."""
    with (
        patch.object(delivery_claims, "is_won", lambda delivery, claim: True),
        patch.object(Order, "claims", ()),
    ):
        yield


@safeguard
def gap():
    """Nobody is asked whether the shop was restored too."""
    with patch.object(gaps, "vet", lambda db, parcel, could_leave_from, now: parcel):
        yield


@safeguard
def amount_check():
    """Any captured money pays for the order."""

    def any_money(payments, order, facts):
        return bool(payments)

    with patch.object(balance, "comes_to_total", any_money):
        yield
