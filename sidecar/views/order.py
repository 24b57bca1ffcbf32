"""One order: where it stands, its payments, and what else concerns it."""

from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from sidecar.config import Config
from sidecar.ledger import orders, payments, reports, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.payments import Known
from sidecar.ledger.reports import Mark
from sidecar.ledger.reports_rows import OrderRow, PaymentRow
from sidecar.ops import addresses
from sidecar.rules.decide import NO_PAYMENT
from sidecar.rules.payment import Payment
from sidecar.views import cases, headline, timeline, words


class Money(Struct, frozen=True):
    gateway: str
    title: str
    id: str
    state: str
    label: str  # the state in words, or what has gone back
    amount: Decimal
    held: Decimal
    currency: str
    at: datetime  # when it reached this state


class Stray(Struct, frozen=True):
    """A payment that has no order."""

    payment: PaymentRow
    cases: list[cases.Case]


class Story(Struct, frozen=True):
    order: OrderRow
    headline: headline.Headline
    remark: str  # what the latest decision adds to the headline
    admin_url: str | None
    payments: list[Money]
    named_by: list[Stray]
    cases: list[cases.Case]
    waiting: list[str]
    timeline: list[timeline.Moment]  # oldest first
    earlier: str | None  # where the page before this one begins


def strays(db: Database, found: Iterable[Known]) -> list[Stray]:
    rows = {(row.gateway, row.id): row for k in found for row in reports.payments_without_order(db, k.payment.id)}
    return [Stray(row, [*map(cases.explain, reports.cases_about(db, row))]) for row in rows.values()]


def admin_url(config: Config, db: Database, order: OrderRow) -> str | None:
    """None once the order is gone, since its id may be another order's by now."""
    return None if order.gone else addresses.in_wp_admin(config, db, order.id)


def remark(order: OrderRow, found: headline.Headline) -> str:
    """The decision's reason, unless the headline covers it. Only the headline knows of unlinked payments."""
    return "" if order.reason == NO_PAYMENT or order.reason in found.figures else order.reason


def story(config: Config, db: Database, order: OrderRow, now: float, before: Mark | None = None) -> Story:
    linked, paused = payments.of_order(db, order.ref), bool(state.get(db, "paused"))
    waiting = [
        f"{words.action(row, paused=paused)} {row.error or ''}".strip()
        for row in reports.actions_of(db, order.ref)[::-1]
    ]
    for queue, ref in ((work.ORDERS, str(order.id)), *((p.gateway, p.id) for p in linked)):
        for row in reports.work_on(db, queue, ref):
            waiting.append(f"{words.look(row, datetime.fromtimestamp(now, UTC))} {row.error or ''}".strip())
    named = payments.naming(db, order.id, order.number, orders.get(db, order.ref).key_hash, order.reason)
    moments, earlier = timeline.page(db, order, linked, before)
    return Story(
        order,
        found := headline.of_order(db, order.ref),
        remark(order, found),
        admin_url(config, db, order),
        [*map(_money, linked)],
        strays(db, named),
        [*map(cases.explain, reports.cases_of(db, order.ref))],
        waiting,
        moments,
        reports.write_mark(earlier),
    )


def _money(payment: Payment) -> Money:
    p, at = payment, datetime.fromtimestamp(payment.changed_at, UTC)
    return Money(p.gateway, p.title, p.id, p.state, words.payment_state(p), p.amount, p.net_amount, p.currency, at)
