import click

from sidecar.cli.attach import record
from sidecar.cli.reading import json_option
from sidecar.engine import attaching


@click.command("detach")
@click.argument("payment", metavar="PAYMENT_ID")
@json_option
def command(payment: str, as_json: bool) -> None:
    """Say that a payment is not for the order that it is linked to."""
    record(lambda ctx: attaching.detach(ctx, click.format_filename(payment)), as_json=as_json)
