"""The rows of PayPal's transaction report that changed the balance, its withdrawals, and the balance itself."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date
from decimal import Decimal

from msgspec.structs import replace

from sidecar.gateways.movements import Balance, Caveat, Entry, Movement, Payout, PayoutStatus, Period
from sidecar.gateways.paypal import event_codes, report, snapshot
from sidecar.gateways.paypal.api import Api, Refused, stamp
from sidecar.gateways.paypal.event_codes import RETURN, WITHDRAWALS
from sidecar.gateways.paypal.shapes import BadRow, Balances, Report, Transaction
from sidecar.rules import times
from sidecar.rules.money import ZERO
from sidecar.rules.order import Order
from sidecar.rules.payment import Payment, State, identifier
from sidecar.wording import say, sentences

_LONGEST_HOLD = 7 * report.SPAN  # PayPal holds money for up to 180 days
_STATUS: dict[str, PayoutStatus] = {"S": "paid", "P": "pending"}
_NO_TIE = say("PayPal ties no sale to a withdrawal.")
_CAME_BACK = say("It is an earlier withdrawal that came back.")
_CANNOT = sentences(
    _NO_TIE,
    say("It dates a withdrawal when it leaves, so the bank may show it some days later."),
    say("Its balance is what is available: a hold takes money out of it, and a release puts it back."),
)


def entries(api: Api, period: Period, prefixes: Collection[str], *, live: bool) -> Iterator[Entry]:
    yield Caveat(_CANNOT)
    if too_old := period.since < api.clock() - report.KEPT:
        yield Caveat(say("PayPal's report goes back only three years."), incomplete=True)
    reached, seen, transfers = 0.0, set[int](), list[Transaction]()
    sales = _Sales(api, period, prefixes, live=live)
    for page in report.pages(api, period.since, period.until - 1, balance_only=True):
        reached = page.reached(api.clock())
        for bad in (row for row in page.rows if isinstance(row, BadRow)):
            yield Caveat(
                say("A row of PayPal's report cannot be read: {id}.", id=identifier(bad.transaction_id)),
                incomplete=True,
            )
        for row in _rows([page], seen):
            movement = sales.tie(row, _movement(row, period))
            if not _is_transfer(row):
                yield movement
                continue
            transfers.append(row)
            if movement.fee and row.transaction_status != "D":
                yield replace(movement, kind="fee", gross=ZERO, note=say("for a withdrawal"))
    yield from _payouts(_with_neighbours(api, transfers, period), period)
    if reached < min(period.until - 1, api.clock()):
        reach = (
            say("PayPal's report reaches only to {time}.", time=times.moment(reached, period.zone))
            if reached
            else say("PayPal's report has not reached this period.")
        )
        yield Caveat(sentences(reach, say("It is usually up to 3 hours behind.")), incomplete=True)
    if reached >= period.since and not too_old:
        yield from _balances(api, period.since - 1, min(period.until - 1, reached))


def one_payout(api: Api, payout_id: str, recent: Period) -> Iterator[Payout]:
    if not re.fullmatch(r"[A-Z0-9]{17}", payout_id):
        return
    for row in _newest_first(api, recent.since, api.clock(), transaction_id=payout_id):
        if row.transaction_id == payout_id and _is_transfer(row):
            at = row.transaction_initiation_date.timestamp()
            nearby = _transfers(api, at - report.SPAN, at + report.SPAN)
            yield from (payout for payout in _payouts(nearby, recent) if payout.id == payout_id)
            return


def payouts(api: Api, period: Period) -> Iterator[Payout]:
    return _payouts(_transfers(api, period.since, api.clock()), period)


def _rows(pages: Iterable[Report], seen: set[int]) -> Iterator[Transaction]:
    """Those that moved money, each once: two searches share their last second."""
    for row in (row for page in pages for row in page.rows if isinstance(row, Transaction)):
        denied = row.transaction_status == "D" and not row.transaction_event_code.startswith(WITHDRAWALS)
        moved = row.transaction_amount and not (denied or row.transaction_event_code.startswith(event_codes.NO_MONEY))
        if moved and hash(row) not in seen:
            seen.add(hash(row))
            yield row


def _newest_first(api: Api, since: float, until: float, **filters: str) -> Iterator[Transaction]:
    """A month at a time, so that a search can stop early."""
    while until > max(since, api.clock() - report.KEPT):
        start = max(since, until - report.SPAN)
        yield from _rows(report.pages(api, start, until, balance_only=True, **filters), set())
        until = start


def _amount(row: Transaction) -> tuple[Decimal, str]:
    assert row.transaction_amount
    return Decimal(row.transaction_amount.value), row.transaction_amount.currency_code


def _follows(row: Transaction) -> str:
    return identifier(row.paypal_reference_id) if row.paypal_reference_id_type == "TXN" else ""


def _time(row: Transaction, period: Period) -> float:
    """A row that began before the period is listed in it only because it changed then."""
    began, changed = row.transaction_initiation_date, row.transaction_updated_date
    return (changed if changed and began.timestamp() < period.since else began).timestamp()


def _movement(row: Transaction, period: Period) -> Movement:
    gross, currency = _amount(row)
    meaning = event_codes.meaning(row.transaction_event_code, gross)
    fee = Decimal(row.fee_amount.value) if row.fee_amount else ZERO  # PayPal signs it as we do
    name = identifier(row.transaction_id)
    return Movement(name, _time(row, period), meaning.kind, gross, fee, currency, note=meaning.note)


class _Sales:
    """Finds the sale behind a row. A release names only its hold, which names the sale and may be months old."""

    def __init__(self, api: Api, period: Period, prefixes: Collection[str], *, live: bool) -> None:
        self._api, self._since, self._prefixes, self._live = api, period.since, prefixes, live
        self._behind: dict[str, Transaction] = {}  # the rows that follow a sale, by id
        self._own: set[str] = set()  # the account's own purchases, withdrawals and the like
        self._earlier: dict[str, Iterator[Transaction]] = {}  # what is left to read of each kind of hold

    def tie(self, row: Transaction, movement: Movement) -> Movement:
        meaning = event_codes.meaning(row.transaction_event_code, movement.gross)
        if meaning.about == "account" or (meaning.about == "earlier sale" and _follows(row) in self._own):
            self._own.add(row.transaction_id)
            is_repaid = movement.kind == "refund" and _follows(row) in self._own
            return replace(movement, kind="other", note=say("refunded to this account")) if is_repaid else movement
        if meaning.about == "new sale":
            return self._with_payment(movement, movement.id, row)
        self._find_earlier(_follows(row), meaning.undoes)
        first = self._behind[row.transaction_id] = self._behind.get(_follows(row), row)
        return self._with_payment(movement, _follows(first), first) if _follows(first) else movement

    def _find_earlier(self, name: str, code: str) -> None:
        if not (name and code):
            return
        if code not in self._earlier:
            since = self._since - _LONGEST_HOLD
            self._earlier[code] = _newest_first(self._api, since, self._since, transaction_type=code)
        while name not in self._behind and (row := next(self._earlier[code], None)):
            if row.transaction_event_code == code:
                self._behind[row.transaction_id] = row

    def _with_payment(self, movement: Movement, capture: str, named: Transaction) -> Movement:
        """The report has no checkout id, which is what an order holds. So the capture's id stands in as a signature."""
        if not capture:
            return movement
        claim = snapshot.claim(named.custom_field, named.invoice_id, self._prefixes)
        claim = replace(claim, signature=capture, customer_id=0)
        (amount, currency), at = _amount(named), movement.at
        payment = Payment(
            "paypal", "PayPal", capture, State.CAPTURED, self._live, currency, abs(amount), at, at, claim=claim
        )
        # A row that names no order may still follow a sale that does.
        unnamed = capture != movement.id and not (named.custom_field or named.invoice_id)
        return replace(movement, payment=payment, partial=claim.here or unnamed)


