import click

from sidecar.cli import cases
from sidecar.cli.reading import acting, json_option, print_json, say
from sidecar.engine import commands
from sidecar.views import words


@click.command("retry")
@click.argument("ids", nargs=-1, type=cases.CASE_ID, metavar="[CASE]...")
@json_option
def command(ids: tuple[int, ...], as_json: bool) -> None:
    """Try these cases again, or all that has given up."""
    if ids:
        cases.act("retry", dict.fromkeys(ids), as_json=as_json)
        return
    with acting() as ctx:
        count = commands.retry_all(ctx)
    if as_json:
        print_json({"retried": count})
    else:
        say(words.retried(count))
