"""Making findings from errors, and printing them."""

import re
import shutil
import textwrap
from collections.abc import Iterable

import click

from sidecar.gateways.base import Finding

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


def fault(error: Exception, cure: str) -> Finding:
    """An error's first sentence is its cause, and the rest its cure. `cure` is for those that give none."""
    cause, stop, own = str(error).partition(". ")
    return Finding("fault", cause + stop.strip(), f"{own} {cure}" if own.endswith("?") else own or cure)


def faults(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level == "fault"]


def wrap(text: str, indent: int = 0) -> str:
    width, margin = min(100, shutil.get_terminal_size((100, 24)).columns), " " * indent
    text = re.sub(r"`.*?`", lambda command: command[0].replace(" ", "\0"), text)  # kept on one line, to be copied
    return "\n".join(
        textwrap.fill(
            line, width, initial_indent=margin, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
        )
        for line in text.splitlines()
    ).replace("\0", " ")


def show(finding: Finding) -> None:
    label = click.style(f"  {finding.level:<9}", fg=_COLOURS[finding.level], bold=True)
    click.echo(label + wrap(finding.text, 11).lstrip())
    if finding.cure:
        click.echo(wrap(f"-> {finding.cure}", 11))
