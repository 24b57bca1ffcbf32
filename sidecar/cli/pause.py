"""`pause` and `resume`."""

import sys

import click

from sidecar.cli.common import CannotRun, open_engine
from sidecar.cli.reading import acting, json_option, print_json, say
from sidecar.engine import commands
from sidecar.fulfilment import questions
from sidecar.ledger import state
from sidecar.views import words

_ANSWERS = click.Choice(["send", "skip"])


@click.command("pause")
@json_option
def pause(as_json: bool) -> None:
    """Keep watching, but change no order and send nothing."""
    # It may make the database, so that the very first start can be a paused one.
    with open_engine() as engine:
        commands.pause(engine.ctx)
    if as_json:
        print_json({"paused": True})
    else:
        say(f"Paused. {words.PAUSED}")
        say("`woo-sidecar status` shows what would be done, and `woo-sidecar resume` lets it happen.")


@click.command("resume")
@click.option("--deliveries", type=_ANSWERS, help="What to do with deliveries to targets that piled up.")
@json_option
def resume(deliveries: str | None, as_json: bool) -> None:
    """End a pause."""
    with acting() as ctx:
        paused = bool(state.get(ctx.ledger.read(), "paused"))
        pile, seen = questions.piled_up(ctx.ledger.read()), None
        if pile and not deliveries:
            question = words.piled_up(pile)
            if as_json or not sys.stdin.isatty():
                raise CannotRun(f"{question} Still paused: add --deliveries send or --deliveries skip.")
            seen = questions.fingerprint(pile)
            deliveries = click.prompt(f"{question}\nSend them or skip them?", type=_ANSWERS)
        try:
            skipped = commands.resume(ctx, skip_deliveries=deliveries == "skip", seen=seen)
        except commands.Overtaken:
            raise CannotRun(words.OVERTAKEN) from None
    if as_json:
        print_json({"paused": False, "was_paused": paused, "skipped": skipped})
        return
    say(words.RESUMED if paused else "It was not paused.")
    if skipped:
        say(f"Skipped {words.plural(skipped, 'delivery', 'deliveries')}.")
