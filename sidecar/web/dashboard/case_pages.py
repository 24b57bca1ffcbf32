"""The list of cases and the page of one, with what a person does on them."""

from collections.abc import Mapping

from flask import Blueprint, Response, abort, flash, request

from sidecar.cases import KINDS
from sidecar.context import Context
from sidecar.engine import commands
from sidecar.ledger import reports, state
from sidecar.ledger.case_filter import CaseFilter
from sidecar.views import cases, order, search, waiting, words
from sidecar.web.dashboard import drafts
from sidecar.web.dashboard.frame import ID, here, mark, relative, render, see

_MOST_REFUSALS_SHOWN = 3  # they travel in a cookie
_DONE = {"retry": "will be tried again", "dismiss": "dismissed", "reopen": "reopened"}


def _filter(wanted_state: str) -> CaseFilter:
    kind, text = request.args.get("kind", ""), request.args.get("q", "").strip()
    if kind and kind not in KINDS:
        abort(400, "That is not a kind of case.")
    if len(text) > search.LONGEST:
        abort(400, search.TOO_LONG)
    return CaseFilter(wanted_state, kind, text, bool(request.args.get("deadline")))


def _ticked() -> dict[int, str]:
    """The facts of each ticked case, as the page showed them."""
    ids = dict.fromkeys(request.form.getlist("case"))
    if len(ids) > reports.PAGE or not all(text.isdecimal() and len(text) < 19 for text in ids):
        abort(400, f"Tick up to {reports.PAGE} cases, or choose all that match.")
    return {int(text): request.form[f"facts-{text}"] for text in ids}


def add(routes: Blueprint, ctx: Context) -> None:
    read = ctx.ledger.read

    def act(choices: Mapping[int, tuple[str, str]]) -> int:
        """Takes each case's choice and facts. Gives how many were accepted, and tells of the others."""
        refusals = []
        for case_id, (choice, facts) in choices.items():
            try:
                commands.act(ctx, case_id, choice, drafts.typed(), facts=facts)
            except commands.NotPossible as refusal:
                refusals.append(f"{str(refusal)[:300]} Nothing was done to it.")
        for text in refusals[:_MOST_REFUSALS_SHOWN]:
            flash(text, "bad")
        if more := refusals[_MOST_REFUSALS_SHOWN:]:
            flash(f"Nothing was done to {words.plural(len(more), 'further case')} either.", "bad")
        if refusals or not choices:
            drafts.keep(request.path)
        return len(choices) - len(refusals)

    @routes.get("/cases", defaults={"state": "open"})
    @routes.get("/cases/<any(dismissed, closed):state>")
    def case_list(state: str) -> str:
        wanted, listed_at = _filter(state), ctx.now()
        page = wanted.page(read(), after=mark())
        return render(
            ctx,
            "cases.html",
            wanted=wanted,
            page=page,
            cases=[*map(cases.explain, page.rows)],
            counts=cases.counts(read(), wanted),
            bulk=cases.bulk_actions(wanted),
            listed_at=listed_at,
            in_hand=any(row.choice and waiting.is_in_hand(read(), row, listed_at) for row in page.rows),
            draft=drafts.take(),
        )

    @routes.post("/cases", defaults={"state": "open"})
    @routes.post("/cases/<any(dismissed, closed):state>")
    def act_on_many(state: str) -> Response:
        wanted, every = _filter(state), request.form.get("every")
        if (choice := every or request.form["choice"]) not in cases.bulk_actions(wanted):
            abort(400, "That cannot be done to these cases together.")
        if every:
            listed_at = request.form.get("listed_at", 0.0, type=float)
            matching = wanted.every(read())
            seen = {row.id: row.facts for row in matching if not cases.changed_since(read(), row, listed_at)}
            if newer := len(matching) - len(seen):
                flash(f"Left as it is: {words.plural(newer, 'case')} that came or changed since you looked.", "bad")
        else:
            seen = _ticked()
        if done := act({i: (cases.fitted(read(), i, choice), facts) for i, facts in seen.items()}):
            then = _DONE.get(choice, "will be checked, and your choice carried out")
            flash(f"{words.plural(done, 'case')} {then}.")
        elif not seen:
            flash("No case matches any more." if every else "Tick at least one case first.", "bad")
        return see(relative(here(after=None)))

    @routes.get(f"/cases/<{ID}:case_id>")
    def case(case_id: int) -> str:
        row = reports.case(read(), case_id) or abort(404, f"There is no case {case_id}.")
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
