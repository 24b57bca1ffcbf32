import time
from datetime import tzinfo

import click

from sidecar.cli.common import CannotRun
from sidecar.cli.reading import acting, after_option, heading, json_option, print_case, print_json, reading, say
from sidecar.ledger import shop
from sidecar.ledger.reports import Mark
from sidecar.rules import times
from sidecar.views import cases, order, search, words


def _print_stray(stray: order.Stray, zone: tzinfo) -> None:
    p = stray.payment
    say(f"  {p.id}: {words.STATES[p.state].lower()}, {words.money(p.amount, p.currency)}. {p.reason}")
    for case in stray.cases:
        print_case(case, zone)


def _print_story(story: order.Story, zone: tzinfo) -> None:
    row = story.order
    say(f"Order {row.number} (id {row.id}): {story.headline.title}", bold=True)
    in_store = (
        "" if row.gone or not row.status else f"In the store: {row.status}, {words.money(row.total, row.currency)}"
    )
    for line in filter(
        None, (story.headline.figures, story.remark, story.courier, *story.waiting, in_store, story.admin_url)
    ):
        say(line)
    if story.combined:
        numbers = ", ".join(member.number for member in story.combined)
        say(f"  Combined: {numbers}. `woo-sidecar combine --undo {row.number}` takes that back.")
    if story.payments:
        heading("Payments")
    for p in story.payments:
        amount, held = words.money(p.amount, p.currency), words.money(p.held, p.currency)
        say(f"  {p.title} {p.id}: {p.label.lower()}, {amount}, {times.day(p.at, zone)}. You hold {held}.")
    if story.named_by:
        heading(words.NAMED_BY)
    for stray in story.named_by:
        _print_stray(stray, zone)
    if story.fitting:
        heading("Payments that fit it by amount and time")
    for stray in story.fitting:
        _print_stray(stray, zone)
    if story.cases:
        heading("Cases")
    for case in story.cases:
        print_case(case, zone)
    heading(f"Timeline ({zone})")
    if story.earlier:
        say(f"  For what came earlier, add --after {story.earlier}")
    for moment in story.timeline:
        late = f" (Noticed {times.moment(moment.noticed_at, zone)}.)" if moment.noticed_at else ""
        say(f"  {times.local(moment.at, zone):%Y-%m-%d %H:%M:%S}  {words.SOURCES[moment.kind]:<9} {moment.text}{late}")
    say()


def _print_the_rest(found: search.Found, zone: tzinfo) -> None:
    for each in found.in_store:
        total = words.money(each.total, each.currency)
        say(
            f"Order {each.number} (id {each.id}): {each.status}, {total}, placed {times.day(each.placed_at, zone)}",
            bold=True,
        )
        say(each.text + " --recheck has it checked." * each.checkable)
        say(each.admin_url)
        for stray in each.fitting:
            say(f"This payment fits it by amount and time: {stray.payment.id}")
    for stray in found.strays:
        attached = stray.attached_to and f"This payment is being attached to order {stray.attached_to.number}"
        say(attached or "This payment has no order here", bold=True)
        _print_stray(stray, zone)


def _recheck(found: search.Found) -> bool:
    """Whether there was an order to check. For an old one with no payment, the gateways' lists are searched first."""
    from sidecar.engine import commands
    from sidecar.engine.reconciler import Reconciler

    only_in_store = [each.id for each in found.in_store if each.checkable]
    if not (found.orders or only_in_store):
        return False
    with acting() as ctx:
        for row in found.orders:
            if order.unsearched(ctx.ledger.read(), ctx.gateways, row):
                Reconciler(ctx).order(row.id, asked=False)
            else:
                commands.recheck(ctx, row.id)
        for order_id in only_in_store:
            Reconciler(ctx).order(order_id, asked=False)
    return True


@click.command("order")
@click.argument("query", metavar="NUMBER_OR_PAYMENT_ID", nargs=-1, required=True)
@click.option("--recheck", is_flag=True, help="Also have it checked again with the gateway and the store.")
@after_option
@json_option
def command(query: tuple[str, ...], recheck: bool, after: Mark | None, as_json: bool) -> None:
    """Show where an order stands, and how it got there.

    Give its number, its total (77.00), the id of a payment or a refund, or the address of the payment at its gateway.
    """
    if len(text := click.format_filename(" ".join(query))) > search.LONGEST:
        raise click.UsageError(search.TOO_LONG)
    with reading() as (config, db):
        found, zone = search.in_database(db, text), shop.zone(db)
        if not found.sure:
            with acting() as ctx:
                found = search.ask_the_store(ctx, text, found)
        if search.is_an_amount(text, found) and not text.isdecimal():
            found = search.with_that_amount(db, text, found)
        stories = [order.story(config, db, row, time.time(), after) for row in found.orders]
    rechecks = recheck and _recheck(found)
    if as_json:
        print_json({"orders": stories, "payments_without_order": found.strays, "only_in_store": found.in_store})
    else:
        for story in stories:
            _print_story(story, zone)
        _print_the_rest(found, zone)
        if rechecks:
            say(cases.receipt("recheck", paused=False))
    if found.anything:
        if found.store_error:
            click.echo(found.why_not, err=True)
    elif found.store_error:
        raise CannotRun(found.why_not)
    else:
        raise click.ClickException(f"Nothing found. {found.why_not}")
