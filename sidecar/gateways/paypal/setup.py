"""PayPal's part of `init` and `doctor`."""

from collections.abc import Iterator, Sequence
from typing import Any

from sidecar.errors import RemoteError
from sidecar.gateways.base import INIT_WEBHOOKS, Finding, PluginSettings, Question, Setup, WebhookFault, unsubscribed
from sidecar.gateways.paypal import events
from sidecar.gateways.paypal.api import Refused
from sidecar.gateways.paypal.gateway import PayPal
from sidecar.gateways.paypal.shapes import Webhook, WebhookList
from sidecar.rules.payment import OTHER_SHOP, Payment

_WEBHOOKS = "/v1/notifications/webhooks"
_APP = "At developer.paypal.com, under Apps & Credentials, open the app that the shop's PayPal plugin is connected to"


class PayPalSetup(Setup[PayPal]):
    title = "PayPal"
    questions = (
        Question("client_id", "Client ID"),
        Question("client_secret", "Secret"),
        Question("sandbox", "Are these sandbox keys? (yes or no; Enter for no)", secret=False),
    )
    permissions = (
        f"{_APP}. Among its features, tick Transaction search and Disputes. "
        "PayPal has no read-only keys, so guard these well. The sidecar never moves money with them."
    )
    webhook_question = Question("webhook_id", "Webhook ID", secret=False)

    def manual_steps(self, url: str) -> str:
        return (
            f"{_APP}, and add a webhook, unless it has one with this address:\n"
            f"  {url}\n"
            f"Choose these events: {', '.join(events.TYPES)}.\n"
            "Then copy its Webhook ID."
        )

    def register(self, gateway: PayPal, url: str) -> dict[str, Any] | None:
        try:
            if not (webhook := _find(gateway, url)):
                body = {"url": url, "event_types": [{"name": name} for name in events.TYPES]}
                webhook = gateway.api.call("POST", _WEBHOOKS, Webhook, body)
            elif lacking := unsubscribed(events.TYPES, _subscribed(webhook)):
                names = [*_subscribed(webhook), *lacking]
                change = {"op": "replace", "path": "/event_types", "value": [{"name": name} for name in names]}
                gateway.api.call("PATCH", f"{_WEBHOOKS}/{webhook.id}", Webhook, [change])
        except Refused as refusal:
            if refusal.status == 403:
                return None
            raise
        return {} if webhook.id == gateway.settings.webhook_id else {"webhook_id": webhook.id}

    def check(self, gateway: PayPal, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        yield _features(gateway)
        if url:
            yield _webhook(gateway, url)

    def check_claims(self, payments: Sequence[Payment]) -> Finding | None:
        invoiced = [payment for payment in payments if payment.claim == OTHER_SHOP or payment.claim.order_id]
        if not invoiced or (newest := max(invoiced, key=lambda payment: payment.created_at)).claim != OTHER_SHOP:
            return None
        return Finding(
            "fault",
            f"{newest.label} is on one of this shop's orders, but its invoice number reads as another shop's. "
            "A second payment for an order, or one whose order is gone, would raise no case.",
            "Remove paypal.invoice_prefix from the config, so that the plugin's own is used.",
        )


def _features(gateway: PayPal) -> Finding:
    now = gateway.api.clock()
    try:
        gateway.probe()
        next(gateway.lists.transactions(now - 86400, now), None)
    except RemoteError as error:
        return Finding("fault", str(error), f"{_APP}, and check its mode, keys and features.")
    return Finding("ok", f"The {'live' if gateway.live else 'sandbox'} keys can list transactions and disputes.")


def _find(gateway: PayPal, url: str) -> Webhook | None:
    listed = gateway.api.call("GET", _WEBHOOKS, WebhookList).webhooks
    return next((webhook for webhook in listed if webhook.url.rstrip("/") == url), None)


def _subscribed(webhook: Webhook) -> list[str]:
    return [kind.name for kind in webhook.event_types]


def _webhook(gateway: PayPal, url: str) -> Finding:
    if not gateway.receives:
        return Finding("warning", "paypal.webhook_id is not set, so payments are found by polling only.", INIT_WEBHOOKS)
    if not (webhook := _find(gateway, url)):
        text = (
            f"PayPal has no webhook for {url}. The shop's PayPal plugin deletes all of the app's webhooks when it "
            "is connected, resubscribed or deactivated. Until ours is back, polling keeps the orders right, but later."
        )
        return WebhookFault(text=text)
    if webhook.id != gateway.settings.webhook_id:
        return WebhookFault(text=f"The webhook for {url} has another id than paypal.webhook_id.")
    if lacking := unsubscribed(events.TYPES, _subscribed(webhook)):
        return WebhookFault(text=f"The webhook does not get {', '.join(lacking)}.")
    return Finding("ok", "The webhook is registered and gets all the events that are needed.")


SETUP = PayPalSetup()
