"""What the receiver is compared with. `python -m bench.baselines FD THREADS` serves them on the sidecar's server."""

import socket
import sqlite3
import sys
import threading
from functools import partial
from typing import Any

import flask
import stripe
from a2wsgi import WSGIMiddleware

from bench.shop import SECRET
from sidecar.web import server

app = flask.Flask(__name__)
_local = threading.local()


@app.post("/empty")
def empty() -> str:
    flask.request.get_data()
    return ""


@app.post("/textbook")
def textbook() -> str:
    body = flask.request.get_data()
    event = stripe.Webhook.construct_event(body, flask.request.headers["Stripe-Signature"], SECRET)
    if not hasattr(_local, "db"):
        _local.db = sqlite3.connect("textbook.db", timeout=30)
        _local.db.execute("PRAGMA synchronous = FULL")
    with _local.db as db:
        db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?)", (event.id, event.type, body))
    return ""


async def asgi(pages: Any, scope: Any, receive: Any, send: Any) -> None:
    if scope["path"] != "/asgi":
        await pages(scope, receive, send)
        return
    while (await receive()).get("more_body"):
        pass
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"0")]})
    await send({"type": "http.response.body", "body": b""})


if __name__ == "__main__":
    descriptor, threads = map(int, sys.argv[1:])
    server.for_app(partial(asgi, WSGIMiddleware(app, workers=threads))).run([socket.socket(fileno=descriptor)])
