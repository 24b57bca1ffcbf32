"""WordPress.com's payments API, over a Stripe account's books, and the WooPayments plugin (10.9.0) that calls it."""

from datetime import UTC, datetime
from decimal import Decimal
from urllib.parse import urlencode

from sidecar.demo import buyer
from sidecar.demo.stripe.payments import NotAllowed
from sidecar.demo.stripe.shapes import in_full, listing
from sidecar.demo.wire import Dropped, Refusal, Reply, Request
from sidecar.demo.woo import RefundError
from sidecar.demo.woo.call import no_route
from tests.standins.stripe import Stripe, minor_units

METHOD = "woocommerce_payments"
INTENT, CHARGE, STATUS = "_intent_id", "_charge_id", "_intention_status"
PAID = ("processing", "completed")
CUSTOMER = {"customer_name": buyer.NAME, "customer_email": buyer.EMAIL}


def stamp(at):
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M:%S}"


class WordPressCom(Stripe):
    """`money_requests` has each request that is not a GET and is about money."""

    def __init__(self, clock, account="acct_1WooPayments", *, live=True):
        super().__init__(clock, "http://wordpress.test", live=live, account=account)
        self.listing_delay = 0

    def respond(self, request):
        route, _, ref = request.path.partition("/wcpay/")[2].partition("/")
        query = request.params
        with self.lock:
            if request.method != "GET":
                return Reply.of(self._write(route, ref, request))
            if route == "accounts":
                return Reply.of(
                    {
                        "account_id": self.account,
                        "is_live": True,
                        "status": "complete",
                        "payments_enabled": True,
                        "email": buyer.EMAIL,
                    }
                )
            known = (query.get("test_mode") in ("1", "true")) != self.live  # each mode has books of its own
            if ref == "summary":
                return Reply.of(
                    {"net": sum(r["net"] for r in self.transactions() if r["deposit_id"] == query["deposit_id"])}
                )
            if not ref and route in ("transactions", "disputes", "authorizations", "deposits"):
                return Reply.of({"data": self._page(getattr(self, route)() if known else [], query)})
            if not (known and ref in self.objects):
                raise Refusal(404, {"error": {"code": "resource_missing", "message": f"No such object: '{ref}'"}})
            if route == "timeline":
                return Reply.of({"data": self._timeline(ref)})
            return Reply.of(self.intent(ref) if route == "intentions" else self.charge(ref))

    def _timeline(self, ref):
        names = {"payment_intent.canceled": "authorization_voided", "payment_intent.payment_failed": "failed"}
        ours = (event for event in self.events if event["data"]["object"]["id"] == ref and event["type"] in names)
        return [{"type": names[event["type"]], "datetime": event["created"]} for event in ours]

    def _write(self, route, ref, request):
        if route not in ("refunds", "intentions"):
            return {}
        self.money_requests.append(request)
        if route == "refunds":
            return self.get(self.refund(self.get(request.json()["charge"])["payment_intent"], request.json()["amount"]))
        payment, _, step = ref.partition("/")
        {"capture": self.capture, "cancel": self.cancel}[step](payment)
        return self.intent(payment)

    def _page(self, rows, query):
        after = query.get("date_after") or query.get("created_after") or ""
        before = query.get("date_before") or query.get("created_before") or "9"
        if not any("automatic" in row for row in rows[:1]):  # a payout is dated by its arrival, which may be ahead
            before = min(before, stamp(self.now() - self.listing_delay))
        rows = [row for row in rows if after <= row.pop("at") <= before]
        rows = [row for row in rows if query.get("deposit_id") in (None, row.get("deposit_id"))]
        size = int(query["pagesize"])
        return rows[::-1][(int(query["page"]) - 1) * size :][:size]

    def _all(self, kind):
        return [self.objects[entry[2]] for entry in self._indexes[kind,]]

    def _row(self, about, created):
        charge = self.get(about.get("charge", about["id"])) if about else {}
        order_id = int(charge["metadata"].get("order_id", 0)) if charge else None
        ids = {"charge_id": charge.get("id", ""), "payment_intent_id": charge.get("payment_intent", "")}
        return ids | CUSTOMER | {"order_id": order_id, "at": stamp(created)}

    def transactions(self):
        rows = []
        for booked in (b for b in self._all("balance_transaction") if not b["type"].startswith("payout")):
            source = self.objects.get(booked["source"], {})
            kind = "payment" if source.get("id", "").startswith("py_") else booked["reporting_category"]
            row = {name: booked[name] for name in ("amount", "net", "currency")} | self._row(source, booked["created"])
            row |= {"transaction_id": booked["id"], "date": row["at"], "fees": booked["fee"]}
            row |= {"type": kind, "deposit_id": booked.get("payout")}
            if not source:
                row |= {"type": "charge", "charge_id": "py_readers", "metadata": {"charge_type": "card_reader_fee"}}
            rows.append(row | {"customer_currency": source.get("currency"), "customer_amount": source.get("amount")})
        return rows

    def disputes(self):
        shown = lambda d: {"dispute_id": d["id"], "status": d["status"], "created": stamp(d["created"])}  # noqa: E731
        rows = [self._row(dispute, dispute["created"]) | shown(dispute) for dispute in self._all("dispute")]
        return [{name: row[name] for name in row.keys() - {"payment_intent_id", "order_id"}} for row in rows]

    def authorizations(self):
        charges = (self.charge_of(i["id"]) for i in self._all("payment_intent") if i["status"] == "requires_capture")
        return [self._row(charge, charge["created"]) | {"created": stamp(charge["created"])} for charge in charges]

    def deposits(self):
        shown = lambda p: {"date": p["arrival_date"] * 1000, "type": "deposit", "at": stamp(p["arrival_date"])}  # noqa: E731
        fee = lambda p: {"fee": self.get(p["balance_transaction"])["fee"]}  # noqa: E731
        kept = ("id", "amount", "status", "currency", "automatic")
        return [{name: p[name] for name in kept} | shown(p) | fee(p) for p in self._all("payout")]

    def charge(self, ref):
        charge = in_full(self.get(ref))
        refunds = self.related("refund", charge["payment_intent"])[::-1]
        booked = self.objects.get(charge["balance_transaction"])
        return charge | {
            "refunds": listing([in_full(refund) for refund in refunds[:10]], "", has_more=len(refunds) > 10),
            "dispute": next(map(in_full, self.related("dispute", charge["payment_intent"])[::-1]), None),
            "balance_transaction": booked,
            "application_fee_amount": booked and booked["fee"],
        }

    def intent(self, ref):
        charges = [self.charge(charge["id"]) for charge in self.related("charge", ref)[-1:]]
        return in_full(self.get(ref)) | {"charges": {"total_count": len(charges), "data": charges}}


