from collections.abc import Sequence

import click

from sidecar.cli.reading import acting, after_option, json_option, print_case, print_json, reading, say
from sidecar.ledger import reports, shop, state
from sidecar.ledger.reports import Mark
from sidecar.rules.cases import KINDS
from sidecar.views import cases

CASE_ID = click.IntRange(1, reports.LARGEST_ID)
_ACTIONS = "\n".join(f"  {name:<12}{label}" for name, label in cases.LABELS.items())


def act(choice: str, ids: Sequence[int], *, as_json: bool, note: str = "", facts: str | None = None) -> None:
    """A case that refuses does not stop the others. "retry" rechecks a case that has no retries to renew."""
    from sidecar.engine import commands

    results = []
    with acting() as ctx:
        paused = bool(state.get(ctx.ledger.read(), "paused"))
        for case_id in dict.fromkeys(ids):
            row = reports.case(ctx.ledger.read(), case_id)
            action = cases.again(row) if row and choice == "retry" else choice
            try:
                commands.act(ctx, case_id, action, click.format_filename(note), facts=facts)
                ok, text = True, cases.receipt(action, paused=paused)
            except commands.NotPossible as refusal:
                ok, text = False, str(refusal)
            results.append({"id": case_id, "action": action, "ok": ok, "text": text})
            if not as_json:
                say(f"Case {case_id}: {text}" if ok else text, err=not ok)
    if as_json:
        print_json({"results": results})
    elif not results:
        say("No such case is open.")
    if not all(result["ok"] for result in results):
        raise SystemExit(1)


def _show(ids: Sequence[int], wanted: str, limit: int, after: Mark | None, as_json: bool) -> None:
    with reading() as (_, db):
        zone = shop.zone(db)
        if ids:
            rows, more = [row for case_id in ids if (row := reports.case(db, case_id))], None
        else:
            page = reports.CASES.page(db, wanted, after=after, size=limit)
            rows, more = page.rows, reports.write_mark(page.next)
    if missing := set(ids) - {row.id for row in rows}:
        raise click.ClickException(f"There is no case {min(missing)}.")
    found = [*map(cases.explain, rows)]
    if as_json:
        print_json({"cases": found, "next": more})
        return
    for case in found:
        print_case(case, zone)
        say()
    if more or not found:
        say(f"There are more: add --after {more}" if more else f"No {wanted} cases.")


@click.command("cases", epilog=f"\b\nActions:\n{_ACTIONS}")
@click.argument("arguments", nargs=-1, metavar="[ACTION] [CASE]...")
@click.option("--state", "wanted", type=click.Choice(cases.STATES), default="open", help="Which to list.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many to list.")
@after_option
@click.option("--note", default="", help="Your words, kept with the action. Leave out customer details.")
@click.option(
    "--every", type=click.Choice(["all", *KINDS]), metavar="KIND|all", help="Act on every open case of a kind."
)
@click.option("--facts", help="Act only if the case's `facts` are still these, as --json gave them.")
@json_option
def command(
    arguments: tuple[str, ...],
    wanted: str,
    limit: int,
    after: Mark | None,
    note: str,
    every: str | None,
    facts: str | None,
    as_json: bool,
) -> None:
    """List what needs a person, or act on it.

    With no action it shows cases. With one, such as `cases dismiss 4 7 --note "Refunded by hand"`, it records your
    choice, which `serve` or the next `reconcile` checks against fresh facts and carries out.
    """
    choice = arguments[0].replace("-", "_") if arguments and not arguments[0].isdecimal() else ""
    if choice not in ("", "list", "show", *cases.LABELS):
        raise click.UsageError(f"{choice!r} is not an action. Use one of: {', '.join(cases.LABELS)}.")
    ids = [CASE_ID(text) for text in arguments[bool(choice) :]]
    if choice not in cases.LABELS:
        if note or every or facts is not None:
            raise click.UsageError("--note, --every and --facts go with an action, such as `cases dismiss 4`.")
        _show(ids, wanted, limit, after, as_json)
        return
    if bool(ids) == bool(every):
        raise click.UsageError(f"Say which cases: either `cases {choice} 4 7` or `cases {choice} --every KIND`.")
    if every:
        with reading() as (_, db):
            ids = [row.id for row in reports.CASES.every(db, "open") if every in ("all", row.kind)]
    act(choice, ids, as_json=as_json, note=note, facts=facts)
