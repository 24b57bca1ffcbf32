"""The transactions and settlements of Mollie's balances. They have no date filter, so they are read from today."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import chain, takewhile

from msgspec.structs import replace

from sidecar.errors import RemoteError
from sidecar.gateways.mollie.api import Api, Refused
from sidecar.gateways.mollie.reader import Reader
from sidecar.gateways.mollie.settlements import Members, member_id
from sidecar.gateways.mollie.shapes import BalanceRow, Parts, Settlement, Transaction, amount
from sidecar.gateways.mollie.snapshot import NAME, TITLE
from sidecar.gateways.movements import Balance, Caveat, Entry, Kind, Movement, Payout, PayoutStatus, Period
from sidecar.rules.money import ZERO, total
from sidecar.rules.payment import Dispute, Payment, Refund, State
from sidecar.wording import say, sentences

_KINDS: dict[str, tuple[Kind, str]] = {
    "payment": ("payment", ""),
    "capture": ("payment", ""),
    "failed-payment": ("payment", say("the payment failed")),
    "unauthorized-direct-debit": ("dispute", say("the direct debit was not authorised")),
    "refund": ("refund", ""),
    "returned-refund": ("refund", say("the refund failed")),
    "chargeback": ("dispute", say("chargeback")),
    "chargeback-reversal": ("dispute", say("the money came back")),
    "payment-fee": ("fee", ""),
    "failed-payment-fee": ("fee", say("for a failed payment")),
    "reimbursement-fee": ("fee", say("given back")),
    "balance-charge-fee": ("fee", ""),
    "fee-prepayment": ("fee", say("paid in advance")),
    "invoice-compensation": ("fee", say("the difference from Mollie's invoice")),
    "invoice-rounding-compensation": ("fee", say("the difference from Mollie's invoice")),
}
_SENT = ("outgoing-transfer", "outgoing-custom-amount-transfer")
_CAME_BACK = ("canceled-transfer", "canceled-outgoing-transfer", "returned-transfer")
_STATUS: dict[str, PayoutStatus] = {"paidout": "paid", "failed": "failed"}
_SETTLEMENT = re.compile(r"stl_[A-Za-z0-9]+|[0-9]+\.[0-9]{4}\.[0-9]+")  # its id, or its reference at the bank
_LONGEST_WAIT = 70 * 86400  # for a settlement: a month between payouts, after a method's own delay
_TRIES = 3
_DATED = say("Mollie dates a payout when it leaves, so the bank may show it a day or two later.")
_NOT_LISTED = say(
    "Mollie lists only a payout's payments, refunds and chargebacks, and not its invoices or corrections."
)
_NO_SETTLEMENTS = say("The token may not read settlements.")


def entries(api: Api, reader: Reader, period: Period) -> Iterator[Entry]:
    if not api.is_token:
        raise RemoteError(
            say("Mollie gives an API key no statement. Enter an access token with `woo-sidecar init mollie`.")
        )
    yield Caveat(_DATED)
    settlements: dict[str, Settlement] | None
    try:
        # Test payments are never paid out, and that list has no test mode.
        settlements = {found.id: found for found in _settlements(api, period.since)} if reader.live else {}
    except Refused as refusal:
        settlements = None
        yield Caveat(
            sentences(say("Mollie's payouts lack their payments and their status."), str(refusal)), incomplete=True
        )
    for _, balances in api.pages("balances", BalanceRow):
        for balance in balances:
            yield from _Books(api, reader, period, settlements).entries(balance)


def payouts(api: Api, period: Period) -> Iterator[Payout]:
    for settlement in _settlements(api, period.since) if api.is_token else ():
        if settlement.created_at and settlement.created_at.timestamp() >= period.since:
            yield _of_settlement(settlement, settlement.created_at.timestamp(), period)


def one_payout(api: Api, reader: Reader, name: str, recent: Period) -> Iterator[Entry]:
    settlement = api.find(f"settlements/{name}", Settlement) if api.is_token and _SETTLEMENT.fullmatch(name) else None
    if not (settlement and settlement.created_at):
        return
    members = Members(api, reader)
    members.read(settlement.id)
    listed = members.back_to_the_oldest(_transactions(api, settlement.balance_id))
    rows = [row for row in listed if members.settlement_of(row)]
    yield from _movements(reader, members, rows)
    payout = _of_settlement(settlement, settlement.created_at.timestamp(), recent)
    yield _with_net(payout, members.nets(rows))


def _settlements(api: Api, since: float) -> Iterator[Settlement]:
    for _, page in api.pages("settlements", Settlement):
        yield from page
        if any(found.created_at and found.created_at.timestamp() < since - _LONGEST_WAIT for found in page):
            return


def _transactions(api: Api, balance_id: str) -> Iterator[Transaction]:
    return (row for _, page in api.pages(f"balances/{balance_id}/transactions", Transaction) for row in page)


def _of_settlement(settlement: Settlement, at: float, period: Period) -> Payout:
    money, status = settlement.amount, _STATUS.get(settlement.status, "pending")
    return Payout(settlement.id, period.day_of(at), amount(money), money.currency, status)


def _with_net(payout: Payout, nets: Mapping[str, Decimal]) -> Payout:
    net = nets.get(payout.id, ZERO)
    return replace(payout, net=net, explanation=payout.explanation or ("" if net == payout.amount else _NOT_LISTED))


class _Books:
    """One balance."""

    def __init__(self, api: Api, reader: Reader, period: Period, settlements: Mapping[str, Settlement] | None) -> None:
        self._api, self._reader, self._period, self._settlements = api, reader, period, settlements
        self._members = Members(api, reader)
        self._inside: list[Transaction] = []
        self._later: list[Transaction] = []  # those that can share a settlement with the period's
        self._moved_since = ZERO

    def entries(self, balance: BalanceRow) -> Iterator[Entry]:
        held, rows = self._held_now(balance)
        earlier = self._sort(rows)
        currency, transfers = balance.available_amount.currency, (*_SENT, *_CAME_BACK)
        if held is None:
            yield Caveat(
                say("Mollie's {currency} balance kept changing while it was read.", currency=currency), incomplete=True
            )
        else:
            closing = held - self._moved_since
            yield Balance(currency, closing - total(amount(row.result_amount) for row in self._inside), closing)
        sent = self._read_settlements()
        yield from _movements(self._reader, self._members, [row for row in self._inside if row.type not in transfers])
        for row in (row for row in self._inside if row.type in transfers):
            if fee := amount(row.result_amount) - amount(row.initial_amount):
                yield Movement(row.id, row.created, "fee", ZERO, fee, currency, note=say("for a payout"))
        nets = self._members.nets(chain(self._later, self._inside, self._members.back_to_the_oldest(earlier)))
        yield from (_with_net(payout, nets) for payout in self._payouts(sent))

    def _held_now(self, balance: BalanceRow) -> tuple[Decimal | None, Iterator[Transaction]]:
        """The balance and the transactions that led to it. A sale between the two readings would put it off."""
        for _ in range(_TRIES):
            rows = _transactions(self._api, balance.id)
            newest = next(rows, None)
            rows = chain([newest] if newest else [], rows)
            before, balance = balance, self._api.get(f"balances/{balance.id}", BalanceRow)
            if before.held == balance.held:
                return balance.held, rows
        return None, rows

    def _sort(self, rows: Iterator[Transaction]) -> Iterator[Transaction]:
        """Reads back to the period's start, and gives the rest, unread."""
        since, until = self._period.since, self._period.until
        for row in rows:
            if row.created < since:
                return chain([row], rows)
            if row.created < until:
                self._inside.append(row)
                continue
            self._moved_since += amount(row.result_amount)
            if row.created < until + _LONGEST_WAIT:
                self._later.append(row)
        return rows

    def _read_settlements(self) -> list[Transaction]:
        """The period's transfers, and later ones for as long as some of its money is in none. Oldest first."""

        def still_waiting(_: Transaction) -> bool:
            return any(member_id(row) and not self._members.settlement_of(row) for row in self._inside)

        inside, later = ([row for row in reversed(rows) if row.type in _SENT] for rows in (self._inside, self._later))
        sent = []
        for row in chain(inside, takewhile(still_waiting, later)):
            if row.about.settlement_id in (self._settlements or ()):
                self._members.read(_payout_id(row))
            sent.append(row)
        return sent

    def _payouts(self, sent: Sequence[Transaction]) -> Iterator[Payout]:
        """They go by their transactions, so that they and the movements make up the change in the balance."""
        settlements, day_of = self._settlements or {}, self._period.day_of
        returns = [row for row in reversed((*self._later, *self._inside)) if row.type in _CAME_BACK]
        for row in sent:
            name, money = _payout_id(row), row.initial_amount
            on_its_way = name in settlements and settlements[name].status != "paidout"
            why = _NO_SETTLEMENTS if self._settlements is None else ""
            payout = Payout(name, day_of(row.created), -amount(money), money.currency, "paid", explanation=why)
            if back := next((r for r in returns if _payout_id(r) == name and r.created >= row.created), None):
                returns.remove(back)
                yield replace(payout, status="failed", returned=day_of(back.created))
            else:
                yield replace(payout, status="pending") if on_its_way else payout
        for row in (row for row in returns if row.created < self._period.until):
            name, money = _payout_id(row), row.initial_amount
            began = settlements[name].created_at if name in settlements else None
            left_at = min(began.timestamp() if began else row.created, self._period.since - 1)
            why = say("It was sent before this period.")
            yield Payout(
                name, day_of(left_at), amount(money), money.currency, "failed", ZERO, why, returned=day_of(row.created)
            )


