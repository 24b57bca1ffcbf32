import time
from datetime import tzinfo

import click

from sidecar.cli.reading import acting, after_option, heading, json_option, print_case, print_json, reading, say
from sidecar.ledger import shop
from sidecar.ledger.reports import Mark
from sidecar.rules import times
from sidecar.views import cases, order, words


def _print(story: order.Story, zone: tzinfo) -> None:
    row = story.order
    state = "no longer in the store" if row.gone else row.status or "not read yet"
    say(f"Order {row.number} (id {row.id}): {state}, {words.money(row.total, row.currency)}", bold=True)
    for line in filter(None, (row.reason, *story.waiting, story.admin_url)):
        say(line)
    if story.payments:
        heading("Payments")
    for p in story.payments:
        amount, held = words.money(p.amount, p.currency), words.money(p.held, p.currency)
        say(f"  {p.title} {p.id}: {p.state}, {amount}. You hold {held}.")
    if story.cases:
        heading("Cases")
    for case in story.cases:
        print_case(case, zone)
    heading(f"Timeline ({zone})")
    if story.earlier:
        say(f"  For what came earlier, add --after {story.earlier}")
    for moment in story.timeline:
        say(f"  {times.local(moment.at, zone):%Y-%m-%d %H:%M:%S}  {words.SOURCES[moment.kind]:<9} {moment.text}")
    say()


@click.command("order")
@click.argument("query", metavar="NUMBER_OR_PAYMENT_ID")
@click.option("--recheck", is_flag=True, help="Also have it checked again with the gateway and the store.")
@after_option
@json_option
def command(query: str, recheck: bool, after: Mark | None, as_json: bool) -> None:
    """Show where an order stands, and how it got there."""
    with reading() as (config, db):
        rows, strays = order.search(db, click.format_filename(query))
        zone = shop.zone(db)
        stories = [order.story(config, db, row, time.time(), after) for row in rows]
    if recheck and rows:
        from sidecar.engine import commands

        with acting() as ctx:
            for row in rows:
                commands.recheck(ctx, row.id)
    if as_json:
        print_json({"orders": stories, "payments_without_order": strays})
    else:
        for story in stories:
            _print(story, zone)
        for stray in strays:
            p = stray.payment
            say(f"Payment {p.id} has no order here: {p.state}, {words.money(p.amount, p.currency)}", bold=True)
            say(p.reason)
            for case in stray.cases:
                print_case(case, zone)
        if recheck and rows:
            say(cases.receipt("recheck", paused=False))
    if not (rows or strays):
        raise click.ClickException(f"Nothing found. {words.NOT_FOUND}")
