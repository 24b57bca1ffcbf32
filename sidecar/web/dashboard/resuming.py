"""Ends a pause, after asking about each delivery that piled up."""

from flask import Blueprint, Response, flash, request

from sidecar.context import Context
from sidecar.engine import commands
from sidecar.fulfilment import pile
from sidecar.views import resuming
from sidecar.web.dashboard.frame import link, may_act, render, see
from sidecar.wording import counted, sentences


def _answered(answer: str) -> set[str]:
    return {field.removeprefix("answer:") for field, value in request.form.items() if value == answer}


def add(routes: Blueprint, ctx: Context) -> None:
    @routes.get("/resume")
    def resume_question() -> str | Response:
        if not (may_act() and (waiting := pile.piled_up(ctx.ledger.read()))):
            return see(link("overview"))
        shown = {"question": resuming.question(waiting), "rows": resuming.rows(waiting), "later": resuming.SEND_LATER}
        return render(ctx, "resume.html", seen=pile.fingerprint(waiting), **shown)

    @routes.post("/resume")
    def resume() -> Response:
        answer = request.form.get("deliveries")
        if answer not in ("send", "skip") and pile.piled_up(ctx.ledger.read()):
            return see(link("resume_question"))
        try:
            if answer == "skip":
                skipped = commands.resume(ctx, skip_deliveries=True, seen=request.form.get("seen", ""))
            else:
                # A plain "send" is left to the default, since staff may have completed the order since it was shown.
                skipped = commands.resume(ctx, send=_answered("send_anyway"), skip=_answered("skip"))
        except commands.Overtaken:
            flash(resuming.OVERTAKEN, "bad")
            return see(link("resume_question"))
        how_many = counted("Skipped {count} delivery.", "Skipped {count} deliveries.", skipped)
        flash(sentences(resuming.RESUMED, how_many, resuming.SEND_LATER) if skipped else resuming.RESUMED)
        return see(link("overview"))
