"""An order that needs a payment which another worker is reading."""

from sidecar.engine import freshness
from sidecar.ledger import work


def test_waiting_for_an_event_that_is_being_read_does_not_have_it_read_again(shop):
    ctx, need = shop.ctx, freshness.Need("stripe", "ch_disputed")
    with ctx.ledger.write() as db:
        work.wake(db, need.gateway, need.ref, ctx.now(), refresh_level=work.Refresh.ANYTHING)
        [lease] = work.take(db, work.due_for(db, need.gateway, [need.ref], ctx.now(), 1), ctx.owner, ctx.now())
    assert freshness.fetch(ctx, [need], (), background=False) == {need}
    with ctx.ledger.write() as db:
        work.finish(db, lease, ctx.now())
        assert not work.is_unfinished(db, need.gateway, need.ref, ctx.now())
