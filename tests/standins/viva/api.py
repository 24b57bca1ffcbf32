"""Viva.com over HTTP: what the sidecar reads with a merchant's key, and what the plugin does with a token."""

import base64
from collections.abc import Iterable
from datetime import UTC, date, datetime
from decimal import Decimal

import msgspec

from sidecar.demo import buyer
from sidecar.demo.wire import Delivery, Json, Refusal, Reply, Request

from .books import PREAUTH, Books, Event, NotAllowed, Transaction

_WOOCOMMERCE_CHANNEL = "f173274b-3efd-4ac1-bcfa-a795d2266777"
EXPIRY = "2031-05-31T00:00:00"
_JSON = {"Content-Type": "application/json; charset=utf-8"}
_encode = msgspec.json.Encoder(decimal_format="number").encode


def _basic(name: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{name}:{password}'.encode()).decode()}"


class Viva(Books):
    """One address serves all three of Viva's hosts."""

    merchant_id = "5e1f0c3a-7b1d-4c58-9a20-0d6f3b8e4a17"
    api_key = "standInVivaKey"
    client_id, client_secret = "stand-in.apps.vivapayments.com", "standInClientSecret"
    verification_key = "5AD1C0DE5AD1C0DE5AD1C0DE5AD1C0DE5AD1C0DE"
    _token = "standInToken"
    money_requests = 0  # captures, voids and refunds that were asked for over HTTP

    def respond(self, request: Request) -> Reply:
        if request.path.startswith("/api/"):
            wanted, answer = _basic(self.merchant_id, self.api_key), self._for_merchant
        elif request.path == "/connect/token":
            wanted, answer = _basic(self.client_id, self.client_secret), self._for_client
        else:
            wanted, answer = f"Bearer {self._token}", self._for_client
        if request.headers.get("authorization") != wanted:
            return Reply(401)
        with self.lock:
            try:
                return Reply(200, _encode(answer(request)), _JSON)
            except NotAllowed as refusal:
                raise Refusal(403, {"status": 403, "message": str(refusal)}) from None

    def _for_merchant(self, request: Request) -> Json:
        if request.method != "GET":
            self.money_requests += 1
            raise NotAllowed("the stand-in only reads with a merchant's key")
        match request.path.strip("/").split("/")[1:], request.params:
            case ["messages", "config", "token"], _:
                return {"Key": self.verification_key}
            case ["transactions", wanted], _:
                shown = wanted in self.transactions and not self.transactions[wanted].hidden
                return self._listing([self.transactions[wanted]] if shown else [])
            case ["transactions"], {"ordercode": code}:
                return self._listing(self.by_code.get(int(code), ()))
            case ["transactions"], {"date": day}:
                return self._listing(self.by_day.get(date.fromisoformat(day), ()))
        raise Refusal(400, {"ErrorCode": 400, "ErrorText": "Empty options", "Success": False})

    def _for_client(self, request: Request) -> Json:
        match request.method, request.path.removesuffix(":charge").strip("/").split("/"):
            case "POST", ["connect", "token"]:
                return {"access_token": self._token, "expires_in": 3600, "token_type": "Bearer"}
            case "POST", ["checkout", "v2", "orders"]:
                asked = request.json()
                terms = (int(asked["currencyCode"]), asked["merchantTrns"], asked["sourceCode"], asked["preauth"])
                return {"orderCode": self.create_checkout(Decimal(asked["amount"]).scaleb(-2), *terms).code}
            case "GET", ["checkout", "v2", "transactions", wanted] if wanted in self.transactions:
                row = self.transactions[wanted]
                return {name[0].lower() + name[1:]: value for name, value in self._flat(row).items()}
            case method, ["acquiring", "v1", "transactions", wanted] if wanted in self.transactions:
                self.money_requests += 1
                row = self.transactions[wanted]
                amount = Decimal((request.json() if method == "POST" else request.params)["amount"]).scaleb(-2)
                if method == "POST":
                    return {"transactionId": self.capture(row, amount).id}
                return {"transactionId": (self.void(row) if row.type == PREAUTH else self.refund(row, amount)).id}
        raise Refusal(404, {"status": 404, "message": "Not found"})

    def _listing(self, rows: Iterable[Transaction]) -> Json:
        listed = [
            self._common(row)
            | {
                "Order": {"OrderCode": row.code, "SourceCode": row.checkout.source, "Tags": []},
                "Payment": {"Email": buyer.EMAIL, "Phone": buyer.PHONE, "FullName": buyer.NAME},
                "TransactionType": {"TransactionTypeId": row.type},
                "CreditCard": {"Number": "414746XXXXXX0133", "ExpirationDate": EXPIRY, "CardHolderName": buyer.NAME},
                "BankId": "NET_VISA",
            }
            | row.garbled
            for row in rows
        ]
        return {"Transactions": listed, "ErrorCode": 0, "ErrorText": None, "EventId": 0, "Success": True}

    def _common(self, row: Transaction) -> Json:
        return {
            "TransactionId": row.id,
            "ParentId": row.parent and row.parent.id,
            "StatusId": row.status,
            "Amount": row.amount,
            "CurrencyCode": f"{row.checkout.currency:03}",
            "InsDate": row.at.isoformat(timespec="milliseconds"),
            "MerchantId": self.merchant_id,
            "ChannelId": _WOOCOMMERCE_CHANNEL,
            "SourceCode": row.checkout.source,
            "MerchantTrns": row.checkout.reference,
            "CustomerTrns": f"For {buyer.NAME}",
        }

    def _flat(self, row: Transaction) -> Json:
        who = {"Email": buyer.EMAIL, "Phone": buyer.PHONE, "FullName": buyer.NAME}
        return self._common(row) | who | {"OrderCode": row.code, "TransactionTypeId": row.type}

    def delivery(self, event: Event, **changed: object) -> Delivery:
        """The event as Viva posts it, or with `changed` fields of its EventData as a forger would."""
        envelope = {
            "EventTypeId": event.type,
            "EventData": self._flat(event.transaction) | {"StatusId": event.status} | changed,
            "Created": datetime.fromtimestamp(event.at, UTC),
            "MessageId": event.id,
            "RecipientId": self.merchant_id,
            "MessageTypeId": 512,
        }
        return Delivery(_encode(envelope), dict(_JSON))
