"""What is to be shipped and where, as the client reads it with an order."""

from sidecar.store import order_details

HOME = {"first_name": "A", "last_name": "B", "address_1": "Dam 1", "city": "Amsterdam", "country": "NL"}


def test_the_contents_come_alike_by_id_and_in_a_list_and_only_when_asked_for(site):
    ids = [site.create(shipping=HOME), site.create(shipping=HOME)]
    alone = order_details.contents(site.client, site.order(ids[0]))
    assert alone is not None
    assert site.client.order(ids[0], contents=True).contents == alone
    assert site.client.orders(ids, contents=True)[ids[0]].contents == alone
    assert site.client.order(ids[0]).contents is None


def test_an_order_that_was_not_placed_from_a_cart_has_no_checkout(site):
    assert site.client.order(site.create(shipping=HOME)).checkout == ""


def test_only_an_order_of_virtual_products_has_no_goods(site):
    carts = ([{"product_id": site.add_product(virtual=virtual), "quantity": 1}] for virtual in (False, True))
    shipped = [order_details.has_goods_to_ship(site.client, site.create(line_items=cart)) for cart in carts]
    assert shipped == [True, False]
