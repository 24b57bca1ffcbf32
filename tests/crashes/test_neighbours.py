"""Other processes on the same database."""

import contextlib
import gc
import subprocess
import sys

import pytest
import requests

from tests.crashes.conftest import buy, delivered, hold, paid_once, remains, send, skip_ahead
from tests.processes import PATIENCE, until
from tests.shop import HOUR

# Runs each line that it is given. Two connections in one process would share their locks on the file.
SHELL = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], timeout=0, isolation_level=None)
for line in sys.stdin:
    db.executescript(line)
    print(flush=True)
"""
READ = "BEGIN; SELECT count(*) FROM events"
VISITS = {
    "a read": "SELECT count(*) FROM events",
    **{mode: f"PRAGMA wal_checkpoint({mode})" for mode in ("PASSIVE", "FULL", "RESTART", "TRUNCATE")},
    "VACUUM": "VACUUM",
    "a VACUUM that shrinks the file": (
        "CREATE TABLE padding AS SELECT zeroblob(500000); PRAGMA wal_checkpoint; "
        "DROP TABLE padding; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"
    ),
    "Litestream": (
        "CREATE TABLE IF NOT EXISTS _litestream_seq (id INTEGER PRIMARY KEY, seq INTEGER); "
        "PRAGMA wal_checkpoint(PASSIVE); REPLACE INTO _litestream_seq VALUES (1, random()); BEGIN IMMEDIATE; ROLLBACK"
    ),
}


@contextlib.contextmanager
def another_program(path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-S", "-c", SHELL, path], **pipes) as process:

        def run(sql):
            print(sql, file=process.stdin, flush=True)
            assert process.stdout.readline() == "\n"

        yield run


@pytest.mark.parametrize("reading", [False, True], ids=["alone", "beside an open reader"])
@pytest.mark.parametrize("visit", VISITS)
def test_another_programs_reads_and_checkpoints_lose_no_event(shop, visit, reading):
    path, sales = shop.ctx.ledger.path, []
    with shop.ctx.ledger.write() as db:
        db.execute("PRAGMA busy_timeout = 0")  # or the stop would wait for the reader
    with another_program(path) as reader:
        for turn in range(3):
            for _ in range(3):
                sales.append(buy(shop))
                assert send(shop, sales[-1][1]) == 200
            if reading and turn == 0:
                reader(READ)
            with another_program(path) as visitor:
                visitor(VISITS[visit])
            shop.service.watch()
            assert requests.get(f"{shop.url}/healthz").json()["checks"]["database"]
        shop.stop()
        gc.collect()  # closes our readers, as the end of the process would
    assert delivered(shop.restart().ctx.ledger.read()) == {event["id"]: 1 for _, event in sales}
    assert shop.rows("PRAGMA integrity_check") == [{"integrity_check": "ok"}]
    shop.settle()
    assert all(paid_once(order) for order, _ in sales)


def test_commands_write_beside_the_service_and_a_second_service_is_refused(served):
    served.store.write_seconds = 0.02
    serve = served.serve()
    commands = [["serve"], ["reconcile", "--since", "1d"], ["reconcile"], ["backup", str(served.folder / "copy.db")]]
    others = [
        subprocess.Popen(served.command(*words), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for words in commands
    ]
    for other in others:
        served.closing.callback(other.kill)
    sales = []
    while len(sales) < 300 and any(other.poll() is None for other in others):
        sales.append(buy(served))
        assert send(served, sales[-1][1]) == 200
        # A command stays for as long as there is work, so let it run out now and then.
        until(lambda: len(sales) % 5 or all(order.api_notes for order, _ in sales), "the work to be done")

    refusal, *complaints = (other.communicate(timeout=PATIENCE)[1] for other in others)
    assert (others[0].returncode, "already running" in refusal) == (2, True)
    assert complaints == ["", "", ""]
    assert all(other.returncode in (0, 1) for other in others[1:])  # 1: a change was still on its way
    until(lambda: all(order.api_notes for order, _ in sales), "the orders to be paid and noted")
    serve.terminate()
    assert (serve.exit_code(), serve.errors()) == (0, [])
    with remains(served) as db:
        assert {event["id"] for _, event in sales} <= delivered(db).keys()
    skip_ahead(served, HOUR)
    assert all(paid_once(order) and len(order.api_notes) == 1 for order, _ in sales)
    assert served.case_kinds() == []


def test_the_work_of_a_command_that_is_killed_passes_to_the_service(served):
    served.restart()
    order, _ = buy(served)
    arrived, _ = hold(served, served.store, method="GET", path=rf"orders/{order.id}$")
    command = subprocess.Popen(served.command("reconcile"), stdout=subprocess.DEVNULL)
    served.closing.callback(command.kill)
    until(arrived.is_set, "the command to read the order")
    command.kill()
    command.wait()
    assert served.rows("SELECT 1 FROM work WHERE owner = ?", f"pid {command.pid}")
    skip_ahead(served, HOUR)
    assert paid_once(order)
