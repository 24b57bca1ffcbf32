"""What every page needs: links that work under any prefix, paging, and the templates' vocabulary."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from flask import Response, abort, render_template, request, session, url_for

from sidecar.cases import CHOICES, KINDS
from sidecar.context import Context
from sidecar.ledger import payments, shop, state
from sidecar.ledger.reports import LARGEST_ID, Mark, read_mark, write_mark
from sidecar.rules import times
from sidecar.views import activity, status, words
from sidecar.wording import say

ID = f"int(max={LARGEST_ID})"


def relative(path: str) -> str:
    """The proxy strips its prefix, so only a relative link is right both through it and directly."""
    return ("../" * (request.path.count("/") - 1) or "./") + path.lstrip("/")


def link(endpoint: str, **values: Any) -> str:
    return relative(url_for(f"dashboard.{endpoint}", **values))


def may_act() -> bool:
    """False for someone who signed in with the read-only password."""
    return session.get("role") == "owner"


def see(address: str) -> Response:
    return Response(status=303, headers={"Location": address})


def mark() -> Mark | None:
    """Where this page of a list begins."""
    if not (text := request.args.get("after")):
        return None
    try:
        return read_mark(text)
    except ValueError:
        abort(400, say("That is not a page of this list."))


def here(**changed: str | None) -> str:
    """This page's path and query, with these values changed or taken out."""
    query = urlencode({name: value for name, value in {**request.args.to_dict(), **changed}.items() if value})
    return f"{request.path}?{query}" if query else request.path


def _page_link(after: str | None) -> str:
    return relative(here(after=after))


def render(ctx: Context, template: str, **values: Any) -> str:
    def payment_link(key: str) -> tuple[str, str] | None:
        name, _, payment_id = key.partition(":")
        if not (payment_id and (gateway := ctx.gateways.get(name))):
            return None
        known = payments.get(ctx.ledger.read(), name, [payment_id]).get(payment_id)
        return gateway.title, gateway.page_of(known.payment) if known else gateway.link(payment_id)

    now = datetime.fromtimestamp(ctx.now(), UTC)
    return render_template(
        template,
        shop=ctx.config.store.url.partition("://")[2],
        testing=[gateway.title for gateway in ctx.gateways.values() if not gateway.live],
        paused=bool(state.get(ctx.ledger.read(), "paused")),
        outages=status.current_outages(ctx.ledger.read()),
        now=now,
        from_now=lambda at: words.from_now(at, now),
        zone=shop.zone(ctx.ledger.read()),
        times=times,
        payment_link=payment_link,
        fate_of=lambda payment: activity.fate(ctx.ledger.read(), payment),
        page_link=_page_link,
        write_mark=write_mark,
        words=words,
        labels={name: choice.label for name, choice in CHOICES.items()},
        kinds=KINDS,
        effects={name: choice.effect for name, choice in CHOICES.items() if choice.effect},
        **values,
    )
