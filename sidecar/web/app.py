"""The Flask app: each module with a `blueprint(service)` adds its pages."""

from flask import Flask

from sidecar.engine.service import Service


def create_app(service: Service) -> Flask:
    app = Flask(__name__)
    app.add_url_rule("/healthz", "healthz", lambda: {"ok": True})
    return app
