"""A generated month adds up to the cent against books that the test keeps for itself, in whole cents."""

import csv
import io
import random
from collections import Counter, defaultdict
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.shop import DAY, HOUR
from tests.statement.conftest import BERLIN, go_to, october, run

RATE = 0.9173  # dollars arrive as euros; yen stay yen
UNIT = {"EUR": 100, "USD": 100, "JPY": 1}


class Month:
    """Lives from 24 September to 12 November, and notes each movement as it causes it. It reads none back."""

    def __init__(self, shop, seed):
        self.shop, self.rng, self.stripe = shop, random.Random(seed), shop.stripe
        self.stripe.converts["usd"] = ("eur", RATE)
        self.moves, self.payouts, self.later, self.happened = [], {}, defaultdict(list), Counter()
        self.store_books = defaultdict(Counter)  # by order
        go_to(shop, "2026-09-24 00:30")
        for self.step in range(49 * 8):  # every three hours, so some are in October only in Berlin
            for do in self.later.pop(self.step, ()):
                do()
            self.sell()
            if self.step % 24 == 9:
                self.pay_out()
            if self.step % 100 == 70:
                self.stripe.charge_fee(350)
                self.note("fee", None, "EUR", -350)
            shop.clock.now += 3 * HOUR

    @property
    def in_october(self):
        return datetime.fromtimestamp(self.shop.clock.now, BERLIN).month == 10

    def note(self, kind, order, currency, paid, fee=0, wait=0):
        gross, fee = (round(paid * RATE), round(fee * RATE)) if currency == "USD" else (paid, fee)
        move = {"kind": kind, "order": order and order.id, "gross": gross, "fee": -fee, "paid": paid, "payout": None}
        move |= {"currency": currency.replace("USD", "EUR"), "paid_in": currency, "october": self.in_october}
        self.moves.append(move | {"available": self.shop.clock.now + wait})

    def after(self, do):
        self.later[self.step + self.rng.randint(1, 60)].append(do)

    def in_store(self, order, side, amount):
        self.store_books[order.id, order.currency][side] += amount if self.in_october else 0

    def sell(self):
        currency, cents = self.rng.choice(["EUR", "EUR", "USD", "JPY"]), self.rng.randrange(900, 30000)
        [story] = self.rng.choices(
            ["plain", "session", "foreign", "refund", "failed refund", "won", "lost", "unfinished"],
            [6, 2, 2, 2, 1, 1, 1, 1],
        )
        self.happened[story, currency] += self.in_october
        plugin, order = self.shop.plugin, None
        if story == "foreign":  # with the number of one of ours
            theirs = {"site_url": "https://other.example", "order_id": max(self.shop.store.orders, default=1)}
            payment = self.stripe.create_payment(cents, currency, theirs)
        else:
            order = self.shop.store.create_order(Decimal(cents) / UNIT[currency], currency)
            payment = (plugin.checkout_session if story == "session" else plugin.checkout)(order.id)
        self.stripe.pay(payment)
        self.note("payment", order, currency, cents, fee=cents * 15 // 1000 + 25, wait=3 * DAY)
        if order and story != "unfinished":
            plugin.finish(order.id)
            self.in_store(order, "sales", cents)
        if "refund" in story:
            self.after(lambda: self.refund(order, payment, cents // 3, fails=story != "refund"))
        if story in ("won", "lost"):
            self.after(lambda: self.dispute(order, payment, cents, won=story == "won"))

    def refund(self, order, payment, cents, fails):
        refund = self.stripe.refund(payment, cents)
        self.shop.store.refund(order.id, Decimal(cents) / UNIT[order.currency], gateway=False)
        self.note("refund", order, order.currency, -cents)
        self.in_store(order, "refunds", -cents)
        if fails:
            self.after(lambda: (self.stripe.fail_refund(refund), self.note("refund", order, order.currency, cents)))

    def dispute(self, order, payment, cents, won):
        dispute = self.stripe.open_dispute(payment)
        self.note("dispute", order, order.currency, -cents, fee=2000)
        if won:
            self.after(lambda: (self.stripe.win_dispute(dispute), self.note("dispute", order, order.currency, cents)))
        else:
            self.after(lambda: self.stripe.lose_dispute(dispute))

    def pay_out(self):
        now = self.shop.clock.now
        for currency in ("EUR", "JPY"):
            if payout := self.stripe.pay_out(currency.lower()):
                self.payouts[payout] = datetime.fromtimestamp(now + DAY, UTC).date()
                for move in self.moves:
                    if move["currency"] == currency and move["available"] <= now:
                        move["payout"] = move["payout"] or payout


def minor(amount, currency):
    scaled = Decimal(amount) * UNIT[currency]
    assert scaled == int(scaled)
    return int(scaled)


def net(moves):
    return sum(move["gross"] + move["fee"] for move in moves)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_month_adds_up_to_the_cent(shop, seed):
    month = Month(shop, seed)
    assert len({story for (story, _), count in month.happened.items() if count}) == 8
    found, expected = october(shop), [move for move in month.moves if move["october"]]
    assert {(m["kind"], m["gross"] > 0) for m in expected} >= {("refund", True), ("dispute", True), ("fee", False)}

    def ours(row):
        paid_in, paid = row["original_currency"] or row["currency"], row["original_gross"] or row["gross"]
        amounts = (minor(row[name], row["currency"]) for name in ("gross", "fee", "net"))
        return (row["kind"], row["order_id"], *amounts, row["currency"], minor(paid, paid_in), paid_in, row["payout"])

    def theirs(m):
        return (
            m["kind"],
            m["order"],
            m["gross"],
            m["fee"],
            net([m]),
            m["currency"],
            m["paid"],
            m["paid_in"],
            m["payout"],
        )

    assert Counter(map(ours, found["rows"])) == Counter(map(theirs, expected))
    assert {(row["owner"], row["kind"]) for row in found["rows"] if not row["order_id"]} == {
        ("foreign", "payment"),
        ("account", "fee"),
    }

    assert [total["currency"] for total in found["totals"]] == ["EUR", "JPY"]
    for total in found["totals"]:
        currency = total["currency"]
        moves = [move for move in expected if move["currency"] == currency]
        kinds = sum(minor(total[name], currency) for name in ("payments", "refunds", "disputes", "fees", "other"))
        assert minor(total["net"], currency) == kinds == net(moves)
        assert minor(total["foreign"], currency) == net(m for m in moves if m["kind"] == "payment" and not m["order"])
        assert minor(total["in_no_payout"], currency) == net(move for move in moves if not move["payout"])
        banked = (m for m in month.moves if m["payout"] and month.payouts[m["payout"]].month == 10)
        assert minor(total["paid_out"], currency) == net(m for m in banked if m["currency"] == currency)

    wanted = {name for name, day in month.payouts.items() if day.month == 10} | {m["payout"] for m in expected}
    assert {payout["id"] for payout in found["payouts"]} == wanted
    for payout in found["payouts"]:
        held = [move for move in month.moves if move["payout"] == payout["id"]]
        figures = [minor(payout[name], payout["currency"]) for name in ("amount", "in_period", "difference")]
        assert figures == [net(held), net(move for move in held if move["october"]), 0]
        assert payout["arrival"] == str(month.payouts[payout["id"]])
    straddling = (p for p in found["payouts"] if Decimal(p["in_period"]) and Decimal(p["outside_period"]))
    assert {payout["arrival"][:7] for payout in straddling} == {"2026-10", "2026-11"}

    gateway_books = defaultdict(Counter)
    for move in expected:
        if move["order"] and move["kind"] != "dispute":
            side = "sales" if move["kind"] == "payment" else "refunds"
            gateway_books[move["order"], move["paid_in"]][side] += move["paid"]
    assert [sides["currency"] for sides in found["woocommerce"]] == ["EUR", "JPY", "USD"]
    for sides in found["woocommerce"]:
        for name, books in (("gateway", gateway_books), ("store", month.store_books)):
            for side in ("sales", "refunds"):
                figure = sum(sums[side] for (_, currency), sums in books.items() if currency == sides["currency"])
                assert minor(sides[f"{name}_{side}"], sides["currency"]) == figure
    differing = {key[0] for key in {*gateway_books, *month.store_books} if gateway_books[key] != month.store_books[key]}
    assert [difference["order_id"] for difference in found["differences"]] == sorted(differing) != []

    for options, separator in (((), ","), (("--decimal-comma",), ";")):
        rows = list(csv.DictReader(io.StringIO(run(shop, "--csv", *options).stdout), delimiter=separator))
        assert sum(minor(row["net"].replace(",", "."), row["currency"]) for row in rows) == net(expected)
        assert [row["time"] for row in rows] == sorted(row["time"] for row in rows)

    assert not list(shop.folder.glob("*.db*"))
    assert shop.store.requests("POST|PUT|DELETE") == shop.stripe.requests("POST|DELETE") == []
