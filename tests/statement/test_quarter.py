"""A generated quarter ties to the cent, payout by payout and through the balance.

The test keeps its own books as it causes each movement, in whole cents, and reads none back from a stand-in.
"""

import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from itertools import pairwise

import pytest

from tests.statement.conftest import BERLIN, go_to, read, sell

FIRST, DAYS = date(2026, 9, 20), 112
MONTHS = (date(2026, 10, 1), date(2026, 11, 1), date(2026, 12, 1), date(2027, 1, 1))
SUMS = ("opening_balance", "net", "paid_out", "closing_balance")


def cents(amount):
    return None if amount is None else int(Decimal(amount).scaleb(2))


def euros(amount):
    return str(Decimal(amount).scaleb(-2))


@dataclass
class Payout:
    amount: int
    arrival: date
    rows: list = field(default_factory=list)  # each an order's id or None, and a net
    undone: date | None = None


class Quarter:
    """Sales, refunds and payouts at one gateway. Subclasses say what a fee is and how a payout is made."""

    def __init__(self, shop, name, seed):
        self.shop, self.driver, self.rng = shop, shop.add_driver(name), random.Random(seed)
        self.provider = self.driver.provider
        self.nets, self.payouts, self.later, self.happened = [], {}, defaultdict(list), Counter()
        self.waiting = []  # rows that no payout holds yet, each with the day on which it becomes available

    def live(self):
        """Stops after each day."""
        for self.today in (FIRST + timedelta(number) for number in range(DAYS)):
            go_to(self.shop, f"{self.today} 09:00")
            for do in self.later.pop(self.today, ()):
                do()
            if self.rng.random() < 0.6:
                self.sell()
            # So that each month ends with one payout on its way, and one that fails in the next.
            days_left = (min(month for month in (*MONTHS, date.max) if month > self.today) - self.today).days
            if days_left in (1, 3) or self.rng.random() < 0.15:
                self.pay_out(fails_after=4 if days_left == 3 else self.rng.choice([None, None, None, 0, 2]))
            yield self.today

    def note(self, order_id, net, wait=0):
        self.nets.append((self.today, net))
        self.waiting.append((self.today + timedelta(wait), (order_id, net)))

    def sell(self):
        amount = self.rng.randrange(20, 300) * 100
        order, payment = sell(self.shop, self.driver, euros(amount))
        self.note(order.id, amount - self.fee(amount), wait=3)
        if self.rng.random() < 0.2:
            self.later[self.today + timedelta(self.rng.randint(1, 20))].append(lambda: self.refund(order, payment))

    def refund(self, order, payment):
        self.driver.refund(payment, "7.00")
        self.shop.store.refund(order.id, "7.00", gateway=False)
        self.note(order.id, -700)

    def sent(self, name, payout, fails_after):
        self.payouts[name] = payout

        def fail():
            self.send_back(name, payout)
            payout.undone = max(self.today, payout.arrival)
            self.happened["failed in the next month"] += payout.undone.month != payout.arrival.month

        if fails_after:
            self.later[self.today + timedelta(fails_after)].append(fail)
        elif fails_after == 0:
            fail()

    def paid_before(self, day):
        return sum(p.amount for p in self.payouts.values() if p.arrival < day <= (p.undone or date.max))

    def balance(self, day):
        return sum(net for moved, net in self.nets if moved < day) - self.paid_before(day)

    def sums(self, first, after):
        net = sum(net for day, net in self.nets if first <= day < after)
        return self.balance(first), net, self.paid_before(after) - self.paid_before(first), self.balance(after)


