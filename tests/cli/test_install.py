"""The installer's decisions, and commands under sudo. tests/real/test_install.py runs it on a machine of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar import layout
from sidecar.cli import COMMANDS, main
from sidecar.setup import machine

SERVICE_USER = 4321


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def ran(tmp_path, monkeypatch):
    """A machine in a temporary folder, on which no program is run. Gives those that would have been."""
    commands = []
    for name in ("PROGRAM", "COMMAND", "UNITS", "SEPARATE_SHOPS", "SHARED_SHOPS", "REMOVED_SHOPS"):
        monkeypatch.setattr(layout, name, tmp_path / name.lower())
    for folder in (layout.UNITS, layout.PROGRAM / "bin"):
        folder.mkdir(parents=True)
    machine.installed_command().touch()
    monkeypatch.chdir(layout.UNITS)
    monkeypatch.setattr(machine, "run", lambda *command: commands.append(" ".join(map(str, command))))
    monkeypatch.setattr(machine, "holds", lambda *question: False)
    monkeypatch.setattr(machine, "check", lambda: None)
    monkeypatch.setattr(machine, "is_the_installed_program", lambda: True)
    return commands


@pytest.mark.parametrize(
    "arguments",
    [["../etc"], ["Shop"], ["a" * 29], ["--", "-r"], ["healthz", "--shared"], ["shop", "--listen", "80"], ["--shared"]],
)
def test_a_name_or_an_address_that_will_not_do_makes_no_user_or_folder(ran, arguments):
    assert run("install", *arguments).exit_code == 2
    assert (layout.installed_shops(), [command for command in ran if "useradd" in command]) == ({}, [])


def test_each_service_gets_its_own_port_and_none_is_enabled_before_it_has_keys(ran):
    for arguments in (["one"], ["two"], ["three", "--shared"], ["four", "--shared"], ["one"], ["three"]):
        assert run("install", *arguments).exit_code == 0
    listens = [path.read_text().partition("listen")[2] for path in layout.UNITS.parent.rglob("*.toml")]
    assert (len(set(filter(None, listens))), sorted(layout.installed_shops())) == (3, ["four", "one", "three", "two"])
    assert {command for command in ran if "enable" in command} == {f"systemctl enable --now {layout.SHARED_UNIT}"}
    assert sum("try-restart" in command for command in ran) == 1, "only a new program restarts the services"


def test_a_command_finds_the_only_installed_shop_and_never_guesses_between_two(ran):
    run("install", "one")
    assert "store is missing" in run("status").stderr
    run("install", "two", "--shared")
    assert "Say which shop" in run("status").stderr
    assert "store is missing" in run("--shop", "two", "status").stderr
    assert "Installed: two, one" in run("--shop", "../one", "status").stderr


@pytest.mark.parametrize("flags", [[], ["--shared"]])
def test_uninstalling_keeps_the_keys_and_the_program_goes_last(ran, flags):
    run("install", "one", *flags)
    (layout.installed_shops()["one"] / "sidecar.db").write_text("history")
    assert (run("uninstall").exit_code, run("uninstall", "two").exit_code, layout.PROGRAM.exists()) == (2, 2, True)
    assert (run("uninstall", "one").exit_code, run("uninstall").exit_code) == (0, 0)
    [kept] = layout.REMOVED_SHOPS.glob("one-*")
    assert sorted(file.name for file in kept.iterdir()) == ["sidecar.db", "sidecar.toml"]
    assert ([*layout.UNITS.iterdir()], layout.PROGRAM.exists(), layout.COMMAND.is_symlink()) == ([], False, False)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_under_sudo_the_shops_files_stay_its_users_and_the_callers_go_where_only_root_can_write(
    unstarted, tmp_path, monkeypatch
):
    monkeypatch.setattr("sidecar.cli.users._PROGRAM_FILES", ())  # this Python may be under /root
    (private := tmp_path / "private").mkdir(0o700)
    monkeypatch.chdir(private)
    for command in (["reconcile"], ["statement"]):  # so that all is imported while it can be read
        assert run("--config", unstarted.config_file(), *command).exit_code == 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sidecar.toml")
        path.write_text(unstarted.config_file().read_text())
        for each in (folder, path):
            os.chown(each, SERVICE_USER, SERVICE_USER)
        commands = (["reconcile"], ["backup"], ["backup", "copy.db"], ["backup", "--restore", "copy.db"])
        for command in (*commands, ["statement", "--csv", "."], ["guard"]):
            result = run("--config", path, *command)
            assert (result.exit_code, os.getresuid()) == (0, (0, 0, 0)), result.output
        assert {file.stat().st_uid for file in Path(folder).iterdir()} == {SERVICE_USER}
    assert sorted(file.suffix for file in private.iterdir()) == [".csv", ".db", ".zip"]


def test_help_lists_every_command_and_loads_none():
    script = """import sys
from sidecar.cli import main
main(["--help"], standalone_mode=False)
assert not [name for name in sys.modules if name.startswith(("sidecar.cli.", "pydantic"))]"""
    said = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[2], text=True)
    assert [name for name in COMMANDS if f"  {name}  " not in said or main.get_command(None, name).name != name] == []


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_adding_a_shared_shop_touches_no_file_that_would_restart_another_or_sign_anyone_out(ran, monkeypatch):
    monkeypatch.setattr(machine, "SHARED_USER", "nobody")
    monkeypatch.setattr(machine, "put_user", lambda user, home: None)
    monkeypatch.setattr(machine, "run", lambda *command: command[0] == "chown" and subprocess.run(command, check=True))
    monkeypatch.setattr("sidecar.cli.users.as_owner_of", lambda folder: contextlib.nullcontext())
    for _ in range(2):  # the second takes over what root has left
        assert run("install", "one", "--shared").exit_code == 0
    watched = [layout.SHARED_SHOPS / layout.SHOPS_CONFIG, layout.SHARED_SHOPS / "one" / layout.CONFIG]
    before = [(file.owner(), file.stat().st_ctime_ns) for file in watched]
    assert run("install", "two", "--shared").exit_code == 0
    assert [("nobody", file.stat().st_ctime_ns) for file in watched] == before
