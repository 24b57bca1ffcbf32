"""The stand-in and the gateway's requests, held to Mollie's own OpenAPI description.

WOO_TEST_MOLLIE_OPENAPI names `specs.yaml` of github.com/mollie/openapi (cfbba47), converted to JSON.
"""

import json
import os
import re
from datetime import UTC, date
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from sidecar.gateways.mollie import events
from sidecar.gateways.mollie.setup import SETUP
from sidecar.gateways.movements import Period
from tests.gateways.mollie.conftest import new_order, poll
from tests.gateways.mollie.test_setup import URL, connect, troubles
from tests.standins.mollie.api import PLUGIN_KEY

FILE = os.environ.get("WOO_TEST_MOLLIE_OPENAPI")
pytestmark = pytest.mark.skipif(not FILE, reason="needs Mollie's OpenAPI description")
# The schema nests these under each type's name, but its own text and examples have them flat.
FREE_FORM = ("metadata", "details", "context")
# The `embed` parameter is described, and its result is not.
EMBEDDED = {"refunds": "entity-refund-response", "chargebacks": "entity-chargeback"}


class Description:
    def __init__(self):
        self.document = json.loads(Path(FILE).read_text())
        self._validator = Draft202012Validator(self.document)

    def follow(self, node):
        while "$ref" in node:
            _, _, kind, name = node["$ref"].split("/")
            node = self.document["components"][kind][name]
        return node

    def _parts(self, schema):
        yield schema
        if "$ref" in schema:
            yield from self._parts(self.follow({"$ref": schema["$ref"]}))
        for keyword in ("allOf", "anyOf", "oneOf"):
            for part in schema.get(keyword, ()):
                yield from self._parts(part)

    def _undeclared(self, schemas, value, path="$"):
        """The schemas allow any further field, so a misspelt one would pass them."""
        parts = [part for schema in schemas for part in self._parts(schema)]
        for item in value if isinstance(value, list) else ():
            yield from self._undeclared([part["items"] for part in parts if "items" in part], item, path)
        for name, item in value.items() if isinstance(value, dict) else ():
            if not (declared := [part["properties"][name] for part in parts if name in part.get("properties", ())]):
                yield f"{path}.{name} is not declared"
            elif name not in FREE_FORM:
                yield from self._undeclared(declared, item, f"{path}.{name}")

    def faults(self, schema, value):
        errors = self._validator.evolve(schema=schema).iter_errors(value)
        return [*(f"{e.json_path}: {e.message[:200]}" for e in errors), *self._undeclared([schema], value)]

    def named(self, name):
        return {"$ref": f"#/components/schemas/{name}"}

    def exchange(self, request, reply):
        """The operation's name, and all in which the request or its reply departs from it."""
        paths = sorted(self.document["paths"], key=lambda path: path.count("{"))
        path = next(path for path in paths if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), request.path))
        operation = self.document["paths"][path][request.method.lower()]
        known = {self.follow(parameter)["name"] for parameter in operation.get("parameters", ())}
        found = [f"the parameter {name} is not declared" for name in request.params.keys() - known]
        if request.body:
            found += self.faults(operation["requestBody"]["content"]["application/json"]["schema"], request.json())
        body = reply.json()
        if path == "/v2/payments/{paymentId}":
            for kind, parts in body.pop("_embedded", {}).items():
                found += [fault for part in parts for fault in self.faults(self.named(EMBEDDED[kind]), part)]
        if reply.status >= 400:
            found += self.faults(self.named("error-response"), body)
        else:
            [content] = self.follow(operation["responses"][str(reply.status)])["content"].values()
            found += self.faults(content["schema"], body)
        return f"{request.method} {path}", found


def trade(shop):
    mollie, plugin = shop.mollie, shop.plugin
    paid = [plugin.buy(new_order(shop).id, orders_api=bool(number % 2)) for number in range(4)]
    for status in ("failed", "expired", "canceled"):
        mollie.end(plugin.checkout(new_order(shop).id), status)
    plugin.checkout(new_order(shop).id, "banktransfer")
    held = [plugin.checkout(new_order(shop).id, method) for method in ("klarna", "creditcard")]
    for payment in held:
        mollie.authorise(payment)
    mollie.capture(held[0], "10.00")
    refund = mollie.refund(paid[0], "5.00")
    mollie.end_refund(mollie.refund(paid[0], "1.00", pending=True), "failed")
    mollie.reverse(chargeback := mollie.charge_back(paid[1]))
    return refund, chargeback


def test_every_request_reply_and_event_is_as_described(unstarted):
    shop, description, faults = unstarted, Description(), {}

    def check(request, step):
        reply = step(request)
        if not request.path.startswith("/v2/orders"):  # no longer described
            name, found = description.exchange(request, reply)
            faults.setdefault(name, set()).update(found)
        return reply

    shop.mollie.intercept(check, times=None)
    shop.mollie.scopes.add("webhooks.write")
    poll(shop.restart())
    parts = trade(shop)
    settlement, gateway = shop.mollie.settle(), shop.ctx.gateways["mollie"]
    poll(shop)
    gateway.read(dict.fromkeys((*parts, "tr_unknown", "re_unknown"), 0))
    month = Period(date(2027, 1, 1), date(2027, 1, 31), UTC)
    assert list(gateway.statement(month))
    assert list(gateway.payout(settlement, month))
    hooked = connect(shop, **SETUP.register(gateway, URL))
    next(iter(shop.mollie.webhooks.values()))["eventTypes"] = ["payment.paid"]
    SETUP.register(hooked, URL)
    troubles(hooked, URL)
    shop.mollie.mode = "test"
    connect(shop, api_key=PLUGIN_KEY).account()

    schema = description.named("entity-webhook-event")
    for event in shop.mollie.take_events():
        assert event["type"] in events.TYPES
        faults.setdefault("events", set()).update(
            description.faults(schema, json.loads(shop.mollie.delivery(event).body))
        )
    assert {name: found for name, found in faults.items() if found} == {}
    assert len(faults) == 18, sorted(faults)  # 17 operations, and the events
