import contextlib
import logging
import signal
import sys
import threading
import webbrowser

import click

from sidecar.cli.common import CannotRun


@click.command("demo")
@click.option("--wait/--no-wait", default=None, help="Keep the dashboard up at the end. Default: only in a terminal.")
@click.option("--browser/--no-browser", default=True, help="Open the dashboard in a browser while waiting.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The dashboard's port. Default: any free one.")
def command(wait: bool | None, browser: bool, port: int) -> None:
    """See it work on a pretend shop. Needs no account or config."""
    click.secho("The real sidecar, between a pretend shop, Stripe and courier on this machine.", bold=True)
    from sidecar import logs
    from sidecar.cli.statement import print_summary
    from sidecar.demo import past, stage, stories

    logs.configure(logging.ERROR)
    with contextlib.ExitStack() as stack:
        stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        try:
            shop = stage.Stage(stack, port)
        except OSError as error:
            raise CannotRun(f"Cannot start the demo: {error.strerror}.") from None
        shop.listen()
        click.echo(f"First, {len(past.DAYS)} ordinary days go by ... ", nl=False)
        past.live_through(shop)
        click.echo(f"{len(shop.store.orders)} orders.")
        shop.start_workers()
        for number, story in enumerate(stories.STORIES, 1):
            lines = story(shop)
            click.echo(f"\n{number}. {next(lines)}")
            try:
                click.secho(f"   {next(lines)}", fg="green")
            except stage.Stalled:
                raise click.ClickException("That story did not come to its end, which is a fault.") from None
        click.echo("\nLast, `woo-sidecar statement` ties those days to the bank.\n")
        print_summary(past.statement_of(shop))
        if not (sys.stdin.isatty() if wait is None else wait):
            click.echo("\nTo look around the dashboard too, run `woo-sidecar demo --wait`.")
            return
        click.secho(f"\nThe dashboard is at {shop.url}/ and its password is: {stage.PASSWORD}", bold=True)
        click.echo("Try settling the cases there. Ctrl-C ends the demo, and nothing is kept.")
        with contextlib.suppress(KeyboardInterrupt):
            if browser:  # in a thread, since a text browser does not return
                threading.Thread(target=webbrowser.open, args=(f"{shop.url}/",), daemon=True).start()
            threading.Event().wait()
