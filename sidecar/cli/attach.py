"""`attach` and `detach`."""

import sys
from collections.abc import Callable

import click

from sidecar.cli.reading import acting, json_option, print_json, say
from sidecar.context import Context
from sidecar.engine import attaching
from sidecar.engine.refusal import NotPossible
from sidecar.views import words


def record(change: Callable[[Context], str], *, as_json: bool) -> None:
    with acting() as ctx:
        try:
            ok, text = True, change(ctx)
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
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--dry-run", is_flag=True, help="Only show the order, and what would happen.")
@json_option
def attach(payment: str, order: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Say that an unmatched or foreign payment is for this order.

    It then counts as the order's money, and can mark the order paid. id:900 names an order by its id.
    It first shows the order and what will happen, and asks. With --json or with no terminal, it does not ask.
    """
    payment_id, order_name = map(click.format_filename, (payment, order))

    def change(ctx: Context) -> str:
        outlook = attaching.preview(ctx, payment_id, order_name)
        described = (outlook.about_the_payment, outlook.about_the_order, *outlook.effects)
        if dry_run:
            return " ".join((*described, "Nothing was done."))
        for line in () if as_json else described:
            say(line)
        if not (yes or as_json) and has_terminal() and not click.confirm("Attach it?"):
            raise NotPossible("Nothing was done.")
        done = attaching.attach(ctx, payment_id, f"id:{outlook.order.id}", seen=outlook.order.fingerprint)
        return f"{done} {words.DECIDED_AGAIN}"

    record(change, as_json=as_json)


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


@click.command("detach")
@click.argument("payment", metavar="PAYMENT_ID")
@json_option
def detach(payment: str, as_json: bool) -> None:
    """Say that a payment is not for the order that it is linked to."""
    record(
        lambda ctx: f"{attaching.detach(ctx, click.format_filename(payment))} {words.DECIDED_AGAIN}", as_json=as_json
    )
