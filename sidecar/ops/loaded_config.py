"""Which config the running service has loaded, for other processes to see.

The service writes a digest into the file that it keeps locked for as long as it runs.
"""

import contextlib
import fcntl
import hashlib
from pathlib import Path

from sidecar import config


def digest(path: Path | None) -> str:
    """Of the file's settings, so that a comment changes nothing. Variables differ from one process to the next."""
    return hashlib.sha256(repr(_in_order(config.read(path) if path else {})).encode()).hexdigest()


def _in_order(value: object) -> object:
    return sorted((name, _in_order(inner)) for name, inner in value.items()) if isinstance(value, dict) else value


def announce(database: Path, loaded: str) -> None:
    with contextlib.suppress(OSError):  # a full disk must not keep the service from starting and saying so
        Path(f"{database}.serve").write_text(loaded)


def of_service(database: Path) -> str | None:
    """None if no service is running, and "" if it has not said."""
    with contextlib.suppress(OSError), open(f"{database}.serve") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return None
