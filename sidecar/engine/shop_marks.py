"""Learns from the store's plugins what tells this shop's payments from others on a shared account."""

from collections.abc import Collection

import structlog

from sidecar.context import DAY, STORE, Context
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway
from sidecar.ledger import payments, services, work
from sidecar.ops.availability import ServiceDown, calling
from sidecar.rules.matching import CLOCK_SLACK
from sidecar.rules.payment import OTHER_SHOP, Payment

log = structlog.get_logger()
_TRIES = 3  # a failure is costly: with no mark, other shops' old payments become cases at once
_RETRY = 1200  # shorter than the wait before an unmatched payment becomes a case


def load(ctx: Context, *, refresh: bool = False) -> bool:
    """Give each gateway its marks. The store is asked the first time, and with `refresh` daily. False if it is down."""
    known = services.shop_marks(ctx.ledger.read())  # on every step, since another process may have added one
    for name, gateway in ctx.gateways.items():
        due_at, marks = known.get(name, (None, frozenset[str]()))
        gateway.shop_marks |= marks  # another thread may have added one since the query
        if due_at is None or (refresh and not 0 < due_at - ctx.now() <= DAY):
            try:
                _ask(ctx, gateway)
            except ServiceDown:
                return False
    return True


def outdates(ctx: Context, gateway: Gateway, new: Collection[Payment], marks: frozenset[str]) -> bool:
    """Whether these payments must be read again: `marks` made some look like another shop's, and have changed since."""
    strangers = [payment for payment in new if payment.claim == OTHER_SHOP]
    if not (strangers and marks):
        return False
    due_at, gateway.shop_marks = services.shop_marks(ctx.ledger.read())[gateway.name]
    if any(payment.created_at + CLOCK_SLACK > due_at - DAY for payment in strangers):  # made since we last asked
        _ask(ctx, gateway)
    return gateway.shop_marks != marks


def _read(ctx: Context, gateway: Gateway, tries: int = _TRIES) -> str:
    try:
        with calling(ctx, STORE):
            return gateway.read_shop_mark(ctx.store)
    except RemoteError as error:
        if error.permanent or tries == 1:
            raise
        return _read(ctx, gateway, tries - 1)


def _ask(ctx: Context, gateway: Gateway) -> None:
    began = ctx.now()
    try:
        mark, wait = _read(ctx, gateway), DAY
    except RemoteError as error:  # one broken plugin must not stop the shop's payments
        log.warning("plugin_settings_unread", gateway=gateway.name, cause=str(error))
        mark, wait = "", _RETRY
    with ctx.ledger.write() as db:
        if mark and services.add_shop_mark(db, gateway.name, mark):
            for known in payments.unmatched(db, gateway.name):
                work.wake(db, gateway.name, known.payment.id, began, refresh_level=work.Refresh.ANYTHING)
        services.move_cursor(db, gateway.name, "marks_due_at", began + wait)
    gateway.shop_marks |= {mark} - {""}
