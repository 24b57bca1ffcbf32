"""What a person can ask for. Each goes to the engine's commands, and comes back to a page that says what happened."""

from flask import Blueprint, Response, flash, request

from sidecar.context import Context
from sidecar.engine import commands
from sidecar.fulfilment import questions
from sidecar.views import words
from sidecar.web.dashboard.frame import link, may_act, render, see


def add(routes: Blueprint, ctx: Context) -> None:
    read = ctx.ledger.read

    @routes.post("/retry")
    def retry() -> Response:
        commands.probe_outages(ctx)
        flash(words.PROBING)
        return see(link("overview"))

    @routes.post("/pause")
    def pause() -> Response:
        commands.pause(ctx)
        return see(link("overview"))

    @routes.get("/resume")
    def resume_question() -> str | Response:
        if not (may_act() and (pile := questions.piled_up(read()))):
            return see(link("overview"))
        return render(ctx, "resume.html", question=words.piled_up(pile), seen=questions.fingerprint(pile))

    @routes.post("/resume")
    def resume() -> Response:
        answer = request.form.get("deliveries")
        if answer not in ("send", "skip") and questions.piled_up(read()):
            return see(link("resume_question"))
        try:
            commands.resume(ctx, skip_deliveries=answer == "skip", seen=request.form.get("seen", ""))
        except commands.Overtaken:
            flash(words.OVERTAKEN, "bad")
            return see(link("resume_question"))
        flash(words.RESUMED)
        return see(link("overview"))
