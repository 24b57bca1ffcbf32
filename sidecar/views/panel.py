"""What wp-admin shows, of one order and of the sidecar itself. The plugin adds no word about money to this."""

import hashlib
from collections.abc import Iterator, Sequence
from decimal import Decimal

from msgspec import Struct

from sidecar.context import DAY, Context
from sidecar.ledger import balances, orders, outbox, panels, payments, reports, state
from sidecar.ledger.database import Database
from sidecar.ledger.orders import Entry
from sidecar.ledger.reports_rows import CaseRow
from sidecar.ops import addresses, health
from sidecar.rules.facts import Line
from sidecar.rules.money import show
from sidecar.rules.payment import Payment
from sidecar.views import cases, headline, verdict, words
from sidecar.views.verdict import Name
from sidecar.wording import Text, joined, say, sentences

_FIGURES = {
    "due": say("Due"),
    "recorded": say("Recorded as refunded"),
    "captured": say("Paid"),
    "shared": say("Paid on its sub-orders"),
    "promised": say("Authorised or on its way"),
    "refunded": say("Refunded at the gateway"),
    "disputed": say("Disputed"),
    "lost": say("Lost in a dispute"),
}
_CLOSED_SHOWN_FOR = 7 * DAY
_STEPS_SHOWN = 3


class Case(Struct, frozen=True):
    id: int
    seal: str
    state: str
    title: str
    text: str  # what happened, or how it ended
    advice: str
    waits_for: str
    steps: list[str]
    buttons: list[cases.Button]
    url: str


class Link(Struct, frozen=True):
    text: str
    url: str = ""
    label: str = ""


class Panel(Struct, frozen=True):
    fingerprint: str  # of the order that all this is true of
    verdict: Name
    label: str
    detail: str
    needs_someone: bool
    headline: str
    summary: list[str]
    balance: list[tuple[str, str]]
    payments: list[Link]
    cases: list[Case]
    checked_at: int
    url: str


def seal(case: CaseRow, fingerprint: str) -> str:
    """Binds a choice to this case of this order, both as the person saw them."""
    facts = (case.id, case.kind, case.facts, case.opened_at.timestamp(), fingerprint)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:32]


def of_order(ctx: Context, db: Database, order_ref: int) -> Panel:
    entry, fingerprint = orders.get(db, order_ref), panels.get(db, order_ref).fingerprint
    found, shown = verdict.of_order(db, entry, ctx.now()), _cases_to_show(db, order_ref, ctx.now())
    label, linked = verdict.LABELS[found.name].text, payments.of_order(db, order_ref)
    return Panel(
        fingerprint,
        found.name,
        label,
        "" if found.detail in (label, headline.PAID) else found.detail,
        any(case.state == "open" for case in shown),
        found.detail if found.name in ("underpaid", "cleared") else headline.of_order(db, order_ref).title,
        [*_summary(db, entry, found, shown)],
        [*_balance(balances.of_order(db, order_ref), linked)],
        [_payment(ctx, payment) for payment in linked],
        [_case(ctx, db, row, fingerprint) for row in shown],
        int(entry.looked_at),
        addresses.of_order(ctx.config, order_ref),
    )


def _summary(db: Database, entry: Entry, found: verdict.Verdict, shown: Sequence[CaseRow]) -> Iterator[str]:
    """Where the order stands, unless a case says the same, and what the sidecar is about to do to it."""
    if found.being_checked:
        yield say("It is being checked again with the gateway and the store.")
    elif not any(case.text == entry.reason and case.state != "closed" for case in shown):
        yield entry.reason
    for row in reports.actions_of(db, entry.ref):
        if row.channel == outbox.STORE:
            yield words.action(row, paused=bool(state.get(db, "paused")))


def _cases_to_show(db: Database, order_ref: int, now: float) -> list[CaseRow]:
    def is_over(case: CaseRow) -> bool:
        return case.state == "closed" and bool(case.closed_at and case.closed_at.timestamp() < now - _CLOSED_SHOWN_FOR)

    found = (case for case in reports.cases_of(db, order_ref) if not is_over(case))
    return sorted(found, key=lambda case: cases.STATES.index(case.state))


def _balance(lines: Sequence[Line], linked: Sequence[Payment]) -> Iterator[tuple[str, str]]:
    labels = _FIGURES | ({"lost": words.DEBIT_RETURNED} if words.only_debits_lost(linked) else {})
    for line in lines:
        figures: dict[str, Decimal] = {label: getattr(line, field) for field, label in labels.items()}
        yield from ((label, show(amount, line.currency)) for label, amount in figures.items() if amount)
        if any(figures.values()):
            yield (
                say("Difference"),
                joined("", ("+" if line.difference > 0 else "", show(line.difference, line.currency))),
            )


def _payment(ctx: Context, payment: Payment) -> Link:
    gateway = ctx.gateways.get(payment.gateway)
    url = gateway.page_of(payment) if gateway else ""
    text = say("{payment}: {state}.", payment=payment.label, state=words.payment_state(payment))
    return Link(text, url, say("Open in {gateway}", gateway=payment.title))


def _step(step: cases.Step) -> Text:
    if step.person:
        return sentences(say("{choice}, by {person}.", choice=step.label, person=step.person), step.note)
    return sentences(say("{choice}, on the dashboard or the command line.", choice=step.label), step.note)


def _case(ctx: Context, db: Database, row: CaseRow, fingerprint: str) -> Case:
    case = cases.detail(db, row, ctx.now())
    return Case(
        case.id,
        seal(row, fingerprint),
        case.state,
        case.title,
        case.outcome or sentences(case.text, case.courier),
        case.advice if case.state == "open" else "",
        case.waits_for,
        [*map(_step, case.steps[-_STEPS_SHOWN:])],
        case.buttons,
        addresses.of_case(ctx.config, case.id),
    )


def doubt(ctx: Context, db: Database) -> str:
    """Why a payment may have changed without the sidecar knowing, or ""."""
    for check in health.report(ctx.config, db, ctx.now()):
        if (check.name == "reconciliation" and not check.ok) or (check.name.startswith("outage:") and check.alarms):
            return sentences(say("woo-sidecar cannot check payments right now."), check.text)
    return ""


def notices(ctx: Context, db: Database) -> list[Link]:
    """What staff should know, and no order can show."""
    found = [
        Link(say("woo-sidecar checks {gateway} in test mode, with no real money.", gateway=g.title))
        for g in ctx.gateways.values()
        if not g.live
    ]
    if state.get(db, "paused"):
        found.append(Link(sentences(say("woo-sidecar is paused."), words.PAUSED)))
    if count := reports.CASES_WITHOUT_ORDER.count(db):
        text = say("Open payment cases with no order to show them on: {number}.", number=words.number(count))
        found.append(Link(text, addresses.of_page(ctx.config, "cases"), say("See the cases")))
    return found
