"""The one alert that cannot wait in the database: that the database itself has failed."""

import contextlib
from pathlib import Path

from sidecar.config import Config
from sidecar.ops import alerts
from sidecar.wording import say

# Translators: the subject of an alert, after the shop's name and a colon.
_TITLE = say("the database has failed")


def _marker(config: Config) -> Path:
    return Path(f"{config.database}.alerted")


def sound(config: Config, text: str, title: str = _TITLE) -> bool:
    """Whether the owner has been told. A file remembers that, since systemd starts a failed service again and again."""
    if not _marker(config).exists():
        if not any(alerts.send_now(config, title, text)):
            return False
        with contextlib.suppress(OSError):  # the disk may be what has failed
            _marker(config).touch(0o600)
    return True


def reset(config: Config) -> None:
    _marker(config).unlink(missing_ok=True)
