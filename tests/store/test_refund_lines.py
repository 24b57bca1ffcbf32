"""Reading an order's lines. tests/real/test_refund_tax.py has the orders with tax."""

from decimal import Decimal

from sidecar.rules import tax
from sidecar.store import refund_lines


def test_an_order_with_no_tax_has_none_to_reverse(site):
    order_id = site.create(set_paid=True)
    site.refund(order_id, "5.00")
    assert refund_lines.reversal(site.client, site.client.order(order_id), Decimal("15.00")) == tax.Reversal()


def test_where_the_store_refuses_the_tax_is_left_to_do(site):
    order = site.client.order(site.create(set_paid=True))
    assert site.api.delete(f"orders/{order.id}", params={"force": "true"}).ok
    assert refund_lines.reversal(site.client, order, Decimal("5.00")) == tax.UNREADABLE
