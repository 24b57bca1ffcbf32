"""How WooCommerce PayPal Payments 4.1 treats orders, faults included."""

import contextlib
from decimal import Decimal

from sidecar.demo.wire import Json
from sidecar.demo.woo import Store
from sidecar.demo.woo.open_order import OpenOrder
from sidecar.demo.woo.order import Order
from sidecar.demo.woo.shop import RefundError

from .api import PayPal
from .payments import NotAllowed, value

METHOD = "ppcp-gateway"
CHECKOUT, INTENT, CAPTURED = "_ppcp_paypal_order_id", "_ppcp_paypal_intent", "_ppcp_paypal_captured"
REFUNDS = "_ppcp_refunds"


def _undoes_another_payment(order: Order, kind: str, resource: Json) -> bool:
    """What the guard keeps from the plugin."""
    if kind in ("CAPTURE.REFUNDED", "CAPTURE.REVERSED"):
        payment = resource["links"][0]["href"].rpartition("/")[2]
    elif kind in ("CAPTURE.DENIED", "AUTHORIZATION.VOIDED"):
        payment = resource["id"]
    else:
        return False
    own = order.transaction_id
    unknown = not own or (own in order.meta.get(REFUNDS, ()) and not order.completed_by)
    is_own = payment in (own, *order.completed_by)
    return order.date_paid is not None and not (unknown or is_own or order.meta.get(INTENT) == "AUTHORIZE")


class PayPalPlugin:
    def __init__(self, store: Store, paypal: PayPal, invoice_prefix: str | None = "shop-") -> None:
        self.store, self.paypal, self.invoice_prefix = store, paypal, invoice_prefix
        self.money_moved: list[tuple[str, int]] = []  # what it asked PayPal for, and the order
        store.status_hooks.append(self._capture_on_status_change)
        store.save_hooks.append(self._keep_the_method)
        store.refund_handlers[METHOD] = self._refund
        store.plugin_routes["/wc/v3/wc_paypal/settings"] = self._settings

    def _settings(self) -> Json:
        """A prefix of None stands for a version that does not show it."""
        shown = {} if self.invoice_prefix is None else {"invoicePrefix": self.invoice_prefix}
        return {"success": True, "data": shown | {"brandName": "Example Brand"}}

    def register(self) -> str:
        """It deletes every webhook of the app first, whoever made it."""
        self.paypal.webhooks.clear()
        return self.paypal.add_webhook("https://shop.test/wp-json/paypal/v1/incoming")

    def checkout(
        self, order_id: int, intent: str = "CAPTURE", amount: Decimal | None = None, currency: str | None = None
    ) -> str:
        """Up to the moment before it asks PayPal for the money."""
        order = self.store.order(order_id)
        names = (str(order.id), (self.invoice_prefix or "WC-") + order.number)
        checkout = self.paypal.create_checkout(amount or order.total, currency or order.currency, *names, intent)
        meta = {CHECKOUT: checkout, INTENT: intent, "_ppcp_paypal_payment_mode": "sandbox"}
        self.store.edit(order_id, meta, payment_method=METHOD, payment_method_title="PayPal")
        return checkout

    def finish(self, order_id: int, checkout: str) -> None:
        """The rest of its checkout request, once PayPal has answered."""
        if self.store.order(order_id).transaction_id:
            return
        made = self.paypal.parts(checkout, "captures") or self.paypal.parts(checkout, "authorizations")
        if not made:
            return
        order, status = self.store.open(order_id), made[0]["status"]
        order.set(transaction_id=made[0]["id"])
        order.set_meta({CAPTURED: "false"} if status == "CREATED" else {})
        order.save()
        if status == "COMPLETED":
            order.payment_complete()
        elif status in ("CREATED", "PENDING", "DECLINED"):
            order.update_status("failed" if status == "DECLINED" else "on-hold")

    def buy(self, order_id: int, intent: str = "CAPTURE") -> str:
        checkout = self.checkout(order_id, intent)
        self.paypal.pay(checkout)
        self.finish(order_id, checkout)
        return checkout

    def webhook(self, *events: Json) -> None:
        """It believes `custom_id` alone: neither the amount nor the shop is checked."""
        for event in events:
            kind, resource = event["event_type"].removeprefix("PAYMENT."), event["resource"]
            custom_id = resource.get("custom_id", "")
            if not (custom_id.isdecimal() and (order := self.store.orders.get(int(custom_id)))):
                continue
            if self.store.guard and _undoes_another_payment(order, kind, resource):
                continue
            if kind == "CAPTURE.COMPLETED" and order.status in ("pending", "on-hold"):
                self.store.payment_complete(order.id)
                self.store.edit(order.id, {CAPTURED: "true"}, transaction_id=resource["id"])
            elif kind == "CAPTURE.PENDING" and order.status == "pending":
                self.store.open(order.id).update_status("on-hold")
            elif kind in ("CAPTURE.REVERSED", "CAPTURE.DENIED"):
                self.store.open(order.id).update_status("cancelled")
            elif kind in ("CAPTURE.REFUNDED", "AUTHORIZATION.VOIDED"):
                self._book(order.id, resource)

    def _book(self, order_id: int, refund: Json) -> None:
        if refund["id"] not in self.store.order(order_id).meta.get(REFUNDS, ()):
            with contextlib.suppress(RefundError):
                self.store.record_refund(order_id, value(refund), "")
                self.store.edit(order_id, transaction_id=refund["id"])
                self._note(order_id, refund["id"])

    def _note(self, order_id: int, refund_id: str) -> None:
        self.store.edit(order_id, {REFUNDS: [*self.store.order(order_id).meta.get(REFUNDS, ()), refund_id]})

    def _authorisations(self, order_id: int) -> set[str]:
        checkout = self.store.order(order_id).meta.get(CHECKOUT, "")
        return {authorisation["status"] for authorisation in self.paypal.parts(checkout, "authorizations")}

    def _refund(self, order_id: int, amount: Decimal) -> None:
        if (checkout := self.store.order(order_id).meta.get(CHECKOUT, "")) not in self.paypal.checkouts:
            raise RefundError("PayPal order ID not found in meta.")
        if "CREATED" in self._authorisations(order_id):
            self.money_moved.append(("void", order_id))
            self.paypal.void(checkout)
            self.store.open(order_id).update_status("refunded")
            return
        try:
            refund_id = self.paypal.refund(checkout, amount)
        except NotAllowed as refusal:
            raise RefundError(str(refusal)) from None
        self.money_moved.append(("refund", order_id))
        self._note(order_id, refund_id)

    def _keep_the_method(self, order: OpenOrder) -> None:
        if order.seen.meta.get(CHECKOUT) and not order.seen.payment_method.startswith("ppcp-"):
            order.set(payment_method=METHOD)

    def _capture_on_status_change(self, order_id: int, old: str, new: str) -> None:
        order = self.store.order(order_id)
        uncaptured = order.meta.get(INTENT) == "AUTHORIZE" and order.meta.get(CAPTURED) != "true"
        if not (uncaptured and order.payment_method.startswith("ppcp-") and new in ("processing", "completed")):
            return
        statuses = self._authorisations(order_id)
        if "CREATED" in statuses:
            self.money_moved.append(("capture", order_id))
            self.store.edit(order_id, transaction_id=self.paypal.capture(order.meta[CHECKOUT], order.total)["id"])
        elif "CAPTURED" not in statuses:
            self.store.open(order_id).update_status("failed")
            return
        self.store.edit(order_id, {CAPTURED: "true"})
