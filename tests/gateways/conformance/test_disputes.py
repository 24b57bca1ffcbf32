"""What an owner is told of a dispute, at each gateway, and where following that leads."""

import contextlib

import pytest

from sidecar.cases import advice_for
from sidecar.demo.target import Target
from sidecar.engine import attaching
from sidecar.ledger import cases, payments
from sidecar.ledger import shop as shop_settings
from sidecar.rules import times
from tests import drivers
from tests.gateways.conformance.conftest import buy, hear, rest, start_paying
from tests.shop import DAY, HOUR, Shop

OPEN = drivers.able_to("open_dispute")
STRIPES = ("stripe", "woopayments")
WITH_DEBITS = ("stripe", "woopayments", "mollie", "viva")
ACTIONS = ["order.paid", "order.held", "order.released", "dispute.opened", "dispute.closed"]


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(name):
            shop = stack.enter_context(contextlib.closing(Shop(tmp_path, stripe=False, guard=True)))
            gateway, shop.courier = shop.add_driver(name), shop.host(Target(shop.clock))
            shop.settings["targets"] = {"courier": shop.courier.settings(actions=ACTIONS)}
            assert not shop.restart().reconcile().failures
            return shop, gateway

        yield start


def words(shop):
    [case] = shop.cases()
    return f"{case.text} {advice_for(case.kind, case.advice)}"


def known(shop):
    [payment] = payments.of_order(shop.ctx.ledger.read(), shop.rows("SELECT ref FROM orders")[0]["ref"])
    return payment


def moment(shop, at, **how):
    return times.moment(at, shop_settings.zone(shop.ctx.ledger.read()), **how)


def timeline(shop):
    return " ".join(row["text"] for row in shop.rows("SELECT text FROM history"))


def paypal_says(gateway, dispute, **fields):
    record = gateway.provider.disputes[dispute[0]]
    record |= fields
    gateway.provider.emit("CUSTOMER.DISPUTE.UPDATED", "dispute", record)


@pytest.mark.parametrize("name", STRIPES)
def test_a_chargeback_says_why_what_was_taken_what_to_send_and_what_silence_costs(start, name):
    shop, gateway = start(name)
    _, payment = buy(shop, gateway, total="120.00")
    gateway.open_dispute(payment)
    due = moment(shop, int(shop.clock.now) + 14 * DAY)
    hear(shop)
    title = known(shop).title
    assert words(shop) == (
        f"The buyer disputes 120.00 EUR of {title} payment {payment} (120.00 EUR). "
        "The buyer says that the order never came. This is a chargeback: the buyer's bank decides who keeps the money. "
        f"{title} has taken 120.00 EUR from your balance until it is decided. "
        f"{title} has charged you a fee of 20.00 EUR. The deadline to answer is {due}. "
        f"Answer at {title} by {due}, or you lose 120.00 EUR. "
        "Send proof of delivery, such as the tracking number and the address that it went to. "
        "If the buyer is right, accept the dispute there. A refund as well would pay them twice. Keep the parcel back."
    )


@pytest.mark.parametrize(
    ("stage", "channel", "called"),
    [
        ("INQUIRY", "INTERNAL", "an inquiry"),
        ("CHARGEBACK", "INTERNAL", "a claim"),
        ("ARBITRATION", "EXTERNAL", "a chargeback"),
    ],
)
def test_paypal_tells_its_own_claims_from_a_banks_chargebacks(start, stage, channel, called):
    shop, gateway = start("paypal")
    dispute = gateway.open_dispute(buy(shop, gateway)[1])
    moved = [
        {"affected_party": party, "type": kind, "reason": why, "amount": {"currency_code": "EUR", "value": value}}
        for party, kind, why, value in (
            ("SELLER", "DEBIT", "DISPUTE_SETTLEMENT", "20.00"),
            ("BUYER", "CREDIT", "DISPUTE_SETTLEMENT", "20.00"),
            ("SELLER", "DEBIT", "CHARGEBACK_FEE", "16.00"),
        )
    ]
    paypal_says(gateway, dispute, dispute_life_cycle_stage=stage, dispute_channel=channel, money_movements=moved)
    hear(shop)
    for said in (f"This is {called}:", "never came", "PayPal has taken 20.00 EUR", "a fee of 16.00 EUR"):
        assert said in words(shop)


