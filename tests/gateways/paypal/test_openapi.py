"""The stand-in and the gateway's requests, held to PayPal's own OpenAPI descriptions.

WOO_TEST_PAYPAL_OPENAPI names the `openapi` folder of github.com/paypal/paypal-rest-api-specifications (ec4d8f3).
"""

import json
import os
import re
from pathlib import Path

import pytest
import requests
from jsonschema import Draft4Validator

from sidecar.demo.wire import Reply, Request
from sidecar.gateways.paypal.setup import SETUP
from tests.gateways.paypal.conftest import hear, new_order, poll, stranded
from tests.shop import DAY

FOLDER = os.environ.get("WOO_TEST_PAYPAL_OPENAPI")
pytestmark = pytest.mark.skipif(not FOLDER, reason="needs PayPal's OpenAPI descriptions")

FILES = {
    "/v2/checkout": "checkout_orders_v2",
    "/v2/payments": "payments_payment_v2",
    "/v1/customer": "customer_disputes_v1",
    "/v1/reporting": "reporting_transactions_v1",
    "/v1/notifications": "notifications_webhooks_v1",
}
UNDESCRIBED = ("/v1/oauth2/token", "/v1/notifications/certs/")
RESOURCES = {
    "authorization": ("/v2/payments", "authorization-2"),
    "capture": ("/v2/payments", "capture-2"),
    "refund": ("/v2/payments", "refund"),
    "dispute": ("/v1/customer", "dispute"),
}


