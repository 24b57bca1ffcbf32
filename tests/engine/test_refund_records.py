"""What the sidecar's refund records hold, and when there is a second one, at every gateway."""

from decimal import Decimal

import pytest

from sidecar.demo.woo.order import Line, tax_of
from tests.engine.test_moved_payments import any_shop
from tests.gateways.conformance.conftest import buy, hear, rest
from tests.shop import HOUR

__all__ = ["any_shop"]
MUG = Line(1, Decimal("15.00"), {1: Decimal("2.85")})
POST = Line(2, Decimal("5.00"), {1: Decimal("0.95")}, "shipping_lines")
BOOK = Line(3, Decimal("10.00"), {2: Decimal("0.70")})


def taxed_sale(shop, *lines):
    order, payment = shop.paid_order(sum(line.net for line in lines) + tax_of(lines), lines=lines)
    shop.deliver()
    return order, payment


def reversed_tax(order):
    return [f"{tax_of(record.lines):.2f}" for record in order.refunds]


def left_to_do(order):
    return [note for note in order.api_notes if "tax on this refund is left to do" in note]


def test_half_and_then_the_rest_each_reverse_their_tax(any_shop):
    shop, [gateway] = any_shop, any_shop.drivers
    order, payment = buy(shop, gateway, total="23.80")
    shop.store.edit(order.id, lines=(MUG, POST))
    for _ in range(2):
        gateway.refund(payment, Decimal("11.90"))
        hear(shop)
    rest(shop)
    assert (reversed_tax(order), order.status, order.stock_taken) == (["1.90", "1.90"], "refunded", 1)
    assert (left_to_do(order), shop.cases(), shop.store.money_moved) == ([], [], [])


@pytest.mark.parametrize("reply_lost", [False, True])
def test_a_part_of_two_rates_is_recorded_with_a_note_and_its_advice_is_safe(shop, reply_lost):
    order, payment = taxed_sale(shop, MUG, BOOK)
    if reply_lost:
        shop.store.fatal_error(path="refunds$")
    shop.stripe.refund(payment, 1070)
    shop.deliver()
    shop.wait(HOUR)
    assert (reversed_tax(order), len(left_to_do(order))) == (["0.00"], 1)
    shop.store.delete_refund(order.id, order.refunds[0].id)
    shop.store.refund(order.id, "10.70", gateway=False).lines = (BOOK,)
    shop.stripe.refund(payment)
    rest(shop)
    assert (reversed_tax(order), order.status, shop.cases()) == (["0.70", "2.85"], "refunded", [])


def test_a_store_that_will_not_show_a_product_still_gets_the_record(shop):
    order, payment = taxed_sale(shop, MUG)
    shop.store.products.clear()
    shop.stripe.refund(payment, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (order.refunded, len(left_to_do(order)), shop.cases()) == (5, 1, [])


def test_a_record_made_while_the_lines_are_read_is_not_doubled(shop, monkeypatch):
    order, payment = taxed_sale(shop, MUG)
    product, shown = shop.store.products[MUG.product_id], type(shop.store.products[MUG.product_id]).shown

    def meanwhile(self):
        if not order.refunds:
            shop.store.refund(order.id, "5.00", gateway=False)
        return shown(self)

    monkeypatch.setattr(type(product), "shown", meanwhile)
    shop.stripe.refund(payment, 500)
    shop.deliver()
    shop.wait(HOUR)
    assert (len(order.refunds), shop.cases()) == (1, [])


def repaid_another_way(shop, gateway, total):
    order, payment = buy(shop, gateway, total=total)
    shop.store.refund(order.id, "20.00", gateway=False)
    rest(shop)
    shop.choose("repaid")
    assert shop.cases() == []
    gateway.refund(payment, Decimal(20))
    rest(shop)
    return order


def test_a_record_that_was_repaid_another_way_absorbs_no_later_refund(any_shop):
    order = repaid_another_way(any_shop, *any_shop.drivers, "50.00")
    assert ([record.amount for record in order.refunds], any_shop.cases()) == ([20, 20], [])


def test_with_no_room_for_the_second_record_the_case_says_that_the_buyer_had_it_twice(shop):
    order, payment = shop.paid_order()
    shop.deliver()
    shop.store.refund(order.id, "20.00", gateway=False)
    shop.wait(HOUR)
    shop.reconcile()
    shop.choose("repaid")
    shop.stripe.refund(payment)
    shop.deliver()
    shop.wait(HOUR)
    [case] = shop.cases()
    assert (case.kind, "may have had this twice" in case.advice, len(order.refunds)) == ("refund_not_recorded", True, 1)
