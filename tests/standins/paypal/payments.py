"""A PayPal account's books, and what buyers, staff and PayPal itself do to them."""

import copy
import hashlib
import time
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Decimal

from sidecar.demo import buyer
from sidecar.demo.standin import Clock, StandIn
from sidecar.demo.wire import Json

DAY = 86400
HOLDS_MONEY = ("COMPLETED", "PARTIALLY_REFUNDED")
_PAYER = {"name": {"given_name": buyer.FIRST_NAME, "surname": buyer.LAST_NAME}, "email_address": buyer.EMAIL}
_ADDRESS = {"address_line_1": buyer.STREET, "admin_area_2": buyer.CITY, "postal_code": buyer.POSTCODE}
_SHIPPING = {"name": {"full_name": buyer.NAME}, "address": _ADDRESS | {"country_code": buyer.COUNTRY}}
_NAMES = {"custom_field": "custom_id", "invoice_id": "invoice_id"}  # in the report, and on a capture
_ROW_STATUS = {"COMPLETED": "S", "PARTIALLY_REFUNDED": "S", "REFUNDED": "V", "DECLINED": "D", "FAILED": "D"}
_RESOURCES = {"captures": "capture", "authorizations": "authorization", "refunds": "refund"}


class NotAllowed(Exception):
    """PayPal would refuse this step in the payment's present state."""


def money(amount: Decimal | str, currency: str) -> Json:
    unit = Decimal("1" if currency in ("HUF", "JPY", "TWD") else "0.01")
    return {"currency_code": currency, "value": str(Decimal(amount).quantize(unit, ROUND_HALF_UP))}


def value(item: Json) -> Decimal:
    return Decimal(item["amount"]["value"])


def stamp(at: float, timespec: str = "seconds") -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec=timespec).replace("+00:00", "Z")


def seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _allow(condition: object, issue: str) -> None:
    if not condition:
        raise NotAllowed(issue)


