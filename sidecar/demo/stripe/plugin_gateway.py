"""The official Stripe plugin (10.8.3) at checkout and in wp-admin."""

import hashlib
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from .. import buyer
from ..wire import Json
from ..woo import OpenOrder, Order, RefundError, Store
from .api import Stripe
from .payments import DAY, NotAllowed

NO_DECIMALS = set("BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF".split())  # noqa: SIM905
THREE_DECIMALS = {"BHD", "JOD", "KWD", "OMR", "TND"}
CAPTURABLE = ("stripe", "stripe_affirm", "stripe_klarna", "stripe_afterpay_clearpay", "stripe_amazon_pay")
VOUCHERS = ("boleto", "multibanco", "oxxo")
CAPTURED = "_stripe_charge_captured"
INTENT = "_stripe_intent_id"
PAYMENT_LOCK = "_stripe_lock_payment"
REFUND_LOCK = "_stripe_lock_refund"
BEFORE_HOLD = "_stripe_status_before_hold"
AWAITING_ACTION = "_stripe_payment_awaiting_action"
LOCK_SECONDS = 300


def minor_units(amount: Decimal | str, currency: str) -> int:
    """The amount that the plugin asks Stripe for."""
    if currency.upper() in NO_DECIMALS:
        return int(Decimal(amount))
    if currency.upper() in THREE_DECIMALS:
        return int(Decimal(amount) * 100) * 10
    return int((Decimal(amount) * 100).to_integral_value(ROUND_HALF_UP))


def signature(order: Order) -> str:
    signed = f"{order.id}-{order.key}-{order.customer_id}-{minor_units(order.total, order.currency)}"
    return f"{order.id}:{hashlib.md5(signed.encode(), usedforsecurity=False).hexdigest()}"


