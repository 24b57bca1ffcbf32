"""/healthz, for uptime monitors. Anyone can read it, so it names causes and no order, amount or address."""

import sqlite3
from typing import Any

from flask import Blueprint, Response, jsonify

from sidecar.engine.service import Service
from sidecar.ledger import integrity
from sidecar.ops import health
from sidecar.wording import say


def faults(service: Service) -> list[health.Check]:
    """What only the running service can know of itself. The texts are for the dashboard."""
    found = []
    if stalled := service.stalled():
        text = say("Stopped working: {workers}. Restart the sidecar.", workers=", ".join(stalled))
        found.append(health.Check("workers", False, text))
    ledger = service.engine.ctx.ledger
    if broken := ledger.broken():
        found.append(health.Check("database", False, str(broken)))
    elif cause := ledger.failing:
        found.append(health.Check("database", False, integrity.takes_no_changes(cause)))
    return found


def state_of(service: Service) -> dict[str, Any]:
    ctx, receiver = service.engine.ctx, service.engine.receiver
    checks = {"workers": True, "database": True} | {fault.name: False for fault in faults(service)}
    try:
        checks |= {check.name: check.ok for check in health.report(ctx.config, ctx.ledger.read(), ctx.now())}
    except sqlite3.Error as error:
        ctx.ledger.note_damage(error)
        checks["database"] = False
    # The other checks are about outside services, and have alerts of their own.
    ok = all(checks.get(name, True) for name in ("workers", "database", "reconciliation", "alerts"))
    refused = {f"{gateway}:{cause}": count for (gateway, cause), (count, _) in receiver.rejected.copy().items()}
    named = {"problem": f"The database {broken.how}."} if (broken := ctx.ledger.broken()) else {}
    return {"ok": ok, "checks": checks, "refused_deliveries": refused, **named}


def blueprint(service: Service) -> Blueprint:
    pages = Blueprint("health", __name__)

    @pages.get("/healthz")
    def healthz() -> tuple[Response, int]:
        found = state_of(service)
        return jsonify(found), 200 if found["ok"] else 503

    return pages
