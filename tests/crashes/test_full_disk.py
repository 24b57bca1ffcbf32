"""A disk that is really full: a small tmpfs where one may be mounted, else a limit on the size of files."""

import contextlib
import resource
import subprocess

import pytest
import requests

from tests.crashes.conftest import buy, delivered, hold, paid_once, remains, send, skip_ahead
from tests.processes import until
from tests.shop import HOUR


class Disk:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        try:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder], check=True, capture_output=True)
            self.mounted = True
        except (OSError, subprocess.CalledProcessError):
            self.mounted = False

    def fill(self, serve):
        if self.mounted:
            with contextlib.suppress(OSError):
                (self.folder / "filler").write_bytes(bytes(8 * 2**20))
        else:
            resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))

    def free(self, serve):
        if self.mounted:
            (self.folder / "filler").unlink()
        else:
            resource.prlimit(serve.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)

    def close(self):
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)


@pytest.fixture
def disk(served):
    """It holds the log too, as it does where the output is sent to a file."""
    disk = served.closing.enter_context(contextlib.closing(Disk(served.folder / "disk")))
    served.settings["database"], served.log_path = str(disk.folder / "sidecar.db"), disk.folder / "serve.log"
    return disk


def test_a_full_disk_refuses_deliveries_and_work_goes_on_by_itself_once_there_is_room(served, disk):
    serve = served.serve()
    arrived, release = hold(served, served.store, method="POST", path=r"orders/[1-9]\d*$")
    first, event = buy(served)
    assert send(served, event) == 200
    until(arrived.is_set, "the write")
    with served.log_path.open("ab") as log:
        log.write(b"\n" * (-log.tell() % 65536))  # so that the next line needs a new block
    disk.fill(serve)
    release.set()  # the order is paid, and that cannot be recorded

    sales = [buy(served) for _ in range(20)]
    assert {send(served, event) for _, event in sales} == {503}
    health = requests.get(f"{served.url}/healthz")
    assert (health.status_code, health.json()["checks"]["database"]) == (503, False)

    disk.free(serve)
    assert {send(served, event) for _, event in sales} == {200}
    orders = [first, *(order for order, _ in sales)]
    until(lambda: all(order.api_notes for order in orders), "the orders to be paid and noted")
    assert requests.get(f"{served.url}/healthz").status_code == 200
    serve.kill()
    with remains(served) as db:
        assert {event["id"] for _, event in sales} <= delivered(db).keys()
    skip_ahead(served, HOUR)
    assert all(paid_once(order) and len(order.api_notes) == 1 for order in orders)
    assert served.case_kinds() == []


def test_commands_on_a_full_disk_say_so_and_spoil_nothing(served, disk):
    if not disk.mounted:
        pytest.skip("needs the right to mount a tmpfs")
    served.restart()
    served.stop()
    order, _ = buy(served)
    disk.fill(None)
    for command in ("serve", "backup"):
        result = served.run(command)
        assert result.returncode == 2
        assert "disk" in result.stderr
        assert "Traceback" not in result.stderr
    disk.free(None)
    assert [path.name for path in disk.folder.iterdir() if not path.name.startswith("sidecar.db")] == []
    served.restart().reconcile()
    assert paid_once(order)
