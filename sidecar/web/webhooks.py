"""/webhooks/NAME: verify, store, and only then acknowledge."""

from collections.abc import Mapping
from functools import partial
from typing import cast

from flask import Blueprint, Response, jsonify, request

from sidecar.engine.service import Service
from sidecar.errors import RemoteError
from sidecar.gateways.base import Gateway, Rejected
from sidecar.rate_limit import Busy


def _error(status: int, message: str) -> Response:
    response = jsonify(error=message)
    response.status_code = status
    return response


def blueprint(service: Service) -> Blueprint:
    routes, receiver = Blueprint("webhooks", __name__), service.engine.receiver

    def webhook(gateway: Gateway) -> Response:
        try:
            if request.method == "POST":
                event = gateway.verify(request.get_data(), cast("Mapping[str, str]", request.headers))
                if receiver.submit(gateway, event):
                    return Response()
                return _error(503, "the event could not be stored, so send it again")
            if answer := gateway.handshake():
                return Response(answer, mimetype="application/json")
            return _error(405, "events are delivered here with POST")
        except Rejected as rejection:
            receiver.reject(gateway.name, rejection.cause)
            return _error(rejection.status, str(rejection))
        except (RemoteError, Busy):
            return _error(503, f"{gateway.title} cannot be asked about this now")

    for name, gateway in service.engine.ctx.gateways.items():
        routes.add_url_rule(
            f"/webhooks/{name}", name, partial(webhook, gateway), methods=["GET", "POST"], strict_slashes=False
        )
    return routes
