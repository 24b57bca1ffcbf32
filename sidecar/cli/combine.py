"""`combine`."""

import click

from sidecar.cli.attach import has_terminal, record
from sidecar.cli.reading import json_option, say
from sidecar.context import Context
from sidecar.engine import combining
from sidecar.engine.refusal import NotPossible
from sidecar.views import words


@click.command("combine")
@click.argument("orders", nargs=-1, required=True, metavar="ORDER_NUMBER...")
@click.option("--no-parcel", multiple=True, metavar="ORDER_NUMBER", help="This one of them is not to be shipped.")
@click.option("--undo", is_flag=True, help="Take back the combination that this order is in.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def command(orders: tuple[str, ...], no_parcel: tuple[str, ...], undo: bool, yes: bool, as_json: bool) -> None:
    """Say that these orders and their payments are one purchase.

    They then share one balance, and each keeps its own parcel. With one order, all its payments count as its price.
    It first shows what will happen, and asks. With --json or with no terminal, it does not ask.
    """
    names, unshipped = ([*map(click.format_filename, given)] for given in (orders, no_parcel))
    if undo and (len(names) > 1 or unshipped):
        raise click.UsageError("--undo takes one order, and undoes its whole combination.")

    def combine(ctx: Context) -> str:
        proposal = combining.propose(ctx, names)
        if not as_json:
            for share in proposal.shares:
                say(f"Order {share.number} is {share.status}. {share.figures} {share.effect}")
            say(f"{proposal.outcome} Each order may be shipped, unless you have said that it has no parcel.")
        if not (yes or as_json) and has_terminal() and not click.confirm("Combine them?"):
            raise NotPossible("Nothing was done.")
        return combining.combine(ctx, names, no_parcel=unshipped, seen=proposal.fingerprint)

    def change(ctx: Context) -> str:
        done = combining.undo(ctx, combining.id_of(ctx, names[0])) if undo else combine(ctx)
        return f"{done} {words.DECIDED_AGAIN}"

    record(change, as_json=as_json)
