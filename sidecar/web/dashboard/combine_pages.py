"""Combining orders into one purchase: first what it would come to, then the deed, and its undoing."""

import re

from flask import Blueprint, Response, abort, flash, request

from sidecar.context import Context
from sidecar.engine import combining
from sidecar.engine.refusal import NotPossible
from sidecar.ledger import reports
from sidecar.ledger.reports_rows import OrderRow
from sidecar.views import words
from sidecar.web.dashboard.frame import ID, link, render, see
from sidecar.wording import say, sentences


def add(routes: Blueprint, ctx: Context) -> None:
    def order_of(ref: int) -> OrderRow:
        return reports.order(ctx.ledger.read(), ref) or abort(404)

    def refused(ref: int, refusal: NotPossible) -> Response:
        flash(sentences(str(refusal), say("Nothing was done.")), "bad")
        return see(link("story", ref=ref))

    @routes.post(f"/combine/<{ID}:ref>")
    def propose_combining(ref: int) -> str | Response:
        others = filter(None, (name.strip() for name in re.split("[,;]", request.form["others"])))
        try:
            proposal = combining.propose(ctx, [f"id:{order_of(ref).id}", *others])
        except NotPossible as refusal:
            return refused(ref, refusal)
        return render(ctx, "combine.html", proposal=proposal, ref=ref)

    @routes.post(f"/combine/<{ID}:ref>/confirm")
    def combine(ref: int) -> Response:
        names = request.form.getlist("order")
        no_parcel = set(names) - set(request.form.getlist("parcel"))
        try:
            done = combining.combine(ctx, names, no_parcel=no_parcel, seen=request.form["seen"])
        except NotPossible as refusal:
            return refused(ref, refusal)
        flash(sentences(done, words.DECIDED_AGAIN))
        return see(link("story", ref=ref))

    @routes.post(f"/combine/<{ID}:ref>/undo")
    def undo_combining(ref: int) -> Response:
        try:
            flash(sentences(combining.undo(ctx, order_of(ref).id), words.DECIDED_AGAIN))
        except NotPossible as refusal:
            return refused(ref, refusal)
        return see(link("story", ref=ref))
