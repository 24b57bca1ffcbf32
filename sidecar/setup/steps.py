"""The steps of `init`. Each asks, checks, and leaves its answers in the draft."""

import base64
import contextlib
import re
import secrets
from collections.abc import Iterable, Iterator
from functools import partial

import click

from sidecar import config, gateways, layout
from sidecar.context import STORE
from sidecar.errors import RemoteError
from sidecar.gateways.base import Finding, Gateway
from sidecar.ops import identity
from sidecar.passwords import check_password, hash_password
from sidecar.runtime import Runtime
from sidecar.settings import listed
from sidecar.setup import gateway_checks, local_checks, store_checks, target_checks
from sidecar.setup.dialogue import NONE, Dialogue
from sidecar.setup.draft import Draft
from sidecar.setup.findings import show, wrap
from sidecar.store.client import Store

_PASSWORD, _READ_ONLY_PASSWORD = "dashboard.password_hash", "dashboard.read_only_password_hash"
SHORTEST_PASSWORD = 10
_ALERTS = (
    "Where should a case be announced? One that reaches nobody is lost. Give Apprise addresses, with spaces between:\n"
    "  email     mailtos://USER:PASSWORD@example.com?smtp=mail.example.com&to=you@example.com\n"
    "  Slack     https://hooks.slack.com/services/T.../B.../...\n"
    "  Telegram  tgram://BOT_TOKEN/CHAT_ID"
)
_TARGET = (
    "A target is a web address that is told once of each paid order, such as a courier's. It gets no order from "
    "before today. The shop needs the sidecar's WordPress plugin for that."
)
_LATE_PAYMENTS = (
    "WooCommerce's timer cancels an unpaid order, by default after an hour. If its money then comes, you get a case. "
    "The sidecar can instead mark the order paid, when the timer cancelled it, it is paid in full and its stock is "
    "there. That needs the woo-sidecar plugin in WordPress."
)


class OverviewSteps:
    """The steps that the overview of many shops has too."""

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue, self._draft = dialogue, dialogue.draft

    def save(self, finished: str = "") -> None:
        self._draft.finish(finished)
        if kept := self._draft.save():
            click.echo(wrap(f"Comments are not carried over. The file as it was is now {kept}."))

    def alerts(self, given: str | None, *, test: bool) -> None:
        self._dialogue.heading("Alerts", _ALERTS if self._dialogue.asks else "")
        before = self._draft.get("alerts.urls")
        if given:
            self._dialogue.answer("alerts.urls", given)

        def attempt() -> Iterator[Finding]:
            self._dialogue.ask("alerts.urls", "Addresses (hidden, as they hold passwords)", secret=True)
            settings = self._draft.parse()
            found = local_checks.alerts(settings)
            new = listed(self._draft.get("alerts.urls")) != listed(before)
            yield local_checks.sent_alert(settings) if found.level == "ok" and (test or new) else found

        self._dialogue.until_it_works(attempt)
        self.save("alerts")

    def password(self, password: str | None) -> None:
        self._dialogue.heading("Dashboard")
        self._set_password(password, _PASSWORD, other=_READ_ONLY_PASSWORD)
        self.save("password")
        show(local_checks.password(self._draft.parse()))

    def read_only_password(self, password: str | None) -> None:
        self._dialogue.heading("Read-only password", "Its holder sees every page, and can change nothing.")
        self._set_password(password, _READ_ONLY_PASSWORD, other=_PASSWORD)
        show(
            Finding(
                "ok", f"The dashboard has {'a' if self._draft.get(_READ_ONLY_PASSWORD) else 'no'} read-only password."
            )
        )

    def _set_password(self, password: str | None, setting: str, *, other: str) -> None:
        before, taken = self._draft.get(setting), self._draft.get(other)
        text = f"Password ({SHORTEST_PASSWORD} characters or more){' [Enter keeps it]' if before else ''}"
        while password := password or self._dialogue.prompt(text, secret=True, twice=True):
            if taken and check_password(taken, password):
                raise config.ConfigError("The dashboard's password and the read-only password must differ.")
            if len(password) >= SHORTEST_PASSWORD:
                if not (before and check_password(before, password)):  # a new hash would sign everybody out
                    self._dialogue.put(setting, hash_password(password))
                break
            show(Finding("fault", f"That is shorter than {SHORTEST_PASSWORD} characters."))
            password = None
        self.save()


