"""The statement's page. A statement is read in a thread of its own, so no server thread waits for a gateway."""

import tempfile
import threading
from collections import Counter
from functools import partial
from pathlib import Path

import structlog
from flask import Blueprint, Response, abort, flash, request, send_from_directory

from sidecar.context import Context
from sidecar.gateways.movements import Period
from sidecar.ledger import shop
from sidecar.ops import addresses
from sidecar.statement import reader, view
from sidecar.web.dashboard.frame import link, render, see

log = structlog.get_logger()


class Job:
    """One reading. Its files are written once, and go when it is replaced or the service ends."""

    def __init__(self, ctx: Context, period: Period) -> None:
        self.period, self.counts = period, Counter[str]()
        self.summary: view.Summary | None = None
        self.stem, self.decimal_comma = "", False
        self.folder = tempfile.TemporaryDirectory(prefix="woo-sidecar-statement-")
        self.thread = threading.Thread(target=self._run, args=(ctx,), name="statement", daemon=True)
        self.thread.start()

    @property
    def other_mark(self) -> str:
        return "point" if self.decimal_comma else "comma"

    def _run(self, service: Context) -> None:
        try:
            with (
                reader.scratch(service.config, service.runtime) as ctx,
                reader.read(ctx, self.period, lambda what, more: self.counts.update({what: more})) as found,
            ):
                self.stem, self.decimal_comma = view.file_stem(found), found.decimal_comma
                files = {
                    ".csv": view.csv_lines(found, decimal_comma=found.decimal_comma),
                    f"-decimal-{self.other_mark}.csv": view.csv_lines(found, decimal_comma=not found.decimal_comma),
                    ".json": view.json_lines(found),
                }
                for ending, lines in files.items():
                    with Path(self.folder.name, self.stem + ending).open("w", encoding="utf-8", newline="") as file:
                        file.writelines(lines)
                self.summary = view.summary(found)
        except Exception as error:
            log.error("statement_failed", exc_info=error)


def add(routes: Blueprint, ctx: Context) -> None:
    latest: Job | None = None
    starting = threading.Lock()

    @routes.get("/statement")
    def statement_page() -> str:
        last_month, job = view.period(ctx.now(), shop.zone(ctx.ledger.read())), latest
        running = bool(job and job.thread.is_alive())
        period = job.period if job else last_month
        shown = {"job": job, "running": running, "period": period, "last_month": last_month}
        edit_url = partial(addresses.in_wp_admin, ctx.config, ctx.ledger.read())  # we may not know so old an order
        return render(ctx, "statement.html", view=view, edit_url=edit_url, **shown)

    @routes.post("/statement")
    def read_statement() -> Response:
        nonlocal latest
        asked = {name: request.form.get(name, "") for name in ("month", "since", "until")}
        try:
            period = view.period(ctx.now(), shop.zone(ctx.ledger.read()), **asked)
        except view.BadPeriod as error:
            flash(str(error), "bad")
            return see(link("statement_page"))
        with starting:
            if latest and latest.thread.is_alive():
                flash("One statement is read at a time. Ask again when this one is done.", "bad")
            else:
                if latest:
                    latest.folder.cleanup()
                latest = Job(ctx, period)
        return see(link("statement_page"))

    @routes.get("/statement/<name>")
    def statement_file(name: str) -> Response:
        job = latest
        if not (job and job.summary and name.startswith(job.stem)):
            abort(404, "That statement is no longer kept. Ask for it again on the Statement page.")
        response = send_from_directory(job.folder.name, name, as_attachment=True)
        response.headers["Cache-Control"] = "no-store"
        return response
