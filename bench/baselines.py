"""What the sidecar is compared with. Run as a module, it serves them on the sidecar's server and prints the port."""

import sqlite3
import threading

import flask
import stripe

from bench.shop import SECRET
from sidecar.web.server import Listener, Server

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


if __name__ == "__main__":
    Server(app, listener := Listener(("127.0.0.1", 0)))
    print(listener.port, flush=True)
    threading.Event().wait()