class Steps(OverviewSteps):
    _draft: Draft[config.Config]

    def __init__(self, dialogue: Dialogue, runtime: Runtime) -> None:
        super().__init__(dialogue)
        self._runtime = runtime
        self.only_reads = False

    def _store(self) -> config.Store:
        return config.Store.model_validate(self._draft.get(STORE))

    def _client(self) -> Store:
        return Store(self._store(), self._runtime)

    def _connect(self, name: str) -> Gateway:
        section = gateways.settings(name).model_validate(self._draft.get(name))
        return gateways.connect(name, section, self._runtime, self._client())

    def store(self) -> None:
        advice = f"In wp-admin, go to {store_checks.KEYS} > Add key, and choose Read/Write, or Read for an audit."
        self._dialogue.heading("The shop", advice + " Keys do not show when you paste them." * self._dialogue.asks)
        self._dialogue.until_it_works(self._try_store)

    def _try_store(self) -> Iterator[Finding]:
        self._dialogue.ask("store.url", "Address (https://...)")
        self._dialogue.ask("store.consumer_key", "Consumer key (ck_...)", secret=True)
        self._dialogue.ask("store.consumer_secret", "Consumer secret (cs_...)", secret=True)
        found = list(store_checks.check(self._store(), self._runtime))
        if store_checks.STRIPPED in found:
            self._dialogue.put("store.sign_requests", True)
            yield Finding("ok", "The shop's host strips the Authorization header, so requests will be signed.")
            found = list(store_checks.check(self._store(), self._runtime))
        self.only_reads = store_checks.ONLY_READS in found
        yield from found

    def choose_gateways(self) -> list[str]:
        names = gateways.names()
        configured = [name for name in names if self._draft.get(name) is not None]
        noticed = [name for name in names if name not in configured and self._is_at_the_checkout(name)]
        if noticed or not configured:
            self._dialogue.heading("Gateways")
        accepted = [name for name in noticed if self._accepts(name, default=not configured)]
        if configured:
            return configured + accepted
        others = ", ".join(name for name in names if name not in accepted)
        question = (
            f"Which {'others ' * bool(accepted)}does the shop use ({others}){'' if not accepted else ', if any'}?"
        )
        while True:
            chosen = accepted + self._dialogue.prompt(question).lower().replace(",", " ").split()
            if chosen and set(chosen) <= set(names):
                return list(dict.fromkeys(chosen))
            if not self._dialogue.asks:
                raise config.ConfigError("No gateway is set up. `woo-sidecar init --help` lists the flags.")

    def _is_at_the_checkout(self, name: str) -> bool:
        method = gateways.setup(name).keyless_method
        with contextlib.suppress(RemoteError):  # the store's own step has said why
            return bool(method) and self._client().method_settings(method).get("enabled") == "yes"
        return False

    def _accepts(self, name: str, *, default: bool) -> bool:
        question = f"The shop uses {gateways.setup(name).title}, which needs no keys. Check its payments?"
        return self._dialogue.agrees(question, default=default) or (default and not self._dialogue.asks)

    def gateway(self, name: str) -> None:
        setup = gateways.setup(name)
        self._dialogue.heading(setup.title, setup.permissions)
        if not setup.questions:
            self._draft.set(name, {})
        self._dialogue.until_it_works(partial(self._try_gateway, name))

    def _try_gateway(self, name: str) -> Iterable[Finding]:
        for question in gateways.setup(name).questions:
            self._dialogue.ask(f"{name}.{question.setting}", question.prompt, secret=question.secret)
        if problems := [text for at, text in self._draft.problems().items() if at.split(".")[0] == name]:
            return [Finding("fault", text) for text in problems]
        return gateway_checks.check(self._connect(name), self._client(), None)

    def database(self, *, moved: bool, new_account: bool = False) -> None:
        """Refuses a database of another shop, mode or account, even with --force. Only a move can be confirmed."""
        with local_checks.identity_only(self._draft.parse(), self._runtime) as ctx:
            changes = dict(local_checks.changes_of_account(ctx))
        for name, change in changes.items():
            self._offer_to_move(name, change, confirmed=new_account)
        with local_checks.identity_only(self._draft.parse(), self._runtime) as ctx:
            if not (refusal := local_checks.ownership(ctx)):
                return
            former, aliases = identity.former_site(ctx, ctx.ledger.read()), ctx.config.store.aliases
        if former:
            question = f"The database belongs to {former}. Is this the same shop, with the same orders, after a move?"
            if moved or self._dialogue.agrees(question, default=False):
                self._dialogue.put("store.aliases", [*aliases, former])
                show(Finding("ok", f"Payments made on {former} still count as this shop's."))
                self.database(moved=False)
                return
        raise config.ConfigError(f"{refusal.text} {refusal.cure} Nothing was saved.")

    def _offer_to_move(self, name: str, change: identity.Change, *, confirmed: bool) -> None:
        setup = gateways.setup(name)
        question = (
            f"The database belongs to the {setup.title} account {change.before}, and the key is for {change.after}. "
            "Has the shop moved to that account for good?"
        )
        if not (confirmed or (change.is_certain and self._dialogue.agrees(question, default=False))):
            return
        earlier = [account for account in self._draft.parse().former_accounts if account != change.after]
        self._dialogue.put("former_accounts", [*earlier, change.before])
        # The former account's events must not pass for the new one's.
        if (webhook := setup.webhook_question) and not self._dialogue.answered(f"{name}.{webhook.setting}"):
            self._dialogue.put(f"{name}.{webhook.setting}", None)
        cure = f"Watch for its refunds and disputes at {setup.title} yourself, and delete the sidecar's webhook there."
        show(Finding("warning", "Orders that were paid in the former account will no longer be checked.", cure))

    def webhooks(self) -> None:
        self._dialogue.heading(
            "Webhooks",
            "Under which address will the web server publish the sidecar? "
            f"With `{NONE}`, it gets no webhooks and finds payments by polling.",
        )
        suggestion = self._usual_address() if "webhooks" in self._draft.to_do else NONE
        polled = not self._draft.get("public_url")
        self._dialogue.ask("public_url", "Public address", suggestion=suggestion)
        for name in self._draft.parse().gateways:
            if polled and self._draft.get("public_url"):
                self._switch_webhooks(name, on=True)
            self.subscribe(name)
        self.save("webhooks")

    def _usual_address(self) -> str:
        folder = self._draft.path.absolute().parent
        shared = config.load_overview(folder.parent).public_url if layout.is_among_shops(folder) else None
        return f"{shared}/{folder.name}" if shared else f"{self._store().url}/sidecar"

    def _switch_webhooks(self, name: str, *, on: bool) -> None:
        """A gateway whose webhooks need no secret has a setting that says whether to expect them."""
        if "webhooks" in gateways.settings(name).model_fields and not self._dialogue.answered(f"{name}.webhooks"):
            self._dialogue.put(f"{name}.webhooks", None if on else False)

    def subscribe(self, name: str) -> None:
        if gateway_checks.webhook_url(self._draft.parse(), name):
            self.save()
            self.register(name)
            return
        if self._draft.get(f"{name}.webhooks") is None:
            self._switch_webhooks(name, on=False)
        self.save()
        if (gateway := self._connect(name)).receives:
            cure = f"For polling only, take the webhook's settings out of [{name}], or their silence is an alert."
            show(Finding("warning", f"Webhooks from {gateway.title} are still expected.", cure))
        else:
            show(Finding("ok", f"{gateway.title} payments will be found by polling."))

    def register(self, name: str) -> None:
        setup, settings = gateways.setup(name), self._draft.parse()
        url = gateway_checks.webhook_url(settings, name) or ""
        try:
            registered = setup.register(self._connect(name), url)
        except RemoteError as error:
            cure = "`woo-sidecar init webhooks` tries again, and makes no second one. Or do it by hand:"
            show(Finding("warning", f"The webhook may not be registered. {error}", cure))
            registered = None
        if registered is None:
            click.echo(wrap(setup.manual_steps(url)))
            if question := setup.webhook_question:
                self._dialogue.ask(f"{name}.{question.setting}", question.prompt, secret=question.secret)
                if not self._draft.get(f"{name}.{question.setting}"):
                    cure = "When you have it, run `woo-sidecar init webhooks`."
                    show(Finding("warning", f"Without that, {setup.title} payments are found by polling only.", cure))
        else:
            for setting, value in registered.items():
                self._dialogue.put(f"{name}.{setting}", value)
            show(Finding("ok", f"{setup.title} sends its events to {url}."))
        self.save()  # at once: a provider may tell a secret only once

    def target(self, name: str | None, url: str | None, secret: str | None) -> None:
        dialogue = self._dialogue
        dialogue.heading("A courier", _TARGET)
        name = name or dialogue.prompt("A name for it", "courier") or "courier"
        if not re.fullmatch(r"[\w-]{1,19}", name):
            raise config.ConfigError("Give the target a name of up to 19 letters, digits, - and _.")
        section = f"targets.{name}"
        is_new = not self._draft.get(f"{section}.url")
        for setting, value in (("url", url), ("secret", secret)):
            if value:
                dialogue.answer(f"{section}.{setting}", value)
        self._choose_secret(f"{section}.secret")
        if is_new and dialogue.agrees("Send it the shipping address and the items too?", default=True):
            dialogue.put(f"{section}.include_order", True)

        def attempt() -> Iterator[Finding]:
            dialogue.ask(f"{section}.url", "Its address (https://...). A made-up action goes there next")
            trial = target_checks.send_test(self._draft.parse(), name, self._runtime)
            cure = "Check the address, and that the target has the signing secret."
            yield Finding("fault", trial.text, cure) if trial.error else Finding("ok", trial.text)

        dialogue.until_it_works(attempt)
        self.save()

    def _choose_secret(self, setting: str) -> None:
        made = "" if self._draft.get(setting) else f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        if made:
            self._dialogue.put(setting, made)
            click.echo(f"Give the target this signing secret, or paste one that it already has:\n  {made}")
        self._dialogue.ask(setting, "Signing secret", secret=True)

    def reinstate(self) -> None:
        setting = "store.reinstate_timed_out"
        if self._dialogue.asks and not self._dialogue.answered(setting):
            self._dialogue.heading("Late payments", _LATE_PAYMENTS)
            before = self._store().reinstate_timed_out
            wanted = self._dialogue.agrees("Reinstate such orders by itself?", default=before)
            if self._dialogue.asks and wanted != before:
                self._dialogue.put(setting, wanted)
        self.save("reinstate")
