"""Refund records."""

import pytest


@pytest.fixture
def order(site):
    return site.create(set_paid=True)


def totals(site, order):
    return sorted(refund["total"] for refund in site.order(order)["refunds"])


def test_a_refund_goes_to_the_gateway_unless_told_otherwise(site, order):
    reply = site.api.post(f"orders/{order}/refunds", {"amount": "5.00"})
    assert reply.status_code == 500  # bank transfer, which cannot refund, was asked to
    assert "gateway" in reply.json()["message"]
    assert totals(site, order) == []


def test_the_same_body_twice_makes_two_records_and_two_emails(site, order):
    meta = {"key": "_stripe_refund_id", "value": "re_1"}
    for _ in range(2):
        assert site.refund(order, "5.00", reason="Broken", meta_data=[meta]).status_code == 201
    records = site.get(f"orders/{order}/refunds").json()
    assert [(one["amount"], one["reason"], one["refunded_payment"]) for one in records] == [
        ("5.00", "Broken", False)
    ] * 2
    assert any(meta.items() <= item.items() for item in records[0]["meta_data"])
    assert totals(site, order) == ["-5.00", "-5.00"]
    assert not {"meta_data", "amount"} & site.order(order)["refunds"][0].keys()
    effects = site.effects(order)
    assert (effects.status, effects.emails.count("customer_partially_refunded_order")) == ("processing", 2)


def test_more_than_is_left_is_a_500(site, order):
    site.refund(order, "15.00")
    reply = site.refund(order, "5.01")
    assert (reply.status_code, reply.json()["code"]) == (500, "woocommerce_rest_cannot_create_order_refund")
    assert totals(site, order) == ["-15.00"]


def test_reaching_the_total_sets_refunded_and_deleting_does_not_undo_it(site, order):
    site.refund(order, "15.00")
    last = site.refund(order, "5.00").json()["id"]
    assert site.effects(order).emails.count("customer_refunded_order") == 1
    site.api.delete(f"orders/{order}/refunds/{last}", params={"force": "true"})
    assert (site.order(order)["status"], totals(site, order)) == ("refunded", ["-15.00"])


def test_the_status_refunded_books_the_rest(site, order):
    site.refund(order, "5.00")
    site.update(order, status="refunded")
    assert totals(site, order) == ["-15.00", "-5.00"]
    assert not any(record["refunded_payment"] for record in site.get(f"orders/{order}/refunds").json())


def test_records_come_ten_to_a_page(site, order):
    for _ in range(11):
        site.refund(order, "1.00")
    reply = site.get(f"orders/{order}/refunds")
    assert (len(reply.json()), reply.headers["X-WP-Total"], len(totals(site, order))) == (10, "11", 11)


def test_an_amount_must_be_text(site, order):
    assert site.refund(order, 5).status_code == 400


def test_a_refunds_id_is_no_order(site, order):
    refund = site.refund(order, "5.00").json()["id"]
    replies = site.get(f"orders/{refund}"), site.update(refund, set_paid=True)
    assert [reply.status_code for reply in replies] == [404, 400]
    assert {reply.json()["code"] for reply in replies} == {"woocommerce_rest_shop_order_invalid_id"}
