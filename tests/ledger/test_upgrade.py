import ast
import contextlib
import fcntl
import gc
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import migrations, payments, services, state, subscriptions
from sidecar.ledger.database import Database, Ledger, Unusable
from sidecar.ops import backups
from sidecar.views import search
from tests.ledger.conftest import write_format
from tests.shop import DAY, HOUR

# The orders that had not yet got to the courier, and need no person.
WAITING = dict.fromkeys((1, 2), ("in its grace", "awaits its check", "unknown store write", "waiting work", "chosen"))
WAITING[3] = ("in its grace", "waiting", "checking", "ready", "unknown store write", "waiting work", "chosen")
OWN_IDS = "(SELECT * FROM payment_refs WHERE ref NOT GLOB 'part:*')"  # without those of refunds and disputes
# What format 4 drops, or keeps in another way.
CONVERTED = {"state": "WHERE key NOT IN ('cut_off_unchecked', 'sends')"}
CASES_WITH_NOTES = "(SELECT cases.*, coalesce(note, '') AS note FROM cases LEFT JOIN case_steps ON case_id = id)"


def query(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql).fetchall()


def dump(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        return [line for line in connection.iterdump() if "_sqlite_migrations" not in line]


def catch_up(shop):
    shop.restart().reconcile()
    shop.wait(HOUR)
    return shop


def cases_of(shop, name):
    sql = "SELECT c.id, kind, state FROM cases c JOIN orders o ON ref = order_ref WHERE o.id = ? AND state != 'closed'"
    return shop.rows(sql, shop.orders[name].id)


def effects(shop):
    return {
        name: (order.status, order.completions, len(order.refunds), len(order.emails), shop.target.parcels(order.id))
        for name, order in shop.orders.items()
    }


def test_an_upgraded_database_has_exactly_the_schema_of_a_new_one(tmp_path, old_format):
    paths = [write_format(old_format, tmp_path / "old.db"), tmp_path / "new.db"]
    for path in paths:
        Ledger(path).close()
    for sql in (
        "SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name",
        "SELECT max(name) FROM _sqlite_migrations",
        "PRAGMA user_version",
        "PRAGMA application_id",
        "PRAGMA integrity_check",
        "PRAGMA foreign_key_check",
    ):
        assert query(paths[0], sql) == query(paths[1], sql)


def test_a_migration_imports_no_live_module():
    imported = set()
    for path in Path(migrations.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add("." * node.level + (node.module or ""))
    foreign = {name for name in imported if name.partition(".")[0] not in sys.stdlib_module_names}
    assert foreign == {"sqlite_utils", "sidecar.ledger.migrations"}


@pytest.mark.parametrize("number", [1, 2])
def test_the_frozen_steps_give_the_next_step_every_column_of_format_3(tmp_path, number):
    old, new = (Database(write_format(n, tmp_path / f"{n}.db")) for n in (number, 3))
    migrations.convert(old, until=3)
    for table in (table for table in new.tables if "sqlite_" not in table.name):
        assert table.columns_dict.keys() <= old[f"old_{table.name}"].columns_dict.keys(), table.name


def test_the_tables_of_a_replication_tool_are_left_alone(tmp_path, old_format):
    path = write_format(old_format, tmp_path / "sidecar.db")
    query(path, "CREATE TABLE _litestream_seq AS SELECT 1 AS id, 7 AS seq")
    Ledger(path).close()
    assert query(path, "SELECT * FROM _litestream_seq") == [(1, 7)]


def test_every_row_and_every_remembered_value_is_carried_over(tmp_path):
    path, before = write_format(1, tmp_path / "sidecar.db"), write_format(1, tmp_path / "before.db")
    with contextlib.closing(Ledger(path)) as ledger:
        db = ledger.read()
        assert (state.get(db, "cut_off"), state.get(db, "guard")) == (1_800_003_600, "")
        assert (services.shop(db), services.account(db, "stripe").id) == ("shop.test", "acct_1StandIn")
        assert services.cursor(db, "stripe") == services.Cursor(1_800_025_740, 1_797_411_600, 1_800_003_600)
        assert services.webhook_senders(db) == {"stripe": "Stripe"}
        assert services.webhook_results(db, "stripe") == {"accepted": 1_800_025_803}
        assert [wanted.since for wanted in subscriptions.current(db).values()] == [1_800_003_600] * 4
    for table in ("events", "work", "orders", "payments", "order_refs", "cases", "history"):
        assert query(path, f"SELECT count(*) FROM {table}") == query(before, f"SELECT count(*) FROM {table}")
    assert query(path, f"SELECT * FROM {OWN_IDS}") == query(before, "SELECT * FROM payment_refs")
    claims = "SELECT queue, ref, {} FROM work ORDER BY 1, 2"
    assert query(path, claims.format("refresh_level, claimed_state, claimed_state_at, payment_created_at")) == query(
        before, claims.format("news, says, said_at, born_at")
    )
    assert query(path, "SELECT id, body FROM deliveries") == query(
        before, "SELECT id, body FROM actions WHERE channel = 'target:courier' ORDER BY id"
    )


def test_every_value_of_format_2_is_carried_over(tmp_path):
    path, before = write_format(2, tmp_path / "sidecar.db"), write_format(2, tmp_path / "before.db")
    Ledger(path).close()
    for (table,) in query(before, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB '_*'"):
        names = (name for (name,) in query(before, f"SELECT name FROM pragma_table_info('{table}')"))
        columns = ", ".join(name for name in names if name != "unchecked")
        sql = f"SELECT {columns} FROM {table} {CONVERTED.get(table, '')} ORDER BY {columns}"
        now = sql.replace("FROM cases", f"FROM {CASES_WITH_NOTES}").replace("FROM payment_refs", f"FROM {OWN_IDS}")
        now = now.replace("memory", "json_remove(memory, '$.paid_for')")  # which is the total, as it was last seen
        assert (table, query(path, now)) == (table, query(before, sql))


def test_format_3_has_a_parcel_in_every_state_and_keeps_what_it_sent(tmp_path):
    path, before = write_format(3, tmp_path / "sidecar.db"), write_format(3, tmp_path / "before.db")
    Ledger(path).close()
    assert {state for (state,) in query(before, "SELECT state FROM deliveries WHERE kind = 'order.paid'")} == {
        *("waiting", "checking", "ready", "in_flight", "unknown", "needs_person", "withheld", "skipped", "done")
    }
    sql = "SELECT id, idempotency_key, body, state = 'done' FROM deliveries ORDER BY id"
    assert query(path, sql) == query(before, sql)


def test_waiting_work_finishes_and_nothing_is_repeated(old_shop, old_format):
    before = effects(old_shop)
    shop = catch_up(old_shop)
    shop.wait(DAY)
    shop.reconcile()
    after = effects(shop)
    for name in WAITING[old_format]:
        status, completions, _, _, parcels = after.pop(name)
        assert (name, status, completions, parcels, cases_of(shop, name)) == (name, "processing", 1, 1, [])
    assert after == {name: before[name] for name in after}
    assert len({action.key for action in shop.target.accepted}) == len(shop.target.accepted)
    assert all(len(set(order.api_notes)) == len(order.api_notes) for order in shop.orders.values())
    assert state.get(shop.ctx.ledger.read(), "gap_until") is None


def test_the_upgrade_claims_what_was_sent_under_the_keys_that_it_had(old_shop):
    shop = catch_up(old_shop)
    sent = {row["idempotency_key"] for row in shop.rows("SELECT * FROM deliveries WHERE state = 'done'")}
    unsure = {row["idempotency_key"] for row in shop.rows("SELECT * FROM deliveries WHERE unsure_at NOT NULL")}
    assert len(sent) > 10
    assert {key: claim["confirmed"] for key, claim in shop.store.journal.claims.items()} == {
        key: key in sent for key in sent | unsure
    }


def test_a_new_database_arrives_at_the_old_keys_and_sends_nothing_again(old_shop):
    shop = catch_up(old_shop)
    shop.stop()
    sent, order = len(shop.target.accepted), shop.orders["refunded in part"]
    [old_key] = (a.key for a in shop.target.accepted if (a.data["order_id"], a.type) == (order.id, "order.paid"))
    shop.settings["database"], now = "new.db", shop.clock.now
    shop.clock.now = order.created - 1  # so that the target is older than the order
    shop.restart()
    shop.clock.now = now
    Reconciler(shop.ctx).order(order.id)
    shop.settle()
    parcels = shop.rows("SELECT idempotency_key, state FROM deliveries WHERE kind = 'order.paid'")
    assert (parcels, len(shop.target.accepted)) == ([{"idempotency_key": old_key, "state": "done"}], sent)


def test_parcels_in_hand_wait_for_the_new_plugin_and_then_leave(old_shop, old_format):
    old_shop.store.guard_header, sent = "1.2.0", len(old_shop.target.accepted)
    shop = catch_up(old_shop)
    assert len(shop.target.accepted) == sent
    shop.store.guard_header = "2.0.0"
    shop.wait(HOUR)
    assert {shop.target.parcels(shop.orders[name].id) for name in WAITING[old_format]} == {1}


@pytest.mark.parametrize("old_format", [3])
def test_no_new_question_is_asked_about_orders_in_hand(old_shop):
    sql = "SELECT id, kind, state FROM cases WHERE choice = '' AND state != 'closed' ORDER BY id"
    before = query(old_shop.folder / "sidecar.db", sql)
    assert query(catch_up(old_shop).folder / "sidecar.db", sql) == before


@pytest.mark.parametrize("old_format", [1, 2])
def test_cases_keep_their_numbers_and_stay_open_or_dismissed(old_shop):
    sql = "SELECT id, state FROM cases WHERE choice = '' AND state != 'closed' ORDER BY id"
    before = query(old_shop.folder / "sidecar.db", sql)
    shop = catch_up(old_shop)
    [new] = cases_of(shop, "in flight")  # the old process died before it heard the courier's answer
    assert query(shop.folder / "sidecar.db", sql) == [*before, (new["id"], "open")]
    assert new["kind"] == "delivery_unknown"


@pytest.mark.parametrize(("name", "choice"), [("unknown delivery", "sent"), ("in doubt", "send")])
def test_an_old_question_about_a_delivery_can_be_answered(old_shop, name, choice):
    shop = catch_up(old_shop)
    [case] = cases_of(shop, name)
    commands.act(shop.ctx, case["id"], choice)
    shop.wait(HOUR)
    assert (shop.target.parcels(shop.orders[name].id), cases_of(shop, name)) == (1, [])


@pytest.mark.parametrize(
    "name",
    [
        *("dispute", "withheld", "lifted by staff", "review before payment", "bank debit", "short amount"),
        "review after payment",
    ],
)
def test_an_old_hold_ends_with_its_cause(old_shop, name):
    shop = catch_up(old_shop)
    order, payment = shop.orders[name], shop.payments[name]
    if name == "short amount":
        commands.act(shop.ctx, cases_of(shop, name)[0]["id"], "accept")
    elif name == "bank debit":
        shop.stripe.succeed(payment)
    elif name.startswith("review"):
        shop.stripe.approve_review(payment)
    else:
        shop.stripe.win_dispute(shop.stripe.related("dispute", payment)[0]["id"])
    shop.deliver()
    shop.wait(HOUR)
    assert (order.status, order.completions, shop.target.parcels(order.id)) == ("processing", 1, 1)
    told = [kind for kind in shop.target.got(order.id) if kind != "order.paid"]
    assert (told, cases_of(shop, name)) == ([] if name == "bank debit" else ["order.held", "order.released"], [])


@pytest.mark.parametrize("old_format", [1, 2])
@pytest.mark.parametrize("put_back", [shutil.copy, lambda saved, path: backups.restore(saved, path, path.parent / "x")])
def test_the_backup_made_first_has_the_old_format_and_opens_as_a_restore(old_shop, old_format, put_back):
    path = old_shop.folder / "sidecar.db"
    original = dump(path)
    before = effects(shop := catch_up(old_shop))
    shop.stop()
    gc.collect()  # closes the readers, as the end of the process would
    saved = shutil.copy(f"{path}.format-{old_format}", shop.folder / "saved.db")
    assert [line for line in dump(saved) if "is_copy" not in line] == original
    assert query(saved, "PRAGMA user_version") == [(old_format,)]
    put_back(saved, path)
    assert effects(catch_up(shop)) == before
    assert state.get(shop.ctx.ledger.read(), "gap_until")
    assert cases_of(shop, "awaits its check") == []  # its claim shows that it was sent


def test_an_old_backup_asks_about_what_the_old_release_may_have_sent_without_a_claim(old_shop, old_format):
    path = old_shop.folder / "sidecar.db"
    backups.make(path, saved := old_shop.folder / "saved.db")
    backups.restore(saved, path, old_shop.folder / "replaced.db")
    old_shop.clock.now += HOUR
    old_shop.settings["targets"]["courier"].pop("lookup_url", None)
    sent, name = len(old_shop.target.accepted), WAITING[old_format][1]
    shop = catch_up(old_shop)
    assert [case["kind"] for case in cases_of(shop, name)] == ["delivery_unknown"]
    assert [action.type for action in shop.target.accepted[sent:]].count("order.paid") == 0


KILLED_AT = """
import os, pathlib, signal, sys
from sidecar.ledger import database

def connect(path, mode, connect=database.connect):
    db = connect(path, mode)
    db.execute("PRAGMA cache_size = 1")  # so that changed pages reach the disk before the commit
    db.conn.set_trace_callback(lambda sql: sql.startswith(sys.argv[2]) and os.kill(os.getpid(), signal.SIGKILL))
    return db

database.connect = connect
database.Ledger(pathlib.Path(sys.argv[1]))
"""


@pytest.mark.parametrize("statement", ["ALTER TABLE orders", "INSERT INTO deliveries", "DROP TABLE old_work", "COMMIT"])
def test_a_kill_during_the_upgrade_changes_nothing_and_the_next_start_upgrades(tmp_path, statement):
    path, untouched = write_format(1, tmp_path / "sidecar.db"), write_format(1, tmp_path / "untouched.db")
    assert subprocess.run([sys.executable, "-c", KILLED_AT, path, statement]).returncode == -signal.SIGKILL
    assert (dump(path), query(path, "PRAGMA user_version")) == (dump(untouched), [(1,)])
    Ledger(path).close()
    Ledger(untouched).close()
    assert sorted(dump(path)) == sorted(dump(untouched))


def test_an_upgrade_that_fails_changes_nothing(tmp_path):
    path = write_format(1, tmp_path / "sidecar.db")
    with contextlib.closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE actions SET body = '{}' WHERE kind = 'order.paid'")
    before = dump(path)
    with pytest.raises(Unusable, match="idempotency_key"):
        Ledger(path)
    assert dump(path) == before


def test_no_command_upgrades_under_an_older_service(tmp_path):
    path = write_format(1, tmp_path / "sidecar.db")
    with open(f"{path}.serve", "w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        with pytest.raises(Unusable, match="is still running"):
            Ledger(path)
    assert query(path, "PRAGMA user_version") == [(1,)]


def test_a_newer_format_is_refused(tmp_path):
    Ledger(path := tmp_path / "sidecar.db").close()
    query(path, f"PRAGMA user_version = {migrations.FORMAT + 1}")
    with pytest.raises(Unusable, match="a newer woo-sidecar wrote it"):
        Ledger(path)


def test_an_old_refund_can_be_searched_for(old_shop):
    db, intent = old_shop.restart().ctx.ledger.read(), old_shop.payments["refunded in part"]
    refund = payments.get(db, "stripe", [intent])[intent].payment.refunds[0]
    assert [row.id for row in search.in_database(db, refund.id).orders] == [old_shop.orders["refunded in part"].id]


@pytest.mark.parametrize("old_format", [1, 2])
def test_no_old_order_still_says_that_no_payment_has_gone_through(old_shop):
    with contextlib.closing(sqlite3.connect(old_shop.folder / "sidecar.db")) as connection, connection:
        connection.execute("UPDATE orders SET reason = 'No payment has gone through.'")
    assert old_shop.restart().rows("SELECT * FROM orders WHERE reason LIKE '%has gone through%'") == []


@pytest.mark.parametrize("old_format", [1, 2])
def test_cases_that_stand_at_the_upgrade_are_due_a_closing_note(tmp_path, old_format):
    path = write_format(old_format, tmp_path / "old.db")
    Ledger(path).close()
    noted = query(path, "SELECT state, noted FROM cases WHERE order_ref IS NOT NULL AND NOT history")
    assert ("open", "open") in noted
    assert all(told == (None if state == "closed" else state) for state, told in noted)
