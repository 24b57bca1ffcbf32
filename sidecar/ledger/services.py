"""The store and the gateways: who they are, how far they have been read, and when their webhooks last came."""

import json
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

from sidecar.ledger.database import Database
from sidecar.ledger.rows import column, fetch


class Account(Struct, frozen=True):
    live: bool | None = None  # None for a gateway that this database has never used
    id: str = ""
    credential: str = ""


class Move(Struct, frozen=True):
    """The shop's latest move to another account at a gateway."""

    at: float
    seen_until: float  # every payment of the former account up to then is stored


class Cursor(Struct, frozen=True):
    changes_until: float | None = None
    listed_since: float | None = None
    swept_at: float | None = None
    marks_due_at: float | None = None
    throttled_at: float | None = None


def shop(db: Database) -> str | None:
    """The site in store.url when the shop was last confirmed."""
    return next(iter(column(db, "SELECT site FROM sites WHERE configured")), None)


def sites(db: Database) -> list[str]:
    return column(db, "SELECT site FROM sites")


def save_shop(db: Database, configured: str, others: Iterable[str]) -> None:
    db.execute("DELETE FROM sites")
    for site in {configured, *others}:
        db.execute("INSERT INTO sites VALUES (?, ?)", [site, site == configured])


def account(db: Database, gateway: str) -> Account:
    found = fetch(db, Account, "SELECT live, id, credential FROM accounts WHERE gateway = ?", gateway)
    return found[0] if found else Account()


def save_account(db: Database, gateway: str, found: Account) -> None:
    sql = """INSERT INTO accounts (gateway, live, id, credential) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET live = ?2, id = ?3, credential = ?4"""
    db.execute(sql, [gateway, found.live, found.id, found.credential])


def added_at(db: Database) -> dict[str, float]:
    """When each gateway came into the config, where that was recorded."""
    rows = db.execute("SELECT key, value FROM state WHERE key GLOB 'added:*'").fetchall()
    return {key.removeprefix("added:"): value for key, value in rows}


def record_added(db: Database, gateway: str, at: float) -> None:
    """Only if it is new: one that has been polled was there before."""
    if cursor(db, gateway).changes_until is None:
        db.execute("INSERT OR IGNORE INTO state VALUES (?, ?)", [f"added:{gateway}", at])


def moves(db: Database) -> dict[str, Move]:
    rows = db.execute("SELECT key, value FROM state WHERE key GLOB 'move:*'").fetchall()
    return {key.removeprefix("move:"): Move(*json.loads(value)) for key, value in rows}


def record_move(db: Database, gateway: str, now: float) -> None:
    """Nothing of the new account has been listed yet."""
    move = json.dumps([now, cursor(db, gateway).changes_until or 0])
    db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", [f"move:{gateway}", move])
    db.execute("UPDATE cursors SET listed_since = NULL, swept_at = NULL WHERE service = ?", [gateway])


def shop_marks(db: Database) -> dict[str, tuple[float, frozenset[str]]]:
    """For each gateway whose plugin has been asked: when to ask again, and every mark that it has given."""
    sql = """SELECT service, marks_due_at, (SELECT json_group_array(mark) FROM shop_marks WHERE gateway = service)
             FROM cursors WHERE marks_due_at IS NOT NULL"""
    return {name: (due_at, frozenset(json.loads(marks))) for name, due_at, marks in db.execute(sql).fetchall()}


def add_shop_mark(db: Database, gateway: str, mark: str) -> bool:
    """Whether it is new."""
    return bool(db.execute("INSERT OR IGNORE INTO shop_marks VALUES (?, ?)", [gateway, mark]).rowcount)


def cursor(db: Database, service: str) -> Cursor:
    found = fetch(db, Cursor, "SELECT * FROM cursors WHERE service = ?", service)
    return found[0] if found else Cursor()


def move_cursor(
    db: Database,
    service: str,
    which: Literal["changes_until", "listed_since", "swept_at", "marks_due_at", "throttled_at"],
    to: float,
) -> None:
    sql = f"INSERT INTO cursors (service, {which}) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET {which} = ?2"
    db.execute(sql, [service, to])


def forget_sweeps(db: Database) -> None:
    db.execute("UPDATE cursors SET swept_at = NULL")


def expect_webhooks(db: Database, senders: Iterable[tuple[str, str, str]]) -> None:
    """From these gateways, and from no others. Each is a name, a title and a fingerprint of its webhook's key."""
    db.execute("DELETE FROM webhook_senders")
    db.conn.executemany("INSERT INTO webhook_senders VALUES (?, ?, ?)", senders)


def webhook_senders(db: Database) -> dict[str, str]:
    return dict(db.execute("SELECT gateway, title FROM webhook_senders").fetchall())


def webhook_key(db: Database, gateway: str) -> str:
    return next(iter(column(db, "SELECT key FROM webhook_senders WHERE gateway = ?", gateway)), "")


def webhook_results(db: Database, gateway: str) -> dict[str, float]:
    """When a webhook was last "accepted", and when one was last refused for each cause."""
    return dict(db.execute("SELECT result, last_at FROM webhook_results WHERE gateway = ?", [gateway]).fetchall())


def save_webhook_results(db: Database, gateway: str, times: Mapping[str, float]) -> None:
    for result, at in times.items():
        db.execute("INSERT OR REPLACE INTO webhook_results VALUES (?, ?, ?)", [gateway, result, at])