class Description:
    def __init__(self, name):
        self.document = json.loads(Path(FOLDER, f"{name}.json").read_text())
        self._validator = Draft4Validator(self.document)

    def follow(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.document["components"][kind][name]
        return node

    def _parts(self, schema):
        yield (schema := self.follow(schema))
        for keyword in ("allOf", "anyOf", "oneOf"):
            for part in schema.get(keyword, ()):
                yield from self._parts(part)

    def _undeclared(self, schemas, value, path="$"):
        """PayPal's schemas allow any further field, so a misspelt one would pass them."""
        parts = [part for schema in schemas for part in self._parts(schema)]
        if isinstance(value, list):
            for item in value:
                yield from self._undeclared([part["items"] for part in parts if "items" in part], item, f"{path}[]")
        elif isinstance(value, dict) and (tables := [part["properties"] for part in parts if "properties" in part]):
            for name, item in value.items():
                if declared := [table[name] for table in tables if name in table]:
                    yield from self._undeclared(declared, item, f"{path}.{name}")
                else:
                    yield f"{path}.{name} is not described"

    def faults(self, schema, value):
        for error in self._validator.evolve(schema=schema).iter_errors(value):
            yield f"{error.json_path}: {error.message}"
        yield from self._undeclared([schema], value)

    def named_faults(self, name, value):
        return self.faults({"$ref": f"#/components/schemas/{name}"}, value)

    def _body_faults(self, described, message):
        schema = self.follow(described).get("content", {}).get("application/json", {}).get("schema")
        if schema and message.body:
            yield from self.faults(schema, message.json())
        elif message.body or (schema and isinstance(message, Reply)):
            yield "a body is not described" if message.body else "the body is missing"

    def operation(self, request):
        for template, methods in self.document["paths"].items():
            named = re.fullmatch(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", template), request.path)
            if named and (operation := methods.get(request.method.lower())):
                return operation, named.groupdict()
        pytest.fail(f"{request.method} {request.path} is not described")

    def request_faults(self, request):
        operation, given = self.operation(request)
        given |= request.params
        for parameter in map(self.follow, operation.get("parameters", ())):
            name, schema = parameter["name"], parameter["schema"]
            if name in given:
                text = given.pop(name)
                value = int(text) if schema.get("type") == "integer" else text
                yield from (f"{name} {fault}" for fault in self.faults(schema, value))
            elif parameter.get("required"):
                yield f"{name} is missing"
        yield from (f"{name} is not described" for name in given)
        yield from self._body_faults(operation.get("requestBody", {}), request)

    def reply_faults(self, request, reply):
        responses = self.operation(request)[0]["responses"]
        if described := responses.get(str(reply.status)) or (reply.status >= 400 and responses["default"]):
            yield from self._body_faults(described, reply)
        else:
            yield "the status is not described"


@pytest.fixture(scope="module")
def described():
    """The description that covers a path."""
    loaded = {prefix: Description(name) for prefix, name in FILES.items()}
    return lambda path: loaded["/".join(path.split("/")[:3])]


@pytest.fixture
def traffic(unopened):
    exchanges = []

    def record(request, step):
        exchanges.append((request, reply := step(request)))
        return reply

    unopened.paypal.intercept(record, path=f"^(?!{'|'.join(UNDESCRIBED)})", times=None)
    return exchanges


def faults_in(traffic, described):
    found = set()
    for request, reply in traffic:
        description = described(request.path)
        name = description.operation(request)[0]["operationId"]
        found |= {f"{name} request: {fault}" for fault in description.request_faults(request)}
        found |= {f"{name} {reply.status}: {fault}" for fault in description.reply_faults(request, reply)}
    return sorted(found)


def operations(traffic, described):
    return {described(request.path).operation(request)[0]["operationId"] for request, _ in traffic}


def statuses(traffic):
    return {reply.status for _, reply in traffic}


def trade(shop):
    """Takes a payment to each state that the stand-in knows, and pauses wherever one is about to move on."""
    paypal = shop.paypal
    declined, cleared, bounced = (shop.plugin.checkout(new_order(shop).id) for _ in range(3))
    captured, voided = (stranded(shop, intent="AUTHORIZE")[1] for _ in range(2))
    refunded, reversed_, *disputed = (stranded(shop, "500", "JPY")[1] for _ in range(6))
    paypal.pay(cleared, "ECHECK")
    paypal.pay(bounced, "PENDING_REVIEW")
    refunds = [paypal.refund(refunded, "100", pending=True) for _ in range(2)]
    disputes = [paypal.open_dispute(checkout) for checkout in disputed]
    yield
    paypal.decline(declined, card=True)
    paypal.end_pending(cleared, succeeds=True)
    paypal.end_pending(bounced, succeeds=False)
    paypal.capture(captured, "5.00")
    paypal.void(voided)
    paypal.end_refund(refunds[0], succeeds=True)
    paypal.end_refund(refunds[1], succeeds=False)
    paypal.reverse(reversed_)
    paypal.close_dispute(disputes[0], "RESOLVED_SELLER_FAVOUR")
    paypal.close_dispute(disputes[1], "RESOLVED_BUYER_FAVOUR")
    paypal.close_dispute(disputes[2], "RESOLVED_BUYER_FAVOUR", "100", by_refund=True)
    paypal.close_dispute(disputes[3], "RESOLVED_WITH_PAYOUT")
    yield


def test_the_gateways_requests_and_their_replies(traffic, shop, described):
    paypal, gateway = shop.paypal, shop.ctx.gateways["paypal"]
    for _ in trade(shop):
        hear(shop)
        poll(shop)
    gateway.read(dict.fromkeys([*paypal.movements, *paypal.disputes, "0" * 17, "PP-D-0"], 0))
    for _ in range(51):  # a second page of disputes, and of events
        paypal.open_dispute(stranded(shop)[1])
    list(gateway.changes(shop.clock.now - DAY))
    url = "https://shop.test/other/webhooks/paypal"
    paypal.webhooks[SETUP.register(gateway, url)["webhook_id"]]["event_types"].pop()
    SETUP.register(gateway, url)
    paypal.tokens.clear()
    gateway.probe()
    paypal.features.clear()
    gateway.account()
    list(SETUP.check(gateway, url, lambda method: {}))

    # The description does not say how events are paged. The gateway sends whatever the "next" link holds.
    assert faults_in(traffic, described) == ["webhooks-events.list request: start_index is not described"]
    assert statuses(traffic) == {200, 201, 401, 403, 404}
    assert operations(traffic, described) == {
        *(f"{kind}.get" for kind in ("orders", "authorizations", "captures", "refunds", "disputes", "balances")),
        *("disputes.list", "search.get", "webhooks-events.list", "webhooks.list", "webhooks.post", "webhooks.update"),
    }


def test_the_events(shop, described):
    list(trade(shop))
    found = set()
    for event in shop.paypal.events:
        path, name = RESOURCES[event["resource_type"]]
        faults = (
            *described("/v1/notifications").named_faults("event", event),
            *described(path).named_faults(name, event["resource"]),
        )
        found |= {f"{event['event_type']}: {fault}" for fault in faults}
    assert sorted(found) == []
    assert {event["resource_type"] for event in shop.paypal.events} == RESOURCES.keys()


def test_the_replies_that_only_the_plugin_gets(traffic, unopened, described):
    paypal = unopened.paypal
    session = paypal.mount(requests.Session())
    token = session.post(f"{paypal.url}/v1/oauth2/token", auth=(paypal.client_id, paypal.client_secret)).json()
    session.headers["Authorization"] = f"Bearer {token['access_token']}"
    unit = {"amount": {"currency_code": "EUR", "value": "20.00"}, "custom_id": "7"}

    def ask(path, body=None, method="POST"):
        reply = session.request(method, paypal.url + path, json=body)
        return reply.content and reply.json()

    def pay(verb, kind):
        checkout = ask("/v2/checkout/orders", {"intent": verb.upper(), "purchase_units": [unit]})["id"]
        change = {"op": "replace", "path": "/purchase_units/@reference_id=='default'", "value": unit}
        ask(f"/v2/checkout/orders/{checkout}", [change], "PATCH")
        ask(f"/v2/checkout/orders/{checkout}/{verb}")  # too early
        paypal.approve(checkout)
        ask(f"/v2/checkout/orders/{checkout}/{verb}")
        return f"/v2/payments/{kind}/{paypal.parts(checkout, kind)[0]['id']}"

    capture = pay("capture", "captures")
    for _ in ("allowed", "refused"):
        ask(f"{capture}/refund")
    for verb in ("capture", "void"):
        authorisation = pay("authorize", "authorizations")
        for _ in ("allowed", "refused"):
            ask(f"{authorisation}/{verb}")
    for _ in ("allowed", "refused"):
        ask("/v1/notifications/webhooks", {"url": "https://shop.test/incoming", "event_types": [{"name": "*"}]})
    [webhook], event = paypal.webhooks, paypal.events[0]
    headers = paypal.delivery(event, webhook).headers
    signature = {name[7:].lower().replace("-", "_"): text for name, text in headers.items() if "PayPal" in name}
    ask("/v1/notifications/verify-webhook-signature", signature | {"webhook_id": webhook, "webhook_event": event})
    ask(f"/v1/notifications/webhooks/{webhook}", method="DELETE")

    assert faults_in(traffic, described) == []
    assert statuses(traffic) == {200, 201, 204, 400, 422}


@pytest.mark.parametrize(
    ("target", "status", "body", "fault"),
    [
        ("/v2/payments/captures/A", 200, {"status": "PAID"}, "'PAID' is not one of"),
        ("/v2/payments/captures/A", 200, {"status_details": {"cause": "ECHECK"}}, "cause is not described"),
        ("/v2/payments/captures/A", 201, {}, "the status is not described"),
        ("/v1/customer/disputes?page_size=51", 200, {}, "greater than the maximum"),
        ("/v1/customer/disputes?updated_after=1", 200, {}, "updated_after is not described"),
        ("/v1/reporting/transactions?end_date=2027-01-01T00:00:00Z", 200, {}, "start_date is missing"),
    ],
)
def test_a_difference_is_noticed(described, target, status, body, fault):
    [found] = faults_in([(Request("GET", target), Reply.of(body, status))], described)
    assert fault in found
