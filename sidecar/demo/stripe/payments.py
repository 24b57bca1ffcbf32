"""The life cycles of payments. Amounts are in minor units, and `payment` is a payment intent's id."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..wire import Json
from .records import Records
from .shapes import CARD

DAY = 86_400
OPEN = ("requires_payment_method", "requires_action")
CARD_DETAILS = {"type": "card", "card": CARD}
CATEGORIES = {"payout_failure": "payout_reversal", "stripe_fee": "fee"}  # of the types that differ from theirs
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class NotAllowed(Exception):
    """Stripe would refuse this step."""


def atomic(
    step: Callable[Concatenate["Payments", Arguments], Result],
) -> Callable[Concatenate["Payments", Arguments], Result]:
    @wraps(step)
    def locked(self: "Payments", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with self.lock:
            return step(self, *args, **kwargs)

    return locked


class Payments(Records):
    def _in_status(self, object_id: str, *statuses: str) -> Json:
        stored = self.get(object_id)
        if stored["status"] not in statuses:
            raise NotAllowed(f"{object_id} has a status of {stored['status']}")
        return stored

    def charge_of(self, payment: str) -> Json:
        return self.get(self.get(payment)["latest_charge"])

    @atomic
    def create_payment(
        self, /, amount: int = 2000, currency: str = "eur", metadata: Json | None = None, **fields: Any
    ) -> str:
        """`fields` go on the payment intent as they are: `setup_future_usage`, `customer`, `created`..."""
        defaults = {
            "amount": amount,
            "amount_capturable": 0,
            "amount_received": 0,
            "capture_method": "automatic",
            "currency": currency.lower(),
            "metadata": {key: str(value) for key, value in (metadata or {}).items()},
            "payment_method_types": ["card"],
            "status": "requires_payment_method",
        }
        intent = self._add("payment_intent", "pi", **defaults | fields)
        intent["client_secret"] = f"{intent['id']}_secret_standin"
        self.emit("payment_intent.created", intent)
        return str(intent["id"])

    def _charge(self, intent: Json, method: str, status: str, captured: bool) -> Json:
        details = {"type": method, method: {"mandate": "mandate_" + intent["id"][3:]}}
        intent.update(payment_method="pm_" + intent["id"][3:], payment_method_types=[method])
        shared = ("amount", "currency", "metadata", "payment_method", "customer", "presentment_details")
        charge = self._add(
            "charge",
            "ch" if method == "card" else "py",
            **{name: intent[name] for name in shared if name in intent},
            payment_intent=intent["id"],
            status=status,
            paid=status == "succeeded",
            captured=captured,
            amount_captured=intent["amount"] if captured else 0,
            amount_refunded=0,
            refunded=False,
            disputed=False,
            outcome={
                "type": "issuer_declined" if status == "failed" else "authorized",
                "risk_level": "normal",
            },
            payment_method_details=CARD_DETAILS if method == "card" else details,
        )
        intent.update(latest_charge=charge["id"], last_payment_error=None, next_action=None)
        return charge

    def _book(self, source: Json, kind: str, amount: int, fee: int = 0) -> Json:
        """The amount and the fee are in the source's currency."""
        currency, rate = self.converts.get(source["currency"], (source["currency"], None))
        amount, fee = (round(amount * rate), round(fee * rate)) if rate else (amount, fee)
        disputed = "dispute" if amount < 0 else "dispute_reversal"
        booked = self._add(
            "balance_transaction",
            "txn",
            source=source["id"],
            type=kind,
            reporting_category=disputed if kind == "adjustment" else CATEGORIES.get(kind, kind),
            amount=amount,
            currency=currency,
            exchange_rate=rate,
            fee=fee,
            net=amount - fee,
            status="pending",
            available_on=self.now() + (3 * DAY if kind == "charge" else 0),
        )
        self._unpaid.append(booked)
        return booked

    @atomic
    def pay_out(self, currency: str = "eur") -> str | None:
        """The automatic payout of all that is available, if that is anything. It arrives the next day."""
        due = [row for row in self._unpaid if row["currency"] == currency and row["available_on"] <= self.now()]
        if (amount := sum(row["net"] for row in due)) <= 0:
            return None
        payout = self._payout(amount, currency, automatic=True, reconciliation_status="completed")
        for row in (*due, self.get(payout["balance_transaction"])):
            row["payout"] = payout["id"]
            self._index(row, "payout")
        self._unpaid = [row for row in self._unpaid if "payout" not in row]
        return str(payout["id"])

    def balance(self) -> Json:
        sums: dict[str, Counter[str]] = {"available": Counter(), "pending": Counter()}
        for row in (self.get(entry[2]) for entry in self._indexes["balance_transaction",]):
            if row.get("balance_type", "payments") == "payments":
                sums["available" if row["available_on"] <= self.now() else "pending"][row["currency"]] += row["net"]
        parts = {part: [{"currency": c, "amount": n} for c, n in amounts.items()] for part, amounts in sums.items()}
        return {"object": "balance", "livemode": self.live, **parts}

    def _payout(self, amount: int, currency: str, fee: int = 0, **fields: Any) -> Json:
        arrival = self.now() - self.now() % DAY + DAY
        fields |= {"amount": amount, "currency": currency, "arrival_date": arrival, "status": "paid"}
        payout = self._add("payout", "po", **fields)
        payout["balance_transaction"] = self._book(payout, "payout", -amount, fee)["id"]
        return payout

    def _receive(self, intent: Json, charge: Json, amount: int, event_type: str) -> None:
        booked = self._book(charge, "charge", amount, fee=min(amount, amount * 15 // 1000 + 25))
        charge.update(status="succeeded", paid=True, captured=True, amount_captured=amount)
        charge["balance_transaction"] = booked["id"]
        intent.update(status="succeeded", amount_received=amount, amount_capturable=0)
        self.emit(event_type, charge)
        self.emit("payment_intent.succeeded", intent)

    @atomic
    def pay(self, payment: str, review: bool = False, method: str = "card") -> str:
        """Returns the charge's id. With `review`, Radar holds it for a person."""
        intent = self._in_status(payment, *OPEN)
        charge = self._charge(intent, method, "succeeded", captured=True)
        if review:
            charge["outcome"] = {"type": "manual_review", "risk_level": "elevated"}
            self.open_review(payment)
        self._receive(intent, charge, intent["amount"], "charge.succeeded")
        self._tell_session(payment, "completed", status="complete", payment_status="paid")
        return str(charge["id"])

    @atomic
    def capture(self, payment: str, amount: int | None = None) -> None:
        """The rest of a partial capture is released with no refund, as in API versions since 2025-03-31."""
        intent = self._in_status(payment, "requires_capture")
        if amount is not None and not 0 < amount <= intent["amount"]:
            raise NotAllowed(f"cannot capture {amount} of {intent['amount']}")
        self._receive(intent, self.charge_of(payment), amount or intent["amount"], "charge.captured")

    @atomic
    def cancel(self, payment: str, reason: str = "requested_by_customer") -> None:
        intent = self._in_status(payment, *OPEN, "requires_capture")
        intent.update(status="canceled", canceled_at=self.now(), cancellation_reason=reason)
        intent.update(amount_capturable=0, next_action=None)
        self.emit("payment_intent.canceled", intent)

    @atomic
    def create_session(
        self, /, amount: int = 2000, currency: str = "eur", metadata: Json | None = None, **fields: Any
    ) -> str:
        defaults = {
            "amount_subtotal": amount,
            "amount_total": amount,
            "currency": currency.lower(),
            "expires_at": self.now() + DAY,
            "metadata": {key: str(value) for key, value in (metadata or {}).items()},
            "payment_status": "unpaid",
            "status": "open",
        }
        prefix = "cs_live" if self.live else "cs_test"
        return str(self._add("checkout.session", prefix, **defaults | fields)["id"])

    @atomic
    def submit_session(
        self, session_id: str, metadata: Json | None = None, presentment: tuple[int, str] | None = None
    ) -> str:
        """The buyer presses Pay, which makes the session's payment. Go on with `pay`, `start_debit`...

        `presentment` is the amount and currency that Adaptive Pricing showed the buyer.
        """
        session = self._in_status(session_id, "open")
        shown = {}
        if presentment:
            details = {"presentment_amount": presentment[0], "presentment_currency": presentment[1].lower()}
            shown = {"presentment_details": details}
            session.update(shown, adaptive_pricing={"enabled": True})
        if not session.get("payment_intent"):
            amount, currency = session["amount_total"], session["currency"]
            session["payment_intent"] = self.create_payment(amount, currency, metadata, **shown)
            self._index(session, "payment_intent")
        return str(session["payment_intent"])

    def _tell_session(self, payment: str, what: str, **changes: str) -> None:
        for session in self.related("checkout.session", payment):
            session.update(changes)
            self.emit(f"checkout.session.{what}", session)

    @atomic
    def refund(
        self, payment: str, amount: int | None = None, pending: bool = False, metadata: Json | None = None
    ) -> str:
        """Returns the refund's id. A pending refund already counts in the charge's `amount_refunded`."""
        self._in_status(payment, "succeeded")
        charge = self.charge_of(payment)
        left = charge["amount_captured"] - charge["amount_refunded"]
        amount = left if amount is None else amount
        if not 0 < amount <= left:
            raise NotAllowed(f"cannot refund {amount} when {left} is left")
        if any(not dispute["is_charge_refundable"] for dispute in self.related("dispute", payment)):
            raise NotAllowed(f"{charge['id']} has been charged back")
        status = "pending" if pending else "succeeded"
        refund = self._add("refund", "re", **about_charge(charge, amount), status=status, metadata=metadata or {})
        refund["balance_transaction"] = self._book(refund, "refund", -amount)["id"]
        charge.update(amount_refunded=charge["amount_refunded"] + amount, refunded=amount == left)
        self.emit("refund.created", refund)
        self.emit("charge.refunded", charge)
        if charge.get("review") and self.get(charge["review"])["open"]:
            self.close_review(charge["review"], "refunded")
        return str(refund["id"])

    @atomic
    def open_review(self, payment: str) -> str:
        charge = self.charge_of(payment)
        about = {"charge": charge["id"], "payment_intent": payment}
        review = self._add("review", "prv", **about, open=True, opened_reason="rule", reason="rule")
        charge["review"] = self.get(payment)["review"] = review["id"]
        self.emit("review.opened", review)
        return str(review["id"])

    @atomic
    def close_review(self, review_id: str, reason: str) -> None:
        review = self.get(review_id)
        review.update(open=False, reason=reason, closed_reason=reason)
        self.emit("review.closed", review)


def about_charge(charge: Json, amount: int) -> Json:
    return {
        "amount": amount,
        "currency": charge["currency"],
        "charge": charge["id"],
        "payment_intent": charge["payment_intent"],
    }
