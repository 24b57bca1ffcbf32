"""What Stripe's books say, before any order is matched."""

from datetime import UTC, datetime
from decimal import Decimal

from sidecar.gateways.movements import Movement, Payout, Period
from tests.shop import DAY


def books(shop, since, until):
    period = Period(*(datetime.fromtimestamp(at, UTC).date() for at in (since, until)), UTC)
    entries = sorted(shop.ctx.gateways["stripe"].statement(period), key=lambda entry: getattr(entry, "at", 0))
    return [e for e in entries if isinstance(e, Movement)], {e.id: e for e in entries if isinstance(e, Payout)}


def test_a_row_names_a_payout_made_after_the_period_and_later_ones_are_not_read(shop):
    began, stripe, made = shop.clock.now, shop.stripe, []
    for _ in range(20):
        shop.paid_order("20.00")
        shop.clock.now += DAY
        made.append(stripe.pay_out())
    [row], payouts = books(shop, began, began)
    assert (row.kind, row.gross, row.fee, row.payout) == ("payment", 20, Decimal("-0.55"), made[2])
    assert payouts[row.payout].net == payouts[row.payout].amount == Decimal("19.45")
    assert [request.params["payout"] for request in stripe.requests("GET") if "payout" in request.params] == [made[2]]


def test_a_converted_dispute_lost_in_part_gives_both_currencies(shop):
    shop.stripe.converts["jpy"] = ("eur", 0.6137)
    _, intent = shop.paid_order("5000", "JPY")
    shop.clock.now += 1
    dispute = shop.stripe.open_dispute(intent)
    shop.clock.now += 1
    shop.stripe.lose_dispute(dispute, 2000)
    rows, _ = books(shop, shop.clock.now, shop.clock.now)
    assert [(row.kind, str(row.gross), row.currency, row.original, row.payment.id) for row in rows] == [
        ("payment", "30.68", "EUR", (5000, "JPY"), intent),
        ("dispute", "-30.68", "EUR", (-5000, "JPY"), intent),
        ("dispute", "18.41", "EUR", (3000, "JPY"), intent),
    ]


def test_a_manual_payout_is_explained_and_only_its_fee_is_a_row(shop):
    payout = shop.stripe.pay_out_by_hand(5000, fee=50)
    [row], payouts = books(shop, shop.clock.now, shop.clock.now + DAY)
    assert (row.kind, row.gross, row.fee) == ("fee", 0, Decimal("-0.50"))
    assert (payouts[payout].amount, payouts[payout].net) == (50, 0)
    assert "manual payout" in payouts[payout].explanation


def test_a_sale_with_adaptive_pricing_says_what_the_buyer_paid(shop):
    shop.stripe.pay(shop.plugin.checkout_session(shop.store.create_order().id, (3390, "JPY")))
    [row], _ = books(shop, shop.clock.now, shop.clock.now)
    assert (row.gross, row.currency, row.note) == (20, "EUR", "the buyer paid 3390 JPY")
