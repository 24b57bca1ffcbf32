"""What became of a payment that has no order."""

from msgspec import Struct

from sidecar.ledger import payments, reports
from sidecar.ledger.database import Database
from sidecar.ledger.reports_rows import OrderRow, PaymentRow
from sidecar.rules.money import show
from sidecar.views import cases, fitting, words
from sidecar.wording import say, sentences


class Fate(Struct, frozen=True):
    state: str
    tone: str
    text: str  # how much has gone back, or ""
    cases: list[cases.Case]  # those that still stand first
    fits: list[OrderRow]  # unpaid orders of its amount and time


def fate(db: Database, row: PaymentRow) -> Fate:
    known = payments.get(db, row.gateway, [row.id])[row.id]
    payment = known.payment
    refunded = say("{amount} has been refunded.", amount=show(payment.refunded, payment.currency))
    lost = words.loss(show(payment.lost, payment.currency), is_debit=payment.is_debit)
    text = sentences(refunded if payment.refunded else "", lost if payment.lost else "")
    tone = words.payment_tone(payment.state, is_whole=not (payment.refunded or payment.lost))
    found = sorted(reports.cases_about(db, row), key=lambda case: cases.STATES.index(case.state))
    return Fate(words.payment_state(payment), tone, text, [*map(cases.explain, found)], fitting.orders_for(db, known))
