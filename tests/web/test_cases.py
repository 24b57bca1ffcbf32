"""A case stays until its cause is gone, and always says where it stands."""

import re

import pytest

from sidecar.engine import commands
from sidecar.ledger import pruning
from tests.shop import DAY, HOUR, MINUTE
from tests.web.owner import (
    PASSWORD,
    cancelled_but_paid,
    charged_by_phone,
    disputed,
    given_up,
    hidden_fields,
    paid_short,
    refuse_writes,
    text,
    use_up_retries,
)


def choose(owner, choice, case=1, **fields):
    page = owner.submit(owner.open(f"/cases/{case}"), f"/cases/{case}", choice=choice, **fields)
    owner.shop.settle()
    return text(page)


def waiting(owner, case=1):
    """What the page says of the choice. It must have stopped reloading."""
    page = owner.open(f"/cases/{case}")
    assert ("data-pending" in page.text, "data-waits" in page.text) == (False, True)
    return re.search(r"You chose: [^.]+\. (.*?) Note \(optional", text(page))[1]


@pytest.mark.parametrize("broken", ["a write", "a check", "a delivery", "a delivery that is looked up"])
def test_a_retry_closes_its_case_only_once_it_has_worked(shop, courier, owner, broken):
    _, intent = shop.paid_order()
    if broken == "a write":
        refuse_writes(shop)
    elif broken == "a check":
        shop.stripe.fail(500, path=f"payment_intents/{intent}", times=None)
    else:
        courier.fail(400, method="POST", times=None)
    shop.deliver()
    use_up_retries(shop)
    if broken == "a delivery that is looked up":
        shop.settings["targets"] = {"courier": courier.settings(lookup=True)}
        courier.heal()
        courier.fail(500, method="POST", times=None)
        shop.restart()
    choose(owner, "retry")
    if broken == "a delivery that is looked up":
        shop.wait(20 * MINUTE)
    else:
        assert waiting(owner).startswith("The last try failed.")
        use_up_retries(shop)
        assert "did not work either" in owner.read("/cases/1")
        assert "Nothing is being retried" in owner.read("/activity/retrying")
        choose(owner, "retry")
    assert shop.rows("SELECT kind, state FROM cases") == [{"kind": "gave_up", "state": "open"}]
    assert shop.rows("SELECT text FROM history WHERE text GLOB 'Case 1 closed*'") == []
    for stand_in in (shop.store, shop.stripe, courier):
        stand_in.heal()
    shop.wait(2 * HOUR)
    ending = {"a write": "Marked the order paid.", "a check": "It could be checked again."}.get(
        broken, "Sent the order to courier."
    )
    assert f'How it ended You chose "Try again". {ending}' in owner.read("/cases/1")
    assert [(order.completions, courier.parcels(order.id)) for order in shop.store.orders.values()] == [(1, 1)]


def test_a_second_retry_does_not_sit_out_the_first_ones_backoff(shop, owner):
    order = given_up(shop)
    refuse_writes(shop)
    choose(owner, "retry")
    shop.wait(2 * HOUR)
    shop.store.heal()
    choose(owner, "retry")
    shop.wait(6 * MINUTE)
    assert (order.completions, shop.cases()) == (1, [])


@pytest.mark.parametrize(
    ("end", "outcome", "followed"),
    [
        ("win", "The dispute ended in your favour.", []),
        ("lose", "The dispute was lost, and 20.00 EUR went back to the buyer.", ["2"]),
    ],
)
def test_a_closed_case_says_how_it_ended_and_links_to_what_followed(shop, owner, end, outcome, followed):
    dispute = disputed(shop)
    shop.wait(DAY)
    getattr(shop.stripe, f"{end}_dispute")(dispute)
    shop.deliver()
    page = owner.open("/cases/1")
    assert (f"How it ended {outcome}" in text(page), outcome in owner.read("/cases/closed")) == (True, True)
    assert re.findall(r'href="../cases/(\d+)"', page.text) == followed


def test_the_case_of_a_payment_links_to_that_of_the_order_which_it_was_attached_to(shop, owner):
    order = shop.store.create_order("20.00")
    shop.stripe.pay(intent := shop.stripe.create_payment(1900, "eur", {"order_id": 77, "site_url": shop.store.url}))
    shop.deliver()
    shop.wait(HOUR)
    owner.submit(owner.submit(owner.open("/cases/1"), "/attach", payment=intent, order=order.id), "/attach")
    shop.wait(10 * MINUTE)
    assert re.search(f"now belongs to order {order.id}.*What followed Wrong amount", owner.read("/cases/1"))


