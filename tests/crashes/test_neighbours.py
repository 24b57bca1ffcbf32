"""Other processes on the same database."""

import subprocess

from tests.crashes.processes import PATIENCE, delivered, paid_once, until
from tests.world import HOUR


def test_commands_write_beside_the_service_and_a_second_service_is_refused(shop):
    shop.store.write_seconds = 0.02
    serve = shop.serve()
    commands = [["serve"], ["reconcile", "--since", "1d"], ["reconcile"], ["backup", str(shop.folder / "copy.db")]]
    others = [
        subprocess.Popen(shop.command(*words), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        for words in commands
    ]
    for other in others:
        shop.closing.callback(other.kill)
    sales = []
    while len(sales) < 300 and any(other.poll() is None for other in others):
        sales.append(shop.buy())
        assert shop.send(sales[-1][1]) == 200
        # A command stays for as long as there is work, so let it run out now and then.
        until(lambda: len(sales) % 5 or all(order.api_notes for order, _ in sales), "the work to be done")

    refusal, *complaints = (other.communicate(timeout=PATIENCE)[1] for other in others)
    assert (others[0].returncode, "already running" in refusal) == (2, True)
    assert complaints == ["", "", ""]
    assert all(other.returncode in (0, 1) for other in others[1:])  # 1: a change was still on its way
    until(lambda: all(order.api_notes for order, _ in sales), "the orders to be paid and noted")
    serve.terminate()
    assert (serve.exit_code(), serve.errors()) == (0, [])
    with shop.remains() as db:
        assert {event["id"] for _, event in sales} <= delivered(db).keys()
    shop.skip_ahead(HOUR)
    assert all(paid_once(order) and len(order.api_notes) == 1 for order, _ in sales)
    assert shop.case_kinds() == []


def test_the_work_of_a_command_that_is_killed_passes_to_the_service(shop):
    shop.restart()
    order, _ = shop.buy()
    arrived, _ = shop.hold(shop.store, method="GET", path=rf"orders/{order.id}$")
    command = subprocess.Popen(shop.command("reconcile"), stdout=subprocess.DEVNULL)
    shop.closing.callback(command.kill)
    until(arrived.is_set, "the command to read the order")
    command.kill()
    command.wait()
    assert shop.rows("SELECT 1 FROM work WHERE owner = ?", f"pid {command.pid}")
    shop.skip_ahead(HOUR)
    assert paid_once(order)
