"""The Flask app: webhooks, the dashboard, the return page, health and metrics."""

import sqlite3
from collections.abc import Callable

import structlog
from flask import Flask, Response, make_response, render_template, request
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from sidecar.engine.service import Service
from sidecar.web import dashboard, health, metrics, returns, webhooks
from sidecar.web.dashboard.password import Password
from sidecar.wording import counted, say, say_as

log = structlog.get_logger()
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Robots-Tag": "noindex, nofollow",
}


def error_page(error: HTTPException) -> Response:
    return make_response(render_template("error.html", error=error), error.code, error.get_headers(request.environ))


def new_app(refuse: Callable[[HTTPException], Response]) -> Flask:
    """An app with no pages yet. `refuse` gives the page for an error."""
    app = Flask(__name__, static_folder=None)
    app.url_map.merge_slashes = app.url_map.redirect_defaults = False  # their redirects would lose a proxy's prefix
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(say=say, say_as=say_as, counted=counted)
    app.register_error_handler(HTTPException, refuse)

    @app.after_request
    def add_headers(response: Response) -> Response:
        if request.blueprint != "webhooks":
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
        return response

    return app


def create_app(service: Service) -> Flask:
    ctx = service.engine.ctx

    def refuse(error: HTTPException) -> Response:
        return returns.refusal(ctx, error.code or 500) if returns.is_buyers() else error_page(error)

    app, password = new_app(refuse), Password(ctx.config.dashboard, ctx.now)
    app.register_blueprint(webhooks.blueprint(service))
    app.register_blueprint(dashboard.blueprint(app, service, password))
    app.register_blueprint(returns.blueprint(ctx))
    app.register_blueprint(health.blueprint(service))
    app.register_blueprint(metrics.blueprint(metrics.OneShop(service), password))

    @app.after_request
    def close_reader(response: Response) -> Response:
        if request.blueprint != "webhooks":
            # Any thread may serve a page, and each connection that stayed open would keep 2 MB of cache.
            response.call_on_close(ctx.ledger.close_reader)
        return response

    @app.errorhandler(sqlite3.OperationalError)
    def unavailable(error: sqlite3.OperationalError) -> Response:
        log.error("page_failed", exc_info=error)
        return refuse(ServiceUnavailable(say("The database cannot be used just now. `woo-sidecar doctor` says why.")))

    return app
