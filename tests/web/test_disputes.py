"""What the dashboard does so that a dispute is not lost by silence."""

import html
import re

import pytest

from sidecar.ledger import orders
from sidecar.views import verdict
from tests.shop import DAY, MINUTE
from tests.web.owner import cancelled_but_paid, disputed, paid_short, text


def test_the_link_to_the_gateway_comes_first_and_a_passed_deadline_is_called_so(shop, owner):
    dispute = disputed(shop)
    page = owner.open("/cases/1")
    assert "Open in Stripe What happened" in text(page)
    assert f"/disputes/{dispute}" in page.text
    assert "Deadline passed" not in text(page)
    shop.clock.now += 60 * DAY
    assert all("Deadline passed" in owner.read(path) for path in ("/", "/cases", "/cases/1"))


def test_an_answered_dispute_needs_nobody_and_still_keeps_the_parcel_back(shop, owner):
    shop.stripe.answer_dispute(disputed(shop))
    shop.deliver()
    assert "needs you" not in owner.read("/").replace("Nothing needs you", "")
    db = shop.ctx.ledger.read()
    found = verdict.of_order(db, orders.get(db, 1), shop.clock.now)
    assert (found.name, found.detail) == ("do_not_ship", "Disputed")


def test_a_returned_debit_is_not_called_a_lost_dispute_even_once_it_is_written_off(shop, owner):
    order = shop.store.create_order("20.00")
    shop.stripe.start_debit(payment := shop.payment(order))
    shop.stripe.succeed(payment)
    shop.deliver()
    shop.store.set_status(order.id, "completed")
    shop.stripe.lose_dispute(shop.stripe.open_dispute(payment, reason="insufficient_funds"))
    shop.deliver()
    shop.wait(DAY)
    said = "Direct debit returned .* 20.00 EUR was taken back by the buyer's bank"
    assert re.search(said, owner.read("/orders"))
    shop.choose("write_off")
    assert (shop.cases(), bool(re.search(said, owner.read("/orders")))) == ([], True)


@pytest.mark.parametrize("how", [{"every": "dismiss"}, {"choice": "dismiss", "case": ["1", "2", "3"]}])
@pytest.mark.parametrize(("answer", "left"), [("keep", ["dispute"]), ("dismiss", [])])
def test_dismissing_several_cases_asks_before_it_takes_a_dispute(shop, owner, how, answer, left):
    disputed(shop)
    cancelled_but_paid(shop, 2)
    question = owner.submit(owner.open("/cases"), "/cases", note="Seen", **how)
    assert "1 of these cases is a dispute" in text(question)
    assert len(shop.cases()) == 3
    assert f"{3 - len(left)} cases dismissed" in text(send(owner, question, disputes=answer))
    assert shop.case_kinds() == left
    assert "Seen" in owner.read("/cases/2")


def test_a_dispute_that_opens_while_the_question_is_shown_is_not_dismissed(shop, owner):
    disputed(shop)
    cancelled_but_paid(shop)
    question = owner.submit(owner.open("/cases"), "/cases", every="dismiss")
    shop.clock.now += MINUTE
    disputed(shop)
    send(owner, question, disputes="dismiss")
    assert [case.id for case in shop.cases()] == [3]


def test_every_page_of_a_case_says_whether_the_courier_has_the_order(shop, courier, owner):
    paid_short(shop)
    shop.wait(20 * MINUTE)
    for path in ("/", "/cases", "/cases/1", "/timeline/1"):
        assert owner.read(path).count("This order has not been sent to courier.") == 1, path


def send(owner, page, **button):
    """As a browser does, with every field that has the same name."""
    fields = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    return owner.post(page.url, [*((name, html.unescape(value)) for name, value in fields), *button.items()])
