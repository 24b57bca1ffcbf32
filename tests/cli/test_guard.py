import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.cli import main

SOURCES = Path(__file__).parents[2] / "wordpress"


def test_the_zip_holds_the_plugin_in_its_folder_and_needs_no_config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(main, ["guard"]).exit_code == 0
    with zipfile.ZipFile(tmp_path / "woo-sidecar-guard.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    sources = (path for path in SOURCES.rglob("*") if path.is_file() and path.suffix != ".mo")
    for code in ("de", "el", "ro"):
        assert files.pop(f"woo-sidecar-guard/languages/woo-sidecar-guard-{code}.mo")
    assert files == {f"woo-sidecar-guard/{path.relative_to(SOURCES)}": path.read_bytes() for path in sources}
    assert {"woo-sidecar-guard/woo-sidecar-guard.php", "woo-sidecar-guard/guard/hooks.php"} < {*files}


@pytest.mark.parametrize("name", ["sidecar.toml", "no/such/folder.zip"])
def test_a_path_that_will_not_do_is_refused(tmp_path, name):
    assert CliRunner().invoke(main, ["guard", str(tmp_path / name)]).exit_code == 2
    assert list(tmp_path.iterdir()) == []
