"""Stripe's part of `init` and `doctor`."""

from collections.abc import Iterator
from typing import Any

from sidecar.errors import RemoteError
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
from sidecar.gateways.stripe import events, statement
from sidecar.gateways.stripe.api import FRAUD_WARNINGS, Forbidden, Json
from sidecar.gateways.stripe.gateway import Stripe
from sidecar.gateways.stripe.plugin import OTHERS

# Each permission, and a read that needs it. Stripe wants one for every kind of object that is expanded, too.
READS: dict[str, tuple[str, Json]] = {
    "Payment Intents": ("payment_intents", {}),
    "Charges and Refunds": ("charges", {"expand": ["data.refunds"]}),
    "Disputes": ("disputes", {}),
    "Checkout Sessions": ("checkout/sessions", {}),
    "Reviews": ("reviews", {}),
    "Balance": ("charges", {"expand": ["data.balance_transaction"]}),
    "Events": ("events", {}),
}
_KEYS = "dashboard.stripe.com/apikeys"
_EDIT_KEY = f"Edit the key at {_KEYS} and choose Read."
_ATTEMPT = "woo_sidecar_attempt"
_MOST_DELETED = 20


class StripeSetup(Setup[Stripe]):
    title = "Stripe"
    questions = (Question("api_key", "Restricted key (rk_...)"),)
    permissions = (
        f"At {_KEYS}, create a restricted key. Newer accounts call it a secret key with chosen permissions; either "
        f"way it starts with rk_. Give it Read on {', '.join(READS | statement.READS)} and "
        "Webhook Endpoints. Reading is enough: such a key cannot move money. To have the webhook registered "
        "for you, give it Write on Webhook Endpoints, and take that back afterwards."
    )
    webhook_question = Question("webhook_secrets", "Signing secret (whsec_...)")

    def manual_steps(self, url: str) -> str:
        return (
            "In Stripe, go to Developers > Webhooks and add an endpoint, unless it has one with this address:\n"
            f"  {url}\n"
            f"Choose events on your account, and these ones: {', '.join(events.TYPES)}.\n"
            "Then reveal the endpoint's signing secret."
        )

    def register(self, gateway: Stripe, url: str) -> dict[str, Any] | None:
        # A new endpoint is tagged with a value that changes once the config has its secret.
        # So an endpoint that has today's value is one whose secret was never saved.
        attempt = fingerprint(url, *gateway.secrets)
        try:
            found = _endpoints(gateway, url)
            attempts = {endpoint["id"]: (endpoint.get("metadata") or {}).get(_ATTEMPT) for endpoint in found}
            unsaved = {name for name, tag in attempts.items() if tag and (tag == attempt or not gateway.secrets)}
            if kept := [endpoint for endpoint in found if endpoint["id"] not in unsaved]:
                _repair(gateway, kept[0])
                return {} if gateway.secrets else None  # Stripe tells a secret only once
            created = _create(gateway, url, attempt)
            for name in unsaved - {created["id"]}:
                gateway.api.call("delete", f"webhook_endpoints/{name}")
        except Forbidden:
            return None
        return {"webhook_secrets": list(dict.fromkeys((created["secret"], *gateway.secrets)))}

    def check(self, gateway: Stripe, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        yield from _permissions(gateway)
        shop = plugin("stripe")  # holds the shop's secret keys: only these two values may be looked at
        if shop.get("enabled") == "yes" and shop.get("testmode") in ("yes", "no"):
            ours, theirs = MODES[gateway.live], MODES[shop["testmode"] == "no"]
            if ours == theirs:
                yield Finding("ok", f"The key and the shop's Stripe plugin are both in {ours} mode.")
            else:
                yield Finding(
                    "fault",
                    f"The key is for {ours} mode, but the shop's Stripe plugin is in {theirs} mode.",
                    f"Use a {theirs} key, with a database of its own, or switch the plugin to {ours} mode.",
                )
        for other in OTHERS:
            if any(plugin(method).get("enabled") == "yes" for method in other.card_methods):
                mode = MODES[gateway.live]
                yield Finding("ok", f"The shop uses {other.title}, which does not show its mode. The key is {mode}.")
        if url:
            yield _endpoint(gateway, url)


def _permissions(gateway: Stripe) -> Iterator[Finding]:
    lacking: dict[str, str] = {}
    for name, (path, params) in READS.items():
        fails_anyway = params and "Charges and Refunds" in lacking
        if not fails_anyway and (refused := _refused(gateway, name, path, params)):
            lacking[name] = refused
    if lacking:
        yield Finding("fault", f"The key may not read {', '.join(lacking.values())}.", _EDIT_KEY)
        return
    yield Finding("ok", f"The {MODES[gateway.live]} key can read all that is needed.")
    if refused := _refused(gateway, "early fraud warnings", FRAUD_WARNINGS, {}):
        text = f"The key may not list {refused}, so only new ones are found, by their events."
        yield Finding("warning", text, _EDIT_KEY)
    for name, (path, params) in statement.READS.items():
        if refused := _refused(gateway, name, path, params):
            yield Finding("warning", f"The key may not read {refused}, so a statement would be incomplete.", _EDIT_KEY)


def _refused(gateway: Stripe, name: str, path: str, params: Json) -> str:
    """Gives "" if the key may make this read. Otherwise the name, with Stripe's own, which its page can search for."""
    try:
        gateway.api.call("get", path, limit=1, **params)
    except Forbidden as refusal:
        return f"{name} ({refusal.permission})" if refusal.permission else name
    return ""


def _endpoints(gateway: Stripe, url: str) -> list[Json]:
    return [found for found in gateway.api.items("webhook_endpoints") if found["url"].rstrip("/") == url]


def _repair(gateway: Stripe, endpoint: Json) -> None:
    if (lacking := unsubscribed(events.TYPES, endpoint["enabled_events"])) or endpoint["status"] != "enabled":
        chosen = [*endpoint["enabled_events"], *lacking]
        gateway.api.call("post", f"webhook_endpoints/{endpoint['id']}", enabled_events=chosen, disabled=False)


def _create(gateway: Stripe, url: str, attempt: str) -> Json:
    """For a day Stripe repeats its answer to an idempotency key, even about an endpoint deleted since."""
    fields = {"url": url, "enabled_events": list(events.TYPES), "description": "woo-sidecar"}
    after = ""
    for _ in range(_MOST_DELETED):
        key = f"woo-sidecar-{fingerprint(attempt, after, *events.TYPES)}"
        made = gateway.api.call(
            "post", "webhook_endpoints", idempotency_key=key, metadata={_ATTEMPT: attempt}, **fields
        )
        if not (made and made.get("secret")):
            break
        if gateway.api.call("get", f"webhook_endpoints/{made['id']}"):
            return made
        after = made["id"]
    raise RemoteError("Stripe did not register the endpoint.")


def _endpoint(gateway: Stripe, url: str) -> Finding:
    if not gateway.receives:
        return Finding("warning", "No webhook secret is set, so payments are found by polling only.", INIT_WEBHOOKS)
    try:
        found = _endpoints(gateway, url)
    except Forbidden:
        cure = "Give it Read on Webhook Endpoints, or look under Developers > Webhooks."
        return Finding("warning", "The key may not list webhook endpoints, so ours was not checked.", cure)
    enabled = [endpoint for endpoint in found if endpoint["status"] == "enabled"]
    if not enabled:
        return WebhookFault(text=f"Stripe has no {'enabled ' if found else ''}webhook endpoint for {url}.")
    lacking = min((unsubscribed(events.TYPES, endpoint["enabled_events"]) for endpoint in enabled), key=len)
    if set(lacking) - {events.FRAUD_WARNING}:
        return WebhookFault(text=f"The webhook endpoint does not get {', '.join(lacking)}.")
    if len(enabled) > 1:
        cure = "Under Developers > Webhooks, delete those whose signing secret is not in the config."
        return Finding("warning", f"Stripe has {len(enabled)} webhook endpoints for {url}.", cure)
    if lacking:
        text = (
            f"The webhook endpoint does not get {lacking[0]}, so fraud warnings are found a little later, by polling."
        )
        return Finding("warning", text, INIT_WEBHOOKS)
    return Finding("ok", "The webhook endpoint is enabled and gets all the events that are needed.")


SETUP = StripeSetup()
