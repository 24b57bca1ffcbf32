"""One order: where it stands, and one timeline of how it got there."""

from datetime import UTC, datetime
from decimal import Decimal

from msgspec import Struct

from sidecar.config import Config
from sidecar.ledger import payments, reports, services, state, work
from sidecar.ledger.database import Database
from sidecar.ledger.reports import Mark
from sidecar.ledger.reports_rows import OrderRow, PaymentRow
from sidecar.rules.matching import site_of
from sidecar.views import cases, words

LONGEST_SEARCH = 300
TIMELINE = 100


class Moment(Struct, frozen=True):
    at: datetime
    kind: str
    text: str


class Money(Struct, frozen=True):
    gateway: str
    title: str
    id: str
    state: str
    amount: Decimal
    held: Decimal
    currency: str


class Story(Struct, frozen=True):
    order: OrderRow
    admin_url: str | None
    payments: list[Money]
    cases: list[cases.Case]
    waiting: list[str]
    timeline: list[Moment]  # oldest first
    earlier: str | None  # where the page before this one begins


class Stray(Struct, frozen=True):
    """A payment that has no order."""

    payment: PaymentRow
    cases: list[cases.Case]


def search(db: Database, text: str) -> tuple[list[OrderRow], list[Stray]]:
    text = text.strip()
    spellings = dict.fromkeys((text, text.removeprefix("#").strip()))
    orders = {row.ref: row for spelling in spellings for row in reports.orders_called(db, spelling)}
    strays = reports.payments_without_order(db, text)
    return [*orders.values()], [Stray(p, [*map(cases.explain, reports.cases_about(db, p))]) for p in strays]


def admin_url(config: Config, db: Database, order: OrderRow) -> str | None:
    """None once the order is gone, since its id may be another order's by now. HPOS redirects this address."""
    if order.gone:
        return None
    # WordPress itself may live in a folder under the shop's address.
    base, shop = config.store.url, site_of(config.store.url)
    folder = next((s.removeprefix(shop) for s in services.sites(db) if s.startswith(f"{shop}/")), "")
    return f"{base}{folder}/wp-admin/post.php?post={order.id}&action=edit"


def story(config: Config, db: Database, order: OrderRow, now: float, before: Mark | None = None) -> Story:
    linked, paused = payments.of_order(db, order.ref), bool(state.get(db, "paused"))
    waiting = [
        f"{words.action(row, paused=paused)} {row.error or ''}".strip()
        for row in reports.actions_of(db, order.ref)[::-1]
    ]
    for queue, ref in ((work.ORDERS, str(order.id)), *((p.gateway, p.id) for p in linked)):
        for row in reports.work_on(db, queue, ref):
            waiting.append(f"{words.look(row, datetime.fromtimestamp(now, UTC))} {row.error or ''}".strip())
    timeline, earlier = _timeline(db, order, {ref for payment in linked for ref in payment.ids}, before)
    return Story(
        order,
        admin_url(config, db, order),
        [Money(p.gateway, p.title, p.id, p.state, p.amount, p.net_amount, p.currency) for p in linked],
        [*map(cases.explain, reports.cases_of(db, order.ref))],
        waiting,
        timeline,
        reports.write_mark(earlier),
    )


def _timeline(db: Database, order: OrderRow, refs: set[str], before: Mark | None) -> tuple[list[Moment], Mark | None]:
    page = reports.HISTORY.page(db, order.ref, after=before, size=TIMELINE)
    events = reports.events_about(db, refs)[::-1]
    # Each event belongs to the page on which the history that follows it is.
    if page.next:
        events = [event for event in events if event.received_at > page.rows[-1].at]
    if before:
        later = reports.HISTORY.page(db, order.ref, after=(before[0], before[1] + 1), size=1).rows
        events = [event for event in events if later and event.received_at <= later[0].at]
    moments = [Moment(event.received_at, "event", words.event(event)) for event in events]
    moments += [Moment(row.at, row.kind, row.text) for row in reversed(page.rows)]
    return sorted(moments, key=lambda moment: moment.at), page.next
