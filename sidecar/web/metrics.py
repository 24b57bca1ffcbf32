"""/metrics, for Prometheus, behind the dashboard's password."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping

from flask import Blueprint, Response, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sidecar.engine.service import Service
from sidecar.ledger import outages, outbox, state, vitals
from sidecar.web.dashboard.password import Password


class OneShop(Collector):
    def __init__(self, service: Service) -> None:
        self._service = service

    def collect(self) -> Iterator[Metric]:
        ctx, receiver = self._service.engine.ctx, self._service.engine.receiver
        db, now = ctx.ledger.read(), ctx.now()
        depth, since = vitals.queue(db, list(ctx.gateways), now)
        for name, meaning, value in (
            ("queue_depth", "Payments and orders waiting to be looked at", depth),
            ("oldest_work_age_seconds", "How long the oldest of them has waited", now - (since or now)),
            ("open_cases", "Cases that need a person", vitals.open_cases(db)),
            ("last_reconciliation_timestamp_seconds", "The last complete one", state.get(db, "reconciled_at", 0)),
            ("paused", "1 while paused", bool(state.get(db, "paused"))),
            ("stalled_workers", "Threads that are dead or hung", len(self._service.stalled())),
        ):
            yield GaugeMetricFamily(f"woo_sidecar_{name}", meaning, value=value)
        down = GaugeMetricFamily("woo_sidecar_outage", "1 while a service is down", labels=["service"])
        for service in ("store", *ctx.gateways):
            down.add_metric([service], service in outages.current(db))
        waiting = GaugeMetricFamily("woo_sidecar_waiting_actions", "Actions not yet done", labels=["channel"])
        for channel in (outbox.STORE, outbox.NOTE, outbox.ALERT, *(outbox.TARGET + t for t in ctx.config.targets)):
            waiting.add_metric([channel], vitals.waiting_actions(db, channel)[0])
        deliveries = CounterMetricFamily("woo_sidecar_deliveries", "Webhooks by result", labels=["gateway", "result"])
        accepted = {(gateway, "stored"): seen for gateway, seen in receiver.accepted.copy().items()}
        for labels, (count, _) in (accepted | receiver.rejected).items():
            deliveries.add_metric(labels, count)
        yield from (down, waiting, deliveries)


class ManyShops(Collector):
    """Each shop's figures, with the label `shop`."""

    def __init__(self, services: Callable[[], Mapping[str, Service | None]]) -> None:
        self._services = services

    def collect(self) -> Iterable[Metric]:
        up = GaugeMetricFamily("woo_sidecar_up", "1 while a shop is served and can be read", labels=["shop"])
        merged: dict[str, Metric] = {}
        for name, service in self._services().items():
            figures = _figures_if_readable(service) if service else []
            up.add_metric([name], bool(figures))
            for figure in figures:
                family = merged.setdefault(figure.name, Metric(figure.name, figure.documentation, figure.type))
                for sample in figure.samples:
                    family.add_sample(sample.name, {"shop": name, **sample.labels}, sample.value)
        return [up, *merged.values()]


def _figures_if_readable(service: Service) -> list[Metric]:
    ledger = service.engine.ctx.ledger
    try:
        return [] if ledger.broken() else list(OneShop(service).collect())
    except sqlite3.Error:
        return []
    finally:
        ledger.close_reader()


def blueprint(figures: Collector, password: Password) -> Blueprint:
    pages, registry = Blueprint("metrics", __name__), CollectorRegistry()
    registry.register(figures)
    ProcessCollector(registry=registry)

    @pages.get("/metrics")
    def metrics() -> Response:
        if not password.is_set:
            return Response("Closed until a password is set: run `woo-sidecar init`.\n", 403, mimetype="text/plain")
        given = request.authorization
        if not (given and (text := given.password or given.token) and password.check(text)[0]):
            return Response("Give the dashboard's password.\n", 401, {"WWW-Authenticate": "Basic"}, "text/plain")
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)

    return pages