def test_what_viva_does_not_tell_is_not_made_up(start):
    shop, gateway = start("viva")
    gateway.open_dispute(buy(shop, gateway)[1])
    rest(shop)
    for said in ("Look up the buyer's reason at Viva.com", "may hold the money back", "Look up the deadline at Viva"):
        assert said in words(shop)
    assert "This is a" not in words(shop)


def test_a_reason_that_is_no_known_code_is_not_kept(start):
    shop, gateway = start("stripe")
    gateway.provider.open_dispute(buy(shop, gateway)[1], reason="Ada says it never came")
    hear(shop)
    assert "Look up the buyer's reason at Stripe." in words(shop)
    assert "Ada says" not in "".join(shop.ctx.ledger.read().conn.iterdump())


def test_a_dismissed_inquiry_comes_back_as_a_chargeback(start):
    shop, gateway = start("stripe")
    inquiry = gateway.provider.open_dispute(buy(shop, gateway)[1], inquiry=True)
    hear(shop)
    assert "This is an inquiry" in words(shop)
    assert "No money has been taken so far." in words(shop)
    shop.choose("dismiss")
    gateway.provider.escalate_inquiry(inquiry)
    hear(shop)
    assert "This is a chargeback" in words(shop)


def test_no_answer_is_asked_for_where_the_bank_takes_none(start):
    shop, gateway = start("stripe")
    gateway.provider.get(gateway.open_dispute(buy(shop, gateway)[1]))["evidence_details"]["due_by"] = 0
    hear(shop)
    assert "accepts no answer, so expect to lose 20.00 EUR" in words(shop)


@pytest.mark.parametrize("name", [*STRIPES, "paypal"])
def test_the_case_says_so_as_soon_as_the_deadline_has_passed(start, name):
    shop, gateway = start(name)
    gateway.open_dispute(buy(shop, gateway)[1])
    hear(shop)
    [case] = shop.cases()
    shop.clock.now = case.deadline - HOUR
    shop.wait(HOUR - 1)
    assert "The deadline to answer is" in words(shop)
    shop.wait(2)
    assert f"The deadline to answer passed on {moment(shop, case.deadline)}." in words(shop)
    assert "Answer at" not in words(shop)


@pytest.mark.parametrize("name", OPEN)
@pytest.mark.parametrize(("won", "status", "kinds"), [(True, "processing", []), (False, "on-hold", ["dispute_lost"])])
def test_an_answered_dispute_needs_nobody_and_its_parcel_waits_for_the_outcome(start, name, won, status, kinds):
    shop, gateway = start(name)
    order, payment = start_paying(shop, gateway)
    gateway.buyer_returns(order, payment)
    dispute = gateway.open_dispute(payment)
    hear(shop)
    [case] = shop.cases()
    gateway.answer_dispute(dispute)
    rest(shop)
    assert (shop.cases(), order.status, shop.courier.parcels(order.id)) == ([], "on-hold", 0)
    assert "needs nothing more from you now" in cases.get(shop.ctx.ledger.read(), case.id).outcome
    if name == "viva":
        dispute[0].status = "MA"
    gateway.close_dispute(dispute, won)
    rest(shop)
    assert (shop.case_kinds(), order.status, shop.courier.parcels(order.id)) == (kinds, status, int(won))


