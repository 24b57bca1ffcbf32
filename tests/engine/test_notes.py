"""An order's notes link to their case, and the last one about a case says where it stands."""

import re

from sidecar.demo.wire import Dropped
from sidecar.engine import commands
from tests.shop import HOUR, MINUTE


def said(order):
    """Each note about a case, without its mark."""
    found = (re.fullmatch(r"woo-sidecar: (.*Case \d+(</a>)?) \[\w{8}\]", note) for note in order.api_notes)
    return [note[1] for note in found if note]


def paid_twice(shop):
    order, _ = shop.paid_order()
    shop.deliver()
    shop.clock.now += MINUTE
    shop.stripe.pay(second := shop.payment(order))
    shop.deliver()
    return order, second


def test_a_warning_links_to_its_case_and_is_withdrawn_once_the_surplus_is_refunded(unstarted):
    unstarted.settings["public_url"] = "https://shop.example/sidecar"
    shop = unstarted.restart()
    order, second = paid_twice(shop)
    shop.stripe.refund(second)
    shop.deliver()
    shop.wait(HOUR)
    shop.reconcile()
    warning, closing = said(order)
    link = '<a href="https://shop.example/sidecar/cases/1">Case 1</a>'
    assert re.fullmatch(rf"Paid twice\. .* Refund 20.00 EUR of Stripe payment {second} .* {link}", warning)
    assert re.fullmatch(rf'Closed: "Paid twice"\. The earlier note about it no longer applies\. .* {link}', closing)
    assert "was refunded." in closing
    assert closing in order.api_notes[-1]


def test_with_no_public_address_a_note_names_its_case(shop):
    order, _ = paid_twice(shop)
    assert said(order)[0].endswith("not in wp-admin. Case 1")


def test_a_case_that_comes_back_with_the_same_facts_warns_again(shop):
    order, _ = shop.paid_order(status="cancelled")
    shop.deliver()
    for status in ("on-hold", "cancelled", "on-hold"):
        shop.store.set_status(order.id, status)
        shop.wait(MINUTE)
        shop.reconcile()
    about_the_first = [note.split()[0] for note in said(order) if note.endswith("Case 1")]
    assert about_the_first == ["Money", "Closed:", "Money", "Closed:"]


def test_dismissing_says_who_did_and_that_nothing_is_mended_and_reopening_warns_again(shop):
    order, _ = paid_twice(shop)
    commands.act(shop.ctx, 1, "dismiss", "<b>private</b>", person="<i>jane</i>")
    commands.act(shop.ctx, 1, "reopen")
    shop.settle()
    warning, dismissal, again = said(order)
    assert dismissal == (
        'Dismissed by &lt;i&gt;jane&lt;/i&gt;: "Paid twice". That changed nothing, and its cause is still there. Case 1'
    )
    reopened = ' "Reopen" was chosen by a person on the dashboard or the command line.'
    assert again == warning.replace(" Case 1", f"{reopened} Case 1")


def test_the_end_of_a_lost_dispute_is_no_all_clear(shop):
    order, intent = shop.paid_order()
    shop.deliver()
    dispute = shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.stripe.lose_dispute(dispute)
    shop.deliver()
    _, closing, last = said(order)
    assert "The dispute was lost" in closing
    assert closing.endswith('Still open: "Dispute lost". Case 1')
    assert last.startswith("Dispute lost.")


def test_a_closing_note_whose_reply_is_lost_is_written_once(shop):
    order, second = paid_twice(shop)
    shop.store.lose_reply(method="POST", path="notes")
    shop.stripe.refund(second)
    shop.deliver()
    shop.wait(HOUR)
    assert len(said(order)) == 2


def test_a_note_that_lands_late_is_written_once_though_the_clock_is_corrected(shop):
    order, second = paid_twice(shop)
    on_its_way = []

    def hold_back(request, step):
        on_its_way.append(lambda: step(request))
        raise Dropped

    shop.store.intercept(hold_back, method="POST", path="notes")
    shop.stripe.refund(second)
    shop.deliver()
    shop.wait(50 + 5 * MINUTE)  # 50 seconds, and a correction by as much as the clock may be off
    [land] = on_its_way
    land()
    shop.wait(HOUR)
    assert len(said(order)) == 2


def test_a_case_that_left_no_warning_leaves_no_closing_note(unstarted):
    order, intent = unstarted.paid_order(status="cancelled")
    unstarted.clock.now += HOUR
    shop = unstarted.restart()
    shop.reconcile()
    assert shop.case_kinds() == ["paid_after_cancel"]
    shop.stripe.refund(intent)
    shop.deliver()
    assert (shop.cases(), order.api_notes) == ([], [])


def test_a_dismissals_note_does_not_hide_that_staff_lifted_the_hold_before_it(shop):
    shop.store.guard = True
    order = shop.store.create_order()
    intent = shop.plugin.buy(order.id)
    shop.stripe.open_dispute(intent)
    shop.deliver()
    shop.clock.now += MINUTE
    shop.store.set_status(order.id, "processing")
    shop.choose("dismiss")
    shop.clock.now += MINUTE
    shop.store.edit(order.id, {"_tracking": "1"})
    shop.reconcile()
    assert shop.rows("SELECT state FROM holds") == [{"state": "lifted"}]
