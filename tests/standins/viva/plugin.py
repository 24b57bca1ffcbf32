"""Viva.com Smart Checkout for WooCommerce 1.1.0. Only its webhook completes an order, and only a pending one."""

from decimal import ROUND_HALF_UP, Decimal

from sidecar.demo.wire import Json, Reply, Request
from sidecar.demo.woo import Store
from sidecar.demo.woo.guard import may_relay
from sidecar.demo.woo.shop import RefundError

from .api import Viva
from .books import CREATED, PREAUTH, Checkout, Event, NotAllowed, Transaction

METHOD = "vivacom_smart"
ROUTE = "/wc_vivacom_smart/v1/payments_methods_endpoint"


class VivaPlugin:
    demo = False

    def __init__(self, store: Store, viva: Viva, order_status: str = "completed", source: str = "WC-0101") -> None:
        self.store, self.viva, self.order_status, self.source = store, viva, order_status, source
        self.money_moved: list[Transaction] = []
        # Its private tables, which the REST API does not show.
        self._orders: dict[Checkout, int] = {}
        self._recorded: dict[int, Transaction] = {}
        store.refund_handlers[METHOD] = self._refund
        store.public_routes[ROUTE] = self._posted
        store.plugin_routes[f"/wc/v3/payment_gateways/{METHOD}"] = self._settings

    def _settings(self) -> Json:
        values = {"test_mode": "yes", "demo_source_code": self.source} if self.demo else {"source_code": self.source}
        return {"enabled": True, "settings": {name: {"value": value} for name, value in values.items()}}

    def checkout(
        self, order_id: int, amount: Decimal | None = None, currency: str | None = None, preauth: bool = False
    ) -> Checkout:
        """A second call is a second tab that loads before the first has saved its order code."""
        order = self.store.order(order_id)
        self.store.edit(order_id, payment_method=METHOD)
        amount = (amount or order.total).quantize(Decimal("0.01"), ROUND_HALF_UP)
        reference = f"WooCommerce - {order.number}"
        checkout = self.viva.create_checkout(amount, currency or order.currency, reference, self.source, preauth)
        self._orders[checkout] = order_id
        self.store.order(order_id).checkouts += (f"viva:{checkout.code}",)
        return checkout

    def webhook(self, *events: Event) -> None:
        for event in events:
            if event.type == CREATED:
                self.hear_of(event.transaction)

    def _posted(self, request: Request) -> Reply:
        """Anyone may post. It answers 200 whether or not it acts, and 400 if Viva has no such transaction."""
        event = request.json()
        if not (self.store.guard and "sidecar_expects" in event):
            return self._handle(event)
        order_id = self._orders.get(self.viva.checkouts.get(int(event["EventData"]["OrderCode"])), 0)
        if not may_relay(self.store.orders.get(order_id), event):
            return Reply.of({"status_message": "Success"})
        with self.store.guarded(order_id, event):
            return self._handle(event)

    def _handle(self, event: Json) -> Reply:
        data = event["EventData"]
        if not (transaction := self.viva.transactions.get(data["TransactionId"])):
            return Reply.of({"status_message": "Success"}, 400)
        told = (event["EventTypeId"], int(data["OrderCode"]), data["TransactionTypeId"])
        if told == (CREATED, transaction.code, transaction.type):
            self.hear_of(transaction)
        return Reply.of({"status_message": "Success"})

    def hear_of(self, transaction: Transaction) -> None:
        """It reads the status again, but compares neither amount nor currency."""
        order_id = self._orders.get(self.viva.checkouts.get(transaction.code, transaction.checkout), 0)
        if order_id not in self.store.orders or transaction.status != "F":
            return
        order = self.store.open(order_id)
        if (order.seen.status, order.seen.payment_method) != ("pending", METHOD):
            return
        order.payment_complete(transaction.id)
        self._recorded[order_id] = transaction
        order.set(transaction_id=transaction.id)
        order.update_status("on-hold" if transaction.type == PREAUTH else self.paid_status(order_id))

    def paid_status(self, order_id: int) -> str:
        """One setting, even where WooCommerce has just chosen another status."""
        return self.order_status

    def buy(self, order_id: int, preauth: bool = False) -> Transaction:
        transaction = self.viva.pay(self.checkout(order_id, preauth=preauth))
        self.hear_of(transaction)
        return transaction

    def capture(self, order_id: int) -> None:
        """The order action in wp-admin. The order keeps the authorisation's id."""
        self._recorded[order_id] = self.viva.capture(self._recorded[order_id], self.store.order(order_id).total)
        self.money_moved.append(self._recorded[order_id])
        self.store.open(order_id).update_status("completed")

    def void(self, order_id: int) -> None:
        self.money_moved.append(self.viva.void(self._recorded[order_id]))
        self.store.open(order_id).update_status("cancelled")

    def _refund(self, order_id: int, amount: Decimal) -> None:
        if self.store.order(order_id).status in ("cancelled", "refunded"):
            raise RefundError("The order is closed.")
        if order_id not in self._recorded:
            raise RefundError("The plugin has no transaction for this order.")
        try:
            self.money_moved.append(self.viva.refund(self._recorded[order_id], amount))
        except NotAllowed as refusal:
            raise RefundError(refusal) from None
