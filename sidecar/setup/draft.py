"""The config file while `init` changes it. What comes from the environment counts, and is not written."""

import contextlib
import os
import tempfile
from functools import reduce
from pathlib import Path
from typing import Any

import tomli_w

from sidecar import config

_HEAD = "# woo-sidecar's settings. This file holds keys: keep it private.\n"


def _at(values: Any, setting: str) -> Any:
    return reduce(lambda table, name: table.get(name) if isinstance(table, dict) else None, setting.split("."), values)


class Draft:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = os.path.lexists(path)
        self._environment = config.environment()
        self._saved = self._values = config.read(path) if self.existed else {}

    @property
    def values(self) -> dict[str, Any]:
        merged: dict[str, Any] = config.overlay(self._values, self._environment)
        return merged

    def get(self, setting: str) -> Any:
        return _at(self.values, setting)

    def from_environment(self, setting: str) -> bool:
        return _at(self._environment, setting) is not None

    def set(self, setting: str, value: Any) -> None:
        """None takes the setting out."""
        nested = reduce(lambda inner, name: {name: inner}, reversed(setting.split(".")), value)
        self._values = _without_none(config.overlay(self._values, nested))

    def problem(self, setting: str) -> str:
        return config.problems(self.values).get(setting, "")

    def parse(self) -> config.Config:
        return config.parse(self.values, self.path.parent)

    def save(self) -> Path | None:
        """Gives where the old file was kept, if it had comments or a layout that writing loses."""
        self.parse()
        if self._values == self._saved and self.path.exists():
            return None
        target, kept = self.path.resolve(), None
        try:
            if target.exists() and (old := target.read_bytes()) != _render(self._saved):
                _replace(kept := target.with_name(f"{target.name}.old"), old, like=target)
            _replace(target, _render(self._values), like=target)
        except OSError as error:
            raise config.ConfigError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._saved = self._values
        return kept


def _without_none(table: dict[str, Any]) -> dict[str, Any]:
    return {k: _without_none(v) if isinstance(v, dict) else v for k, v in table.items() if v is not None}


def _render(values: dict[str, Any]) -> bytes:
    return (_HEAD + tomli_w.dumps(values)).encode()


def _replace(target: Path, content: bytes, like: Path) -> None:
    """All or nothing, and private from the first byte. It keeps its owner, or the service could not read it."""
    descriptor, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            with contextlib.suppress(FileNotFoundError, PermissionError):
                before = like.stat()
                os.fchown(descriptor, before.st_uid, before.st_gid)
                os.fchmod(descriptor, 0o600 if before.st_mode & 0o007 else before.st_mode & 0o660)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, target)
    finally:
        Path(temporary).unlink(missing_ok=True)
