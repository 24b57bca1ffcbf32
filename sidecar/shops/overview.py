"""The pages about all shops: the overview, /healthz and /metrics."""

import sqlite3
import time
from datetime import UTC, datetime
from typing import Any

from flask import Response, abort, jsonify, render_template, request

from sidecar import language, layout
from sidecar.engine.service import Service
from sidecar.language import Language, catalogue
from sidecar.ops.health import Check
from sidecar.rate_limit import BoundedLock, Busy
from sidecar.rules import times
from sidecar.shops.supervisor import Supervisor, Tenant
from sidecar.views import shops, words
from sidecar.web import app as web
from sidecar.web import dashboard, health, metrics
from sidecar.web.dashboard import speech
from sidecar.web.dashboard.password import Password
from sidecar.web.dashboard.sessions import Sessions
from sidecar.wording import say

_REST = 10  # anyone can ask for health, so an answer is used again for this many times as long as it took


def _summary(tenant: Tenant) -> shops.Summary:
    if not (shop := tenant.running):
        return shops.failed(tenant.name, tenant.problem) if tenant.problem else shops.idle(tenant.name, tenant.idle)
    ctx = shop.service.engine.ctx
    faults = [*([Check("config", False, tenant.problem)] if tenant.problem else []), *health.faults(shop.service)]
    try:
        return shops.summary(tenant.name, ctx.config, ctx.ledger.read(), ctx.now(), faults)
    except sqlite3.Error as error:
        ctx.ledger.note_damage(error)
        return shops.failed(
            tenant.name, str(ctx.ledger.broken() or say("The database cannot be used: {error}.", error=str(error)))
        )
    finally:
        ctx.ledger.close_reader()


def _failing_checks(tenant: Tenant) -> list[str]:
    """Empty for a shop whose own /healthz is content, and for one that is meant not to run."""
    if not (shop := tenant.running):
        return ["running"] if tenant.problem else []
    found = health.state_of(shop.service)
    shop.service.engine.ctx.ledger.close_reader()
    failing = [] if found["ok"] else [name for name, ok in found["checks"].items() if not ok]
    return failing + ["config"] * bool(tenant.problem)


def _browsers_language() -> Language:
    """The shops may each have another."""
    return language.get(next(filter(catalogue.best_for, request.accept_languages.values()), catalogue.ENGLISH))


class Overview:
    pages = layout.OVERVIEW_PAGES

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor, self.settings = supervisor, supervisor.settings
        self._health: dict[str, Any] = {}
        self._health_good_until = 0.0
        self._checking = BoundedLock(8)
        self.app = web.new_app(web.error_page)
        speech.install(self.app, _browsers_language)
        self.sessions = Sessions(self.app, time.time, cookie="woo_sidecar_shops")
        password = Password(self.settings.dashboard, time.time)
        closed = say("The overview is closed because no password is set. `woo-sidecar init --shops DIR` sets one.")
        routes = dashboard.behind_password(self.app, password, self.sessions, self.settings.public_url, closed)
        routes.add_url_rule("/", "overview", self._page)
        self.app.register_blueprint(routes)
        self.app.add_url_rule("/healthz", "healthz", self._healthz)
        self.app.register_blueprint(metrics.blueprint(metrics.ManyShops(self._services), password))

    def _page(self) -> str:
        found = shops.worst_first(map(_summary, self._supervisor.tenants.values()))
        served = {name for name, tenant in self._supervisor.tenants.items() if tenant.running}
        values = {"now": datetime.now(UTC), "times": times, "words": words, "labels": shops.LABELS}
        return render_template("shops.html", shops=found, served=served, headline=shops.headline(found), **values)

    def _services(self) -> dict[str, Service | None]:
        tenants = self._supervisor.tenants
        return {name: shop.service if (shop := tenant.running) else None for name, tenant in tenants.items()}

    def _healthz(self) -> tuple[Response, int]:
        """Only the shops that fail are named, since anyone can read this."""
        try:
            with self._checking:
                if (began := time.monotonic()) >= self._health_good_until:
                    tenants = self._supervisor.tenants
                    failing = {name: checks for name, each in tenants.items() if (checks := _failing_checks(each))}
                    running = len(self._supervisor.running())
                    self._health = {"ok": not failing, "shops": len(tenants), "running": running, "failing": failing}
                    self._health_good_until = began + min(60, _REST * (time.monotonic() - began))
        except Busy:
            if not self._health:
                abort(503)
        found = self._health
        return jsonify(found), 200 if found["ok"] else 503
