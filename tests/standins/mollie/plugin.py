"""How Mollie Payments for WooCommerce 8.1 treats orders, faults included."""

import contextlib
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from sidecar.demo.woo.shop import RefundError

from .books import NotAllowed, value

METHODS = "mollie_wc_gateway_"
PAYMENT, ORDER, CAPTURE = "_mollie_payment_id", "_mollie_order_id", "_mollie_payment_status"
PROCESSED, AUTHORISED = "_mollie_paid_and_processed", "_mollie_authorized"
WEBHOOK_SECRET = "thePluginsOwnWebhookSecret"


def addresses(home, order_id, key):
    """Where the buyer returns, which loses its port, and where Mollie tells the plugin."""
    parts = urlsplit(home)
    page = f"{parts.scheme}://{parts.hostname}{parts.path}/checkout/order-received/{order_id}"
    return {
        "redirectUrl": f"{page}?key={key}&order_id={order_id}&filter_flag=onMollieReturn",
        "webhookUrl": f"{home}/wp-json/mollie/v1/webhook?mollie_webhook_secret={WEBHOOK_SECRET}",
    }


class MolliePlugin:
    def __init__(self, store, mollie):
        self.store, self.mollie = store, mollie
        self.later_capture = False  # cards are only authorised
        self.capture_or_void = False  # a move from on-hold captures or voids
        self.money_moved = []  # what it asked Mollie for and got, and the order
        self._in_webhook = False
        store.status_hooks.append(self._status_changed)
        store.record_refund = partial(self._record_and_void, store.record_refund)
        for name in ("ideal", "creditcard", "klarna", "banktransfer"):
            store.refund_handlers[METHODS + name] = self._refund

    def checkout(self, order_id, method="ideal", amount=None, currency=None, orders_api=True, chosen=True):
        """Up to the buyer's leaving for Mollie. Unless `chosen`, Mollie does not know the method yet."""
        order, mollie = self.store.order(order_id), self.mollie
        fields = addresses(self.store.home, order.id, order.key) | {"metadata": {"order_id": order.id}}
        fields |= {"method": method} if chosen else {}
        if method == "creditcard" and self.later_capture:
            fields["captureMode"], orders_api = "manual", False
        create = mollie.create_order if orders_api else mollie.create_payment
        payment_id = create(amount or order.total, currency or order.currency, **fields)
        named = mollie.payments[payment_id].get("orderId", payment_id)
        meta = {PAYMENT: payment_id, ORDER: named, "_mollie_payment_mode": mollie.mode}
        title = {"payment_method_title": method}
        self.store.edit(order_id, meta, payment_method=METHODS + method, transaction_id=named, **title)
        if chosen:
            self.hold_for_transfer(order_id, payment_id)
        return payment_id

    def hold_for_transfer(self, order_id, payment_id):
        payment, order = self.mollie.payments[payment_id], self.store.order(order_id)
        waiting = (payment["method"], payment["status"]) == ("banktransfer", "open")
        if waiting and order.meta.get(PAYMENT) == payment_id and order.status in ("pending", "failed"):
            self.store.open(order_id).update_status("on-hold")

    def buy(self, order_id, **how):
        self.mollie.pay(payment_id := self.checkout(order_id, **how))
        self.webhook(payment_id)
        return payment_id

    def _current(self, name):
        """The payment behind an id that an order holds."""
        order = self.mollie.orders.get(name)
        return self.mollie.payments.get(order["payments"][-1] if order else name)

    def webhook(self, payment_id):
        """Mollie posts only an id. The plugin compares no amounts."""
        payment = self.mollie.payments[payment_id]
        query = dict(parse_qsl(urlsplit(payment.get("redirectUrl", "")).query))
        order = self.store.orders.get(int(query.get("order_id", 0)))
        if not (order and order.key == query["key"] and order.payment_method.startswith(METHODS)):
            return
        name = payment.get("orderId", payment_id)
        if name in (order.transaction_id, order.meta.get(ORDER)):
            name = order.transaction_id or name
        if not (payment := self._current(name)):
            return
        self._in_webhook = True
        try:
            if self._needs_payment(order):
                self._follow_status(order, payment, name)
            else:
                self._follow_refunds(order, payment["id"])
        finally:
            self._in_webhook = False

    def _needs_payment(self, order):
        waits = order.status == "on-hold" and order.payment_method == f"{METHODS}banktransfer"
        unpaid = order.status in ("pending", "failed") or not order.meta.get(PROCESSED)
        return unpaid or waits or order.meta.get(AUTHORISED) == "1"

    def _follow_status(self, order, payment, name):
        status, store = payment["status"], self.store
        manual = self.later_capture and order.payment_method == f"{METHODS}creditcard"
        is_unpaid_attempt = order.meta.get(ORDER) == name and not order.meta.get(PROCESSED)
        if status == "paid" and not self.mollie.charged_back(payment["id"]):
            store.payment_complete(order.id, name)
            store.edit(order.id, {PROCESSED: "1"} | ({CAPTURE: "captured"} if CAPTURE in order.meta else {}))
            if placed := self.mollie.orders.get(name):
                payment.update(webhookUrl=placed["webhookUrl"], metadata={"order_id": order.id})
        elif status == "authorized" and order.meta.get(AUTHORISED) != "1":
            store.payment_complete(order.id, name)
            store.edit(order.id, {PROCESSED: "1", AUTHORISED: "1"})
            if manual:
                store.edit(order.id, {CAPTURE: "authorized"}, status="on-hold")
        elif status == "failed" and name == payment["id"]:  # an order at Mollie stays open for another attempt
            store.open(order.id).update_status("failed")
        elif status == "canceled" and order.status not in ("completed", "refunded", "cancelled"):
            store.open(order.id).update_status("pending")
        elif status == "expired" and order.status in ("pending", "failed") and is_unpaid_attempt:
            store.open(order.id).update_status("cancelled")

    def _follow_refunds(self, order, payment_id):
        """A part refund gets only a note. It does not ask whether this payment is the one that paid the order."""
        mollie = self.mollie
        if self._is_new(order, payment_id, "refund") and mollie.refunded(payment_id) == value(
            mollie.payments[payment_id]
        ):
            self.store.open(order.id).update_status("refunded")
        if self._is_new(order, payment_id, "chargeback"):
            self.store.open(order.id).update_status("on-hold")

    def _is_new(self, order, payment_id, kind):
        key, ids = f"_mollie_processed_{kind}_ids", [part["id"] for part in self.mollie.parts[payment_id][f"{kind}s"]]
        noted = order.meta.get(key, [])
        if set(ids) == set(noted) or not ids:
            return False
        self.store.edit(order.id, {key: list(dict.fromkeys((*noted, *ids)))})
        return True

    def _ask(self, what, order, step, *arguments):
        with contextlib.suppress(NotAllowed):
            step(*arguments)
            self.money_moved.append((what, order.id))

    def _status_changed(self, order_id, old, new):
        order, mollie = self.store.order(order_id), self.mollie
        named, noted = self._current(order.meta.get(ORDER)), order.meta.get(PAYMENT)
        if not (order.payment_method.startswith(METHODS) and named and noted in mollie.payments):
            return
        if new == "completed" and order.meta.get(CAPTURE) != "authorized":
            self._ask("capture", order, mollie.capture, named["id"])
        if new == "cancelled" and named["status"] == "authorized":
            self._ask("void", order, mollie.end, named["id"], "canceled")
        if self.capture_or_void and old == "on-hold" and not self._in_webhook:
            if new in ("processing", "completed"):
                self._ask("capture", order, mollie.capture, noted, order.total)
            elif new == "cancelled" and mollie.payments[noted].get("isCancelable"):
                self._ask("void", order, mollie.end, noted, "canceled")

    def _record_and_void(self, record_refund, order_id, *arguments, **options):
        """Any refund record voids a card that it takes for uncaptured."""
        record, order = record_refund(order_id, *arguments, **options), self.store.order(order_id)
        manual = self.later_capture and order.payment_method == f"{METHODS}creditcard"
        if manual and order.meta.get(CAPTURE) == "authorized":
            self._ask("void", order, self.mollie.end, order.meta[PAYMENT], "canceled")
        return record

    def _refund(self, order_id, amount):
        order = self.store.order(order_id)
        if not (payment := self.mollie.payments.get(order.meta.get(PAYMENT))):
            raise RefundError("Could not find active Mollie payment.")
        if payment["status"] == "authorized":
            return  # and it sends nothing
        try:
            self.mollie.refund(payment["id"], amount)
        except NotAllowed as refusal:
            raise RefundError(str(refusal)) from None
        self.money_moved.append(("refund", order_id))