@pytest.mark.parametrize("what", ["capture", "fraud review", "outage", "resume", "under way"])
def test_a_choice_that_must_wait_says_what_for_and_is_then_carried_out(shop, owner, what):
    order, stripe = shop.store.create_order("20.00"), shop.stripe
    intent = shop.payment(order, 1900)
    begin, end = {
        "capture": (stripe.authorise, stripe.capture),
        "under way": (stripe.start_debit, stripe.succeed),
        "fraud review": (lambda _: stripe.pay(intent, review=True), stripe.approve_review),
        "outage": (stripe.pay, lambda _: shop.store.heal()),
        "resume": (stripe.pay, lambda _: commands.resume(shop.ctx)),
    }[what]
    begin(intent)
    shop.deliver()
    if what == "outage":
        shop.store.maintenance(503)
    elif what == "resume":
        commands.pause(shop.ctx)
    choose(owner, "accept")
    assert (what in waiting(owner), order.completions) == (True, 0)
    end(intent)
    shop.deliver()
    shop.wait(10 * MINUTE)
    assert (order.completions, shop.cases()) == (1, [])
    assert 'How it ended You chose "Accept the amount".' in owner.read("/cases/1")


def test_a_choice_that_new_facts_have_overtaken_is_said_to_have_lapsed(shop, owner):
    order, _ = paid_short(shop)
    shop.wait(MINUTE)
    shop.store.edit(order.id, total="200.00")
    commands.act(shop.ctx, 1, "accept")
    shop.wait(1)
    assert 'The facts have changed since you chose "Accept the amount".' in owner.read("/cases/1")
    assert order.completions == 0


def test_the_page_stops_reloading_when_no_worker_gets_to_the_choice(shop, owner):
    cancelled_but_paid(shop)
    commands.act(shop.ctx, 1, "reinstate")
    assert "data-pending" in owner.open("/cases/1").text
    shop.clock.now += 2 * MINUTE
    assert waiting(owner) == "It is being checked against fresh facts."


def test_notes_survive_later_actions_new_facts_and_the_end_of_the_case(shop, owner):
    order, intent = paid_short(shop)
    choose(owner, "recheck", note="First")
    choose(owner, "dismiss", note="Second")
    choose(owner, "reopen")
    shop.store.edit(order.id, total="30.00")
    shop.reconcile()
    commands.act(shop.ctx, 1, "note", "Third", person="Maria")
    shop.stripe.refund(intent, 1900)
    shop.deliver()
    choose(owner, "note", note="Fourth")
    assert re.search(
        "Closed.*Recheck .* First Dismiss .* Second Reopen .* by Maria .* Third .* Fourth", owner.read("/cases/1")
    )
    pruning.prune(shop.ctx.ledger, shop.clock.now + 1)
    assert shop.rows("SELECT * FROM case_steps") == []


@pytest.mark.parametrize("path", ["/cases/1", "/cases"])
@pytest.mark.parametrize("why", ["new facts", "signed out", "signed in again"])
def test_a_note_is_still_in_the_form_when_the_action_was_not_taken(shop, owner, path, why):
    order, _ = paid_short(shop)
    page = owner.open(path)
    if why == "new facts":
        shop.store.edit(order.id, total="30.00")
        shop.reconcile()
    elif why == "signed out":
        shop.restart()
    else:
        owner.post(f"{shop.url}/login", {"password": PASSWORD})
    page = owner.submit(page, path, choice="dismiss", case="1", note="Rang <the> buyer")
    if why == "signed out":
        for password in ("wrong", PASSWORD):
            page = owner.post(page.url, hidden_fields(page) | {"password": password})
    assert (page.url, len(shop.cases())) == (shop.url + path, 1)
    assert ">Rang &lt;the&gt; buyer</textarea>" in page.text