def test_a_case_comes_back_without_its_old_deadline_when_paypal_asks_again(start):
    shop, gateway = start("paypal")
    dispute = gateway.open_dispute(buy(shop, gateway)[1])
    hear(shop)
    gateway.answer_dispute(dispute)
    hear(shop)
    shop.clock.now += 11 * DAY
    paypal_says(gateway, dispute, status="WAITING_FOR_SELLER_RESPONSE")
    hear(shop)
    assert "Look up the deadline at PayPal today" in words(shop)


def test_an_answered_dispute_is_a_case_again_if_its_hold_is_undone(start):
    shop, gateway = start("stripe")
    order, payment = buy(shop, gateway)
    gateway.answer_dispute(gateway.open_dispute(payment))
    hear(shop)
    assert (order.status, shop.cases()) == ("on-hold", [])
    shop.store.open(order.id).update_status("processing")
    shop.reconcile()
    assert words(shop).endswith("set the order to On hold until the dispute is decided.")
    shop.clock.now += 60
    shop.store.open(order.id).update_status("on-hold")
    shop.reconcile()
    assert shop.cases() == []


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("stripe", "https://dashboard.stripe.com/test/disputes/{dispute}"),
        ("paypal", "paypal.com/resolutioncenter/view/{dispute}"),
        ("woopayments", "%2Ftransactions%2Fdetails&id={payment}"),
        ("mollie", "https://my.mollie.com/dashboard/payments/{payment}"),
    ],
)
def test_the_link_leads_to_where_the_dispute_is_answered(start, name, address):
    shop, gateway = start(name)
    gateway.open_dispute(buy(shop, gateway)[1])
    hear(shop)
    payment = known(shop)
    link = shop.ctx.gateways[name].page_of(payment)
    assert link.endswith(address.format(dispute=payment.disputes[0].id, payment=payment.id))


@pytest.mark.parametrize("name", ["paypal", "stripe"])
def test_a_dispute_that_a_refund_ended_is_nowhere_called_won(start, name):
    shop, gateway = start(name)
    order, payment = buy(shop, gateway)
    provider = gateway.provider
    dispute = provider.open_dispute(payment) if name == "paypal" else provider.open_dispute(payment, 500, inquiry=True)
    hear(shop)
    [case] = shop.cases()
    if name == "paypal":
        provider.close_dispute(dispute, "RESOLVED_BUYER_FAVOUR", "5.00", by_refund=True)
    else:
        provider.refund(payment, 500)
        provider.win_dispute(dispute)  # an inquiry has one status for every end
    hear(shop)
    ending = cases.get(shop.ctx.ledger.read(), case.id).outcome
    assert (order.status, order.refunded, shop.cases()) == ("processing", 5, [])
    assert "ended because you refunded 5.00 EUR to the buyer" in ending
    assert "ended because you refunded the buyer" in timeline(shop)
    assert "ended with your refund" in timeline(shop)
    assert not any(untrue in f"{ending} {timeline(shop)} {order.notes}" for untrue in ("your favour", "was won"))
    assert [sent.data["outcome"] for sent in shop.courier.accepted if sent.type == "dispute.closed"] == ["refunded"]


@pytest.mark.parametrize("name", drivers.NAMES)
def test_a_payment_says_when_and_how_it_was_made(start, name):
    shop, gateway = start(name)
    began = moment(shop, shop.clock.now, seconds=True)
    buy(shop, gateway)
    method = {"paypal": "digital wallet", "mollie": "online banking"}.get(name, "card")
    assert known(shop).when_and_how(shop_settings.zone(shop.ctx.ledger.read())) == f"{began}, by {method}"


def pay_by_debit(shop, gateway):
    order = shop.store.create_order("20.00", payment_method="")
    payment, provider = gateway.checkout(order, way="delayed" if gateway.name in STRIPES else "card"), gateway.provider
    if gateway.name == "viva":
        provider.attempt(payment, "F", 44)
    else:
        gateway.pay(payment)
    if gateway.name in STRIPES:
        gateway.capture(payment)
    elif gateway.name == "mollie":
        provider.payments[payment.id]["method"] = "directdebit"
    gateway.buyer_returns(order, payment)
    hear(shop)
    return order, payment


