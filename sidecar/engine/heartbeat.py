"""Tells a monitor that a reconciliation went well, so that silence can raise the alarm."""

import requests
import structlog

from sidecar.engine.context import Context


def send(ctx: Context) -> None:
    if url := ctx.config.reconcile.heartbeat_url:
        try:
            with ctx.wire.session() as session:
                session.get(url, timeout=10).raise_for_status()
        except requests.RequestException as error:
            structlog.get_logger().error("heartbeat_failed", cause=type(error).__name__)
