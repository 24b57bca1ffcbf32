"""The WordPress plugin that comes with this version of the sidecar."""

import functools
import io
import re
import zipfile
from pathlib import Path

NAME = "woo-sidecar-guard"
SOURCES = Path(__file__).with_name("wordpress")


def archive() -> bytes:
    """The zip to upload in wp-admin."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as files:
        for source in sorted(source for source in SOURCES.rglob("*") if source.is_file()):
            # WordPress installs it under the folder's name, so a later zip replaces this one.
            entry = zipfile.ZipInfo(f"{NAME}/{source.relative_to(SOURCES).as_posix()}")
            entry.external_attr = 0o100644 << 16
            files.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)
    return content.getvalue()


@functools.cache
def version() -> str:
    return (SOURCES / f"{NAME}.php").read_text().partition("Version: ")[2].split()[0]


def older_version(header: str | None) -> str:
    """The version that the store's header names, if that is older than ours. Otherwise ""."""
    working = re.match(r"[0-9]{1,9}(\.[0-9]{1,9}){0,3}", header or "")
    return working[0] if working and _numbers(working[0]) < _numbers(version()) else ""


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]+", text)]
