"""Which of the shop's sales nobody checks."""

from collections.abc import Iterator
from itertools import islice

from sidecar.context import DAY, Context
from sidecar.engine import order_index
from sidecar.errors import RemoteError
from sidecar.gateways.base import Finding
from sidecar.ledger import sales
from sidecar.ops.availability import ServiceDown
from sidecar.setup.findings import fault
from sidecar.store.listing import PAGE
from sidecar.views import status
from sidecar.views.coverage import coverage

_PAGES = 10


def check(ctx: Context) -> Iterator[Finding]:
    """`ctx` must be on a scratch copy of the database."""
    if not status.knows_the_sales(ctx.ledger.read()):
        try:
            yield from _sample(ctx)
        except (RemoteError, ServiceDown) as error:
            yield fault(error, "Run `woo-sidecar doctor` again in a minute.")
            return
    found = coverage(ctx.config, ctx.ledger.read(), ctx.now())
    if found.mostly_blind:
        yield Finding("warning", found.sentence, "Follow the advice below, or check those sales some other way.")
    else:
        yield Finding("ok", found.sentence)
    for group in found.unchecked:
        if group.offline:
            yield Finding("ok", f"Not checked: {group.text}")
        else:
            yield Finding("warning", f"Not checked: {group.text.removesuffix(group.advice).strip()}", group.advice)
    yield from (Finding("ok", f"No payment method: {order.text}") for order in found.by_hand)


def _sample(ctx: Context) -> Iterator[Finding]:
    """Until the service has listed the month's orders, the newest ones stand in for them."""
    pages = list(islice(order_index.listing(ctx, modified_after=ctx.now() - sales.DAYS * DAY), _PAGES))
    order_index.store_pages(ctx, pages, deep=False)
    if len(pages) == _PAGES:
        yield Finding("ok", f"These figures are of the newest {_PAGES * PAGE:,} orders, until the service has run.")
