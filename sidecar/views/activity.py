"""What became of a payment that has no order."""

from msgspec import Struct

from sidecar.ledger import payments, reports
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import OrderRow, PaymentRow
from sidecar.rules.money import show
from sidecar.views import cases, fitting, words


class Fate(Struct, frozen=True):
    state: str
    text: str  # how much has gone back, or ""
    cases: list[cases.Case]  # those that still stand first
    fits: list[OrderRow]  # unpaid orders of its amount and time


def fate(db: Database, row: PaymentRow) -> Fate:
    known = payments.get(db, row.gateway, [row.id])[row.id]
    payment = known.payment
    parts = ((payment.refunded, "has been refunded"), (payment.lost, "was lost in a dispute"))
    text = " ".join(f"{show(amount, payment.currency)} {how}." for amount, how in parts if amount)
    found = sorted(reports.cases_about(db, row), key=lambda case: cases.STATES.index(case.state))
    return Fate(words.payment_state(payment), text, [*map(cases.explain, found)], fitting.orders_for(db, known))
