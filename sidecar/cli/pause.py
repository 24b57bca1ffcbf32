"""`pause` and `resume`."""

import sys
from collections.abc import Sequence

import click

from sidecar.cli.common import CannotRun, open_engine
from sidecar.cli.reading import acting, json_option, plural, print_json, say
from sidecar.engine import commands
from sidecar.fulfilment import pile
from sidecar.ledger import state
from sidecar.views import resuming, words

_ANSWERS = click.Choice(["send", "skip"])
_ASKED = click.Choice(["send", "skip", "choose"])
_STILL_PAUSED = (
    "Still paused: add --deliveries send or --deliveries skip. --send ORDER and --skip ORDER make exceptions."
)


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
@click.option(
    "--deliveries",
    type=_ANSWERS,
    help="What to do with deliveries to targets that piled up. send leaves out orders that were completed by hand.",
)
@click.option("--send", "to_send", multiple=True, metavar="ORDER", help="Send this order's anyway. Can be repeated.")
@click.option("--skip", "to_skip", multiple=True, metavar="ORDER", help="Skip this order's anyway. Can be repeated.")
@json_option
def resume(deliveries: str | None, to_send: tuple[str, ...], to_skip: tuple[str, ...], as_json: bool) -> None:
    """End a pause."""
    with acting() as ctx:
        paused = bool(state.get(ctx.ledger.read(), "paused"))
        waiting, seen = pile.piled_up(ctx.ledger.read()), None
        send, skip = _named(waiting, to_send), _named(waiting, to_skip)
        if send & skip:
            raise click.UsageError("An order is named in both --send and --skip.")
        if waiting and not deliveries:
            if as_json or not sys.stdin.isatty():
                raise CannotRun("\n".join([*_question(waiting), _STILL_PAUSED]))
            for line in _question(waiting):
                say(line)
            seen = pile.fingerprint(waiting)
            deliveries = click.prompt("Send them, skip them, or choose one by one?", type=_ASKED)
            if deliveries == "choose":
                send, skip = _choose(waiting)
        try:
            skipped = commands.resume(ctx, skip_deliveries=deliveries == "skip", seen=seen, send=send, skip=skip)
        except commands.Overtaken:
            raise CannotRun(resuming.OVERTAKEN) from None
    if as_json:
        print_json({"paused": False, "was_paused": paused, "skipped": skipped})
        return
    say(resuming.RESUMED if paused else "It was not paused.")
    if skipped:
        say(f"Skipped {plural(skipped, 'delivery', 'deliveries')}.")
        say("To send a skipped order later, `woo-sidecar order NUMBER` shows its case, and `cases send ID` sends it.")


def _named(waiting: Sequence[pile.Pending], orders: Sequence[str]) -> set[str]:
    numbers = {number.removeprefix("#") for number in orders}
    if unknown := numbers - {pending.order.number for pending in waiting}:
        raise CannotRun(f"Nothing waits for order {min(unknown)}, so nothing was changed.")
    return {pending.name for pending in waiting if pending.order.number in numbers}


def _line(row: resuming.Row) -> str:
    return f"  Order {row.order_number} ({row.status or 'not read yet'}): {row.what} {row.remark}".rstrip()


def _question(waiting: Sequence[pile.Pending]) -> list[str]:
    return [resuming.question(waiting), *map(_line, resuming.rows(waiting))]


def _choose(waiting: Sequence[pile.Pending]) -> tuple[set[str], set[str]]:
    """Those to send though they may have been shipped by hand, and those to skip."""
    send, skip = set[str](), set[str]()
    for row in resuming.rows(waiting):
        say(_line(row))
        if not click.confirm("  Send it?", default=not row.shipped_by_hand):
            skip.add(row.name)
        elif row.shipped_by_hand:
            send.add(row.name)
    return send, skip