def returned_debit(shop, gateway, *, plugin_hears=False):
    """A completed order, whose debit has come back for lack of funds."""
    (order, payment), provider = pay_by_debit(shop, gateway), gateway.provider
    shop.store.open(order.id).update_status("completed")
    shop.wait(DAY)
    if gateway.name in STRIPES:
        provider.lose_dispute(provider.open_dispute(payment, reason="insufficient_funds"))
    elif gateway.name == "mollie":
        provider.charge_back(payment.id, reason="AM04")
    else:
        gateway.close_dispute(gateway.open_dispute(payment), won=False)
    for event in gateway.take_events() if plugin_hears else ():
        gateway.plugin_hears(event)
    rest(shop)
    return order


@pytest.mark.parametrize("name", WITH_DEBITS)
@pytest.mark.parametrize("choice", ["write_off", "collected"])
def test_a_returned_debit_is_owed_until_a_person_ends_the_debt(start, name, choice):
    shop, gateway = start(name)
    order = returned_debit(shop, gateway)
    assert shop.case_kinds() == ["debit_returned"]
    assert words(shop).startswith("The debit was returned, and the buyer still owes it: 20.00 EUR of")
    assert ("not enough money in the buyer's account" in words(shop)) == (name != "viva")
    assert "Refund manually" not in words(shop)
    assert shop.rows("SELECT differs FROM orders") == [{"differs": 1}]
    emails = list(order.emails)
    shop.choose(choice)
    rest(shop)
    assert (shop.cases(), order.status, order.refunds, order.emails) == ([], "completed", [], emails)
    assert (shop.rows("SELECT differs FROM orders"), shop.courier.parcels(order.id)) == ([{"differs": 0}], 1)
    assert shop.rows("SELECT reason FROM orders")[0]["reason"].startswith("The debit was returned. A person has")


@pytest.mark.parametrize("written_off", [False, True])
def test_a_returned_debit_is_collected_with_a_payment_link(start, written_off):
    shop, gateway = start("stripe")
    order = returned_debit(shop, gateway)
    emails = list(order.emails)
    if written_off:
        shop.choose("write_off")
    gateway.provider.pay(payment := gateway.provider.create_payment(2000, "eur", {}))
    hear(shop)
    attaching.attach(shop.ctx, payment, order.number)
    rest(shop)
    assert (shop.cases(), order.status, order.refunds, order.emails) == ([], "completed", [], emails)
    assert (shop.rows("SELECT differs FROM orders"), shop.courier.parcels(order.id)) == ([{"differs": 0}], 1)


@pytest.mark.parametrize("name", ["stripe", "woopayments", "mollie"])
def test_the_debt_outlasts_what_the_plugin_does_to_the_order(start, name):
    shop, gateway = start(name)
    order = returned_debit(shop, gateway, plugin_hears=True)
    assert shop.case_kinds() == ["debit_returned"]
    assert ("plugin has recorded it as a refund" in words(shop)) == (name == "woopayments")
    shop.choose("write_off")
    rest(shop)
    if name == "mollie":  # its plugin has put the completed order on hold
        assert words(shop).endswith("so give the order its earlier status in wp-admin.")
        shop.store.set_status(order.id, "completed")
        rest(shop)
    assert (shop.cases(), shop.courier.parcels(order.id)) == ([], 1)


def test_a_parcel_that_waits_for_a_capture_says_so_and_leaves_after_it(start):
    shop, gateway = start("mollie")
    order, payment = start_paying(shop, gateway, way="authorise")
    gateway.buyer_returns(order, payment)
    hear(shop)
    assert (order.status, shop.case_kinds(), shop.courier.parcels(order.id)) == ("processing", ["waits_at_gateway"], 0)
    gateway.capture(payment)
    hear(shop)
    assert (shop.cases(), shop.courier.parcels(order.id)) == ([], 1)
