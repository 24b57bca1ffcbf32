"""Whether a cancelled order's items could still be sold."""

import pytest

from sidecar.store import stock


def order(site, *lines, status="cancelled", **fields):
    """Each line is a product, its variation or 0, and a quantity."""
    items = [dict(zip(("product_id", "variation_id", "quantity"), line, strict=True)) for line in lines]
    return site.create(line_items=items, status=status, **fields)


def shortage(site, *lines):
    return stock.shortage(site.client, order(site, *lines))


@pytest.mark.parametrize(
    ("product", "why"),
    [
        ({}, ""),
        ({"stock_status": "outofstock"}, "product {} is out of stock"),
        ({"stock_quantity": 2}, ""),
        ({"stock_quantity": 1}, "product {} has only 1 in stock"),
        ({"stock_quantity": 0}, "product {} is out of stock"),
        ({"stock_quantity": -3, "backorders": "notify"}, ""),
        ({"status": "draft"}, "one of its products is no longer on sale"),
    ],
)
def test_two_of_a_simple_product(site, product, why):
    product_id = site.add_product(**product)
    assert shortage(site, (product_id, 0, 2)) == why.format(product_id)


def test_variations_have_their_own_stock_or_share_their_parents(site):
    parent = site.add_product(type="variable", stock_quantity=3)
    red, blue, own = site.add_product(parent), site.add_product(parent), site.add_product(parent, stock_quantity=5)
    assert shortage(site, (parent, red, 2), (parent, blue, 1), (parent, own, 5)) == ""
    assert shortage(site, (parent, red, 2), (parent, blue, 2)) == f"product {parent} has only 3 in stock"
    assert shortage(site, (parent, own, 3), (parent, own, 3)) == f"product {own} has only 5 in stock"


def test_a_variation_follows_its_parents_backorders(site):
    parent = site.add_product(type="variable", stock_quantity=0, backorders="yes")
    assert shortage(site, (parent, site.add_product(parent), 2)) == ""


def test_what_was_deleted_is_not_on_sale(site):
    simple, parent = site.add_product(), site.add_product(type="variable")
    variation = site.add_product(parent)
    orders = order(site, (simple, 0, 1)), order(site, (parent, variation, 1))
    assert [stock.shortage(site.client, order_id) for order_id in orders] == ["", ""]
    site.delete_product(simple)
    site.delete_product(variation, parent)
    assert all("no longer on sale" in stock.shortage(site.client, order_id) for order_id in orders)


def test_the_last_item_is_kept_for_a_buyer_who_is_paying(site):
    line = (site.add_product(stock_quantity=1), 0, 1)
    order(site, line, status="pending")  # not made at the checkout, so it reserves nothing
    assert shortage(site, line) == ""
    order(site, line, status="pending", created_via="store-api")
    assert "still paying" in shortage(site, line)