def _is_transfer(row: Transaction) -> bool:
    """A withdrawal, or the return of one."""
    return row.transaction_event_code.startswith((*WITHDRAWALS, RETURN))


def _transfers(api: Api, since: float, until: float, **filters: str) -> list[Transaction]:
    return [*filter(_is_transfer, _rows(report.pages(api, since, until, balance_only=True, **filters), set()))]


def _with_neighbours(api: Api, transfers: list[Transaction], period: Period) -> list[Transaction]:
    """A withdrawal may come back in the month after it, and a return may be of one from the month before."""
    any_came_back = any(row.transaction_event_code == RETURN for row in transfers)
    before = _transfers(api, period.since - report.SPAN, period.since - 1) if any_came_back else []
    after = _transfers(api, period.until, period.until + report.SPAN, transaction_type=RETURN) if transfers else []
    return [*before, *transfers, *after]


def _payouts(transfers: list[Transaction], period: Period) -> Iterator[Payout]:
    def day(row: Transaction) -> date:
        return period.day_of(row.transaction_initiation_date.timestamp())

    returns = [row for row in transfers if row.transaction_event_code == RETURN]
    for row in (row for row in transfers if row.transaction_event_code != RETURN):
        (gross, currency), status = _amount(row), _STATUS.get(row.transaction_status, "failed")
        payout = Payout(identifier(row.transaction_id), day(row), -gross, currency, status, explanation=_NO_TIE)
        if back := next((other for other in returns if _is_return_of(other, row)), None):
            returns.remove(back)
            payout = replace(payout, status="failed", returned=day(back))
        yield payout
    for row in returns:
        gross, currency = _amount(row)
        yield Payout(identifier(row.transaction_id), day(row), -gross, currency, "paid", explanation=_CAME_BACK)


def _is_return_of(back: Transaction, withdrawal: Transaction) -> bool:
    """A return has the withdrawal's id or names it. One that names nothing can be of any that did not succeed."""
    gross, currency = _amount(withdrawal)
    if _amount(back) != (-gross, currency) or back.transaction_initiation_date < withdrawal.transaction_initiation_date:
        return False
    is_named = withdrawal.transaction_id in (back.transaction_id, back.paypal_reference_id)
    return is_named or (not back.paypal_reference_id and withdrawal.transaction_status not in _STATUS)


def _balances(api: Api, opened_at: float, closed_at: float) -> Iterator[Balance | Caveat]:
    opening, closing = _available(api, opened_at), _available(api, closed_at)
    if opening is None or closing is None:
        yield Caveat(say("PayPal did not tell its balance for these days."))
        return
    for currency in opening.keys() | closing.keys():
        yield Balance(currency, opening.get(currency, ZERO), closing.get(currency, ZERO))


def _available(api: Api, at: float) -> dict[str, Decimal] | None:
    try:
        told = api.call("GET", "/v1/reporting/balances", Balances, as_of_time=stamp(at))
    except Refused:
        return None
    amounts = [balance.available_balance for balance in told.balances]
    # If PayPal cannot tell the balance at that moment, it gives the last one that it can.
    if not told.as_of_time or int(told.as_of_time.timestamp()) != int(at) or None in amounts:
        return None
    return {money.currency_code: Decimal(money.value) for money in amounts if money}


def signs(payment: Payment, order: Order) -> bool:
    """The order's transaction id alone is no proof, since the plugin may have taken it from another shop's event."""
    claim = payment.claim
    invoiced = claim.here and claim.order_id == order.id and claim.number in (order.number, str(order.id))
    return invoiced and bool(claim.signature) and claim.signature == order.transaction_id
