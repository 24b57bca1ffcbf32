"""`cases` and `retry`."""

import sys
import time
from collections.abc import Mapping, Sequence

import click

from sidecar.cases import CHOICES, KINDS
from sidecar.cli.common import CannotRun
from sidecar.cli.reading import acting, after_option, json_option, print_case, print_json, reading, say
from sidecar.ledger import payments, reports, shop, state
from sidecar.ledger.case_filter import CaseFilter
from sidecar.ledger.reports import Mark
from sidecar.views import cases, words

CASE_ID = click.IntRange(1, reports.LARGEST_ID)
_ABOUT_DISPUTES = click.Choice(["keep", "dismiss"])
_HELP = "\n".join(f"  {name:<{max(map(len, CHOICES))}}  {choice.label}" for name, choice in CHOICES.items())


def _act(choice: str, seen: Mapping[int, str | None], *, as_json: bool, note: str = "", payment: str = "") -> None:
    """`seen` maps each case to the fingerprint that it must still have, or None. One refusal stops no other case."""
    from sidecar.engine import commands
    from sidecar.engine.refusal import NotPossible

    results = []
    with acting() as ctx:
        db = ctx.ledger.read()
        paused = bool(state.get(db, "paused"))
        key = next((f":{known.payment.key}" for known in payments.known_as(db, [payment])), ":") if payment else ""
        for case_id, facts in seen.items():
            action = cases.fitted(db, case_id, choice)
            try:
                commands.act(ctx, case_id, action + key, click.format_filename(note), facts=facts)
                ok, text = True, cases.receipt(action, paused=paused)
            except NotPossible as refusal:
                ok, text = False, str(refusal)
            results.append({"id": case_id, "action": action, "ok": ok, "text": text})
            if not as_json:
                say(f"Case {case_id}: {text}" if ok else text, err=not ok)
    if as_json:
        print_json({"results": results})
    elif not results:
        say("No case matches.")
    if not all(result["ok"] for result in results):
        raise SystemExit(1)


def _show(ids: Sequence[int], wanted: CaseFilter, limit: int, after: Mark | None, as_json: bool) -> None:
    with reading() as (_, db):
        if ids:
            rows, more = [row for case_id in ids if (row := reports.case(db, case_id))], None
        else:
            page = wanted.page(db, after=after, size=limit)
            rows, more = page.rows, reports.write_mark(page.next)
        found = [cases.detail(db, row, time.time()) for row in rows]
        zone, counts = shop.zone(db), cases.counts(db, wanted)
    if missing := set(ids) - {row.id for row in rows}:
        raise click.ClickException(f"There is no case {min(missing)}.")
    if as_json:
        print_json({"cases": found, "next": more, "counts": counts})
        return
    for case in found:
        print_case(case, zone)
        say()
    if not ids:
        _print_counts(counts, wanted)
    if more:
        say(f"There are more: add --after {more}")


def _print_counts(counts: cases.Counts, wanted: CaseFilter) -> None:
    if wanted != CaseFilter(wanted.state):
        say(f"Matching: {words.number(counts.matching)}.")
    kinds = ", ".join(f"{kind} {words.number(count)}" for kind, count in counts.kinds.items() if count)
    say(f"{wanted.state.capitalize()} cases by kind: {kinds}." if kinds else f"No {wanted.state} cases.")
    say(f"In all: {', '.join(f'{words.number(count)} {name}' for name, count in counts.states.items())}.")


def _action_and_cases(arguments: Sequence[str]) -> tuple[str, list[int]]:
    choice = arguments[0].replace("-", "_") if arguments and not arguments[0].isdecimal() else ""
    if choice not in ("", "list", "show", *CHOICES):
        raise click.UsageError(f"{choice!r} is not an action. Use one of: {', '.join(CHOICES)}.")
    return choice, [CASE_ID(text) for text in arguments[bool(choice) :]]


def _check_attaching(choice: str, ids: Sequence[int], payment: str) -> None:
    if (choice == "attach") != bool(payment):
        raise click.UsageError("`attach` and --payment go together: `cases attach 4 --payment ID`.")
    if choice == "attach" and len(ids) != 1:
        raise click.UsageError("A payment belongs to one order, so `attach` takes one case.")


