"""An order's page and `woo-sidecar order` tell the same true story."""

import json
import re
from datetime import UTC, datetime

from tests.shop import DAY, HOUR


def test_lines_are_dated_when_they_happened_and_not_when_they_were_found(shop, owner):
    shop.clock.now = datetime(2027, 12, 20, 22, 30, tzinfo=UTC).timestamp() - DAY  # the shop is two hours ahead
    shop.reconcile()
    order, intent = shop.paid_order()
    shop.clock.now += DAY
    shop.stripe.refund(intent, 500)
    shop.clock.now += DAY
    shop.reconcile()
    page = owner.read("/timeline/1")
    steps = (
        "Refunded in part 20.00 EUR · placed 20 Dec 2027",
        "20 Dec 2027, 00:30:00 UTC\\+02:00 The order was placed",
        "20 Dec 2027, 00:30:00 \\S+ Stripe payment \\S+ \\(20.00 EUR\\) went through. Noticed 22 Dec 2027, 00:30",
        "21 Dec 2027, 00:30:00 \\S+ A refund of 5.00 EUR",
        "22 Dec 2027, 00:30:00 \\S+ The sidecar learnt of it by asking Stripe",
        "Date 20 Dec 2027",
    )
    assert re.search(".*".join(steps), page), page
    told = shop.run("order", str(order.id)).stdout
    assert re.search("2027-12-20 00:30:00 +Gateway .* went through", told)
    assert not re.search("payment_intent|polling|webhook|evt_", page + told)
    [story] = json.loads(shop.run("order", intent, "--json").stdout)["orders"]
    paid = next(line for line in story["timeline"] if "went through" in line["text"])
    assert (paid["at"], paid["noticed_at"]) == ("2027-12-19T22:30:00Z", "2027-12-21T22:30:00Z")


def test_each_turn_of_a_payment_is_told_once(shop):
    order = shop.store.create_order()
    intent, stripe = shop.payment(order), shop.stripe
    for step in (
        lambda: stripe.decline(intent),
        lambda: stripe.pay(intent, review=True),
        lambda: stripe.approve_review(intent),
        lambda: stripe.warn_of_fraud(intent),
        lambda: stripe.lose_dispute(stripe.open_dispute(intent)),
    ):
        step()
        shop.deliver()
        shop.wait(HOUR)
    lines = [row["text"] for row in shop.rows("SELECT text FROM history WHERE kind = 'gateway'")]
    said = ("was declined", "went through", "held the payment", "ended", "may be fraud", "buyer disputed", "was lost")
    assert [part in line for part, line in zip(said, lines, strict=True)] == [True] * 7


def test_it_links_to_the_payment_and_the_case_that_name_it(shop, owner):
    order = shop.store.create_order()
    shop.stripe.decline(shop.payment(order))
    shop.deliver()
    shop.stripe.pay(stray := shop.stripe.create_payment(2000, "eur", {"order_id": order.id}))
    shop.deliver()
    for wait, links in ((0, [f"orders?q={stray}"]), (HOUR, [f"orders?q={stray}", 'cases/1"'])):
        shop.wait(wait)
        page, told = owner.open("/timeline/1").text, shop.run("order", str(order.id)).stdout
        assert all(link in page for link in links)
        for shown in (
            owner.read("/orders"),
            owner.read("/timeline/1").partition("Timeline")[0],
            told.partition("Timeline")[0],
        ):
            assert ("Payment not confirmed" in shown, "Unpaid" in shown) == (True, False)
        assert stray in told


def test_the_list_says_what_each_time_is(shop, owner):
    shop.paid_order()
    shop.clock.now += 2 * DAY
    shop.reconcile()
    assert "20.00 EUR Placed 15 Jan 2027" in owner.read("/orders")
    with shop.ctx.ledger.write() as db:
        db.execute("UPDATE orders SET placed_at = NULL")  # as after an upgrade
    assert "20.00 EUR Checked just now" in owner.read("/orders")


def test_nothing_is_green_on_money_that_is_in_doubt_or_has_gone_back(shop, owner):
    _, intent = shop.paid_order()
    shop.stripe.warn_of_fraud(intent)
    shop.deliver()
    assert 'class="headline warn">Paid<' in owner.open("/timeline/1").text
    shop.stripe.refund(intent)
    shop.deliver()
    assert "Stripe payment Refunded Amount" in owner.read("/timeline/1")
