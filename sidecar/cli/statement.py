import contextlib
import logging
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click

from sidecar import logs
from sidecar.cli.common import INCOMPLETE, CannotRun, database_errors, load_config
from sidecar.cli.reading import heading, json_option, say
from sidecar.ledger import shop
from sidecar.statement import reader, view

_PRINTED = Path("-")
_PROGRESS_EVERY = 5


def _progress() -> reader.Progress:
    """A line every few seconds, so that a short run says nothing and a log can follow a long one."""
    counts, said_at = Counter[str](), time.monotonic()

    def advance(what: str, more: int) -> None:
        nonlocal said_at
        counts[what] += more
        if time.monotonic() > said_at + _PROGRESS_EVERY:
            said_at = time.monotonic()
            click.echo(view.progress(counts), err=True)

    return advance


def _print_table(table: view.Table) -> None:
    heading(table.title)
    say(table.about, dim=True)
    cells = [table.columns, *((line.name, *line.figures) for line in table.lines)]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    for (name, *figures), remark in zip(cells, ("", *(line.remark for line in table.lines)), strict=True):
        say(f"  {name:<{first}}" + "".join(f"  {text:>{width}}" for text, width in zip(figures, widths, strict=True)))
        if remark:
            say(f"    {remark}", dim=True)


def print_summary(summary: view.Summary) -> None:
    for text in summary.missing:
        say(f"Incomplete: {text}", fg="red", bold=True)
    say(f"Statement for {summary.title}", bold=True)
    say(summary.headline)
    say(summary.about, dim=True)
    for table in summary.tables:
        _print_table(table)
    if summary.notes:
        heading("Notes")
    for text in summary.notes:
        say(f"  {text}")


def _write(path: Path, lines: Iterator[str]) -> None:
    try:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
    except OSError as error:
        raise CannotRun(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {path}", err=True)


@click.command("statement")
@click.option("--month", default="", metavar="YYYY-MM", help="The shop's own month. Default: the last one.")
@click.option("--since", default="", metavar="DATE", help="The first day, such as 2026-12-01.")
@click.option("--until", default="", metavar="DATE", help="The last day. Default: today.")
@json_option
@click.option(
    "--csv",
    "csv_path",
    type=click.Path(allow_dash=True, path_type=Path),
    is_flag=False,
    flag_value="-",
    help="Print the rows as CSV, or write them to this file. In a folder, the file is named for the period.",
)
@click.option(
    "--decimal-comma/--decimal-point",
    "comma",
    default=None,
    help="Write the CSV with 12,50 and semicolons, or 12.50 and commas. Default: as the shop writes its prices.",
)
def command(month: str, since: str, until: str, as_json: bool, csv_path: Path | None, comma: bool | None) -> None:
    """Show a month's money at the gateways, tied to payouts and to WooCommerce.

    It changes nothing. Exits with 0 if the statement is complete, 2 if it could not start, and 3 if it is incomplete.
    """
    if as_json and csv_path == _PRINTED:
        raise click.UsageError("--json and --csv cannot both print. Give --csv a file.")
    if comma is not None and not csv_path:
        raise click.UsageError("--decimal-comma and --decimal-point need --csv.")
    if csv_path and not csv_path.parent.is_dir():
        raise CannotRun(f"There is no folder {csv_path.parent}.")
    logs.configure(logging.ERROR)
    with database_errors(), contextlib.ExitStack() as stack:
        ctx = stack.enter_context(reader.scratch(load_config()))
        try:
            period = view.period(ctx.now(), shop.zone(ctx.ledger.read()), month=month, since=since, until=until)
        except view.BadPeriod as error:
            raise click.UsageError(str(error)) from None
        found = stack.enter_context(reader.read(ctx, period, _progress()))
        rows = view.csv_lines(found, decimal_comma=found.decimal_comma if comma is None else comma)
        if as_json or csv_path == _PRINTED:
            for text in found.missing:
                click.echo(f"Incomplete: {text}", err=True)
            sys.stdout.writelines(view.json_lines(found) if as_json else rows)
        else:
            print_summary(view.summary(found))
        if csv_path and csv_path != _PRINTED:
            _write(csv_path / f"{view.file_stem(found)}.csv" if csv_path.is_dir() else csv_path, rows)
    raise SystemExit(INCOMPLETE if found.missing else 0)
