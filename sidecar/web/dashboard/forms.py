"""What a person can ask for. Each goes to the engine's commands, and comes back to a page that says what happened."""

from flask import Blueprint, Response, flash, request

from sidecar.context import Context
from sidecar.engine import attaching, commands
from sidecar.ledger import lookups, payments, reports
from sidecar.ledger.database import Database
from sidecar.views import words
from sidecar.web.dashboard.frame import link, see
from sidecar.wording import say, sentences


def _attached_to(db: Database, payment_id: str) -> int:
    named = (known.payment for known in payments.known_as(db, [payment_id]))
    return next(filter(None, (lookups.attached_to(db, payment.gateway, payment.id) for payment in named)), 0)


def add(routes: Blueprint, ctx: Context) -> None:
    read = ctx.ledger.read

    @routes.post("/attach")
    @routes.post("/detach", endpoint="detach")
    def attach() -> Response:
        payment, order = request.form["payment"].strip(), request.form.get("order")
        try:
            done = attaching.detach(ctx, payment) if order is None else attaching.attach(ctx, payment, order)
            flash(sentences(done, words.DECIDED_AGAIN))
        except commands.NotPossible as refusal:
            flash(sentences(str(refusal), say("Nothing was done.")), "bad")
        ref = request.form.get("ref", 0, type=int) or _attached_to(read(), payment)
        return see(link("story", ref=ref) if 0 < ref < reports.LARGEST_ID else link("order_list", q=payment))

    @routes.post("/retry")
    def retry() -> Response:
        commands.probe_outages(ctx)
        flash(words.PROBING)
        return see(link("overview"))

    @routes.post("/pause")
    def pause() -> Response:
        commands.pause(ctx)
        return see(link("overview"))
