"""One order: where it stands, its payments, and what else concerns it."""

from collections.abc import Collection, Iterable
from datetime import UTC, datetime, tzinfo
from decimal import Decimal

from msgspec import Struct

from sidecar.config import Config
from sidecar.ledger import combinations, lookups, orders, payments, reports, services, shop, state, whereabouts, work
from sidecar.ledger.database import Database
from sidecar.ledger.payments import Known
from sidecar.ledger.reports import Mark
from sidecar.ledger.reports_rows import OrderRow, PaymentRow, WorkRow
from sidecar.ops import addresses
from sidecar.rules.decide import NO_PAYMENT
from sidecar.rules.payment import Payment
from sidecar.views import cases, fitting, headline, timeline, words
from sidecar.wording import say, sentences

NOT_CHECKED = headline.NOT_CHECKED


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
    when_and_how: str  # it was made

    @property
    def tone(self) -> str:
        return words.payment_tone(self.state, is_whole=self.label is words.STATES[self.state])


class Stray(Struct, frozen=True):
    """A payment that has no order."""

    payment: PaymentRow
    cases: list[cases.Case]
    attached_to: OrderRow | None  # by a person. It is linked once it has been read again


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
    fitting: list[Stray]  # they name no order, but have this one's total and time
    next_step_at: datetime | None  # of what it waits for
    combined: list[combinations.Member]  # with itself, if a person has combined it
    courier: str  # whether it has the order


def strays(db: Database, found: Iterable[Known]) -> list[Stray]:
    def stray(row: PaymentRow) -> Stray:
        ref = lookups.attached_to(db, row.gateway, row.id)
        return Stray(row, [*map(cases.explain, reports.cases_about(db, row))], reports.order(db, ref) if ref else None)

    rows = {(row.gateway, row.id): row for k in found for row in reports.payments_without_order(db, k.payment.id)}
    return [*map(stray, rows.values())]


def admin_url(config: Config, db: Database, order: OrderRow) -> str | None:
    """None once the order is gone, since its id may be another order's by now."""
    return None if order.gone else addresses.in_wp_admin(config, db, order.id)


def unsearched(db: Database, gateways: Collection[str], order: OrderRow) -> bool:
    """Whether the order has no payment, and may have one that is older than those read from some gateway."""
    if order.gone or not order.total or payments.of_order(db, order.ref):
        return False
    key_hash = orders.get(db, order.ref).key_hash
    return any(not lookups.was_searched(db, name, key_hash) for name in _read_too_late(db, gateways, order))


def _read_too_late(db: Database, gateways: Collection[str], order: OrderRow) -> list[str]:
    """The gateways whose lists have been read only from some time after the order was placed."""
    placed_at = order.placed_at.timestamp() if order.placed_at else 0
    return [name for name in gateways if (services.cursor(db, name).listed_since or 0) > placed_at]


def standing(db: Database, gateways: Collection[str], order: OrderRow, now: float) -> tuple[headline.Headline, str]:
    """The headline, and what the latest decision adds to it. No payment is called missing before it was looked for."""
    found = headline.of_order(db, order.ref)
    if attached := () if payments.of_order(db, order.ref) else lookups.being_attached(db, order.ref):
        said = say("{payment} is attached. It counts once it has been read again.", payment=attached[0].label)
        return headline.Headline(NOT_CHECKED, "plain", said), ""
    if found.denies_any_money and (why := _why_it_may_have_money(db, gateways, order, now)):
        return headline.Headline(NOT_CHECKED, "plain", why), ""
    # Only the headline knows of unlinked payments.
    return found, "" if order.reason == NO_PAYMENT or order.reason in found.figures else order.reason


def _why_it_may_have_money(db: Database, gateways: Collection[str], order: OrderRow, now: float) -> str:
    if any(payment.net_amount for payment in payments.of_order(db, order.ref)):
        return say("A payment has just been found for it.")
    if unsearched(db, gateways, order):
        return say("It is older than the payments that the sidecar has read. Recheck looks for its payment.")
    late = _read_too_late(db, gateways, order)
    return say("The gateway is being asked.") if late and work.unread(db, late, now, background=True) else ""


def _checks(db: Database, order: OrderRow, linked: Iterable[Payment]) -> list[WorkRow]:
    items = (
        (work.ORDERS, str(order.id)),
        *((p.gateway, p.id) for p in (*linked, *lookups.being_attached(db, order.ref))),
    )
    return [row for queue, ref in items for row in reports.work_on(db, queue, ref)]


def _fitting(db: Database, order: OrderRow, named: Collection[Known]) -> list[Known]:
    if not (order.placed_at and fitting.lacks_money(db, order)) or lookups.being_attached(db, order.ref):
        return []
    found = fitting.payments_for(db, order.id, order.total, order.currency, order.placed_at)
    return [known for known in found if known not in named]


def story(config: Config, db: Database, order: OrderRow, now: float, before: Mark | None = None) -> Story:
    linked, paused = payments.of_order(db, order.ref), bool(state.get(db, "paused"))
    actions, checks = reports.actions_of(db, order.ref)[::-1], _checks(db, order, linked)
    moment = datetime.fromtimestamp(now, UTC)
    waiting: list[str] = [sentences(words.action(row, paused=paused), row.error or "") for row in actions]
    waiting += [sentences(words.look(row, moment), row.error or "") for row in checks]
    steps = [moment if row.leased else row.due_at for row in checks] + [row.due_at for row in actions if not paused]
    named = fitting.named_or_suggested(db, orders.get(db, order.ref))
    found, remark = standing(db, config.gateways, order, now)
    moments, earlier = timeline.page(db, order, linked, before)
    return Story(
        order=order,
        headline=found,
        remark=remark,
        admin_url=admin_url(config, db, order),
        payments=[_money(payment, shop.zone(db)) for payment in linked],
        named_by=strays(db, named),
        cases=[*map(cases.explain, reports.cases_of(db, order.ref))],
        waiting=waiting,
        timeline=moments,
        earlier=reports.write_mark(earlier),
        fitting=strays(db, _fitting(db, order, named)),
        next_step_at=min(filter(None, steps), default=None),
        combined=combinations.of_order(db, order.ref),
        courier=whereabouts.of_order(db, order.ref),
    )


def _money(payment: Payment, zone: tzinfo) -> Money:
    p, at = payment, datetime.fromtimestamp(payment.changed_at, UTC)
    return Money(
        p.gateway,
        p.title,
        p.id,
        p.state,
        words.payment_state(p),
        p.amount,
        p.net_amount,
        p.currency,
        at,
        p.when_and_how(zone),
    )