def _payout_id(row: Transaction) -> str:
    return row.about.settlement_id or row.id


def _movements(reader: Reader, members: Members, rows: Sequence[Transaction]) -> Iterator[Movement]:
    """A transaction has only its payment's id, so those that no settlement has listed are looked up first."""
    payments = members.payments
    unknown = {ref: row.created for row in reversed(rows) if (ref := row.about.payment_id) and ref not in payments}
    payments |= {row.id: reader.payment(row, Parts(), at) for at, row in reader.listed(unknown)}
    for row in rows:
        movement, payment = _movement(row, members.settlement_of(row)), None
        if ref := row.about.payment_id:
            known = payments.get(ref)
            # Only a whole reading has the amount of a refund in the buyer's currency.
            if not known or (known.currency != movement.currency and movement.kind in ("refund", "dispute")):
                payments[ref] = reader.read({ref: 0}, {})[ref] or _unreadable(ref, movement, live=reader.live)
            payment = replace(payments[ref], state=State.CAPTURED)  # it had money when this moved
        yield replace(movement, payment=payment, original=_original(row, movement, payment) if payment else None)
        if withheld := amount(row.result_amount) - movement.gross - (movement.fee or ZERO):
            note = say("kept as a reserve, or to repay a loan")
            yield replace(movement, id=f"{row.id}-withheld", kind="other", gross=withheld, fee=ZERO, note=note)


def _movement(row: Transaction, settlement: str) -> Movement:
    kind, note = _KINDS.get(row.type, ("other", row.type.replace("-", " ")))
    details, money = row.deduction_details, row.initial_amount
    fee = amount(details.fees) + amount(details.commissions) if details else amount(row.deductions)
    return Movement(row.id, row.created, kind, amount(money), fee, money.currency, payout=settlement, note=note)


def _unreadable(ref: str, movement: Movement, *, live: bool) -> Payment:
    """Another profile's, which the token may not read."""
    return Payment(
        NAME, TITLE, ref, State.CAPTURED, live, movement.currency, abs(movement.gross), movement.at, movement.at
    )


def _original(row: Transaction, movement: Movement, payment: Payment) -> tuple[Decimal, str] | None:
    if payment.currency == movement.currency or movement.kind not in ("payment", "refund", "dispute"):
        return None
    part_id = row.about.refund_id or row.about.chargeback_id
    parts = list[Refund | Dispute]((*payment.refunds, *payment.disputes))
    paid = next((part.amount for part in parts if part.id == part_id), payment.amount)
    return paid.copy_sign(movement.gross), payment.currency
