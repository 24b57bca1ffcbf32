"""What a person can ask for. Each goes to the engine's commands, and comes back to a page that says what happened."""

from flask import Blueprint, Response, abort, flash, request

from sidecar.context import Context
from sidecar.engine import attaching, commands
from sidecar.fulfilment import questions
from sidecar.ledger import reports, state
from sidecar.views import cases, words
from sidecar.web.dashboard.frame import ID, link, render, see


def add(routes: Blueprint, ctx: Context) -> None:
    read = ctx.ledger.read

    def act(case_id: int, choice: str, facts: str) -> bool:
        try:
            commands.act(ctx, case_id, choice, " ".join(request.form.get("note", "").split()), facts=facts)
        except commands.NotPossible as refusal:
            flash(f"{refusal} Nothing was done to it.", "bad")
            return False
        return True

    @routes.post(f"/cases/<{ID}:case_id>")
    def act_on_one(case_id: int) -> Response:
        if act(case_id, choice := request.form["choice"], request.form["facts"]):
            flash(cases.receipt(choice, paused=bool(state.get(read(), "paused"))))
        return see(link("case", case_id=case_id))

    @routes.post("/cases")
    def act_on_many() -> Response:
        choice, ids = request.form["choice"], dict.fromkeys(request.form.getlist("case"))
        if choice not in ("retry", "dismiss") or len(ids) > reports.PAGE:
            abort(400, f"Up to {reports.PAGE} cases at a time can be tried again or dismissed.")
        if not all(text.isdecimal() and len(text) < 19 for text in ids):
            abort(400, "That is not a case's number.")
        done, seen = 0, {int(text): request.form[f"facts-{text}"] for text in ids}
        for case_id, facts in seen.items():
            row = reports.case(read(), case_id)
            done += act(case_id, cases.again(row) if row and choice == "retry" else choice, facts)
        if done:
            flash(f"{words.plural(done, 'case')} {'dismissed' if choice == 'dismiss' else 'will be tried again'}.")
        elif not ids:
            flash("Tick at least one case first.", "bad")
        return see(link("case_list", state="open"))

    @routes.post(f"/timeline/<{ID}:ref>")
    def recheck(ref: int) -> Response:
        commands.recheck(ctx, (reports.order(read(), ref) or abort(404)).id)
        flash(cases.receipt("recheck", paused=False))
        return see(link("story", ref=ref))

    @routes.post("/attach")
    @routes.post("/detach", endpoint="detach")
    def attach() -> Response:
        payment, order = request.form["payment"].strip(), request.form.get("order")
        try:
            done = attaching.detach(ctx, payment) if order is None else attaching.attach(ctx, payment, order)
            flash(f"{done} {words.DECIDED_AGAIN}")
        except commands.NotPossible as refusal:
            flash(f"{refusal} Nothing was done.", "bad")
        ref = request.form.get("ref", 0, type=int)
        return see(link("story", ref=ref) if 0 < ref < reports.LARGEST_ID else link("order_list", q=payment))

    @routes.post("/retry")
    def retry() -> Response:
        flash(words.retried(commands.retry_all(ctx)))
        return see(link("overview"))

    @routes.post("/pause")
    def pause() -> Response:
        commands.pause(ctx)
        return see(link("overview"))

    @routes.post("/resume")
    def resume() -> str | Response:
        def ask() -> str:
            pile = questions.piled_up(read())
            question = words.piled_up([(pending.target, pending.order_number) for pending in pile])
            return render(ctx, "resume.html", question=question, seen=questions.fingerprint(pile))

        answer = request.form.get("deliveries")
        if answer not in ("send", "skip") and questions.piled_up(read()):
            return ask()
        try:
            commands.resume(ctx, skip_deliveries=answer == "skip", seen=request.form.get("seen", ""))
        except commands.Overtaken:
            flash(words.OVERTAKEN, "bad")
            return ask()
        flash(words.RESUMED)
        return see(link("overview"))
