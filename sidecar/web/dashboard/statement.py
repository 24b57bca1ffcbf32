"""The pages of a statement and of a payout, and their files."""

from functools import partial

from flask import Blueprint, Response, abort, flash, request, send_from_directory, session
from flask_wtf.csrf import generate_csrf

from sidecar.context import Context
from sidecar.gateways.movements import Period
from sidecar.ledger import shop
from sidecar.ops import addresses
from sidecar.rules.payment import identifier
from sidecar.statement import periods, view
from sidecar.web.dashboard.frame import link, render, see
from sidecar.web.dashboard.readings import Reading, Readings
from sidecar.wording import say

_PAYOUT_FRESH = 600


def _person() -> str:
    """The secret behind a browser's form tokens. Someone who came in from the overview has no session id here."""
    generate_csrf()
    return str(session["csrf"])


def add(routes: Blueprint, ctx: Context) -> None:
    readings = Readings(ctx)

    def show(template: str, reading: Reading | None, **values: object) -> str:
        running = bool(reading and reading.running)  # asked first, so that a reading which ends meanwhile is not lost
        summary = reading.summary if reading and not running else None
        edit_url = partial(addresses.in_wp_admin, ctx.config, ctx.ledger.read())  # we may not know so old an order
        progress = view.progress(reading.counts if reading else {})
        shown = {"reading": reading, "running": running, "summary": summary, "progress": progress}
        return render(ctx, template, edit_url=edit_url, **shown, **values)

    @routes.get("/statement")
    def statement_page() -> str:
        last_month = periods.asked_for(ctx.now(), shop.zone(ctx.ledger.read()))
        reading = readings.of(_person()).get("")
        period = reading.subject if reading and isinstance(reading.subject, Period) else last_month
        return show("statement.html", reading, period=period, last_month=periods.name(last_month))

    @routes.post("/statement")
    def read_statement() -> Response:
        asked = {name: request.form.get(name, "") for name in ("month", "since", "until")}
        try:
            if not readings.start(_person(), periods.asked_for(ctx.now(), shop.zone(ctx.ledger.read()), **asked)):
                flash(say("One statement is read at a time. Ask again when this one is done."), "bad")
        except periods.BadPeriod as error:
            flash(str(error), "bad")
        return see(link("statement_page"))

    @routes.get("/payouts/<payout_id>")
    def payout_page(payout_id: str) -> str | Response:
        if not identifier(payout_id):
            abort(404, say("That is not a payout's id."))
        reading = readings.of(_person()).get(payout_id)
        if "again" in request.args:
            readings.start(_person(), payout_id)
            return see(link("payout_page", payout_id=payout_id))
        if not reading or (not reading.running and ctx.now() - reading.ended_at > _PAYOUT_FRESH):
            reading = readings.start(_person(), payout_id)
        return show("payout.html", reading, payout_id=payout_id)

    @routes.get("/statement/<name>")
    def statement_file(name: str) -> Response:
        if not (reading := next((each for each in readings.of(_person()).values() if each.has(name)), None)):
            abort(404, say("That file is no longer kept. Ask for it again on the Statement page."))
        response = send_from_directory(reading.folder.name, name, as_attachment=True)
        response.headers["Cache-Control"] = "no-store"
        return response
