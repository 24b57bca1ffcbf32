"""The official Stripe plugin's webhook handler, faults included."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from sidecar.demo.stripe.plugin_gateway import (
    BEFORE_HOLD,
    CAPTURABLE,
    CAPTURED,
    INTENT,
    NO_DECIMALS,
    PAYMENT_LOCK,
    REFUND_LOCK,
    VOUCHERS,
    Gateway,
    minor_units,
    signature,
)
from sidecar.demo.wire import Json
from sidecar.demo.woo import OpenOrder, Order, RefundError, Store
from sidecar.demo.woo.open_order import COMPLETABLE

from .account import Stripe

FINAL = "_stripe_status_final"
REFUND_ID = "_stripe_refund_id"
BEFORE_REFUND = "_stripe_status_before_refund"
DELAY = 120


class StripePlugin(Gateway):
    """Nothing reaches it by itself: hand it events with `webhook`, and call `run_jobs` as time passes."""

    def __init__(self, store: Store, stripe: Stripe) -> None:
        super().__init__(store, stripe)
        self.jobs: deque[tuple[float, Callable[[], object]]] = deque()

    def webhook(self, *events: Json) -> None:
        """It keeps no record of event ids, and checks neither the site nor the amount."""
        for event in events:
            event_type, subject = event["type"], event["data"]["object"]
            if subject["object"] == "payment_intent":
                self._on_intent(event_type.removeprefix("payment_intent."), subject)
            elif event_type in HANDLERS and (order := self._order_of(event_type, subject)):
                HANDLERS[event_type](self, self.store.open(order.id), subject)

    def run_jobs(self) -> None:
        """Run the deferred work that is due, as Action Scheduler would."""
        while self.jobs and self.jobs[0][0] <= self.store.clock():
            self.jobs.popleft()[1]()

    def _later(self, job: Callable[[], object]) -> None:
        self.jobs.append((self.store.clock() + DELAY, job))

    def _order_of(self, event_type: str, subject: Json) -> Order | None:
        order = self.store.order_holding(subject.get("charge") or subject["id"])
        if not order and event_type.startswith(("charge.refunded", "review.")):
            return self.store.order_holding(subject["payment_intent"])
        return order

    def _order_of_intent(self, intent: Json) -> Order | None:
        metadata = intent["metadata"]
        signed = metadata.get("signature", "").partition(":")[0]
        if order := self.store.orders.get(int(signed) if signed.isdecimal() else 0):
            held = order.meta.get(INTENT)
            if held == intent["id"] or (not held and signature(order) == metadata["signature"]):
                return order
        if "order_id" in metadata:  # an order number, taken for an id
            return self.store.orders.get(int(metadata["order_id"]) if metadata["order_id"].isdecimal() else 0)
        return self.store.order_holding(intent["id"])

    def _on_intent(self, what: str, intent: Json) -> None:
        found = self._order_of_intent(intent)
        if what in ("created", "canceled") or not found:
            return
        order = self.store.open(found.id)
        voucher = order.seen.meta.get("_stripe_upe_payment_type") in VOUCHERS
        waiting = ("pending", "failed", "on-hold") if voucher else ("pending", "failed")
        if order.seen.status not in waiting or not self._lock(order, PAYMENT_LOCK):
            return
        if what == "processing":
            order.set(transaction_id=intent["latest_charge"])
            order.update_status("on-hold")
        elif what == "requires_action":
            order.update_status("on-hold" if voucher else order.seen.status)
        elif what == "payment_failed":
            self._set_status_unless_final(order, "failed")
            if voucher:
                order.reduce_stock(False)
        elif voucher:
            self._process_charge(order, self.stripe.get(intent["latest_charge"]))
        else:
            self._later(lambda: self._complete_deferred(found.id, intent["id"]))
        self._unlock(order, PAYMENT_LOCK)

    def _complete_deferred(self, order_id: int, payment: str) -> None:
        if order_id in self.store.orders:
            order = self.store.open(order_id)
            if order.seen.status in ("pending", "failed") and order.seen.meta.get(INTENT) == payment:
                self._process_charge(order, self.stripe.charge_of(payment))

    def _set_status_unless_final(self, order: OpenOrder, status: str) -> None:
        order.update_status(order.seen.status if order.seen.meta.get(FINAL) else status)

    def _session_paid(self, order: OpenOrder, session: Json) -> None:
        payment = session["payment_intent"]
        if order.seen.status in ("pending", "failed") and self._lock(order, PAYMENT_LOCK):
            order.set_meta({INTENT: payment})
            if self.stripe.get(payment).get("latest_charge"):
                self._process_charge(order, self.stripe.charge_of(payment))
            metadata = self.metadata(order.seen.id)
            self._later(lambda: self.stripe.update_metadata(payment, metadata))
            self._unlock(order, PAYMENT_LOCK)

    def _session_failed(self, order: OpenOrder, session: Json) -> None:
        if self._lock(order, PAYMENT_LOCK):
            if order.seen.status not in ("processing", "completed"):
                self._set_status_unless_final(order, "failed")
            self._unlock(order, PAYMENT_LOCK)

    def _charge_succeeded(self, order: OpenOrder, charge: Json) -> None:
        delayed = charge["payment_method_details"]["type"] != "card"
        if delayed and order.seen.status == "on-hold" and charge["captured"]:
            self._set_fees(order, charge)
            if charge["outcome"]["type"] != "manual_review":
                order.payment_complete(charge["id"])
            order.save()

    def _charge_failed(self, order: OpenOrder, charge: Json) -> None:
        self._set_status_unless_final(order, "failed")

    def _charge_captured(self, order: OpenOrder, charge: Json) -> None:
        if order.seen.payment_method in CAPTURABLE and order.seen.meta.get(CAPTURED) != "yes":
            order.set_meta({CAPTURED: "yes"})
            self._set_fees(order, charge)
            if charge["amount_refunded"]:
                kept = charge["amount"] - charge["amount_refunded"]
                order.set(total=Decimal(kept) / minor_units("1", charge["currency"]))
            else:
                order.payment_complete(charge["id"])
            order.save()

    def _charge_refunded(self, order: OpenOrder, charge: Json) -> None:
        seen = order.seen
        if not seen.payment_method.startswith("stripe"):
            return
        if not seen.transaction_id:
            order.set(transaction_id=charge["id"])
            order.set_meta({CAPTURED: "yes" if charge["captured"] else "no"})
        if seen.meta.get(CAPTURED) != "yes":
            order.update_status("cancelled")
            return
        # It books one refund, and compares it with the one id that the order remembers.
        carried = charge["refunds"]["data"] if "refunds" in charge else []
        refund = carried[0] if carried else self.stripe.related("refund", charge["payment_intent"])[-1]
        if not self._lock(order, REFUND_LOCK) or refund["id"] == seen.meta.get(REFUND_ID):
            return  # a duplicate leaves the lock held
        amount = Decimal(refund["amount"]) / (1 if seen.currency in NO_DECIMALS else 100)
        with suppress(RefundError):
            self.store.record_refund(seen.id, amount, "Refunded via Stripe Dashboard")
        order.set_meta({REFUND_ID: refund["id"], BEFORE_REFUND: seen.status})
        self._unlock(order, REFUND_LOCK)

    def _refund_updated(self, order: OpenOrder, refund: Json) -> None:
        seen = order.seen
        if refund["status"] == "failed" and seen.meta.get(REFUND_ID) == refund["id"] and seen.refunds:
            self.store.delete_refund(seen.id, seen.refunds[-1].id)
            order.set_meta({"_stripe_refund_status": "failed"})
            before = seen.meta.get(BEFORE_REFUND)
            order.update_status(before if before in COMPLETABLE else order.paid_status)

    def _hold(self, order: OpenOrder, subject: Json) -> None:
        order.set_meta({BEFORE_HOLD: order.seen.status})
        spared = subject["object"] == "dispute" and order.seen.status == "cancelled"
        self._set_status_unless_final(order, "cancelled" if spared else "on-hold")

    def _status_before_hold(self, order: OpenOrder) -> str:
        before = order.seen.meta.get(BEFORE_HOLD, "default_payment_complete")
        return order.paid_status if before == "default_payment_complete" else str(before)

    def _dispute_closed(self, order: OpenOrder, dispute: Json) -> None:
        order.set_meta({FINAL: "1"})
        order.muted_emails = ("customer_processing_order",)
        order.update_status("failed" if dispute["status"] == "lost" else self._status_before_hold(order))

    def _review_closed(self, order: OpenOrder, review: Json) -> None:
        held = order.seen.status == "on-hold" and order.seen.meta.get(CAPTURED) == "yes"
        if held and review["closed_reason"] == "approved":
            before = self._status_before_hold(order)
            self._set_status_unless_final(order, order.paid_status if before in COMPLETABLE else before)


HANDLERS: dict[str, Callable[[StripePlugin, OpenOrder, Json], None]] = {
    "checkout.session.completed": StripePlugin._session_paid,
    "checkout.session.async_payment_succeeded": StripePlugin._session_paid,
    "checkout.session.expired": StripePlugin._session_failed,
    "checkout.session.async_payment_failed": StripePlugin._session_failed,
    "charge.succeeded": StripePlugin._charge_succeeded,
    "charge.failed": StripePlugin._charge_failed,
    "charge.expired": StripePlugin._charge_failed,
    "charge.captured": StripePlugin._charge_captured,
    "charge.refunded": StripePlugin._charge_refunded,
    "charge.refund.updated": StripePlugin._refund_updated,
    "charge.dispute.created": StripePlugin._hold,
    "charge.dispute.closed": StripePlugin._dispute_closed,
    "review.opened": StripePlugin._hold,
    "review.closed": StripePlugin._review_closed,
}