class AtStripe(Quarter):
    def fee(self, amount):
        return amount * 15 // 1000 + 25

    def pay_out(self, fails_after):
        go_to(self.shop, f"{self.today} 18:00")
        due = [row for day, row in self.waiting if day <= self.today]
        arrival, available = self.today + timedelta(1), sum(net for _, net in due)
        if available > 2000 and self.rng.random() < 0.3:
            amount, fee = self.rng.randrange(500, available // 2), self.rng.choice([0, 0, 50])
            name = self.provider.pay_out_by_hand(amount, fee=fee)
            self.payouts[name] = Payout(amount, arrival)
            self.waiting.append((self.today, (None, -amount - fee)))
            self.nets.append((self.fee_day(arrival), -fee))
            self.happened["by hand"] += 1
        elif name := self.provider.pay_out():
            self.waiting = [(day, row) for day, row in self.waiting if day > self.today]
            self.sent(name, Payout(available, arrival, due), fails_after)

    def fee_day(self, arrival):
        return self.today

    def send_back(self, name, payout):
        self.provider.fail_payout(name)
        self.waiting.append((self.today, (None, payout.amount)))


class AtWooPayments(AtStripe):
    """It dates neither a payout's making nor its return."""

    def fee_day(self, arrival):
        return arrival

    def paid_before(self, day):
        return sum(p.amount for p in self.payouts.values() if p.arrival < day and not p.undone)


class AtPayPal(Quarter):
    def fee(self, amount):
        return amount * 3 // 100

    def pay_out(self, fails_after):
        if (held := self.balance(self.today + timedelta(1))) > 1000:
            amount, fee = self.rng.randrange(500, held), self.rng.choice([0, 0, 100])
            name = self.provider.book("T0403", euros(-amount), "EUR", fee=euros(-fee) if fee else "")
            self.nets.append((self.today, -fee))
            self.happened["by hand"] += 1
            self.sent(name, Payout(amount, self.today), fails_after)

    def send_back(self, name, payout):
        self.provider.book("T1101", euros(payout.amount), "EUR", follows=name)


def month(shop, first):
    found = read(shop, "--month", f"{first:%Y-%m}")
    [total] = found["totals"]
    return found, tuple(cents(total[name]) for name in SUMS)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("name", "kind"), [("stripe", AtStripe), ("woopayments", AtWooPayments), ("paypal", AtPayPal)])
def test_a_quarter_ties_to_the_cent(shop, name, kind, seed):
    quarter, as_closed = kind(shop, name, seed), {}
    for today in quarter.live():
        if today in MONTHS[1:]:
            first = MONTHS[MONTHS.index(today) - 1]
            as_closed[first] = month(shop, first)[1]
    assert min(quarter.happened["by hand"], quarter.happened["failed in the next month"]) > 0
    shop.clock.now += 6 * 3600

    listed = {}
    for first, after in pairwise(MONTHS):
        found, sums = month(shop, first)
        opening, net, paid_out, closing = quarter.sums(first, after)
        assert opening + net - paid_out == closing
        if name == "woopayments":
            assert (sums, as_closed[first][1]) == ((None, net, paid_out, None), net)
        else:
            assert sums == as_closed[first] == (opening, net, paid_out, closing)
        assert sum(cents(payout["paid_out"]) for payout in found["payouts"]) == paid_out
        assert found["differences"] == []
        listed |= {payout["id"]: payout for payout in found["payouts"]}

    assert listed.keys() >= {name for name, p in quarter.payouts.items() if MONTHS[0] <= p.arrival < MONTHS[-1]}
    spans = set()
    for payout_id in listed:
        payout, found = quarter.payouts[payout_id], read(shop, "--payout", payout_id)
        [shown] = found["payouts"]
        assert (cents(shown["amount"]), shown["arrival"]) == (payout.amount, str(payout.arrival))
        assert (shown["status"] == "failed") == bool(payout.undone)
        assert Counter((row["order_id"], cents(row["net"])) for row in found["rows"]) == Counter(payout.rows)
        if payout.rows:
            assert sum(cents(row["net"]) for row in found["rows"]) == payout.amount
            assert shown["difference"] == listed[payout_id]["difference"] == "0.00"
        spans.add(len({datetime.fromisoformat(row["time"]).astimezone(BERLIN).month for row in found["rows"]}))
    assert name == "paypal" or 2 in spans
