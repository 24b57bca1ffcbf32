from sidecar.views import status
from tests.shop import DAY


def test_an_upgraded_database_learns_the_whole_months_sales_and_says_nothing_until_then(old_shop):
    shop = old_shop
    shop.clock.now -= 20 * DAY
    shop.store.payment_complete(shop.store.create_order(payment_method="square").id)
    shop.clock.now += 20 * DAY

    def coverage():
        return status.status(shop.ctx.config, shop.ctx.ledger.read(), shop.clock.now).coverage

    shop.restart()
    assert coverage() is None
    shop.reconcile()
    assert [group.orders for group in coverage().unchecked if group.name == "square"] == [1]
