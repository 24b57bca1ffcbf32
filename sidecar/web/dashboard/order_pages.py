"""The list of orders, the search, and one order's page."""

from flask import Blueprint, Response, abort, flash, request

from sidecar.context import Context
from sidecar.engine import commands
from sidecar.ledger import names, reports
from sidecar.ledger.reports_rows import OrderRow
from sidecar.statement import reader, view
from sidecar.views import headline, order, search
from sidecar.web.dashboard.frame import ID, link, mark, render, see
from sidecar.web.dashboard.readings import PayoutSearch


def add(routes: Blueprint, ctx: Context) -> None:
    read, payout_search = ctx.ledger.read, PayoutSearch(ctx)

    def payouts(text: str) -> dict[str, object]:
        if not (recent := payout_search.recent()):
            return {"reading_payouts": True}
        table = view.found_payouts(recent.payouts, recent.titles, text)
        older = names.tidy(text) if search.may_be_an_id(text) and not table.lines else ""
        return {"payouts": table, "unasked": recent.missing, "older_id": older, "searched_days": reader.SEARCHED_DAYS}

    def summarise(rows: list[OrderRow]) -> list[tuple[OrderRow, headline.Headline, str]]:
        return [(row, found := headline.of_order(read(), row.ref), order.remark(row, found)) for row in rows]

    @routes.get("/orders")
    def order_list() -> str | Response:
        if not (text := request.args.get("q", "").strip()):
            page = reports.ORDERS.page(read(), after=mark())
            return render(ctx, "orders.html", page=page, orders=summarise(page.rows))
        if len(text) > search.LONGEST:
            abort(400, search.TOO_LONG)
        if not (found := search.in_database(read(), text)).sure:
            found = search.ask_the_store(ctx, text, found)
        if found.is_one_order:
            return see(link("story", ref=found.orders[0].ref))
        more = payouts(text) if search.may_be_a_payout(text, found) else {}
        return render(ctx, "orders.html", query=text, found=found, orders=summarise(found.orders), **more)

    @routes.post(f"/orders/<{ID}:order_id>")
    def check(order_id: int) -> Response:
        commands.recheck(ctx, order_id)
        flash("It will be checked with the gateway and the store. Reload this page in a moment.")
        return see(link("order_list", q=f"id:{order_id}"))

    @routes.get(f"/timeline/<{ID}:ref>")
    def story(ref: int) -> str:
        row = reports.order(read(), ref) or abort(404, "The sidecar has no such order. Search for its number.")
        return render(ctx, "order.html", story=order.story(ctx.config, read(), row, ctx.now(), mark()))
