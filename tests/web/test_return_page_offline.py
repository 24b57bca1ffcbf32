"""The return page of an order that is paid outside any gateway."""

import pytest

from tests.web.test_return_page import settled_page, status, visit


@pytest.mark.parametrize(("method", "state"), [("cod", "processing"), ("bacs", "on-hold"), ("cheque", "completed")])
def test_a_buyer_who_pays_the_shop_directly_is_not_told_to_wait_for_a_confirmation(shop, method, state):
    order = shop.store.create_order(status=state, payment_method=method)
    assert 'data-shows=""' in visit(shop, order.id, order.key, "").text  # so its script asks for the page again
    page = settled_page(shop, order).text
    assert ("Your order is received" in page, "do not pay again" in page) == (True, False)
    assert status(shop, order) == "confirming"


def test_a_buyer_whose_money_is_at_a_gateway_is_not_asked_to_pay_the_shop_too(shop):
    order = shop.store.create_order(status="on-hold", payment_method="bacs")
    shop.stripe.start_debit(shop.payment(order))
    shop.deliver()
    assert "Please do not pay again" in settled_page(shop, order).text
