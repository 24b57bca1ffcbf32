"""All of `doctor`'s checks, in order."""

from collections.abc import Iterator
from pathlib import Path

from sidecar.config import Config
from sidecar.context import STORE, Context
from sidecar.engine.core import sidecar_name
from sidecar.gateways.base import Finding
from sidecar.ledger import outages, services, state
from sidecar.ops import health
from sidecar.runtime import Runtime
from sidecar.setup import coverage_checks, gateway_checks, local_checks, store_checks, target_checks
from sidecar.setup.findings import faults


def examine(
    config: Config, path: Path | None, runtime: Runtime, *, test_alert: bool = False
) -> Iterator[tuple[str, Finding]]:
    """Each finding with the part that it is about."""
    yield "config", local_checks.config_file(path)
    yield from (("config", finding) for finding in local_checks.not_in_force(config, path))
    yield "config", local_checks.password(config)
    yield "alerts", (alerts := local_checks.alerts(config))
    if test_alert and alerts.level == "ok":
        yield "alerts", local_checks.sent_alert(config)
    yield "database", local_checks.disk(config.database)
    with local_checks.scratch(config, runtime) as (ctx, copied):
        damage = local_checks.damage(ctx)
        yield "database", (database := damage or local_checks.ownership(ctx) or copied)
        usable = database.level != "fault"
        started = usable and _has_started(ctx)
        if started:
            yield from (("service", finding) for finding in _service(ctx))
        at_the_store = list(store_checks.check(config.store, runtime, must_write=started))
        yield from ((STORE, finding) for finding in at_the_store)
        if not faults(at_the_store):
            own_name = sidecar_name(config, ctx.gateways.values())
            yield from ((STORE, finding) for finding in store_checks.check_journal(config, ctx.store, own_name))
        for name in ctx.gateways:
            found = _gateway(ctx, name, store_works=not faults(at_the_store), usable=usable, started=started)
            yield from ((name, finding) for finding in found)
        if usable and not faults(at_the_store):
            yield from (("coverage", finding) for finding in coverage_checks.check(ctx))
    yield from (("targets", target_checks.lookup(name, target, runtime)) for name, target in config.targets.items())


def _gateway(ctx: Context, name: str, *, store_works: bool, usable: bool, started: bool) -> list[Finding]:
    """`usable` and `started` are said of the database."""
    gateway, url = ctx.gateways[name], gateway_checks.webhook_url(ctx.config, name)
    found = list(gateway_checks.check(gateway, ctx.store if store_works else None, url))
    can_match = usable and store_works and not faults(found)
    found += gateway_checks.public_address(gateway, url, ctx.runtime, started=started)
    found += gateway_checks.recent_payments(ctx, gateway) if can_match else ()
    return found


def _has_started(ctx: Context) -> bool:
    """The first start is dated only once a gateway has answered."""
    db = ctx.ledger.read()
    return state.get(db, "cut_off") is not None or state.get(db, "started_at") is not None


def _service(ctx: Context) -> Iterator[Finding]:
    """The service's last known health. Its outages are then cleared on the copy, so that later checks try afresh."""
    cure = "`woo-sidecar status` and the service's log say more."
    failing = [check for check in health.report(ctx.config, ctx.ledger.read(), ctx.now()) if not check.ok]
    yield from [Finding("warning", check.text, cure) for check in failing] or [Finding("ok", "The work is up to date.")]
    for name, gateway in ctx.gateways.items():
        if services.webhook_key(ctx.ledger.read(), name) not in ("", gateway.webhook_key):
            text = f"{gateway.title}'s webhook has changed since the service started, so its webhooks are refused."
            yield Finding("warning", text, "Restart the service.")
    if state.get(ctx.ledger.read(), "paused"):
        yield Finding("warning", "It is paused, and changes no order.", "`woo-sidecar resume` ends the pause.")
    with ctx.ledger.write() as db:
        for service in outages.current(db):
            outages.end(db, service)
