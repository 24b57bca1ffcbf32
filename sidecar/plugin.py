"""The WordPress plugin that comes with this version of the sidecar."""

import functools
import io
import re
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from sidecar.language import catalogue

NAME = "woo-sidecar-guard"
SOURCES = Path(__file__).with_name("wordpress")


def archive() -> bytes:
    """The zip to upload in wp-admin."""
    sources = {path.relative_to(SOURCES).as_posix(): path for path in SOURCES.rglob("*") if path.is_file()}
    parts = {name: path.read_bytes() for name, path in sources.items() if path.suffix != ".mo"} | _translations()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as files:
        for name, part in sorted(parts.items()):
            # WordPress installs it under the folder's name, so a later zip replaces this one.
            entry = zipfile.ZipInfo(f"{NAME}/{name}")
            entry.external_attr = 0o100644 << 16
            files.writestr(entry, part, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def write_translations() -> None:
    """For a test store that runs the plugin straight from a checkout."""
    (SOURCES / "languages").mkdir(exist_ok=True)
    for name, part in _translations().items():
        (SOURCES / name).write_bytes(part)


@functools.cache
def _translations() -> dict[str, bytes]:
    """The plugin's own messages from each catalogue, as WordPress reads them."""
    files = {}
    for code in catalogue.translations():
        messages = catalogue.read(code)
        for message in list(messages):
            if not any(file.endswith(".php") for file, _ in message.locations):
                messages.delete(message.id, message.context)
        # Babel would put the present time in the header, and the same release must give the same zip.
        messages.creation_date = messages.revision_date = datetime(2000, 1, 1, tzinfo=UTC)
        files[f"languages/{NAME}-{code}.mo"] = catalogue.compiled(messages)
    return files


@functools.cache
def version() -> str:
    return (SOURCES / f"{NAME}.php").read_text().partition("Version: ")[2].split()[0]


def older_version(header: str | None) -> str:
    """The version that the store's header names, if that is older than ours. Otherwise ""."""
    working = re.match(r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}", header or "")
    return working[0] if working and _numbers(working[0]) < _numbers(version()) else ""


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", text)]
