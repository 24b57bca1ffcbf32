"""Mollie's own records, and what buyers, banks and staff in its dashboard do to them."""

import hashlib
import itertools
from datetime import UTC, datetime
from decimal import Decimal

from sidecar.demo import buyer
from sidecar.demo.standin import StandIn

PROFILE, BALANCE = "pfl_standInShop", "bal_standInPrimary"
DAY = 86400
FEE = Decimal("0.29")
RATES = {"EUR": 1, "USD": Decimal("0.9"), "JPY": Decimal("0.006"), "HUF": Decimal("0.0025")}  # into the balance's EUR
_ADDRESS = {"givenName": buyer.FIRST_NAME, "familyName": buyer.LAST_NAME, "email": buyer.EMAIL, "phone": buyer.PHONE}
_ADDRESS |= {"streetAndNumber": buyer.STREET, "postalCode": buyer.POSTCODE, "city": buyer.CITY, "country": "GB"}
_STAMPS = {"authorized": "authorizedAt", "paid": "paidAt", "canceled": "canceledAt", "expired": "expiredAt"}
_STAMPS |= {"failed": "failedAt"}


class NotAllowed(Exception):
    pass


def money(amount, currency="EUR"):
    return {"currency": currency, "value": f"{Decimal(amount):.{0 if currency in ('JPY', 'ISK') else 2}f}"}


def value(item, name="amount"):
    return Decimal(item[name]["value"] if name in item else 0)


def stamp(at):
    return datetime.fromtimestamp(int(at), UTC).isoformat()


