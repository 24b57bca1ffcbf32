"""What a command says and returns when it cannot work."""

import re
import shlex
import sqlite3
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.cli import COMMANDS, main

UNIT = (Path(__file__).parents[2] / "systemd" / "woo-sidecar-reconcile@.service").read_text()


@pytest.mark.parametrize("command", COMMANDS)
def test_an_old_sqlite_is_refused_by_every_command(monkeypatch, command):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 36, 0))
    result = CliRunner().invoke(main, [command])
    assert (result.exit_code, "needs 3.37 or newer" in result.stderr) == (2, True)


def test_the_timer_succeeds_with_a_case_and_takes_no_other_exit_code_for_success(served):
    """A broken Python exits with 1, as `reconcile` does for a case."""
    assert "SuccessExitStatus" not in UNIT
    arguments = shlex.split(re.search(r"ExecStart=.*sidecar\.toml (.*)", UNIT)[1])
    served.restart().stop()
    served.paid_order(status="cancelled")
    assert [served.run(*arguments).returncode, served.run("reconcile").returncode] == [0, 1]
    served.store.down = True
    assert served.run(*arguments).returncode == 3
