"""The demo's Stripe, with what only tests do: failed and delayed payments, sessions, disputes and other keys."""

from typing import Unpack

from sidecar.demo import stripe as demo
from sidecar.demo.standin import Fault, Scope
from sidecar.demo.stripe.api import error
from sidecar.demo.stripe.payments import DAY, OPEN, about_charge, atomic
from sidecar.demo.stripe.shapes import CARD
from sidecar.demo.wire import Json, Reply


class Stripe(demo.Stripe):
    @atomic
    def update_metadata(self, payment: str, metadata: Json) -> None:
        """Like Stripe, this makes no event."""
        intent = self.get(payment)
        intent["metadata"] = intent["metadata"] | {key: str(value) for key, value in metadata.items()}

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
    def authorise(self, payment: str, days: float = 7, method: str = "card") -> str:
        intent = self._in_status(payment, *OPEN)
        charge = self._charge(intent, method, "succeeded", captured=False)
        if method == "card":  # no other charge says when it lapses
            card = CARD | {"capture_before": self.now() + int(days * DAY)}
            charge["payment_method_details"] = {"type": "card", "card": card}
        intent.update(status="requires_capture", capture_method="manual", amount_capturable=intent["amount"])
        self.emit("charge.succeeded", charge)
        self.emit("payment_intent.amount_capturable_updated", intent)
        self._tell_session(payment, "completed", status="complete")
        return str(charge["id"])

    @atomic
    def lapse(self, payment: str) -> None:
        """Nobody captured the authorisation in time."""
        self._in_status(payment, "requires_capture")
        self.emit("charge.expired", self.charge_of(payment))
        self.cancel(payment, "automatic")

    @atomic
    def expire_session(self, session_id: str) -> None:
        session = self._in_status(session_id, "open")
        if session.get("payment_intent"):
            self.cancel(session["payment_intent"], "automatic")
        session["status"] = "expired"
        self.emit("checkout.session.expired", session)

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
    def open_dispute(
        self, payment: str, amount: int | None = None, inquiry: bool = False, reason: str = "product_not_received"
    ) -> str:
        """Returns the dispute's id. An inquiry withdraws no money."""
        self._in_status(payment, "succeeded")
        charge = self.charge_of(payment)
        charge["disputed"] = True
        dispute = self._add(
            "dispute",
            "du",
            **about_charge(charge, amount or charge["amount_captured"]),
            status="warning_needs_response" if inquiry else "needs_response",
            reason=reason,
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
    def prevent_dispute(self, payment: str, case_type: str, amount: int | None = None, refund: bool = False) -> None:
        """A "block" takes nothing. A "resolution" withdraws the money itself, or has a `refund` do it."""
        charge = self.charge_of(payment)
        amount = amount or charge["amount_captured"]
        if refund:
            self.refund(payment, amount)
        details = {"type": "card", "card": {"case_type": case_type}}
        fields = {"status": "prevented", "is_charge_refundable": True, "payment_method_details": details}
        dispute = self._add("dispute", "du", **about_charge(charge, amount), **fields, balance_transactions=[])
        if case_type == "resolution" and not refund:
            dispute["balance_transactions"] = [self._book(dispute, "adjustment", -amount)]
        self.emit("charge.dispute.created", dispute)

    @atomic
    def warn_of_fraud(self, payment: str) -> None:
        about = {"charge": self.charge_of(payment)["id"], "payment_intent": payment}
        warning = self._add("radar.early_fraud_warning", "issfr", **about, actionable=True, fraud_type="misc")
        self.emit("radar.early_fraud_warning.created", warning)

    @atomic
    def answer_dispute(self, dispute_id: str) -> None:
        dispute = self._in_status(dispute_id, "needs_response", "warning_needs_response")
        dispute["status"] = dispute["status"].replace("needs_response", "under_review")
        self.emit("charge.dispute.updated", dispute)

    @atomic
    def escalate_inquiry(self, dispute_id: str) -> None:
        dispute = self._in_status(dispute_id, "warning_needs_response", "warning_under_review")
        dispute |= {"status": "needs_response", "is_charge_refundable": False}
        dispute["balance_transactions"] = [self._book(dispute, "adjustment", -dispute["amount"], 2000)]
        self.emit("charge.dispute.funds_withdrawn", dispute)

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
    def approve_review(self, payment: str) -> None:
        self.close_review(self.charge_of(payment)["review"], "approved")

    @atomic
    def pay_out_by_hand(self, amount: int, currency: str = "eur", fee: int = 0) -> str:
        return str(self._payout(amount, currency, fee, automatic=False, reconciliation_status="not_applicable")["id"])

    @atomic
    def fail_payout(self, payout_id: str) -> None:
        payout = self._in_status(payout_id, "paid")
        payout["status"] = "failed"
        payout["failure_balance_transaction"] = self._book(payout, "payout_failure", payout["amount"])["id"]

    @atomic
    def charge_fee(self, amount: int, currency: str = "eur") -> None:
        """One that is for no payment, such as Radar's."""
        self._book({"id": None, "currency": currency}, "stripe_fee", -amount)

    def add_key(self, key: str, denied: tuple[str, ...] = ()) -> None:
        """`denied` names what it may not use, such as "disputes", "account" or "webhook_endpoints:write"."""
        self.keys[key] = denied

    def revoke_key(self, key: str | None = None) -> None:
        del self.keys[key or self.api_key]

    def throttle(self, **scope: Unpack[Scope]) -> Fault:
        reply = Reply.of(error(429, "Request rate limit exceeded.", code="rate_limit").data)
        return self.fail(429, reply.body, reply.headers | {"Stripe-Rate-Limited-Reason": "global-rate"}, **scope)

    @property
    def endpoints(self) -> list[Json]:
        return [self.get(entry[2]) for entry in self._indexes["webhook_endpoint",]]
