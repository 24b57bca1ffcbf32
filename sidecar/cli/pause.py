import click

from sidecar.cli.common import open_engine
from sidecar.cli.reading import json_option, print_json, say
from sidecar.engine import commands
from sidecar.views import words


@click.command("pause")
@json_option
def command(as_json: bool) -> None:
    """Keep watching, but change no order and send nothing."""
    # It may make the database, so that the very first start can be a paused one.
    with open_engine() as engine:
        commands.pause(engine.ctx)
    if as_json:
        print_json({"paused": True})
    else:
        say(f"Paused. {words.PAUSED}")
        say("`woo-sidecar status` shows what would be done, and `woo-sidecar resume` lets it happen.")