def _disputes_to_keep(live: list[cases.Case], answer: str | None, *, as_json: bool) -> list[cases.Case]:
    if live and not answer:
        question = f"{cases.about_dismissing(live)} See `woo-sidecar cases {' '.join(str(case.id) for case in live)}`."
        if as_json or not sys.stdin.isatty():
            raise CannotRun(f"{question} Nothing was dismissed: add --disputes keep or --disputes dismiss.")
        answer = click.prompt(f"{question}\nKeep the disputes open, or dismiss them too?", "keep", type=_ABOUT_DISPUTES)
    return live if answer == "keep" else []


def _kind(kind: str | None, every: str | None) -> str:
    """The kind that --kind or --every names, or "" for all."""
    named = {kind, every} - {None, "all"}
    if len(named) > 1:
        raise click.UsageError("--kind and --every name different kinds.")
    return next(iter(named), "") or ""


@click.command("cases", epilog=f"\b\nActions:\n{_HELP}")
@click.argument("arguments", nargs=-1, metavar="[ACTION] [CASE]...")
@click.option("--state", "wanted_state", type=click.Choice(cases.STATES), help="Default: open, or dismissed to reopen.")
@click.option("--kind", type=click.Choice([*KINDS]), metavar="KIND", help="Only cases of this kind.")
@click.option("--search", default="", help="Only those of this order number, or with this payment id or these words.")
@click.option("--deadline", is_flag=True, help="Only those with a deadline.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many to list.")
@after_option
@click.option("--note", default="", help="Your words, kept with the action. Leave out customer details.")
@click.option(
    "--every", type=click.Choice(["all", *KINDS]), metavar="KIND|all", help="Act on every such case that matches."
)
@click.option("--disputes", type=_ABOUT_DISPUTES, help="For `dismiss --every`: what to do with unanswered disputes.")
@click.option("--facts", help="Act only if the case's `facts` are still these, as --json gave them.")
@click.option("--payment", default="", help="For `attach`: the payment that the case suggests.")
@json_option
def command(
    *,
    arguments: tuple[str, ...],
    wanted_state: str | None,
    kind: str | None,
    search: str,
    deadline: bool,
    limit: int,
    after: Mark | None,
    note: str,
    every: str | None,
    disputes: str | None,
    facts: str | None,
    payment: str,
    as_json: bool,
) -> None:
    """List what needs a person, or act on it.

    With no action it shows cases. With one, such as `cases dismiss 4 7 --note "Refunded by hand"`, it records your
    choice, which `serve` or the next `reconcile` checks against fresh facts and carries out.
    """
    choice, ids = _action_and_cases(arguments)
    if ids and (kind or search or deadline):
        raise click.UsageError("Give either the cases' numbers or a filter.")
    _check_attaching(choice, ids, payment)
    usual_state = "dismissed" if choice == "reopen" else "open"
    wanted = CaseFilter(wanted_state or usual_state, _kind(kind, every), click.format_filename(search), deadline)
    if choice not in CHOICES:
        if note or every or facts is not None:
            raise click.UsageError("--note, --every and --facts go with an action, such as `cases dismiss 4`.")
        _show(ids, wanted, limit, after, as_json)
        return
    if bool(ids) == bool(every):
        raise click.UsageError(f"Say which cases: either `cases {choice} 4 7` or `cases {choice} --every KIND`.")
    seen = dict.fromkeys(ids, facts)
    if every:
        with reading() as (_, db):
            seen = {row.id: row.facts if facts is None else facts for row in wanted.every(db)}
            live = cases.live_disputes(db, seen) if choice == "dismiss" else []
        for case in _disputes_to_keep(live, disputes, as_json=as_json):
            del seen[case.id]
    _act(choice, seen, as_json=as_json, note=note, payment=click.format_filename(payment))


@click.command("retry")
@click.argument("ids", nargs=-1, type=CASE_ID, metavar="[CASE]...")
@json_option
def retry(ids: tuple[int, ...], as_json: bool) -> None:
    """Try these cases again, or all that has given up."""
    from sidecar.engine import commands

    if ids:
        _act("retry", dict.fromkeys(ids), as_json=as_json)
        return
    with acting() as ctx:
        count = commands.retry_all(ctx)
    if as_json:
        print_json({"retried": count})
    else:
        say(words.retried(count))
