"""`attach` and `detach`."""

from collections.abc import Callable

import click

from sidecar.cli.reading import acting, json_option, print_json, say
from sidecar.context import Context
from sidecar.engine import attaching
from sidecar.engine.commands import NotPossible
from sidecar.views import words


def _record(change: Callable[[Context], str], *, as_json: bool) -> None:
    with acting() as ctx:
        try:
            ok, text = True, f"{change(ctx)} {words.DECIDED_AGAIN}"
        except NotPossible as refusal:
            ok, text = False, str(refusal)
    if as_json:
        print_json({"ok": ok, "text": text})
    else:
        say(text, err=not ok)
    raise SystemExit(not ok)


@click.command("attach")
@click.argument("payment", metavar="PAYMENT_ID")
@click.argument("order", metavar="ORDER_NUMBER")
@json_option
def attach(payment: str, order: str, as_json: bool) -> None:
    """Say that an unmatched or foreign payment is for this order.

    It then counts as the order's money, and can mark the order paid. id:900 names an order by its id.
    """
    _record(lambda ctx: attaching.attach(ctx, *map(click.format_filename, (payment, order))), as_json=as_json)


@click.command("detach")
@click.argument("payment", metavar="PAYMENT_ID")
@json_option
def detach(payment: str, as_json: bool) -> None:
    """Say that a payment is not for the order that it is linked to."""
    _record(lambda ctx: attaching.detach(ctx, click.format_filename(payment)), as_json=as_json)
