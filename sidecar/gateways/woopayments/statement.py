"""WooPayments' transactions and payouts for a period."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import chain

from sidecar.gateways.movements import Entry, Kind, Movement, Period
from sidecar.gateways.stripe.snapshot import Json, id_of, payout
from sidecar.gateways.stripe.units import major
from sidecar.gateways.woopayments.api import Api, time_of
from sidecar.gateways.woopayments.snapshot import NAME, TITLE, order_id, ref_of, type_of
from sidecar.rules.payment import Claim, Payment, State, identifier

_KINDS: dict[str, tuple[Kind, str]] = {
    "charge": ("payment", ""),
    "payment": ("payment", ""),
    "payment_failure_refund": ("payment", "the payment failed"),
    "refund": ("refund", ""),
    "payment_refund": ("refund", ""),
    "refund_failure": ("refund", "the refund failed"),
    "dispute": ("dispute", ""),
    "dispute_reversal": ("dispute", "the money came back"),
    "card_reader_fee": ("fee", "card reader"),
    "fee_refund": ("fee", "given back"),
    "network_costs": ("fee", "network costs"),
    "financing_payout": ("other", "a loan"),
    "financing_paydown": ("other", "a loan's repayment"),
}
_MANUAL = "It was paid out by hand, so it may have a fee of its own, or hold only part of the balance."


def entries(api: Api, period: Period, *, live: bool) -> Iterator[Entry]:
    holding = set()
    for row in api.rows("transactions", "date", period.since, period.until):
        yield (movement := _movement(row, live=live))
        holding.add(movement.payout)
    for row in chain.from_iterable(api.pages("deposits", "date", period.since - 86400)):
        # A day, as its start in UTC. The plugin's documentation gives milliseconds, and its tests text.
        at = time_of(row["date"]) if isinstance(row["date"], str) else row["date"] / 1000
        arrival = datetime.fromtimestamp(at, UTC).date()
        if (name := id_of(row)) in holding or period.first <= arrival <= period.last:
            amount = abs(row["amount"]) * (-1 if row["type"] == "withdrawal" else 1)
            net = api.get("transactions/summary", deposit_id=name).get("net") or 0
            yield payout(row, at, amount, net, "" if row["automatic"] else _MANUAL)


def _movement(row: Json, *, live: bool) -> Movement:
    at, currency, category = time_of(row["date"]), identifier(row["currency"]).upper(), type_of(row)
    kind, note = _KINDS.get(category, ("other", category.replace("_", " ")))
    gross, paid_in = major(row["amount"], currency), identifier(row.get("customer_currency")).upper() or currency
    paid = gross if paid_in == currency else major(row["customer_amount"], paid_in).copy_sign(gross)
    payment = None
    if ref := ref_of(row):
        aliases = tuple(filter(None, [identifier(row.get("charge_id"))]))
        claim = Claim(order_id=order_id(row.get("order_id")))
        payment = Payment(
            NAME, TITLE, ref, State.CAPTURED, live, paid_in, abs(paid), at, at, aliases=aliases, claim=claim
        )
    return Movement(
        id=identifier(row["transaction_id"]),
        at=at,
        kind=kind,
        gross=gross,
        fee=major(row["net"] - row["amount"], currency),
        currency=currency,
        payment=payment,
        partial=True,
        original=None if paid_in == currency else (paid, paid_in),
        payout=identifier(row.get("deposit_id")),
        note=note,
    )
