"""The list of cases and the page of one, with what a person does on them."""

from collections.abc import Mapping

from flask import Blueprint, Response, abort, flash, request

from sidecar.cases import KINDS
from sidecar.context import Context
from sidecar.engine import commands
from sidecar.engine.refusal import NotPossible
from sidecar.ledger import reports, state
from sidecar.ledger.case_filter import CaseFilter
from sidecar.ops.shop_language import shop_language
from sidecar.views import cases, order, search, waiting
from sidecar.web.dashboard import drafts
from sidecar.web.dashboard.frame import ID, here, mark, relative, render, see
from sidecar.wording import Text, counted, say, sentences

_MOST_REFUSALS_SHOWN = 3  # they travel in a cookie
_LONGEST_REFUSAL = 300


def _done(choice: str, count: int) -> Text:
    return {
        "retry": counted("{count} case will be tried again.", "{count} cases will be tried again.", count),
        "dismiss": counted("{count} case dismissed.", "{count} cases dismissed.", count),
        "reopen": counted("{count} case reopened.", "{count} cases reopened.", count),
    }.get(choice) or counted(
        "{count} case will be checked, and your choice carried out.",
        "{count} cases will be checked, and your choice carried out.",
        count,
    )


def _tell_of(refusals: Mapping[int, str]) -> None:
    for case_id, why in [*refusals.items()][:_MOST_REFUSALS_SHOWN]:
        brief = why if len(why) <= _LONGEST_REFUSAL else say("The page of case {id} says how it stands.", id=case_id)
        flash(sentences(brief, say("Nothing was done to it.")), "bad")
    if (more := len(refusals) - _MOST_REFUSALS_SHOWN) > 0:
        text = counted(
            "Nothing was done to {count} further case either.",
            "Nothing was done to {count} further cases either.",
            more,
        )
        flash(text, "bad")


def _filter(ctx: Context, wanted_state: str) -> CaseFilter:
    kind, text = request.args.get("kind", ""), request.args.get("q", "").strip()
    if kind and kind not in KINDS:
        abort(400, say("That is not a kind of case."))
    if len(text) > search.LONGEST:
        abort(400, search.TOO_LONG)
    shown = shop_language(ctx.config, ctx.ledger.read()).show
    return CaseFilter(wanted_state, kind, text, bool(request.args.get("deadline")), shown)


def _ticked() -> dict[int, str]:
    """The facts of each ticked case, as the page showed them."""
    ids = dict.fromkeys(request.form.getlist("case"))
    if len(ids) > reports.PAGE or not all(text.isdecimal() and len(text) < 19 for text in ids):
        abort(400, say("Tick up to {number} cases, or choose all that match.", number=reports.PAGE))
    return {int(text): request.form[f"facts-{text}"] for text in ids}


def add(routes: Blueprint, ctx: Context) -> None:
    read = ctx.ledger.read

    def act(choices: Mapping[int, tuple[str, str]]) -> int:
        """Takes each case's choice and facts. Gives how many were accepted, and tells of the others."""
        refusals = {}
        for case_id, (choice, facts) in choices.items():
            try:
                commands.act(ctx, case_id, choice, drafts.typed(), facts=facts)
            except NotPossible as refusal:
                refusals[case_id] = str(refusal)
        _tell_of(refusals)
        if refusals or not choices:
            drafts.keep(request.path)
        return len(choices) - len(refusals)

    def all_that_match(wanted: CaseFilter) -> tuple[dict[int, str], int]:
        """The facts of those that the person could have seen, and how many have come or changed since."""
        listed_at, matching = request.form.get("listed_at", 0.0, type=float), wanted.every(read())
        seen = {row.id: row.facts for row in matching if not cases.changed_since(read(), row, listed_at)}
        return seen, len(matching) - len(seen)

    @routes.get("/cases", defaults={"state": "open"})
    @routes.get("/cases/<any(dismissed, closed):state>")
    def case_list(state: str) -> str:
        wanted, listed_at = _filter(ctx, state), ctx.now()
        page = wanted.page(read(), after=mark())
        return render(
            ctx,
            "cases.html",
            wanted=wanted,
            page=page,
            cases=[cases.told(read(), row) for row in page.rows],
            counts=cases.counts(read(), wanted),
            bulk=cases.bulk_actions(wanted),
            listed_at=listed_at,
            in_hand=any(row.choice and waiting.is_in_hand(read(), row, listed_at) for row in page.rows),
            draft=drafts.take(),
        )

    @routes.post("/cases", defaults={"state": "open"})
    @routes.post("/cases/<any(dismissed, closed):state>")
    def act_on_many(state: str) -> str | Response:
        wanted, every = _filter(ctx, state), request.form.get("every")
        if (choice := every or request.form["choice"]) not in cases.bulk_actions(wanted):
            abort(400, say("That cannot be done to these cases together."))
        seen, newer = all_that_match(wanted) if every else (_ticked(), 0)
        live, answer = cases.live_disputes(read(), seen) if choice == "dismiss" else [], request.form.get("disputes")
        if live and answer not in ("keep", "dismiss"):
            question, others = cases.about_dismissing(live), len(seen) - len(live)
            return render(ctx, "dismiss.html", disputes=live, question=question, others=others)
        for dispute in live if answer == "keep" else ():
            del seen[dispute.id]
        if newer:
            text = counted(
                "Left as it is: {count} case that came or changed since you looked.",
                "Left as it is: {count} cases that came or changed since you looked.",
                newer,
            )
            flash(text, "bad")
        if done := act({i: (cases.fitted(read(), i, choice), facts) for i, facts in seen.items()}):
            flash(_done(choice, done))
        elif not seen:
            flash(say("No case matches any more.") if every else say("Tick at least one case first."), "bad")
        return see(relative(here(after=None)))

    @routes.get(f"/cases/<{ID}:case_id>")
    def case(case_id: int) -> str:
        row = reports.case(read(), case_id) or abort(404, say("There is no case {id}.", id=case_id))
        about = reports.order(read(), row.order_ref) if row.order_ref else None
        admin_url = about and order.admin_url(ctx.config, read(), about)
        found = cases.detail(read(), row, ctx.now())
        money = about and order.standing(read(), ctx.gateways, about, ctx.now())[0]
        return render(ctx, "case.html", case=found, order=about, money=money, admin_url=admin_url, draft=drafts.take())

    @routes.post(f"/cases/<{ID}:case_id>")
    def act_on_one(case_id: int) -> Response:
        if act({case_id: (choice := request.form["choice"], request.form["facts"])}):
            flash(cases.receipt(choice, paused=bool(state.get(read(), "paused"))))
        return see(relative(request.path))
