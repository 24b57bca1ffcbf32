"""What makes a test cheap without changing what it checks. conftest.py says which tests get which."""

import functools
import sqlite3
from pathlib import Path
from urllib.parse import urlsplit

from requests.adapters import BaseAdapter

from sidecar.demo.standin import StandIn
from sidecar.ledger import migrations
from sidecar.ledger.database import Database, Ledger
from sidecar.web import server
from tests import shop

_upgrade, _open_ledger, _new_session = migrations.upgrade, Ledger.__init__, shop.bounded_session


@functools.cache
def _template():
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    _upgrade(Database(connection, execute_plugins=False), Path())
    return connection


def copy_new_databases(monkeypatch):
    """A new database is a copy of one that the real code made once."""

    def upgrade(db, path):
        if migrations.version(db):
            _upgrade(db, path)
        else:
            _template().backup(db.conn)

    monkeypatch.setattr(migrations, "upgrade", upgrade)


def skip_syncing(monkeypatch):
    """Only a power cut could tell the difference."""
    monkeypatch.setattr(Ledger, "__init__", lambda self, path, durable=True: _open_ledger(self, path, durable=False))


def start_few_threads(monkeypatch):
    monkeypatch.setattr(server, "THREADS", 4)


class _Shortcut(BaseAdapter):
    """A stand-in with no fault armed answers in the caller's thread. Every fault still arrives over a socket."""

    def __init__(self, real):
        super().__init__()
        self._real = real

    def send(self, request, **options):
        stand_in = StandIn.listening.get(urlsplit(request.url).netloc)
        return (stand_in.adapter() if stand_in and stand_in.healthy else self._real).send(request, **options)

    def close(self):
        self._real.close()


def answer_in_process(monkeypatch):
    def session():
        made = _new_session()
        made.mount("http://", _Shortcut(made.adapters["http://"]))
        return made

    monkeypatch.setattr(shop, "bounded_session", session)
