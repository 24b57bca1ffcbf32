"""Hands /NAME/... to that shop, and all else to the overview."""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Response
from werkzeug.wsgi import ClosingIterator

from sidecar import logs
from sidecar.shops.overview import Overview
from sidecar.shops.running import RunningShop, building_an_app
from sidecar.shops.supervisor import Supervisor, Tenant
from sidecar.web.dashboard import proxy, sessions

THREADS = 96
_SPARE = 4  # a shop gets another thread only while this many are free for each one that it has


def _unavailable(why: str) -> Response:
    """Gateways send a webhook again after a 503."""
    return Response(f"{why} Try again shortly.\n", 503, {"Retry-After": "10", "Cache-Control": "no-store"})


class Router:
    """A shop that is flooded, or whose database hangs, is refused long before it has all the server's threads."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        with building_an_app:
            self._overview = Overview(supervisor)
        self._free = THREADS
        self._counting = threading.Lock()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        name, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        tenant = self._supervisor.tenants.get(name)
        if not tenant or name in self._overview.pages:
            return self._current_overview().app(environ, start_response)
        if not slash:  # relative, since a proxy may have a prefix of its own
            return Response(status=308, headers={"Location": f"{name}/"})(environ, start_response)
        if not self._take_thread(tenant):
            return _unavailable("This shop has too many requests.")(environ, start_response)
        shop = tenant.running
        try:
            with logs.about_shop(name):
                app = shop.app if shop else _unavailable("This shop is not being served.")
                body = app(self._for_shop(environ, name, f"/{rest}"), start_response)
        except BaseException:
            self._give_back(tenant, shop)
            raise
        return ClosingIterator(body, lambda: self._give_back(tenant, shop))

    def _for_shop(self, environ: WSGIEnvironment, name: str, path: str) -> WSGIEnvironment:
        environ["PATH_INFO"], environ[proxy.MOUNT] = path, f"/{name}"
        if "HTTP_COOKIE" in environ:
            environ[sessions.FROM_OVERVIEW] = self._current_overview().sessions.of_request(environ)
        return environ

    def _current_overview(self) -> Overview:
        """New settings make a new one, which signs everybody out."""
        if self._overview.settings is not self._supervisor.settings:
            with building_an_app:
                self._overview = Overview(self._supervisor)
        return self._overview

    def _take_thread(self, tenant: Tenant) -> bool:
        with self._counting:
            if tenant.requests * _SPARE >= self._free:
                return False
            tenant.requests += 1
            self._free -= 1
            return True

    def _give_back(self, tenant: Tenant, shop: RunningShop | None) -> None:
        if shop:
            shop.service.engine.ctx.ledger.close_reader()
        with self._counting:
            tenant.requests -= 1
            self._free += 1
