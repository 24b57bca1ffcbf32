"""Mollie's part of `init` and `doctor`."""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw

from sidecar.gateways.base import (
    INIT_WEBHOOKS,
    MODES,
    Finding,
    PluginSettings,
    Question,
    Setup,
    WebhookFault,
    fingerprint,
    unsubscribed,
)
from sidecar.gateways.mollie import events
from sidecar.gateways.mollie.api import Refused
from sidecar.gateways.mollie.gateway import Mollie
from sidecar.gateways.mollie.shapes import Page, Webhook

_TOKENS = "In Mollie's dashboard, under Developers > API access tokens"
_NEEDED = ("payments", "refunds")
_USEFUL = {
    "orders": "an old order that was paid at the second attempt may be taken for unpaid",
    "balances": "there can be no statement",
    "settlements": "a statement would lack its payouts",
}
_NEW_TOKEN = f"{_TOKENS}, create a token that has it. Then run `woo-sidecar init mollie`."


class MollieSetup(Setup[Mollie]):
    title = "Mollie"
    questions = (
        Question("api_key", "Access token (access_...)"),
        Question("profile_id", "Profile ID (pfl_...; Enter if the token is limited to the shop's)", secret=False),
        Question("test_mode", "Is the shop in test mode? (yes or no; Enter for no)", secret=False),
    )
    permissions = (
        f"{_TOKENS}, create an advanced access token with these permissions: "
        f"{', '.join(f'{route}.read' for route in (*_NEEDED, *_USEFUL, 'webhooks'))}. "
        "Reading is enough: such a token cannot move money. To have the webhook registered for you, add "
        "webhooks.write. The shop's API key works too, but it can move money, and gives no statement."
    )
    webhook_question = Question("webhook_secrets", "The webhook's secret (Enter for polling only)")

    def manual_steps(self, url: str) -> str:
        return (
            "In Mollie's dashboard, go to Developers > Webhooks and create a webhook, unless one has this address:\n"
            f"  {url}\n"
            f"Choose these events: {', '.join(events.TYPES)}.\n"
            "Then copy its secret. If your account does not offer these events, polling finds the payments."
        )

    def register(self, gateway: Mollie, url: str) -> dict[str, Any] | None:
        if not gateway.settings.is_token:
            return None
        # The name changes once the secret is saved. If it still fits, the secret was lost, and is told only once.
        name = f"woo-sidecar {fingerprint(url, *gateway.secrets)[:8]}"
        try:
            if not (webhook := _find(gateway, url)):
                secret = gateway.api.save_webhook(Webhook, name=name, url=url, eventTypes=events.TYPES).webhook_secret
                return {"webhook_secrets": [secret, *gateway.secrets]} if secret else None
            if lacking := unsubscribed(events.TYPES, webhook.event_types):
                gateway.api.save_webhook(Webhook, webhook.id, eventTypes=[*webhook.event_types, *lacking])
        except Refused:  # the token may not, or the account does not have these events
            return None
        return {} if gateway.secrets and webhook.name != name and webhook.status == "enabled" else None

    def check(self, gateway: Mollie, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        if lacking := [route for route in _NEEDED if not _may_read(gateway, route)]:
            yield Finding("fault", f"The token lacks {' and '.join(f'{r}.read' for r in lacking)}.", _NEW_TOKEN)
            return
        gateway.probe()
        yield Finding("ok", f"The key can read {MODES[gateway.live]} payments, refunds and chargebacks.")
        if gateway.settings.is_token:
            for route in (route for route in _USEFUL if not _may_read(gateway, route)):
                yield Finding("warning", f"The token lacks {route}.read, so {_USEFUL[route]}.", _NEW_TOKEN)
        else:
            text = "This is an API key. It can move money, though the sidecar never does, and it gives no statement."
            yield Finding("warning", text, f"{_TOKENS}, create one that only reads. Run `woo-sidecar init mollie`.")
        if url:
            yield _webhook(gateway, url)


def _may_read(gateway: Mollie, route: str) -> bool:
    try:
        gateway.api.find(route, Page[Raw], limit=1)  # Mollie may retire the Orders API
    except Refused as refusal:
        if refusal.forbidden:
            return False
        raise
    return True


def _find(gateway: Mollie, url: str) -> Webhook | None:
    listed = (webhook for _, page in gateway.api.pages("webhooks", Webhook) for webhook in page)
    ours = [webhook for webhook in listed if webhook.url.rstrip("/") == url and webhook.status != "deleted"]
    return max(ours, key=lambda webhook: webhook.status == "enabled", default=None)


def _webhook(gateway: Mollie, url: str) -> Finding:
    if not gateway.receives:
        text = "mollie.webhook_secrets is not set, so payments are found by polling only."
        return Finding("warning", text, f"If your account has webhooks for payments: {INIT_WEBHOOKS}")
    if not (gateway.settings.is_token and _may_read(gateway, "webhooks")):
        cure = f"Check in Mollie's dashboard that a webhook sends to {url}."
        return Finding("warning", "The key may not read webhooks, so the webhook was not checked.", cure)
    if not (webhook := _find(gateway, url)):
        return WebhookFault(text=f"Mollie has no webhook for {url}.")
    if webhook.status != "enabled":
        cure = "Enable it in Mollie's dashboard, under Developers > Webhooks."
        return Finding("fault", f"The webhook for {url} is {webhook.status}.", cure)
    if lacking := unsubscribed(events.TYPES, webhook.event_types):
        return WebhookFault(text=f"The webhook does not get {', '.join(lacking)}.")
    return Finding("ok", "The webhook is registered and gets all the events that are needed.")


SETUP = MollieSetup()
