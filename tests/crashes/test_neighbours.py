"""Other processes on the same database."""

import subprocess

from tests.crashes.conftest import buy, delivered, hold, paid_once, remains, send, skip_ahead
from tests.processes import PATIENCE, until
from tests.shop import HOUR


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
