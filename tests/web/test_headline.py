"""An order's headline, for each thing that can become of its money."""

import pytest

from sidecar.engine import commands
from sidecar.views import headline
from tests.shop import MINUTE


def pay(shop, order, *amount):
    shop.stripe.pay(intent := shop.payment(order, *amount))
    shop.deliver()
    return intent


def mark_paid(shop, order, method):
    shop.store.edit(order.id, payment_method=method)
    shop.store.payment_complete(order.id, "")
    shop.stripe.decline(shop.payment(order))


STORIES = {
    "Paid | good | 20.00 EUR was paid.": pay,
    "Unpaid | plain | 20.00 EUR is due.": lambda s, o: s.stripe.decline(s.payment(o)),
    "Refunded in part | good | 20.00 EUR was paid. Refunds come to 5.00 EUR. You hold 15.00 EUR.": (
        lambda s, o: s.stripe.refund(pay(s, o), 500)
    ),
    "Refunded | plain | 20.00 EUR was paid. Refunds come to 20.00 EUR. You hold nothing.": (
        lambda s, o: s.stripe.refund(pay(s, o))
    ),
    "Paid in part | warn | 15.00 EUR was paid. 5.00 EUR not collected.": lambda s, o: pay(s, o, 1500),
    "Paid in part | warn | 20.00 EUR was paid. 9.95 EUR not collected.": (
        lambda s, o: (pay(s, o), s.store.edit(o.id, total="29.95"))
    ),
    "Overpaid | warn | 40.00 EUR was paid. That is 20.00 EUR more than the total.": lambda s, o: (pay(s, o), pay(s, o)),
    "Paid | good | 40.00 EUR was paid. Refunds come to 20.00 EUR. You hold 20.00 EUR.": (
        lambda s, o: (pay(s, o), s.stripe.refund(pay(s, o)))
    ),
    "Paid in another currency | warn | 20.00 USD was paid. The order is for 20.00 EUR.": (
        lambda s, o: pay(s, o, 2000, "USD")
    ),
    "Paid, but cancelled | bad | 20.00 EUR was paid.": lambda s, o: (s.store.set_status(o.id, "cancelled"), pay(s, o)),
    "Paid, but not marked paid | warn | 20.00 EUR was paid.": lambda s, o: (commands.pause(s.ctx), pay(s, o)),
    "Waiting for the money | warn | 20.00 EUR is authorised or on its way.": (
        lambda s, o: s.stripe.start_debit(s.payment(o))
    ),
    "In fraud review | warn | 20.00 EUR was paid.": lambda s, o: s.stripe.pay(s.payment(o), review=True),
    "Disputed | bad | 20.00 EUR was paid. 20.00 EUR is disputed.": lambda s, o: s.stripe.open_dispute(pay(s, o)),
    "Lost in a dispute | bad | 20.00 EUR was paid. 20.00 EUR was lost in a dispute. You hold nothing.": (
        lambda s, o: s.stripe.lose_dispute(s.stripe.open_dispute(pay(s, o)))
    ),
    "Marked paid, but no payment found | bad | 20.00 EUR not collected.": lambda s, o: mark_paid(s, o, "stripe"),
    "No payment to check | plain | ": lambda s, o: mark_paid(s, o, "bacs"),
    "Payment not confirmed | warn | 20.00 EUR may be for this order, but is not linked to it.": lambda s, o: (
        s.stripe.decline(s.payment(o)),
        s.stripe.pay(s.stripe.create_payment(2000, "eur", {"order_id": o.id})),
    ),
}


@pytest.mark.parametrize("expected", STORIES)
def test_the_headline_follows_the_balance(shop, expected):
    STORIES[expected](shop, order := shop.store.create_order())
    shop.deliver()
    commands.recheck(shop.ctx, order.id)
    shop.wait(10 * MINUTE)
    found = headline.of_order(shop.ctx.ledger.read(), 1)
    assert f"{found.title} | {found.tone} | {found.figures}" == expected