class Gateway:
    def __init__(self, store: Store, stripe: Stripe) -> None:
        self.store = store
        self.stripe = stripe
        self.money_moved: list[tuple[str, int]] = []  # capture, void or refund, and the order's id
        self.saved_methods: set[int] = set()  # orders whose payment method was kept for renewals
        store.status_hooks.append(self._status_changed)
        store.keep_unpaid.append(self._keeps_unpaid)
        for method in (*CAPTURABLE, "stripe_sepa_debit", *(f"stripe_{voucher}" for voucher in VOUCHERS)):
            store.refund_handlers[method] = self._refund

    def metadata(self, order_id: int) -> Json:
        order = self.store.order(order_id)
        return {
            "customer_name": buyer.NAME,
            "customer_email": buyer.EMAIL,
            "site_url": self.store.site_url,
            "order_id": order.number,
            "order_key": order.key,
            "payment_type": "single",
            "signature": signature(order),
            "tax_amount": "0",
        }

    def checkout(
        self, order_id: int, method: str = "card", save: bool = False, lock: bool = False, **fields: Any
    ) -> str:
        """The buyer places the order. Returns a new payment, which nobody has paid yet.

        With `lock` the checkout request is still running, or died. `fields` (`amount`, `currency`,
        `metadata`...) replace what the plugin would send.
        """
        order = self.store.open(order_id, racing=False)
        asked: Json = {
            "amount": minor_units(order.seen.total, order.seen.currency),
            "currency": order.seen.currency,
            "metadata": self.metadata(order_id),
            "description": f"Example Shop - Order {order.seen.number}",
            "payment_method_types": [method],
        }
        if save:
            asked |= {"setup_future_usage": "off_session", "customer": f"cus_standIn{order_id}"}
        payment = self.stripe.create_payment(**asked | fields)
        order.set(payment_method="stripe" if method == "card" else f"stripe_{method}")
        order.set_meta({INTENT: payment, "_stripe_upe_payment_type": method})
        if lock:
            self._lock(order, PAYMENT_LOCK)
        order.save()
        return payment

    def checkout_session(self, order_id: int, presentment: tuple[int, str] | None = None) -> str:
        """Adaptive Pricing: the order holds only the session's id, and the payment returned names none."""
        order = self.store.open(order_id, racing=False)
        session = self.stripe.create_session(minor_units(order.seen.total, order.seen.currency), order.seen.currency)
        order.set(payment_method="stripe")
        order.set_meta({"_stripe_checkout_session_id": session})
        order.save()
        metadata = {"site_url": self.store.site_url, "payment_type": "single"}
        metadata["checkout_type"] = "adaptive_pricing_checkout"
        return self.stripe.submit_session(session, metadata, presentment)

    def finish(self, order_id: int) -> None:
        """The checkout request ends, or the buyer is back from a redirect: act on the payment as it is."""
        order = self.store.open(order_id)
        intent = self._intent(order.seen)
        if intent and order.seen.status not in ("processing", "completed", "on-hold"):
            order.set_meta({AWAITING_ACTION: None, INTENT: intent["id"]})
            if intent["status"] in ("requires_payment_method", "canceled"):
                order.update_status("failed" if intent.get("last_payment_error") else order.seen.status)
            elif intent["status"] != "requires_action":
                order.set_meta({"_stripe_source_id": intent["payment_method"]})
                if intent.get("setup_future_usage"):
                    order.set_meta({"_stripe_customer_id": intent.get("customer")})
                    self.saved_methods.add(order_id)
                self._process_charge(order, self.stripe.charge_of(intent["id"]))
            elif intent["payment_method_types"][0] in VOUCHERS:
                order.update_status("on-hold")
            else:
                order.set_meta({AWAITING_ACTION: "yes"})
        self._unlock(order, PAYMENT_LOCK)

    def buy(self, order_id: int) -> str:
        """An ordinary card checkout from start to end. Returns the payment."""
        payment = self.checkout(order_id, lock=True)
        self.stripe.pay(payment)
        self.finish(order_id)
        return payment

    def _intent(self, order: Order) -> Json | None:
        session = self.stripe.objects.get(order.meta.get("_stripe_checkout_session_id", ""), {})
        return self.stripe.objects.get(order.meta.get(INTENT) or session.get("payment_intent", ""))

    def _lock(self, order: OpenOrder, name: str) -> bool:
        """Like the plugin's, this looks at the order as it was read, so two requests can both succeed."""
        if int(order.seen.meta.get(name) or 0) >= self.store.now():
            return False
        order.set_meta({name: str(self.store.now() + LOCK_SECONDS)})
        order.save()
        return True

    def _unlock(self, order: OpenOrder, name: str) -> None:
        order.set_meta({name: None})
        order.save()

    def _process_charge(self, order: OpenOrder, charge: Json) -> None:
        order.set_meta({CAPTURED: "yes" if charge["captured"] else "no"})
        self._set_fees(order, charge)
        if charge["status"] == "failed":
            order.save()
        elif not charge["captured"] or charge["status"] == "pending":
            order.set(transaction_id=charge["id"])
            order.update_status("on-hold")
        elif charge["outcome"]["type"] == "manual_review":
            order.set(transaction_id=charge["id"])
            order.set_meta({BEFORE_HOLD: "default_payment_complete"})
        else:
            order.payment_complete(charge["id"])
            order.set(transaction_id=order.seen.transaction_id or charge["id"])
            self.store.add_note(order.seen.id, f"Stripe charge complete (Charge ID: {charge['id']})")
        order.save()

    def _set_fees(self, order: OpenOrder, charge: Json) -> None:
        if booked := self.stripe.objects.get(charge.get("balance_transaction") or ""):
            currency = booked["currency"].upper()
            unit = minor_units("1", currency)
            order.set_meta({f"_stripe_{name}": str(Decimal(booked[name]) / unit) for name in ("fee", "net")})
            order.set_meta({"_stripe_currency": currency})

    def _keeps_unpaid(self, order: Order) -> bool:
        waiting = order.meta.get(AWAITING_ACTION) == "yes" and order.modified > self.store.now() - DAY
        return order.payment_method.startswith("stripe") and (order.date_paid is not None or waiting)

    def _status_changed(self, order_id: int, old: str, new: str) -> None:
        order = self.store.order(order_id)
        intent = self._intent(order)
        if order.payment_method not in CAPTURABLE or not intent:
            return
        flag = order.meta.get(CAPTURED)
        if new in ("processing", "completed") and order.transaction_id and flag == "no":
            self._capture(self.store.open(order_id, racing=False), intent)
        elif new in ("cancelled", "refunded") and flag != "yes":
            with suppress(RefundError):
                self._refund(order_id, None)

    def _capture(self, order: OpenOrder, intent: Json) -> None:
        if intent["status"] == "requires_capture":
            try:
                self.stripe.capture(
                    intent["id"], minor_units(order.seen.total - order.seen.refunded, order.seen.currency)
                )
            except NotAllowed:
                order.update_status("failed")
                return
            self.money_moved.append(("capture", order.seen.id))
            self._set_fees(order, self.stripe.charge_of(intent["id"]))
        elif intent["status"] == "succeeded":
            order.set(transaction_id="")  # the plugin takes the id from a capture that it never made
        else:
            return
        order.set_meta({CAPTURED: "yes"})
        order.save()

    def _refund(self, order_id: int, amount: Decimal | None) -> None:
        order = self.store.open(order_id, racing=False)
        intent = self._intent(order.seen)
        if not order.seen.transaction_id and intent and intent.get("latest_charge"):
            charge = self.stripe.charge_of(intent["id"])
            order.set(transaction_id=charge["id"])
            order.set_meta({CAPTURED: "yes" if charge["captured"] else "no"})
            order.save()
        if intent and intent["status"] == "requires_capture":
            self.stripe.cancel(intent["id"])
            self.money_moved.append(("void", order_id))
            order.update_status("cancelled")
            raise RefundError("The authorization was voided and the order cancelled.")
        paid = self.stripe.objects.get(order.seen.transaction_id, {})
        if amount is None or paid.get("object") != "charge" or order.seen.meta.get(CAPTURED) != "yes":
            raise RefundError("An error occurred while attempting to create the refund using the gateway API.")
        self._lock(order, REFUND_LOCK)
        try:
            refund = self.stripe.refund(paid["payment_intent"], minor_units(amount, order.seen.currency))
            self.money_moved.append(("refund", order_id))
            order.set_meta({"_stripe_refund_id": refund})
        except NotAllowed as refusal:
            raise RefundError(f"There was a problem initiating a refund: {refusal}") from None
        finally:
            self._unlock(order, REFUND_LOCK)
