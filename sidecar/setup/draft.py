"""The config file while `init` changes it. What comes from the environment counts, and is not written."""

import contextlib
import os
import tempfile
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Generic

import tomli_w

from sidecar import config, layout

_HEAD = "# woo-sidecar's settings. This file holds keys: keep it private.\n"
FIRST_STEPS = ("store", "webhooks", "alerts", "password", "reinstate")  # what every new shop is asked about


def _at(values: Any, setting: str) -> Any:
    return reduce(lambda table, name: table.get(name) if isinstance(table, dict) else None, setting.split("."), values)


class Draft(Generic[config.Shape]):
    """The file records which of the `first_steps` are still to do, so that a second run goes on as the first would."""

    def __init__(self, path: Path, shape: type[config.Shape], first_steps: Sequence[str] = ()) -> None:
        self.path, self._shape = path, shape
        exists = os.path.lexists(path)
        self._environment = config.environment()
        self._values = config.read(path) if exists else {}
        self.to_do = layout.steps_to_do(path) if exists else list(first_steps)
        self._saved = self._render()

    def finish(self, step: str) -> None:
        self.to_do = [other for other in self.to_do if other != step]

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

    def problems(self) -> dict[str, str]:
        return config.problems(self.values, self._shape)

    def problem(self, setting: str) -> str:
        return self.problems().get(setting, "")

    def parse(self) -> config.Shape:
        return config.parse_as(self._shape, self.values, self.path.parent)

    def save(self) -> Path | None:
        """Gives where the old file was kept, if it had comments or a layout that writing loses."""
        self.parse()
        return self.save_unchecked()

    def save_unchecked(self) -> Path | None:
        if (content := self._render()) == self._saved and self.path.exists():
            return None
        target, kept = self.path.resolve(), None
        try:
            if target.exists() and (old := target.read_bytes()) != self._saved:
                _replace(kept := target.with_name(f"{target.name}.old"), old, like=target)
            _replace(target, content, like=target)
        except OSError as error:
            raise config.ConfigError(f"Cannot write {self.path}: {error.strerror}.") from None
        self._saved = content
        return kept

    def _render(self) -> bytes:
        unfinished = f"{layout.STEPS_TO_DO}{' '.join(self.to_do)}\n" if self.to_do else ""
        return (_HEAD + unfinished + tomli_w.dumps(self._values)).encode()


def _without_none(table: dict[str, Any]) -> dict[str, Any]:
    return {k: _without_none(v) if isinstance(v, dict) else v for k, v in table.items() if v is not None}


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
