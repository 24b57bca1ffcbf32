"""What is special to WooPayments: it is read through the store, with a key that could move money there."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from sidecar.engine.reconciler import Reconciler
from sidecar.gateways.movements import Movement, Payout, Period
from sidecar.ledger import findings
from sidecar.ops.availability import trip
from tests.gateways.conformance.conftest import buy, hear, rest, start_paying
from tests.shop import DAY, HOUR, Shop
from tests.standins.woopayments import stamp


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path, stripe=False, sockets=False)
    driver = shop.add_driver("woopayments")
    shop.restart().reconcile()
    yield shop
    shop.close()
    # Whatever the story: a write there could refund, capture or pay out, and WordPress obeys these overrides too.
    sent = shop.store.requests(path="/payments/")
    assert {(r.method, r.body, r.params.get("_method"), r.headers.get("x-http-method-override")) for r in sent} == {
        ("GET", b"", None, None)
    }
    assert (driver.money_moved(), driver.provider.requests("POST|PUT|DELETE")) == (0, [])


@pytest.fixture
def gateway(shop):
    return shop.drivers[0]


def cost(shop, step):
    before = len(shop.store.requests(path="/payments/"))
    step()
    return len(shop.store.requests(path="/payments/")) - before


def test_a_quiet_run_costs_three_requests_and_the_daily_pass_reads_no_payment_again(shop, gateway):
    for _ in range(5):
        _, payment = buy(shop, gateway)
    gateway.open_dispute(payment)
    start_paying(shop, gateway, way="authorise")
    shop.reconcile()
    assert cost(shop, shop.reconcile) == 3
    shop.wait(DAY)
    shop.store.reset_log()
    shop.reconcile()
    assert len(shop.store.requests(path="/payment_intents/")) <= 2  # the two that are still undecided


def test_checking_one_order_reads_only_its_own_payment(shop, gateway):
    order, *_ = [start_paying(shop, gateway)[0] for _ in range(4)]
    Reconciler(shop.ctx).order(order.id)
    shop.settle()
    assert {request.path.rpartition("/")[2] for request in shop.store.requests(path="/pi_")} == {order.transaction_id}


def test_its_reads_wait_for_the_stores_own_slots(shop):
    free = []
    shop.store.before(lambda _: free.append(shop.ctx.store._slots._value), path="/payments/", times=None)
    shop.reconcile()
    assert set(free) == {shop.ctx.config.store.concurrency - 1}


def test_payments_that_left_nothing_on_their_orders_are_found_on_every_page_however_late_they_are_listed(shop, gateway):
    wpcom, orders = gateway.provider, [shop.store.create_order(payment_method="") for _ in range(105)]
    wpcom.listing_delay = 5 * HOUR
    for order in orders:
        wpcom.pay(wpcom.create_payment(2000, "eur", gateway.plugin.metadata(order)))
    rest(shop)
    assert {(o.status, o.completions, o.payment_method) for o in orders} == {("processing", 1, "woocommerce_payments")}


def test_a_refund_that_is_listed_late_is_found_by_the_daily_pass(shop, gateway):
    order, payment = buy(shop, gateway)
    gateway.provider.listing_delay = 20 * HOUR
    gateway.refund(payment, Decimal(5))
    rest(shop)
    assert (order.refunded, shop.cases()) == (5, [])


BREAKS = {
    "not connected to WordPress.com": lambda driver: setattr(driver.plugin, "connected", False),
    "cannot reach WordPress.com": lambda driver: setattr(driver.provider, "down", True),
    "WordPress.com refused": lambda driver: driver.provider.fail(503, "<html>", times=None),
    "no usable answer from WordPress.com": lambda driver: driver.store.fail(504, path="/payments/", times=None),
    "plugin is not active": lambda driver: setattr(driver.plugin, "active", False),
    "in test mode, but this database holds the live": lambda driver: setattr(driver.plugin, "test_mode", True),
    "now uses acct_2": lambda driver: setattr(driver.provider, "account", "acct_2"),
}


@pytest.mark.parametrize("cause", BREAKS)
def test_a_broken_connection_is_this_gateways_outage_and_never_a_missing_payment(shop, gateway, cause):
    order, payment = start_paying(shop, gateway)
    gateway.buyer_returns(order, payment)
    account = gateway.provider.account
    BREAKS[cause](gateway)
    for _ in range(2):
        shop.restart().reconcile()
        shop.wait(13 * HOUR)
    assert (list(shop.outages()), shop.cases()) == (["woopayments"], [])
    assert cause in shop.outages()["woopayments"]
    for side in (gateway.provider, shop.store):
        side.heal()
    gateway.plugin.connected, gateway.plugin.active, gateway.plugin.test_mode = True, True, False
    gateway.provider.account = account
    rest(shop)
    assert (shop.outages(), shop.cases(), shop.rows("SELECT verdict FROM payments")) == (
        {},
        [],
        [{"verdict": "matched"}],
    )


def test_an_audit_that_cannot_read_the_payments_does_not_say_that_their_money_is_missing(shop, gateway):
    order, payment = start_paying(shop, gateway)
    gateway.buyer_returns(order, payment)
    gateway.plugin.connected = False
    shop.reconcile()
    assert list(findings.since(shop.ctx.ledger.read(), 0)) == []


def test_a_store_that_is_down_is_one_outage(shop, gateway):
    order, _ = start_paying(shop, gateway, way="delayed")
    hear(shop)
    shop.store.down = True
    shop.wait(2 * HOUR)
    shop.reconcile()
    assert (list(shop.outages()), order.status) == (["store"], "on-hold")


def test_completing_a_download_that_was_paid_elsewhere_captures_nothing_even_if_woopayments_is_not_read(shop, gateway):
    stripe = shop.add_driver("stripe", webhooks=False)
    del shop.settings["woopayments"]
    shop.restart()
    order = shop.store.create_order(payment_method="", virtual=True)
    first = gateway.checkout(order, way="authorise")
    stripe.pay(stripe.checkout(order, plugin=False))
    gateway.pay(first)
    shop.reconcile()
    shop.wait(HOUR)
    assert (order.status, gateway.truth(first).under_way) == ("completed", True)


@pytest.mark.parametrize("way", ["authorise", "delayed"])
def test_an_old_authorisation_or_debit_that_ends_after_the_first_start_is_no_history(shop, gateway, way):
    shop.clock.now -= HOUR
    order, payment = start_paying(shop, gateway, way=way)
    gateway.buyer_returns(order, payment)
    shop.clock.now += 2 * HOUR
    gateway.fail(payment)
    rest(shop)
    assert (order.status, shop.cases()) == ("failed", [])


def test_an_empty_reply_is_not_taken_for_no_such_payment(shop, gateway):
    shop.store.fail(200, "{}", {"Content-Type": "application/json"}, path="payment_intents/")
    with pytest.raises(KeyError):  # which the engine retries, as it does any reply that it cannot read
        shop.ctx.gateways["woopayments"].read({"pi_1": 0})


def test_a_voucher_holds_the_order_until_it_expires(shop, gateway):
    order = shop.store.create_order(payment_method="")
    gateway.provider.issue_voucher(payment := gateway.checkout(order))
    hear(shop)
    assert order.status == "on-hold"
    gateway.provider.fail_payment(payment)
    rest(shop)
    assert (order.status, shop.cases()) == ("failed", [])


@pytest.mark.parametrize("seen_before", [0, 3, 10])
def test_with_more_refunds_than_are_shown_all_are_recorded_and_a_dispute_still_holds(shop, gateway, seen_before):
    order, payment = buy(shop, gateway)
    for batch in (seen_before, 12 - seen_before, 1):
        for _ in range(batch):
            shop.clock.now += 60
            gateway.refund(payment, Decimal(1))
        hear(shop)
    assert (order.refunded, order.status, shop.case_kinds()) == (13, "processing", [])
    assert len(order.refunds) == (13 if seen_before else 12)  # two that were never shown are recorded as one
    gateway.open_dispute(payment, Decimal(7))
    hear(shop)
    assert (order.refunded, order.status, shop.case_kinds()) == (13, "on-hold", ["dispute"])


@pytest.mark.parametrize("first_seen", ["at the sale", "after the refunds"])
def test_twelve_refunds_that_the_plugin_recorded_raise_nothing(shop, gateway, first_seen):
    order, payment = start_paying(shop, gateway)
    gateway.buyer_returns(order, payment)
    if first_seen == "at the sale":
        hear(shop)
    for cents in range(1, 13):
        shop.clock.now += 60
        gateway.refund(payment, Decimal(cents) / 10)
    for event in gateway.take_events():
        gateway.plugin_hears(event)
    rest(shop)
    assert (len(order.refunds), order.refunded, shop.case_kinds()) == (12, Decimal("7.80"), [])


def test_the_failure_of_a_refund_that_is_no_longer_shown_goes_to_a_person(shop, gateway):
    order, payment = buy(shop, gateway)
    oldest = gateway.refund(payment, Decimal(5))
    hear(shop)
    for _ in range(11):
        shop.clock.now += 60
        gateway.refund(payment, Decimal(1))
    hear(shop)
    gateway.end_refund(oldest, succeeds=False)
    rest(shop)
    [case] = shop.cases()
    assert (order.refunded, case.amount) == (16, 5)


def test_of_two_equal_refunds_the_one_that_the_plugin_has_not_marked_is_recorded(shop, gateway):
    order, payment = buy(shop, gateway)
    outside = gateway.refund(payment, Decimal(5))
    shop.clock.now += 60
    gateway.plugin.store.record_refund(
        order.id, Decimal(5), "", {"_wcpay_refund_id": gateway.refund(payment, Decimal(5))}
    )
    late = gateway.take_events()
    hear(shop)
    assert order.refunds[-1].meta == {"_wcpay_refund_id": outside}
    for event in late:
        gateway.plugin.webhook(event)
    rest(shop)
    assert (order.refunded, shop.cases()) == (10, [])


def test_in_an_outage_no_order_is_held_as_short_while_the_payment_that_it_names_is_unread(shop, gateway):
    order, first = start_paying(shop, gateway)
    gateway.refund(first, Decimal(5))
    shop.clock.now += HOUR
    gateway.provider.listing_delay = HOUR / 2
    gateway.pay(second := gateway.checkout(order))
    gateway.buyer_returns(order, second)

    def break_once_the_first_is_stored(_):
        if shop.rows("SELECT 1 FROM payments"):
            gateway.plugin.connected = False
            with shop.ctx.ledger.write() as db:
                trip(shop.ctx, db, "woopayments", "Another worker found it down.", 0)

    shop.store.before(break_once_the_first_is_stored, path="/orders", times=None)
    shop.reconcile()
    assert (list(shop.outages()), shop.rows("SELECT id FROM payments")) == (["woopayments"], [{"id": first}])
    assert (order.status, shop.cases()) == ("processing", [])


def test_a_card_readers_rent_is_a_fee_and_no_payment(shop, gateway):
    today = datetime.fromtimestamp(shop.clock.now, UTC).date()
    gateway.provider.charge_fee(100)
    [fee] = shop.ctx.gateways["woopayments"].statement(Period(today, today, UTC))
    rest(shop)
    assert (fee.kind, fee.gross + fee.fee, fee.payment, shop.cases()) == ("fee", -1, None, [])


@pytest.mark.parametrize("dated", [lambda ms: ms, lambda ms: stamp(ms / 1000)], ids=["number", "text"])
def test_the_statement_has_fees_conversions_and_what_each_payout_holds(shop, gateway, dated):
    wpcom, first = gateway.provider, datetime.fromtimestamp(shop.clock.now, UTC).date()
    wpcom.converts["usd"] = ("eur", 0.9)
    order, payment = start_paying(shop, gateway)
    start_paying(shop, gateway, "10.00", "USD")
    gateway.refund(payment, Decimal(5))
    shop.clock.now += 4 * DAY
    payout = wpcom.pay_out()
    wpcom.charge_fee(100)
    payouts = [row | {"date": dated(row["date"])} for row in wpcom.deposits()]
    wpcom.deposits = lambda: [row.copy() for row in payouts]
    entries = list(shop.ctx.gateways["woopayments"].statement(Period(first, first, UTC)))
    movements = [entry for entry in entries if isinstance(entry, Movement)]
    assert [(m.kind, str(m.gross), str(m.fee), m.original, m.payout) for m in movements] == [
        ("refund", "-5.00", "0.00", None, payout),
        ("payment", "9.00", "-0.36", (10, "USD"), payout),
        ("payment", "20.00", "-0.55", None, payout),
    ]
    assert (movements[0].payment.id, movements[0].payment.claim.order_id) == (payment, order.id)
    assert [(p.id, str(p.amount), str(p.net)) for p in entries if isinstance(p, Payout)] == [(payout, "23.09", "23.09")]
