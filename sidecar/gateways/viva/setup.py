"""What `init` asks and `doctor` checks. Viva lets a merchant add and list webhooks only by hand."""

from collections.abc import Iterator, Mapping
from typing import Any

from sidecar.errors import RemoteError
from sidecar.gateways.base import Finding, PluginSettings, Question, Setup
from sidecar.gateways.viva import events
from sidecar.gateways.viva.gateway import Viva
from sidecar.gateways.viva.plugin import METHOD, TITLE, source_code

_KEYS = "Settings > API Access"


class VivaSetup(Setup[Viva]):
    title = TITLE
    questions = (
        Question("environment", "Viva.com environment (live or demo)", secret=False),
        Question("merchant_id", "Viva.com Merchant ID", secret=False),
        Question("api_key", "Viva.com API key"),
    )
    permissions = (
        f"Copy the Merchant ID and the API key from {_KEYS} at Viva.com. They are not the Client ID and Client Secret "
        "that the WooCommerce plugin uses. The sidecar only reads with them."
    )

    def manual_steps(self, url: str) -> str:
        return (
            f"With the sidecar running, open {_KEYS} > Webhooks at Viva.com. Create a webhook to {url}, click Verify, "
            f"tick Active and save, once for each of: {', '.join(events.TYPES.values())}."
        )

    def check(self, gateway: Viva, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        gateway.probe()
        yield Finding("ok", f"Viva.com accepts the {gateway.settings.environment} keys and lists transactions.")
        if options := plugin(METHOD):
            yield from _beside_plugin(gateway, options)
        if url:
            yield _webhooks(gateway)


def _beside_plugin(gateway: Viva, options: Mapping[str, Any]) -> Iterator[Finding]:
    ours, theirs = gateway.settings.environment, "demo" if options.get("test_mode") == "yes" else "live"
    if ours != theirs:
        text = f"The shop's Viva.com plugin is in {theirs} mode, but viva.environment is {ours}."
        yield Finding("fault", text, "Use the keys of the environment that the shop takes payments in.")
        return
    source = source_code(options, live=gateway.live)
    sources = gateway.settings.source_codes
    if source and sources and source not in sources:
        text = f"The plugin uses payment source {source}, so the sidecar takes this shop's payments for another's."
        yield Finding("fault", text, f'Remove viva.source_codes, or add "{source}" to it.')
    else:
        yield Finding("ok", f"The shop's Viva.com plugin is in {theirs} mode too.")


def _webhooks(gateway: Viva) -> Finding:
    if not gateway.receives:
        return Finding("warning", "viva.webhooks is off, so webhooks are refused.", "Set it to true to use them.")
    try:
        gateway.api.verification()
    except RemoteError as error:
        return Finding("fault", f"Viva.com could not verify a webhook to the sidecar. {error}", "Ask its support.")
    return Finding("ok", "Viva.com gives the key that verifies a webhook. It does not tell which webhooks are set.")


SETUP = VivaSetup()
