"""WooPayments' part of `init` and `doctor`."""

from collections.abc import Iterator

from sidecar.gateways.base import MODES, Finding, PluginSettings, Setup
from sidecar.gateways.woopayments.gateway import WooPayments
from sidecar.gateways.woopayments.plugin import METHOD


class WooPaymentsSetup(Setup[WooPayments]):
    title = WooPayments.title
    permissions = "It needs no key of its own. The sidecar reads it through the shop, and never writes to it."
    keyless_method = METHOD

    def check(self, gateway: WooPayments, url: str | None, plugin: PluginSettings) -> Iterator[Finding]:
        gateway.probe()
        yield Finding("ok", f"The shop reaches WordPress.com, as {gateway.account()} in {MODES[gateway.live]} mode.")
        if not gateway.live:
            cure = "Once the shop takes real payments, start a new database."
            yield Finding("warning", "WooPayments is in test mode, so only test payments are checked.", cure)
        if plugin(METHOD).get("enabled") == "no":
            cure = "If the shop no longer uses it, take [woopayments] out of the config once its disputes have ended."
            yield Finding("warning", "WooPayments is switched off at the checkout.", cure)


SETUP = WooPaymentsSetup()
