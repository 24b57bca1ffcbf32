"""The list of orders, the search, and one order's page."""

import threading

from flask import Blueprint, Response, abort, flash, request

from sidecar.context import Context
from sidecar.engine import commands
from sidecar.engine.reconciler import Reconciler
from sidecar.ledger import reports, work
from sidecar.ledger.reports_rows import OrderRow
from sidecar.statement import reader, view
from sidecar.views import cases, headline, order, search
from sidecar.web.dashboard.frame import ID, link, mark, render, see
from sidecar.web.dashboard.readings import SHORT_WAIT, PayoutSearch, in_a_thread
from sidecar.wording import say, sentences

_MOST_CHECKS = 3  # at a time, since each reads two weeks of every gateway's payments


class _Checks:
    """Looks for an old order's payment as `reconcile --order` does, but acts on none of its history."""

    def __init__(self, ctx: Context) -> None:
        self._ctx, self._lock = ctx, threading.Lock()
        self._threads: dict[int, threading.Thread] = {}

    def is_running(self, order_id: int) -> bool:
        return bool((thread := self._threads.get(order_id)) and thread.is_alive())

    def _check(self, order_id: int, failures: dict[str, str]) -> None:
        try:
            failures |= Reconciler(self._ctx).order(order_id, asked=False).failures
        finally:
            self._ctx.ledger.close_reader()

    def start(self, order_id: int) -> None:
        """Tells the person how it began."""
        failures: dict[str, str] = {}
        with self._lock:
            self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}
            if order_id not in self._threads and len(self._threads) < _MOST_CHECKS:
                self._threads[order_id] = in_a_thread("check", lambda: self._check(order_id, failures))
            thread = self._threads.get(order_id)
        if not thread:
            flash(say("Several old orders are being checked already. Ask again in a moment."), "bad")
            return
        thread.join(SHORT_WAIT)
        if failures:
            flash(sentences(say("It could not be checked in full."), *dict.fromkeys(failures.values())), "bad")
        else:
            flash(cases.receipt("recheck", paused=False))


def _payouts(payout_search: PayoutSearch, amount: str, payout_id: str) -> dict[str, object]:
    if not (recent := payout_search.recent()):
        return {"reading_payouts": True}
    table = view.found_payouts(recent.payouts, recent.titles, amount or payout_id)
    older = "" if table.lines else payout_id
    return {"payouts": table, "unasked": recent.missing, "older_id": older, "searched_days": reader.SEARCHED_DAYS}


def add(routes: Blueprint, ctx: Context) -> None:
    read, payout_search, checks = ctx.ledger.read, PayoutSearch(ctx), _Checks(ctx)

    def summarise(rows: list[OrderRow]) -> list[tuple[OrderRow, headline.Headline, str]]:
        return [(row, *order.standing(read(), ctx.gateways, row, ctx.now())) for row in rows]

    def results(text: str) -> str | Response:
        if not (found := search.in_database(read(), text)).sure:
            found = search.ask_the_store(ctx, text, found)
        if search.is_an_amount(text, found):
            found = search.with_that_amount(read(), text, found)
        if found.is_one_order:
            return see(link("story", ref=found.orders[0].ref))
        amount = text if found.by_amount else ""
        payout_id = "" if amount or found.anything else search.id_in(read(), text)
        more = _payouts(payout_search, amount, payout_id) if amount or payout_id else {}
        queued = [each.id for each in found.in_store if reports.work_on(read(), work.ORDERS, str(each.id))]
        checking = [each.id for each in found.in_store if checks.is_running(each.id)] + queued
        return render(
            ctx, "orders.html", query=text, found=found, orders=summarise(found.orders), checking=checking, **more
        )

    @routes.get("/orders")
    def order_list() -> str | Response:
        if len(text := request.args.get("q", "").strip()) > search.LONGEST:
            abort(400, search.TOO_LONG)
        if text:
            return results(search.with_currency_code(read(), text))
        page = reports.ORDERS.page(read(), after=mark())
        return render(ctx, "orders.html", page=page, orders=summarise(page.rows))

    @routes.post(f"/orders/<{ID}:order_id>")
    def check(order_id: int) -> Response:
        checks.start(order_id)
        return see(link("order_list", q=f"id:{order_id}"))

    @routes.get(f"/timeline/<{ID}:ref>")
    def story(ref: int) -> str:
        row = reports.order(read(), ref) or abort(404, say("The sidecar has no such order. Search for its number."))
        checking = checks.is_running(row.id)  # asked first, so that the page shows what a finished check has queued
        found = order.story(ctx.config, read(), row, ctx.now(), mark())
        unchecked = found.headline.is_unchecked and not order.unsearched(read(), ctx.gateways, row)
        return render(ctx, "order.html", story=found, checking=checking or unchecked)

    @routes.post(f"/timeline/<{ID}:ref>")
    def recheck(ref: int) -> Response:
        row = reports.order(read(), ref) or abort(404)
        if order.unsearched(read(), ctx.gateways, row):
            checks.start(row.id)
        else:
            commands.recheck(ctx, row.id)
            flash(cases.receipt("recheck", paused=False))
        return see(link("story", ref=ref))
