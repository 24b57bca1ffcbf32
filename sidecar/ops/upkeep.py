"""What follows a reconciliation, whether the service or the command ran it."""

import requests
import structlog

from sidecar.context import DAY, Context
from sidecar.ledger import pruning, state


def send_heartbeat(ctx: Context) -> None:
    """Tell a monitor that all went well, so that silence can raise the alarm."""
    if url := ctx.config.reconcile.heartbeat_url:
        try:
            with ctx.runtime.session() as session:
                session.get(url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            structlog.get_logger().error("heartbeat_failed", cause=type(error).__name__)


def prune_daily(ctx: Context) -> None:
    now = ctx.now()
    if not 0 <= now - state.get(ctx.ledger.read(), "pruned_at", 0) < DAY:
        pruning.prune(ctx.ledger, now - ctx.config.keep_days * DAY)
        with ctx.ledger.write() as db:
            state.put(db, "pruned_at", now)
