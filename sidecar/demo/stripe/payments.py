"""The life cycles of payments. Amounts are in minor units, and `payment` is a payment intent's id."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from ..wire import Json
from .records import Records
from .shapes import CARD

DAY = 86_400
OPEN = ("requires_payment_method", "requires_action")
CARD_DETAILS = {"type": "card", "card": CARD}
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

    @atomic
    def update_metadata(self, payment: str, metadata: Json) -> None:
        """Like Stripe, this makes no event."""
        intent = self.get(payment)
        intent["metadata"] = intent["metadata"] | {key: str(value) for key, value in metadata.items()}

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
        return self._add(
            "balance_transaction",
            "txn",
            source=source["id"],
            type=kind,
            reporting_category="dispute" if kind == "adjustment" else kind,
            amount=amount,
            currency=source["currency"],
            fee=fee,
            net=amount - fee,
            status="pending",
            available_on=self.now() + 3 * DAY,
        )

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
    def decline(self, payment: str, code: str = "card_declined") -> None:
        intent = self._in_status(payment, *OPEN)
        self._fail(intent, self._charge(intent, "card", "failed", captured=False), code, "card")

    def _fail(self, intent: Json, charge: Json | None, code: str, method: str) -> None:
        problem = {
            "type": "card_error" if method == "card" else "invalid_request_error",
            "code": code,
            "message": "The payment failed.",
            "payment_method": {
                "id": intent.get("payment_method"),
                "object": "payment_method",
                "type": method,
            },
        }
        if charge:
            charge.update(status="failed", paid=False, failure_code=code, failure_message=problem["message"])
            problem["charge"] = charge["id"]
            self.emit("charge.failed", charge)
        intent.update(status=OPEN[0], last_payment_error=problem, payment_method=None, next_action=None)
        self.emit("payment_intent.payment_failed", intent)

    @atomic
    def require_3ds(self, payment: str) -> None:
        """Go on with `pay`, `authorise` or `fail_payment`."""
        self._await_buyer(payment, "card", {"type": "use_stripe_sdk", "use_stripe_sdk": {}})

    @atomic
    def issue_voucher(self, payment: str, method: str = "multibanco") -> None:
        """Go on with `succeed` or `fail_payment`. There is no charge until the buyer pays."""
        action = f"{method}_display_details"
        self._await_buyer(payment, method, {"type": action, action: {"expires_at": self.now() + 7 * DAY}})
        self._tell_session(payment, "completed", status="complete")

    def _await_buyer(self, payment: str, method: str, action: Json) -> None:
        intent = self._in_status(payment, *OPEN)
        intent.update(status="requires_action", next_action=action, payment_method_types=[method])
        intent.update(payment_method="pm_" + payment[3:], last_payment_error=None)
        self.emit("payment_intent.requires_action", intent)

    @atomic
    def start_debit(self, payment: str, method: str = "sepa_debit") -> str:
        """Go on with `succeed` or `fail_payment`. A pending debit's charge already says `captured`."""
        intent = self._in_status(payment, *OPEN)
        charge = self._charge(intent, method, "pending", captured=True)
        intent["status"] = "processing"
        self.emit("charge.pending", charge)
        self.emit("payment_intent.processing", intent)
        self._tell_session(payment, "completed", status="complete")
        return str(charge["id"])

    @atomic
    def succeed(self, payment: str) -> str:
        """The bank debit or the voucher is paid."""
        intent = self._in_status(payment, "processing", "requires_action")
        if intent["status"] == "requires_action":
            self._charge(intent, intent["payment_method_types"][0], "succeeded", captured=True)
        self._receive(intent, self.charge_of(payment), intent["amount"], "charge.succeeded")
        self._tell_session(payment, "async_payment_succeeded", payment_status="paid")
        return str(intent["latest_charge"])

    @atomic
    def fail_payment(self, payment: str) -> None:
        """The bank debit bounces, the voucher expires or 3-D Secure is failed."""
        intent = self._in_status(payment, "processing", "requires_action")
        method = intent["payment_method_types"][0]
        if intent["status"] == "processing":
            self._fail(intent, self.charge_of(payment), "insufficient_funds", method)
        elif method == "card":
            return self._fail(intent, None, "payment_intent_authentication_failure", method)
        else:
            self._fail(intent, None, "payment_intent_payment_attempt_expired", method)
        return self._tell_session(payment, "async_payment_failed")

    @atomic
    def authorise(self, payment: str, days: float = 7) -> str:
        intent = self._in_status(payment, *OPEN)
        charge = self._charge(intent, "card", "succeeded", captured=False)
        card = CARD | {"capture_before": self.now() + int(days * DAY)}
        charge["payment_method_details"] = {"type": "card", "card": card}
        intent.update(status="requires_capture", capture_method="manual", amount_capturable=intent["amount"])
        self.emit("charge.succeeded", charge)
        self.emit("payment_intent.amount_capturable_updated", intent)
        self._tell_session(payment, "completed", status="complete")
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
    def lapse(self, payment: str) -> None:
        """Nobody captured the authorisation in time."""
        self._in_status(payment, "requires_capture")
        self.emit("charge.expired", self.charge_of(payment))
        self.cancel(payment, "automatic")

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

    @atomic
    def expire_session(self, session_id: str) -> None:
        session = self._in_status(session_id, "open")
        if session.get("payment_intent"):
            self.cancel(session["payment_intent"], "automatic")
        session["status"] = "expired"
        self.emit("checkout.session.expired", session)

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
        refund = self._add("refund", "re", **_about(charge, amount), status=status, metadata=metadata or {})
        refund["balance_transaction"] = self._book(refund, "refund", -amount)["id"]
        charge.update(amount_refunded=charge["amount_refunded"] + amount, refunded=amount == left)
        self.emit("refund.created", refund)
        self.emit("charge.refunded", charge)
        if charge.get("review") and self.get(charge["review"])["open"]:
            self.close_review(charge["review"], "refunded")
        return str(refund["id"])

    @atomic
    def succeed_refund(self, refund_id: str) -> None:
        refund = self._in_status(refund_id, "pending")
        refund["status"] = "succeeded"
        self.emit("refund.updated", refund)
        self.emit("charge.refund.updated", refund)

    @atomic
    def fail_refund(self, refund_id: str, reason: str = "expired_or_canceled_card") -> None:
        """Even a refund that succeeded can come back."""
        refund = self._in_status(refund_id, "pending", "succeeded")
        returned = self._book(refund, "refund_failure", refund["amount"])
        refund.update(status="failed", failure_reason=reason, failure_balance_transaction=returned["id"])
        charge = self.get(refund["charge"])
        charge.update(amount_refunded=charge["amount_refunded"] - refund["amount"], refunded=False)
        for event_type in ("refund.updated", "refund.failed", "charge.refund.updated"):
            self.emit(event_type, refund)

    @atomic
    def open_dispute(self, payment: str, amount: int | None = None, inquiry: bool = False) -> str:
        """Returns the dispute's id. An inquiry withdraws no money."""
        self._in_status(payment, "succeeded")
        charge = self.charge_of(payment)
        charge["disputed"] = True
        dispute = self._add(
            "dispute",
            "du",
            **_about(charge, amount or charge["amount_captured"]),
            status="warning_needs_response" if inquiry else "needs_response",
            reason="product_not_received",
            is_charge_refundable=inquiry,
            evidence_details={"due_by": self.now() + 14 * DAY, "has_evidence": False, "past_due": False},
            balance_transactions=[],
        )
        if not inquiry:
            dispute["balance_transactions"] = [self._book(dispute, "adjustment", -dispute["amount"], 2000)]
        self.emit("charge.dispute.created", dispute)
        if not inquiry:
            self.emit("charge.dispute.funds_withdrawn", dispute)
        return str(dispute["id"])

    @atomic
    def answer_dispute(self, dispute_id: str) -> None:
        dispute = self._in_status(dispute_id, "needs_response", "warning_needs_response")
        dispute["status"] = dispute["status"].replace("needs_response", "under_review")
        self.emit("charge.dispute.updated", dispute)

    @atomic
    def win_dispute(self, dispute_id: str) -> None:
        dispute = self.get(dispute_id)
        dispute["is_charge_refundable"] = True
        if dispute["status"].startswith("warning_"):
            self._close_dispute(dispute, "warning_closed", 0)
        else:
            self._close_dispute(dispute, "won", dispute["amount"])

    @atomic
    def lose_dispute(self, dispute_id: str, amount: int | None = None) -> None:
        """Lose `amount` of it, by default all. The rest comes back as a second balance transaction."""
        dispute = self._in_status(dispute_id, "needs_response", "under_review")
        self._close_dispute(dispute, "lost", 0 if amount is None else dispute["amount"] - amount)

    def _close_dispute(self, dispute: Json, status: str, returned: int) -> None:
        dispute["status"] = status
        if returned:
            booked = self._book(dispute, "adjustment", returned)
            dispute["balance_transactions"] = [*dispute["balance_transactions"], booked]
            self.emit("charge.dispute.funds_reinstated", dispute)
        self.emit("charge.dispute.closed", dispute)

    @atomic
    def open_review(self, payment: str) -> str:
        charge = self.charge_of(payment)
        about = {"charge": charge["id"], "payment_intent": payment}
        review = self._add("review", "prv", **about, open=True, opened_reason="rule", reason="rule")
        charge["review"] = self.get(payment)["review"] = review["id"]
        self.emit("review.opened", review)
        return str(review["id"])

    @atomic
    def approve_review(self, payment: str) -> None:
        self.close_review(self.charge_of(payment)["review"], "approved")

    @atomic
    def close_review(self, review_id: str, reason: str) -> None:
        review = self.get(review_id)
        review.update(open=False, reason=reason, closed_reason=reason)
        self.emit("review.closed", review)


def _about(charge: Json, amount: int) -> Json:
    return {
        "amount": amount,
        "currency": charge["currency"],
        "charge": charge["id"],
        "payment_intent": charge["payment_intent"],
    }