class Books(StandIn):
    def __init__(self, clock, url="http://mollie.test", account="one", live=False):
        super().__init__(clock, url)
        self.account, self.mode = account, "live" if live else "test"
        # By id, oldest first.
        self.payments, self.orders, self.refunds, self.chargebacks, self.captures = {}, {}, {}, {}, {}
        self.transactions, self.settlements = {}, {}
        self.parts = {}  # each payment's refunds, chargebacks and captures
        self._events, self._serial = [], itertools.count()

    def new_id(self, prefix):
        return f"{prefix}_{hashlib.sha256(f'{self.account} {next(self._serial)}'.encode()).hexdigest()[:20]}"

    def _new(self, table, resource, prefix, **fields):
        item = {"resource": resource, "id": self.new_id(prefix), "createdAt": stamp(self.clock()), **fields}
        with self.lock:
            table[item["id"]] = item
        if "paymentId" in item:
            self.parts[item["paymentId"]][f"{resource}s"].append(item)
        return item

    def show(self, item):
        raise NotImplementedError

    def _emit(self, kind, item):
        event = {"resource": "event", "id": self.new_id("event"), "type": kind, "entityId": item["id"]}
        self._events.append(event | {"createdAt": stamp(self.clock()), "_embedded": {"entity": self.show(item)}})

    def take_events(self):
        with self.lock:
            events, self._events = self._events, []
        return events

    # Payments.

    def create_payment(self, amount, currency="EUR", **fields):
        """`fields` are as in Mollie's own request."""
        usual = {"mode": self.mode, "status": "open", "description": f"For {buyer.NAME}", "sequenceType": "oneoff"}
        usual |= {"method": None, "metadata": None, "profileId": PROFILE, "billingAddress": _ADDRESS}
        usual |= {"amount": money(amount, currency), "expiresAt": stamp(self.clock() + 900), "isCancelable": False}
        payment = self._new(self.payments, "payment", "tr", **usual | fields)
        self.parts[payment["id"]] = {"refunds": [], "chargebacks": [], "captures": []}
        if payment["method"] == "banktransfer":
            self.choose_transfer(payment["id"])
        return payment["id"]

    def create_order(self, amount, currency="EUR", **fields):
        """An order of the Orders API. Gives its first payment."""
        order = self._new(self.orders, "order", "ord", amount=money(amount, currency), shipped=False, **fields)
        return self.attempt(order["id"])

    def attempt(self, order_id):
        """An order's payment has neither its webhook nor its metadata."""
        order = self.orders[order_id]
        copied = {name: order[name] for name in ("redirectUrl", "method", "profileId") if name in order}
        payment_id = self.create_payment(value(order), order["amount"]["currency"], orderId=order_id, **copied)
        order.setdefault("payments", []).append(payment_id)
        return payment_id

    def _in(self, payment_id, *statuses):
        if (payment := self.payments[payment_id])["status"] not in statuses:
            raise NotAllowed(f"the payment is {payment['status']}")
        return payment

    def _move(self, payment, status):
        payment["status"] = status
        if status in _STAMPS:
            payment[_STAMPS[status]] = stamp(self.clock())
        if status not in ("pending", "authorized"):
            for name in ("expiresAt", "isCancelable", "captureBefore"):
                payment.pop(name, None)
        self._emit(f"payment.{status}", payment)

    def choose_transfer(self, payment_id):
        """The buyer is shown where to send the money. No webhook tells of that."""
        payment = self._in(payment_id, "open")
        payment.update(method="banktransfer", expiresAt=stamp(self.clock() + 12 * DAY), isCancelable=True)

    def pay(self, payment_id):
        payment = self._in(payment_id, "open", "pending")
        payment["method"] = payment["method"] or "ideal"
        payment["details"] = {"consumerName": buyer.NAME, "consumerAccount": "NL02TEST0123456789"}
        self.book("payment", payment["amount"], -FEE, paymentId=payment_id)
        self._move(payment, "paid")

    def authorise(self, payment_id):
        payment = self._in(payment_id, "open", "pending")
        payment["method"] = payment["method"] or "klarna"
        lapses = stamp(self.clock() + (28 if payment["method"] == "klarna" else 7) * DAY)
        payment.update(captureBefore=lapses, expiresAt=lapses, isCancelable=True)
        payment["amountCaptured"] = money(0, payment["amount"]["currency"])
        self._move(payment, "authorized")

    def capture(self, payment_id, amount=None, final=True):
        """Klarna allows further captures. A card does not, and its rest is released."""
        payment = self._in(payment_id, "authorized")
        currency, left = payment["amount"]["currency"], value(payment) - value(payment, "amountCaptured")
        if (amount := left if amount is None else Decimal(amount)) > left:
            raise NotAllowed("that is more than is authorised")
        fields = {"mode": self.mode, "status": "succeeded", "amount": money(amount, currency), "paymentId": payment_id}
        capture = self._new(self.captures, "capture", "cpt", **fields)
        payment["amountCaptured"] = money(value(payment, "amountCaptured") + amount, currency)
        self.book("capture", capture["amount"], -FEE, paymentId=payment_id, captureId=capture["id"])
        if final or amount == left:
            self._move(payment, "paid")
        return capture["id"]

    def end(self, payment_id, status):
        """It fails, expires or is cancelled, for good."""
        self._move(self._in(payment_id, "open", "pending", "authorized"), status)

    def captured(self, payment_id):
        payment = self.payments[payment_id]
        return value(payment, "amountCaptured") or (value(payment) if payment["status"] == "paid" else Decimal(0))

    # Refunds and chargebacks.

    def refunded(self, payment_id):
        standing = (r for r in self.parts[payment_id]["refunds"] if r["status"] not in ("failed", "canceled"))
        return sum(map(value, standing), Decimal(0))

    def charged_back(self, payment_id):
        return sum((value(c) for c in self.parts[payment_id]["chargebacks"] if not c["reversedAt"]), Decimal(0))

    def remaining(self, payment_id):
        return max(Decimal(0), self.captured(payment_id) - self.refunded(payment_id) - self.charged_back(payment_id))

    def refund(self, payment_id, amount, pending=False):
        if not 0 < Decimal(amount) <= self.remaining(payment_id):
            raise NotAllowed("that much cannot be refunded")
        given = money(amount, self.payments[payment_id]["amount"]["currency"])
        fields = {"mode": self.mode, "description": f"To {buyer.NAME}", "metadata": None, "status": "pending"}
        refund = self._new(self.refunds, "refund", "re", amount=given, paymentId=payment_id, **fields)
        self.book("refund", given, sign=-1, paymentId=payment_id, refundId=refund["id"])
        self._emit("refund.pending", refund)
        if not pending:
            self.end_refund(refund["id"], "refunded")
        return refund["id"]

    def end_refund(self, refund_id, status):
        if (refund := self.refunds[refund_id])["status"] in ("failed", "canceled", status):
            raise NotAllowed(f"the refund is {refund['status']}")
        refund["status"] = status
        if status in ("failed", "canceled"):
            self.book("returned-refund", refund["amount"], paymentId=refund["paymentId"], refundId=refund_id)
        self._emit(f"refund.{status}", refund)

    def charge_back(self, payment_id, amount=None, reason=None):
        payment = self._in(payment_id, "paid")
        if not (left := self.captured(payment_id) - self.charged_back(payment_id)):
            raise NotAllowed("all of it is charged back")
        taken = money(min(left, Decimal(amount or left)), payment["amount"]["currency"])
        fields = {"amount": taken, "paymentId": payment_id, "reversedAt": None}
        fields["reason"] = reason and {"code": reason, "description": "What the bank wrote"}
        chargeback = self._new(self.chargebacks, "chargeback", "chb", **fields)
        self.book("chargeback", taken, -10, sign=-1, paymentId=payment_id, chargebackId=chargeback["id"])
        self._emit("chargeback.received", chargeback)
        return chargeback["id"]

    def reverse(self, chargeback_id):
        if (chargeback := self.chargebacks[chargeback_id])["reversedAt"]:
            raise NotAllowed("it is reversed already")
        chargeback["reversedAt"] = stamp(self.clock())
        context = {"paymentId": chargeback["paymentId"], "chargebackId": chargeback_id}
        self.book("chargeback-reversal", chargeback["amount"], **context)
        self._emit("chargeback.reversed", chargeback)

    # The balance.

    def book(self, kind, amount, fee=0, sign=1, reserve=0, **context):
        initial = (sign * Decimal(amount["value"]) * RATES.get(amount["currency"], 1)).quantize(Decimal("0.01"))
        fields = {"type": kind, "initialAmount": money(initial), "resultAmount": money(initial + fee + reserve)}
        if fee or reserve:
            details = {name: money(part) for name, part in (("fees", fee), ("reservations", reserve)) if part}
            fields |= {"deductions": money(fee + reserve), "deductionDetails": details}
        context |= {"paymentDescription": f"For {buyer.NAME}"} if "paymentId" in context else {}
        return self._new(self.transactions, "balance-transaction", "baltr", context=context or None, **fields)

    def held(self):
        return sum((value(row, "resultAmount") for row in self.transactions.values()), Decimal(0))

    def settle(self, delay=0):
        """Pays out all but the money of the last `delay` seconds."""
        waiting = [row for row in self.transactions.values() if row["createdAt"] > stamp(self.clock() - delay)]
        paid_out = money(self.held() - sum(value(row, "resultAmount") for row in waiting))
        fields = {"reference": f"1234567.2610.{len(self.settlements) + 1:02}", "status": "paidout"}
        fields |= {"amount": paid_out, "balanceId": BALANCE, "settledAt": stamp(self.clock())}
        settlement = self._new(self.settlements, "settlement", "stl", **fields)
        tables = {"payment": self.payments, "capture": self.captures, "refund": self.refunds}
        tables["chargeback"] = self.chargebacks
        for row in self.transactions.values():
            if row["type"] in tables and row["createdAt"] <= stamp(self.clock() - delay):
                member = tables[row["type"]][row["context"][f"{row['type']}Id"]]
                if row["type"] != "refund" or member["status"] == "refunded":
                    member.setdefault("settlementId", settlement["id"])
        self.book("outgoing-transfer", paid_out, sign=-1, settlementId=settlement["id"], transferId=self.new_id("trf"))
        return settlement["id"]

    def return_transfer(self, settlement_id):
        settlement = self.settlements[settlement_id]
        settlement["status"] = "failed"
        self.book("returned-transfer", settlement["amount"], settlementId=settlement_id, transferId=self.new_id("trf"))
