"""Attaching a payment, after a look at the order and at what will happen, and detaching one."""

from flask import Blueprint, Response, flash, request

from sidecar.context import Context
from sidecar.engine import attaching
from sidecar.engine.refusal import NotPossible
from sidecar.ledger import lookups, payments, reports
from sidecar.ledger.database import Database
from sidecar.ops import addresses
from sidecar.views import words
from sidecar.web.dashboard.frame import link, render, see
from sidecar.wording import say, sentences


def _attached_to(db: Database, payment_id: str) -> int:
    named = (known.payment for known in payments.known_as(db, [payment_id]))
    return next(filter(None, (lookups.attached_to(db, payment.gateway, payment.id) for payment in named)), 0)


def add(routes: Blueprint, ctx: Context) -> None:
    def came_from(payment: str) -> str:
        ref = request.form.get("ref", 0, type=int) or _attached_to(ctx.ledger.read(), payment)
        return link("story", ref=ref) if 0 < ref < reports.LARGEST_ID else link("order_list", q=payment)

    def question(payment: str, order: str) -> str:
        outlook = attaching.preview(ctx, payment, order)
        admin_url = addresses.in_wp_admin(ctx.config, ctx.ledger.read(), outlook.order.id)
        return render(
            ctx, "attach.html", outlook=outlook, payment=payment, admin_url=admin_url, back=came_from(payment)
        )

    @routes.post("/attach")
    @routes.post("/detach", endpoint="detach")
    def attach() -> str | Response:
        payment, order, seen = request.form["payment"].strip(), request.form.get("order"), request.form.get("seen")
        try:
            if order is None:
                done = attaching.detach(ctx, payment)
            elif seen:
                done = attaching.attach(ctx, payment, order, seen=seen)
            else:
                return question(payment, order)
            flash(sentences(done, words.DECIDED_AGAIN))
        except NotPossible as refusal:
            flash(sentences(str(refusal), say("Nothing was done.")), "bad")
        return see(came_from(payment))