class WooPaymentsPlugin:
    def __init__(self, store, wpcom):
        self.store, self.wpcom = store, wpcom
        self.active, self.connected, self.test_mode = True, True, False
        self.money_moved = []
        self._noted = set()  # it skips a step whose note the order already has
        store.plugin_apis["/wc/v3/payments/"] = self._forward
        store.plugin_routes[f"/wc/v3/payment_gateways/{METHOD}"] = lambda: {"enabled": True}
        store.status_hooks.append(self._status_changed)
        store.refund_handlers[METHOD] = self._refund

    def _forward(self, request, route):
        if not self.active:
            raise no_route()
        if route == "accounts":  # from its cache
            account = {"account_id": self.wpcom.account, "email": buyer.EMAIL} if self.connected else {}
            return Reply.of(account | {"test_mode": self.test_mode})
        query = urlencode(request.params | {"test_mode": int(self.test_mode)})
        try:
            if not self.connected:
                raise self._error("wcpay_wpcom_not_connected", route)
            target = f"/wcpay/{route.replace('payment_intents', 'intentions')}?{query}"
            reply = self.wpcom.handle(Request(request.method, target))
        except Dropped:
            raise self._error("wcpay_http_request_failed", route) from None
        if "json" not in reply.headers.get("Content-Type", ""):
            raise self._error("wcpay_client_error_code_missing", route)
        data = reply.json()
        if reply.status >= 400:
            problem = data["error"] if isinstance(data.get("error"), dict) else data
            raise self._error(problem.get("code") or "wcpay_client_error_code_missing", route, problem.get("message"))
        if "charges" in data:
            kept = ("id", "amount", "created", "customer", "metadata", "payment_method_types", "status")
            charge = next(iter(data["charges"]["data"]), None)
            data = {name: data[name] for name in kept} | {"currency": data["currency"].upper(), "charge": charge}
        for row in data.get("data", ()) if route == "transactions" else ():
            if order := self._order_with(CHARGE, row["charge_id"]):
                row["payment_intent_id"] = order.meta.get(INTENT, "")
        return Reply.of(data)

    def _error(self, code, route, message=""):
        code = "wcpay_get_charge" if route.startswith("charges/") else code
        return Refusal(500, {"code": code, "message": f"Error: {message}", "data": None})

    def _order_with(self, key, ref):
        order = self.store.order_holding(ref)
        return order if order and order.meta.get(key) == ref else None

    def metadata(self, order):
        ids = {"order_id": order.id, "order_number": order.number, "order_key": order.key}
        return CUSTOMER | ids | {"site_url": self.store.site_url, "payment_type": "single"}

    def checkout(self, order_id, amount, currency, method="card"):
        """The buyer places the order, and is sent on to their bank."""
        order = self.store.open(order_id, racing=False)
        asked = {"status": "requires_action", "payment_method_types": [method]}
        payment = self.wpcom.create_payment(amount, currency, self.metadata(order.seen), **asked)
        order.set(payment_method=METHOD)
        self._attach(order, self.wpcom.get(payment))
        return payment

    def _attach(self, order, intent):
        if order.seen.meta.get(STATUS) != "succeeded":
            order.set(transaction_id=intent["id"])
            order.set_meta({INTENT: intent["id"], CHARGE: intent.get("latest_charge", ""), STATUS: intent["status"]})
        order.save()

    def finish(self, order_id, payment):
        """The buyer is back. It takes only the intent that the order names."""
        order, intent = self.store.open(order_id), self.wpcom.get(payment)
        if order.seen.meta.get(INTENT) == payment and order.seen.status not in (*PAID, "on-hold"):
            self._attach(order, intent)
            self._follow(order, intent)

    def _first_time(self, *note):
        return note not in self._noted and not self._noted.add(note)

    def _follow(self, order, intent):
        status = {"requires_capture": "on-hold", "processing": "on-hold", "canceled": "cancelled"}.get(intent["status"])
        status = "failed" if intent.get("last_payment_error") else status
        if order.seen.status in PAID or not self._first_time(intent["id"], status or intent["status"]):
            return
        if intent["status"] == "succeeded":
            order.payment_complete(intent["id"])
        order.set_meta({STATUS: intent["status"]})
        order.update_status(status or order.seen.status)

    def webhook(self, event):
        kind, subject = event["type"], event["data"]["object"]
        if kind in ("payment_intent.succeeded", "payment_intent.payment_failed"):
            return self._heard_of_intent(subject)
        if not (stored := self._order_with(CHARGE, subject.get("charge", subject["id"]))):
            return None
        order, amount = self.store.open(stored.id), subject["amount"] / Decimal(minor_units("1", stored.currency))
        records = {record.meta.get("_wcpay_refund_id"): record for record in stored.refunds}
        if kind == "charge.expired" and stored.status not in PAID and self._first_time(subject["id"], kind):
            order.set_meta({STATUS: "canceled"})
            order.update_status("failed")
        elif kind == "refund.created" and subject["id"] not in records:  # charge.refunded, with its newest refund
            if amount <= stored.total - stored.refunded:
                self.store.record_refund(stored.id, amount, "", {"_wcpay_refund_id": subject["id"]})
        elif kind == "charge.refund.updated" and subject["status"] == "failed":
            if subject["id"] in records:
                self.store.delete_refund(stored.id, records[subject["id"]].id)
            order.set_status("failed" if stored.status == "refunded" else stored.status)
            order.save(touch=True)
        elif kind == "charge.dispute.created" and self._first_time(subject["id"], kind):
            order.update_status("on-hold")
        elif kind == "charge.dispute.closed" and self._first_time(subject["id"], kind):
            if subject["status"] == "lost":
                self.store.record_refund(stored.id, min(amount, stored.total - stored.refunded), "Dispute lost.")
            else:
                order.muted_emails = ("customer_completed_order",)
                order.update_status("completed")
        return None

    def _heard_of_intent(self, intent):
        stored = self.store.orders.get(int(intent["metadata"]["order_id"]))
        if not stored or stored.key != intent["metadata"]["order_key"]:
            return
        order = self.store.open(stored.id)
        if intent["status"] == "succeeded":  # even an order that is paid already gets the ids
            order.set_meta({INTENT: intent["id"], CHARGE: intent["latest_charge"]})
            order.save()
            self._follow(order, intent)
        elif stored.meta.get(INTENT) == intent["id"] and intent["payment_method_types"] == ["card"]:
            self._follow(order, intent)

    def _status_changed(self, order_id, old, new):
        """Whatever the order's payment method is."""
        intent = self.wpcom.objects.get(self.store.order(order_id).meta.get(INTENT))
        if intent and new in ("completed", "cancelled"):
            order = self.store.open(order_id, racing=False)
            if intent["status"] == "requires_capture":
                due = minor_units(order.seen.total, order.seen.currency)
                if new == "completed" and due > intent["amount"]:
                    return
                self.wpcom.capture(intent["id"], due) if new == "completed" else self.wpcom.cancel(intent["id"])
                self.money_moved.append((new, order_id))
            order.set_meta({STATUS: intent["status"]})
            order.save()

    def _refund(self, order_id, amount):
        order = self.store.order(order_id)
        if not order.meta.get(CHARGE) or order.meta.get(STATUS) == "requires_capture":
            raise RefundError("The order has no captured charge.")
        try:
            payment = self.wpcom.get(order.meta[CHARGE])["payment_intent"]
            order.refunds[-1].meta["_wcpay_refund_id"] = self.wpcom.refund(payment, minor_units(amount, order.currency))
        except NotAllowed as refusal:
            raise RefundError(refusal) from None
        self.money_moved.append(("refund", order_id))