def test_all_that_match_spans_the_pages_and_spares_what_was_not_shown(shop, owner):
    cancelled_but_paid(shop, 27)
    paid_short(shop)
    path = "/cases?kind=paid_after_cancel"
    first, second = owner.pages(path)
    assert ("Open 28 Dismissed 0" in text(first), text(second).count("has the status")) == (True, 2)
    shop.wait(1)
    cancelled_but_paid(shop)
    said = text(owner.submit(first, path, every="dismiss"))
    assert ("27 cases dismissed" in said, "1 case that came or changed" in said) == (True, True)
    assert shop.case_kinds() == ["paid_after_cancel", "wrong_amount"]
    assert "27 cases reopened" in text(owner.submit(owner.open("/cases/dismissed"), "/cases/dismissed", every="reopen"))
    assert len(shop.cases()) == 29


def test_cases_are_found_by_order_payment_and_words(shop, owner):
    cancelled_but_paid(shop, number="19")
    _, intent = paid_short(shop)
    for query, found in (("%2319", "1"), (intent.upper(), "2"), ("cancelled", "1"), ("%25", "")):
        assert re.findall(r'cases/(\d+)"', owner.open(f"/cases?q={query}").text) == list(found)


def test_a_reopened_question_about_a_parcel_can_be_answered(shop, courier, owner):
    courier.lose_reply()
    order, _ = shop.paid_order()
    shop.deliver()
    for choice, state in (("dismiss", "skipped"), ("reopen", "needs_person"), ("sent", "done")):
        choose(owner, choice)
        assert shop.rows("SELECT state FROM deliveries") == [{"state": state}]
    assert (courier.parcels(order.id), "data-pending" in owner.open("/cases/1").text) == (1, False)
    assert 'Case 1 has closed. You chose "It was sent".' in choose(owner, "reopen")


@pytest.mark.parametrize("meanwhile", ["nothing", "another order took it"])
def test_the_suggested_payment_is_accepted_with_one_button(shop, owner, meanwhile):
    order, intent = charged_by_phone(shop)
    page, other = owner.open("/cases/1"), shop.store.create_order("29.90")
    [choice] = re.findall(r'value="(attach:[^"]+)"', page.text)
    if meanwhile != "nothing":
        owner.submit(owner.submit(page, "/attach", payment=intent, order=other.id), "/attach")
        shop.settle()
    said = text(owner.submit(page, "/cases/1", choice=choice))
    shop.wait(MINUTE)
    [linked] = shop.rows("SELECT o.id FROM payments JOIN orders o ON o.ref = order_ref")
    expected = (order.id, False, []) if meanwhile == "nothing" else (other.id, True, ["no_money"])
    assert (linked["id"], "no longer suggests" in said, shop.case_kinds()) == expected


def test_all_that_match_spares_what_someone_else_has_decided_on_since(shop, owner):
    cancelled_but_paid(shop, 4)
    commands.act(shop.ctx, 1, "dismiss")
    page = owner.open("/cases")
    shop.clock.now += 1
    for case, choice in ((1, "reopen"), (2, "reinstate"), (3, "recheck")):
        commands.act(shop.ctx, case, choice)
    assert "2 cases that came or changed" in text(owner.submit(page, "/cases", every="dismiss"))
    assert [(case.id, case.choice) for case in shop.cases()] == [(1, ""), (2, "reinstate")]


def test_the_filter_takes_a_number_as_the_search_does_and_finds_only_that_order(shop, owner):
    cancelled_but_paid(shop, number="RE-2027/Ö12")
    cancelled_but_paid(shop, number="EUR")  # a word of every case
    cancelled_but_paid(shop, number="20")
    for query, found in (("order %23re-2027/ö12", "1"), ("eur", "2"), ("Order 20", "3"), ("\u200b", "")):
        assert re.findall(r'cases/(\d+)"', owner.open(f"/cases?q={query}").text) == list(found)


def test_a_choice_that_was_taken_back_is_not_how_the_case_ended(shop, owner):
    _, intent = paid_short(shop)
    commands.pause(shop.ctx)
    choose(owner, "accept")
    choose(owner, "dismiss")
    shop.stripe.refund(intent)
    shop.deliver()
    assert "How it ended Stripe payment" in owner.read("/cases/1")


@pytest.mark.parametrize("which", [("1", "2"), ("--every", "all")])
def test_a_payment_is_not_attached_to_whichever_case_comes_last(shop, which):
    _, intent = charged_by_phone(shop)
    ran = shop.run("cases", "attach", *which, "--payment", intent)
    assert (ran.returncode, "takes one case" in ran.stderr, shop.rows("SELECT * FROM case_steps")) == (2, True, [])
