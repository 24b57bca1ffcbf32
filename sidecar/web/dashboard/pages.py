"""The pages that only read."""

from datetime import date, timedelta, tzinfo
from itertools import chain

from flask import Blueprint, Response, abort, request

from sidecar.context import DAY
from sidecar.engine.service import Service
from sidecar.export import to_csv
from sidecar.ledger import reports, shop, state
from sidecar.ledger.reports_rows import HistoryRow
from sidecar.rules import times
from sidecar.rules.money import plain
from sidecar.views import outstanding, status
from sidecar.web.dashboard.frame import mark, render
from sidecar.web.health import faults
from sidecar.wording import say

_COLUMNS = (
    "time_utc",
    "order_id",
    "order_number",
    "action",
    "amount",
    "currency",
    "payment",
    "what_and_why",
    "shop_time",
)
_LISTS = "changes, actions, waiting, retrying, differing, unmatched, foreign, ignored, log"


def _day(name: str, default: date) -> date:
    try:
        day = date.fromisoformat(request.args.get(name) or default.isoformat())
    except ValueError:
        abort(400, say("Write each date as year-month-day, such as 2027-01-31."))
    return min(day, date.max - timedelta(1))


def _line(row: HistoryRow, zone: tzinfo) -> tuple[object, ...]:
    amount = None if row.amount is None else plain(row.amount, row.currency or "")
    about = (row.order_id, row.order_number, row.action, amount, row.currency, row.payment)
    return (f"{row.at:%Y-%m-%d %H:%M:%S}", *about, row.text, f"{times.local(row.at, zone):%Y-%m-%d %H:%M:%S}")


def add(routes: Blueprint, service: Service) -> None:
    ctx = service.engine.ctx
    config, read = ctx.config, ctx.ledger.read

    def period() -> tuple[date, date]:
        today = times.local(ctx.now(), shop.zone(read())).date()
        return today - timedelta(status.RECENT_DAYS - 1), today

    @routes.get("/")
    def overview() -> str:
        changes = reports.CHANGES.page(read(), size=status.SHOWN).rows
        found = status.status(config, read(), ctx.now(), faults(service))
        return render(
            ctx,
            "overview.html",
            status=found,
            changes=changes,
            count_names=status.COUNTS,
            deadlines_shown=outstanding.DEADLINES_SHOWN,
            tally_names=outstanding.NAMES,
        )

    @routes.get(f"/activity/<any({_LISTS}):name>")
    def activity(name: str) -> str:
        listing, *parameters = {
            "changes": (reports.CHANGES,),
            "actions": (reports.ACTIONS, status.channels(config)),
            "waiting": (reports.WORK, *status.queues(config)),
            "retrying": (reports.FAILING,),
            "differing": (reports.DIFFERING,),
            "unmatched": (reports.PAYMENTS, "unmatched"),
            "foreign": (reports.PAYMENTS, "foreign"),
            "ignored": (reports.IGNORED,),
            "log": (reports.HISTORY, None),
        }[name]
        assert isinstance(listing, reports.Listing)
        page = listing.page(read(), *parameters, after=mark())
        return render(ctx, "activity.html", name=name, page=page, period=period(), keep_days=config.keep_days)

    @routes.get("/changes.csv")
    def export() -> Response:
        first, last = period()
        days = _day("from", first), _day("to", last) + timedelta(1)
        since, until = (times.midnight(day, shop.zone(read())) for day in days)
        if since >= until:
            abort(400, say("The period ends before it begins."))
        zone, kept_since = shop.zone(read()), ctx.now() - config.keep_days * DAY
        rows = (_line(row, zone) for row in reports.CHANGES_BEFORE.every(read(), until, after=(since, 0)))
        name, warnings = "woo-sidecar-changes", []
        if max(since, state.get(read(), "cut_off", kept_since)) < kept_since:  # it was running then
            text = f"INCOMPLETE: Changes from before {times.moment(kept_since, zone)} are no longer kept (keep_days)."
            name, warnings = f"{name}-incomplete", [(text, *[None] * len(_COLUMNS[1:]))]
        headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
        return Response(to_csv(_COLUMNS, chain(warnings, rows)), mimetype="text/csv", headers=headers)
