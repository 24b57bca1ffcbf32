"""The same, with events of about 100 kB"""

from pathlib import Path

from bench import acks


def run(folder: Path) -> None:
    acks.run(folder, padding=100_000)
