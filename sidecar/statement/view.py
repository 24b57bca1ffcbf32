"""A statement as sentences and tables, which the command prints and the page shows."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from msgspec import Struct

from sidecar.ledger import names
from sidecar.rules import times
from sidecar.rules.money import plain, show
from sidecar.statement import files, periods
from sidecar.statement.rows import PayoutRow, Row, Statement, Total
from sidecar.statement.sales import OTHER_WAYS, Difference, Sides
from sidecar.views import words
from sidecar.wording import NOTHING, Text, counted, joined, listing, number, say, say_as, sentences

_MOST_DIFFERENCES = 100  # shown. The JSON has all
_MOST_ROWS = 2000  # of a payout. The CSV has all
_SIDES = (say("Gateway's sales"), say("Store's sales"), say("Gateway's refunds"), say("Store's refunds"))
_KINDS = (say("Payments"), say("Refunds"), say("Disputes"), say("Fees"), say("Other"), say("Net"))
_ROW_KINDS = {
    "payment": say_as("kind of row", "payment"),
    "refund": say_as("kind of row", "refund"),
    "dispute": say_as("kind of row", "dispute"),
    "fee": say_as("kind of row", "fee"),
    "other": say_as("kind of row", "other"),
    "payout": say_as("kind of row", "payout"),
}
_ON_ITS_WAY, _FAILED = say_as("payout state", "On its way"), say_as("payout state", "Failed")


class Line(Struct, frozen=True):
    name: str
    figures: tuple[str, ...]
    remark: str = ""
    order_id: int | None = None
    payout_id: str = ""


class Table(Struct, frozen=True):
    title: str
    about: str
    columns: tuple[str, ...]  # the first is over the lines' names
    lines: list[Line]


class Summary(Struct, frozen=True):
    title: str
    headline: str
    about: str
    missing: list[str]
    notes: list[str]
    tables: list[Table]


def progress(counts: Mapping[str, int]) -> str:
    return say(
        "Read {orders}, {payouts} and {movements} so far.",
        orders=words.orders(counts.get("orders", 0)),
        payouts=counted("{count} payout", "{count} payouts", counts.get("payouts", 0)),
        movements=counted("{count} movement", "{count} movements", counts.get("movements", 0)),
    )


def summary(statement: Statement) -> Summary:
    if statement.payout_id:
        title, headline = say("payout {id}", id=statement.payouts[0].id), _payout_headline(statement)
        tables = [_held(statement), _rows(statement)]
    else:
        title, headline = periods.name(statement.period), _headline(statement)
        tables = [table(statement) for table in (_totals, _balances, _payouts, _beside_the_store, _differences)]
    zone = statement.period.zone
    about = say(
        "Days are in the time zone {time_zone}. Read on {time}.",
        time_zone=str(zone),
        time=times.moment(statement.read_at, zone),
    )
    shown = [table for table in tables if table.lines]
    return Summary(title, headline, about, statement.missing, files.notes(statement), shown)


def found_payouts(payouts: Iterable[PayoutRow], titles: Mapping[str, str], text: str) -> Table:
    """Those that have this id, in any letter case, or this amount."""
    amounts, name = names.amounts(text), names.tidy(text).casefold()
    fitting = (payout for payout in payouts if payout.id.casefold() == name or abs(payout.amount) in amounts)
    states = {"pending": _ON_ITS_WAY, "failed": _FAILED}
    lines = [
        Line(
            _payout_name(p, titles), _figures(p.currency, p.amount), _sentences(p.id, states.get(p.status)), None, p.id
        )
        for p in fitting
    ]
    return Table(
        say("Payouts"),
        say("The bank may show a payout a few days after its arrival."),
        (say("Arrival"), say("Amount")),
        lines,
    )


def _figures(currency: str, *amounts: Decimal | None) -> tuple[str, ...]:
    return tuple(
        say("unknown") if amount is None else number(files.in_decimals(amount, currency)) for amount in amounts
    )


def _sentences(*parts: str | None) -> Text:
    return joined(". ", filter(None, parts))


def _account(statement: Statement, item: Total | Sides) -> Text:
    title = say("Other ways to pay") if item.gateway == OTHER_WAYS else statement.titles[item.gateway]
    return joined(", ", (title, item.currency))


def _payout_name(payout: PayoutRow, titles: Mapping[str, str]) -> Text:
    return joined(", ", (times.on(payout.arrival), titles[payout.gateway], payout.currency))


def _headline(statement: Statement) -> Text:
    rows, differing = len(statement.rows), len(statement.differences)
    if rows:
        moved = counted(
            "{count} movement, with a net of {net}.",
            "{count} movements, with a net of {net}.",
            rows,
            net=_net(statement),
        )
    elif statement.missing:
        moved = say("No money could be read.")
    else:
        moved = (
            say("Only payouts moved at the gateways.") if statement.payouts else say("No money moved at the gateways.")
        )
    if differing:
        return sentences(
            moved, counted("{count} difference from WooCommerce.", "{count} differences from WooCommerce.", differing)
        )
    return sentences(moved, say("Sales and refunds agree with WooCommerce.") if rows and not statement.missing else "")


def _net(statement: Statement) -> Text:
    nets: dict[str, Decimal] = defaultdict(Decimal)
    for total in (total for total in statement.totals if total.rows):
        nets[total.currency] += total.net
    net = words.sums({currency: plain(amount, currency) for currency, amount in nets.items()})
    unknown = dict.fromkeys(statement.titles[total.gateway] for total in statement.totals if total.fees is None)
    return say("{amount} before the fees of {gateways}", amount=net, gateways=listing(unknown)) if unknown else net


def _kinds(total: Total) -> tuple[str, ...]:
    return _figures(total.currency, total.payments, total.refunds, total.disputes, total.fees, total.other, total.net)


def _totals(statement: Statement) -> Table:
    def line(total: Total) -> Line:
        foreign, unpaid, paid_out = _figures(total.currency, total.foreign, total.in_no_payout, total.paid_out)
        remark = sentences(
            say("Of the net, {amount} is not this shop's.", amount=foreign) if total.foreign else "",
            say("Of the net, {amount} is in none of the payouts.", amount=unpaid)
            if total.in_no_payout not in (0, total.net)
            else "",
        )
        return Line(_account(statement, total), (*_kinds(total), paid_out), remark)

    about = say(
        "Money in is positive. Paid out is what is due at the bank in this period, less payouts that came back."
    )
    return Table(
        say("At the gateways"), about, (say("Gateway"), *_KINDS, say("Paid out")), [*map(line, statement.totals)]
    )


def _balances(statement: Statement) -> Table:
    def line(total: Total) -> Line:
        amounts = (total.opening_balance, total.net, total.paid_out, total.closing_balance)
        remark = say("It does not add up: {amount} is unexplained.", amount=show(total.unexplained, total.currency))
        return Line(_account(statement, total), _figures(total.currency, *amounts), remark if total.unexplained else "")

    return Table(
        say("Balances"),
        say(
            "Opening + net - paid out = closing. "
            "A balance includes the payouts that are still on their way to the bank."
        ),
        (say("Gateway"), say("Opening"), say("Net"), say("Paid out"), say("Closing")),
        [*map(line, statement.totals)],
    )


def _payouts(statement: Statement) -> Table:
    def line(p: PayoutRow) -> Line:
        amounts = (p.amount, p.in_period, p.outside_period - p.other_payouts, p.other_payouts, p.difference)
        remark = _sentences(p.id, _ON_ITS_WAY if p.status == "pending" else "", p.explanation)
        return Line(_payout_name(p, statement.titles), _figures(p.currency, *amounts), remark, payout_id=p.id)

    return Table(
        say("Payouts"),
        sentences(
            say("Each that arrives or comes back in this period, or holds money from it."),
            say("Other payouts are failed ones that it sends again, and manual ones that it takes off."),
        ),
        (
            say("Arrival"),
            say("Amount"),
            say("From this period"),
            say("From other days"),
            say("Other payouts"),
            say("Difference"),
        ),
        [*map(line, statement.payouts)],
    )


def _sides(sides: Sides) -> tuple[str, ...]:
    found = _figures(sides.currency, sides.gateway_sales, sides.store_sales, sides.gateway_refunds, sides.store_refunds)
    return ("-", found[1], "-", found[3]) if sides.gateway == OTHER_WAYS else found


def _beside_the_store(statement: Statement) -> Table:
    return Table(
        say("Beside WooCommerce"),
        sentences(
            say("Only this shop's money, in the currency that buyers paid."),
            say(
                "As in Analytics, the store counts an order on its {kind_of_date}.",
                kind_of_date=statement.analytics.date_name,
            ),
        ),
        (say("Paid through"), *_SIDES),
        [Line(_account(statement, sides), _sides(sides)) for sides in statement.comparison],
    )


def _differences(statement: Statement) -> Table:
    def line(found: Difference) -> Line:
        what = words.order(found.order_number) if found.order_number else say("Payment {id}", id=found.payment or "")
        return Line(joined(", ", (what, _account(statement, found))), _sides(found), found.reason, found.order_id)

    about = say("Together they make the whole difference between the gateways and the store.")
    if (count := len(statement.differences)) > _MOST_DIFFERENCES:
        about = say(
            "These are the first {shown} of {all}. The JSON has them all.",
            shown=number(_MOST_DIFFERENCES),
            all=number(count),
        )
    lines = [*map(line, itertools.islice(statement.differences, _MOST_DIFFERENCES))]
    return Table(say("Orders that differ"), about, (say("Order"), *_SIDES), lines)


def _payout_headline(statement: Statement) -> str:
    payout, count = statement.payouts[0], len(statement.rows)
    amount, title = show(payout.amount, payout.currency), statement.titles[payout.gateway]
    due = say(
        "{amount} from {gateway}, due at the bank on {day}.", amount=amount, gateway=title, day=times.on(payout.arrival)
    )
    rows = NOTHING
    if not count:
        rows = say(
            "{gateway} lists no rows for it. It is among the payouts of {month}.",
            gateway=title,
            month=times.month(payout.arrival),
        )
    elif not payout.difference and not statement.missing:
        rows = counted(
            "It is the net of {count} row, to the cent.", "It is the net of {count} rows, to the cent.", count
        )
    return sentences(due, payout.explanation, rows)


def _held(statement: Statement) -> Table:
    lines = [Line(_account(statement, total), _kinds(total)) for total in statement.totals if total.rows]
    return Table(say("What it holds"), say("Money in is positive."), (say("Gateway"), *_KINDS), lines)


def _rows(statement: Statement) -> Table:
    def line(row: Row) -> Line:
        whose = {"unmatched": say("Fits no order"), "foreign": say("Not this shop's")}.get(row.owner)
        kind = _ROW_KINDS[row.kind]
        what = say("{kind} for order {number}", kind=kind, number=row.order_number) if row.order_number else kind
        return Line(
            joined(", ", (times.day(row.time, statement.period.zone), what)),
            _figures(row.currency, row.gross, row.fee, row.net),
            joined(": ", (_sentences(row.payment or row.id, whose), row.note)),
            row.order_id,
            row.id if row.kind == "payout" else "",
        )

    about = say("All of them, whatever their dates.")
    if (count := len(statement.rows)) > _MOST_ROWS:
        about = say(
            "These are the first {shown} of {all}. The CSV has them all.", shown=number(_MOST_ROWS), all=number(count)
        )
    lines = [*map(line, itertools.islice(statement.rows, _MOST_ROWS))]
    return Table(say("Its rows"), about, (say("Date"), say("Gross"), say("Fee"), say("Net")), lines)