class Payments(StandIn):
    """A checkout is what PayPal calls an order. Every step takes a checkout's id, unless it says otherwise."""

    def __init__(self, clock: Clock = time.time, url: str = "http://paypal.test") -> None:
        super().__init__(clock, url)
        self.account = "STAND2NMERCHT"
        self.checkouts: dict[str, Json] = {}
        self.movements: dict[str, tuple[str, str, Json]] = {}  # id -> kind, checkout id, itself
        self.disputes: dict[str, Json] = {}
        self.transactions: list[tuple[float, Json]] = []
        self._rows: dict[str, Json] = {}  # those of the report, by id
        self.events: list[Json] = []
        self.webhooks: dict[str, Json] = {}
        self.listed_events: list[Json] = []  # those made while the app had a webhook
        self._serial = self._taken = 0

    def new_id(self) -> str:
        with self.lock:
            self._serial += 1
            return hashlib.sha256(f"{self.account} {self._serial}".encode()).hexdigest()[:17].upper()

    def unit(self, checkout: str) -> Json:
        unit: Json = self.checkouts[checkout]["purchase_units"][0]
        return unit

    def parts(self, checkout: str, kind: str) -> list[Json]:
        """Its "authorizations", "captures" or "refunds"."""
        return list(self.unit(checkout).get("payments", {}).get(kind, ())) if checkout in self.checkouts else []

    def disputes_of(self, checkout: str) -> list[Json]:
        captures = {capture["id"] for capture in self.parts(checkout, "captures")}
        return [d for d in self.disputes.values() if d["disputed_transactions"][0]["seller_transaction_id"] in captures]

    def shown(self, movement: str) -> Json:
        """An authorisation, capture or refund as it is on its own, outside its checkout."""
        kind, checkout, item = self.movements[movement]
        related = {"supplementary_data": {"related_ids": {"order_id": checkout}}}
        return item if kind == "refunds" else item | related

    def emit(self, kind: str, resource_type: str, resource: Json) -> Json:
        event = {
            "id": f"WH-{self.new_id()}-{self.new_id()}",
            "event_version": "1.0",
            "create_time": stamp(self.clock(), "milliseconds"),
            "resource_type": resource_type,
            "resource_version": "2.0",
            "event_type": kind,
            "summary": f"About a payment by {buyer.NAME}",
            "resource": copy.deepcopy(resource),
        }
        self.events.append(event)
        if self.webhooks:
            self.listed_events.append(event)
        return event

    def take_events(self) -> list[Json]:
        with self.lock:
            taken, self._taken = self.events[self._taken :], len(self.events)
        return taken

    def _report(self, code: str, item: Json, status: str, undoes: str = "") -> None:
        amount = item["amount"] | {"value": ("-" if undoes else "") + item["amount"]["value"]}
        row = {"transaction_id": item["id"], "transaction_event_code": code, "transaction_status": status}
        row |= {"transaction_initiation_date": stamp(self.clock()), "transaction_amount": amount}
        row |= {"paypal_reference_id": undoes, "paypal_reference_id_type": "TXN"} if undoes else {}
        row |= {name: item[own] for name, own in _NAMES.items() if own in item}
        self._rows[item["id"]] = row | {"transaction_subject": f"For {buyer.LAST_NAME}"}
        self.transactions.append((int(self.clock()), self._rows[item["id"]]))

    def book(self, code: str, amount: str, currency: str, fee: str = "", follows: str = "") -> str:
        """A row that no checkout shows, such as a withdrawal, a hold or one side of a conversion."""
        item = {"id": self.new_id(), "amount": money(amount, currency)}
        self._report(code, item, "S")
        self._rows[item["id"]] |= {"fee_amount": money(fee, currency)} if fee else {}
        self._rows[item["id"]] |= {"paypal_reference_id": follows, "paypal_reference_id_type": "TXN"} if follows else {}
        return str(item["id"])

    def _add(self, checkout: str, kind: str, amount: Decimal, up: str) -> Json:
        unit, now = self.unit(checkout), stamp(self.clock())
        item: Json = {"id": self.new_id(), "amount": money(amount, unit["amount"]["currency_code"]), "create_time": now}
        item |= {name: unit[name] for name in ("custom_id", "invoice_id") if name in unit}
        item["links"] = [{"href": f"https://api.sandbox.paypal.com/v2/{up}", "rel": "up", "method": "GET"}]
        unit.setdefault("payments", {}).setdefault(kind, []).append(item)
        self.movements[item["id"]] = (kind, checkout, item)
        self.checkouts[checkout]["status"] = "COMPLETED"
        return item

    def _set(self, item: Json, status: str, event: str = "", reason: str = "") -> None:
        item.pop("status_details", None)
        item |= {"status": status, "update_time": stamp(self.clock())}
        item |= {"status_details": {"reason": reason}} if reason else {}
        if item["id"] in self._rows and status in _ROW_STATUS:
            self._rows[item["id"]]["transaction_status"] = _ROW_STATUS[status]
        if event:
            self.emit(f"PAYMENT.{event}", _RESOURCES[self.movements[item["id"]][0]], self.shown(item["id"]))

    def _latest(self, checkout: str, kind: str, *statuses: str) -> Json:
        found = [item for item in self.parts(checkout, kind) if item["status"] in statuses]
        _allow(found, f"it has no {_RESOURCES[kind]} that is {' or '.join(statuses)}")
        return found[-1]

    def create_checkout(
        self, amount: Decimal | str, currency: str, custom_id: str = "", invoice_id: str = "", intent: str = "CAPTURE"
    ) -> str:
        names = {"custom_id": custom_id, "invoice_id": invoice_id}
        unit = {"reference_id": "default", "amount": money(amount, currency), "shipping": _SHIPPING}
        checkout: Json = {"id": self.new_id(), "intent": intent, "status": "CREATED"}
        checkout["purchase_units"] = [unit | {name: text for name, text in names.items() if text}]
        self.checkouts[checkout["id"]] = checkout | {"create_time": stamp(self.clock())}
        return str(checkout["id"])

    def approve(self, checkout: str) -> None:
        """The buyer agrees. No money moves until the shop asks for it."""
        _allow(checkout in self.checkouts and self.checkouts[checkout]["status"] != "COMPLETED", "it is not open")
        self.checkouts[checkout] |= {"status": "APPROVED", "payer": _PAYER, "payment_source": {"paypal": _PAYER}}

    def expire(self, checkout: str) -> None:
        """PayPal forgets a checkout that nobody paid."""
        _allow(checkout in self.checkouts and self.checkouts[checkout]["status"] != "COMPLETED", "it is not open")
        del self.checkouts[checkout]

    def pay(self, checkout: str, pending: str = "") -> Json:
        """Approve it, and capture or authorise as its intent says. `pending` is a reason, such as ECHECK."""
        self.approve(checkout)
        amount, up = value(self.unit(checkout)), f"checkout/orders/{checkout}"
        if self.checkouts[checkout]["intent"] == "CAPTURE":
            return self._capture(checkout, amount, up, pending)
        authorisation = self._add(checkout, "authorizations", amount, up)
        authorisation["expiration_time"] = stamp(self.clock() + 29 * DAY)
        self._set(authorisation, "CREATED", "AUTHORIZATION.CREATED")
        self._report("T1300", authorisation, "P")
        return authorisation

    def decline(self, checkout: str, card: bool = False) -> None:
        """A wallet's buyer may choose another way to pay. A card leaves a declined capture, and ends the checkout."""
        self.approve(checkout)
        if card:
            capture = self._add(checkout, "captures", value(self.unit(checkout)), f"checkout/orders/{checkout}")
            self._set(capture, "DECLINED", "CAPTURE.DECLINED")

    def _capture(self, checkout: str, amount: Decimal, up: str, pending: str = "") -> Json:
        capture = self._add(checkout, "captures", amount, up)
        capture |= {"final_capture": True, "seller_protection": {"status": "ELIGIBLE"}}
        self._report("T0006", capture, "P" if pending else "S")
        if pending:
            self._set(capture, "PENDING", "CAPTURE.PENDING", pending)
        else:
            self._complete(capture)
        return capture

    def _complete(self, capture: Json) -> None:
        currency = capture["amount"]["currency_code"]
        fee = money(value(capture) * Decimal("0.03"), currency)
        net = money(value(capture) - Decimal(fee["value"]), currency)
        breakdown = {"gross_amount": capture["amount"], "paypal_fee": fee, "net_amount": net}
        capture["seller_receivable_breakdown"] = breakdown
        self._rows[capture["id"]] |= {"transaction_status": "S", "fee_amount": fee | {"value": f"-{fee['value']}"}}
        self._set(capture, "COMPLETED", "CAPTURE.COMPLETED")

    def capture(self, checkout: str, amount: Decimal | str | None = None) -> Json:
        """Capture its authorisation."""
        authorisation = self._latest(checkout, "authorizations", "CREATED", "PARTIALLY_CAPTURED")
        taken = Decimal(amount or value(authorisation))
        whole = taken + sum(map(value, self.parts(checkout, "captures"))) >= value(authorisation)
        self._set(authorisation, "CAPTURED" if whole else "PARTIALLY_CAPTURED")
        return self._capture(checkout, taken, f"payments/authorizations/{authorisation['id']}")

    def void(self, checkout: str) -> None:
        self._set(self._latest(checkout, "authorizations", "CREATED"), "VOIDED", "AUTHORIZATION.VOIDED")

    def end_pending(self, checkout: str, succeeds: bool) -> None:
        """Its row in the report stays where it was, so a search for recent rows does not show this."""
        capture = self._latest(checkout, "captures", "PENDING")
        _allow(not self.disputes_of(checkout), "it is disputed")
        if succeeds:
            self._complete(capture)
        else:
            self._set(capture, "DECLINED", "CAPTURE.DENIED", capture["status_details"]["reason"])

    def _left(self, checkout: str, capture: Json) -> Decimal:
        made = (r for r in self.parts(checkout, "refunds") if r["status"] in ("COMPLETED", "PENDING"))
        gone = sum(value(r) for r in made if r["links"][0]["href"].endswith(capture["id"]))
        lost = (d["dispute_outcome"] for d in self.disputes_of(checkout) if "dispute_outcome" in d)
        taken = sum(Decimal(o["amount_refunded"]["value"]) for o in lost if o["outcome_code"].endswith("BUYER_FAVOUR"))
        return value(capture) - gone - taken

    def _restate(self, checkout: str, capture: Json) -> None:
        left = self._left(checkout, capture)
        self._set(capture, "COMPLETED" if left == value(capture) else "PARTIALLY_REFUNDED" if left > 0 else "REFUNDED")

    def refund(self, checkout: str, amount: Decimal | str | None = None, pending: bool = False) -> str:
        capture = self._latest(checkout, "captures", *HOLDS_MONEY)
        left = self._left(checkout, capture)
        _allow(0 < (given := left if amount is None else Decimal(amount)) <= left, "REFUND_AMOUNT_EXCEEDED")
        refund = self._add(checkout, "refunds", given, f"payments/captures/{capture['id']}")
        refund["note_to_payer"] = f"Sorry, {buyer.NAME}"
        self._report("T1107", refund, "P" if pending else "S", undoes=capture["id"])
        self._set(refund, *(("PENDING", "", "ECHECK") if pending else ("COMPLETED", "CAPTURE.REFUNDED")))
        self._restate(checkout, capture)
        return str(refund["id"])

    def end_refund(self, refund_id: str, succeeds: bool) -> None:
        _, checkout, refund = self.movements[refund_id]
        _allow(refund["status"] == "PENDING", "the refund is not pending")
        self._rows[refund_id] |= {"transaction_status": "S"} if succeeds else {}
        self._set(refund, *(("COMPLETED", "CAPTURE.REFUNDED") if succeeds else ("FAILED",)))
        if (capture := self.movements[refund["links"][0]["href"].rpartition("/")[2]][2])["status"] != "PENDING":
            self._restate(checkout, capture)

    def reverse(self, checkout: str, amount: Decimal | None = None) -> None:
        """PayPal takes the money back. The checkout lists no refund for that."""
        capture = self.parts(checkout, "captures")[-1]
        sum_taken = money(amount or value(capture), capture["amount"]["currency_code"])
        reversal: Json = {name: capture[name] for name in ("custom_id", "invoice_id") if name in capture}
        reversal |= {"id": self.new_id(), "amount": sum_taken, "status": "COMPLETED"}
        reversal |= dict.fromkeys(("create_time", "update_time"), stamp(self.clock()))
        reversal["links"] = [
            {"href": f"https://api.sandbox.paypal.com/v2/payments/captures/{capture['id']}", "rel": "up"}
        ]
        self._report("T1106", reversal, "S", undoes=capture["id"])
        self._set(capture, "REFUNDED")
        self.emit(
            "PAYMENT.CAPTURE.REVERSED", "refund", reversal | {"amount": sum_taken | {"value": f"-{sum_taken['value']}"}}
        )

    def open_dispute(self, checkout: str) -> str:
        """Over what is left of it. PayPal freezes the capture meanwhile."""
        capture, now = self._latest(checkout, "captures", *HOLDS_MONEY), stamp(self.clock(), "milliseconds")
        dispute: Json = {
            "dispute_id": f"PP-D-{self.new_id()}",
            "create_time": now,
            "update_time": now,
            "status": "WAITING_FOR_SELLER_RESPONSE",
            "reason": "MERCHANDISE_OR_SERVICE_NOT_RECEIVED",
            "dispute_life_cycle_stage": "CHARGEBACK",
            "dispute_channel": "INTERNAL",
            "dispute_amount": money(self._left(checkout, capture), capture["amount"]["currency_code"]),
            "disputed_transactions": [{"seller_transaction_id": capture["id"], "buyer": {"name": buyer.NAME}}],
            "seller_response_due_date": stamp(self.clock() + 10 * DAY, "milliseconds"),
        }
        self.disputes[dispute["dispute_id"]] = dispute
        self._set(capture, "PENDING", reason="BUYER_COMPLAINT")
        self.emit("CUSTOMER.DISPUTE.CREATED", "dispute", dispute)
        return str(dispute["dispute_id"])

    def answer_dispute(self, dispute_id: str) -> None:
        dispute = self.disputes[dispute_id]
        dispute |= {"status": "UNDER_REVIEW", "update_time": stamp(self.clock(), "milliseconds")}
        dispute.pop("seller_response_due_date", None)
        self.emit("CUSTOMER.DISPUTE.UPDATED", "dispute", dispute)

    def close_dispute(self, dispute_id: str, outcome: str, amount: str | None = None, by_refund: bool = False) -> None:
        """`by_refund`: the seller gives in, which makes a refund instead of a reversal."""
        dispute = self.disputes[dispute_id]
        _allow(dispute["status"] != "RESOLVED", "the dispute is closed")
        _, checkout, capture = self.movements[dispute["disputed_transactions"][0]["seller_transaction_id"]]
        repaid = dispute["dispute_amount"] | ({"value": amount} if amount else {})
        if by_refund:
            self._restate(checkout, capture)
            self.refund(checkout, repaid["value"])
        dispute |= {"status": "RESOLVED", "update_time": stamp(self.clock(), "milliseconds")}
        paid_out = outcome in ("RESOLVED_BUYER_FAVOUR", "RESOLVED_WITH_PAYOUT")
        dispute["dispute_outcome"] = {"outcome_code": outcome} | ({"amount_refunded": repaid} if paid_out else {})
        if not by_refund:
            if outcome == "RESOLVED_BUYER_FAVOUR":
                self.reverse(checkout, Decimal(repaid["value"]))
            self._restate(checkout, capture)
        self.emit("CUSTOMER.DISPUTE.RESOLVED", "dispute", dispute)
