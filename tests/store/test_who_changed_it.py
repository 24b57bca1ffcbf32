"""Telling staff, plugins, buyers and the unpaid-order timer apart."""

import pytest

from tests.store.sites import FOREIGN

LATER = 12  # than anything that one save leaves


@pytest.fixture(params=["English", "foreign"])
def speaking(request, site):
    if request.param == "foreign":
        site.speak_foreign()
    return site


def held(site):
    order_id = site.create(status="processing")
    site.plugin_sets(order_id, "on-hold")
    site.sidecar_note(order_id)
    return order_id


def by_hand(site, order_id):
    return site.client.changed_by_hand(site.client.order(order_id))


def doubt(site, order_id):
    order = site.client.order(order_id)
    assert order.status == "cancelled"
    return site.client.cancellation(order).doubt


def unpaid(site):
    return site.create(line_items=[{"product_id": site.add_product(), "quantity": 1}])


@pytest.mark.parametrize("way", ["screen", "quick_button", "bulk"])
def test_each_way_of_wp_admin_is_by_hand(speaking, way):
    order_id = held(speaking)
    speaking.staff_set(order_id, "processing", way)
    assert by_hand(speaking, order_id)


def test_a_plugins_completion_is_not_and_a_comment_does_not_change_who_it_was(speaking):
    completed, lifted = held(speaking), held(speaking)
    speaking.staff_set(lifted, "processing")
    speaking.plugin_completes(completed)
    assert (speaking.order(completed)["status"], by_hand(speaking, completed)) == ("processing", False)
    speaking.wait_a_second(LATER)
    for order_id in (completed, lifted):
        speaking.staff_note(order_id, "Asking the buyer.")
    assert (by_hand(speaking, completed), by_hand(speaking, lifted)) == (False, True)


def test_an_old_change_by_staff_who_work_in_english_is_not_taken_for_the_last(site):
    order_id = site.create()
    site.staff_set(order_id, "processing")
    site.wait_a_second(LATER)
    site.speak_foreign()
    site.plugin_sets(order_id, "on-hold")
    site.sidecar_note(order_id)
    site.plugin_completes(order_id)
    assert (site.order(order_id)["status"], by_hand(site, order_id)) == ("processing", False)


def test_the_timer_is_told_from_a_buyer_a_plugin_and_staff(site):
    timer, buyer, plugin, staff, noted = (unpaid(site) for _ in range(5))
    site.buyer_cancels(buyer)
    site.plugin_sets(plugin, "cancelled")
    site.staff_set(staff, "cancelled")
    site.staff_note(noted, "The buyer phoned. Let it lapse.")
    site.time_out(noted)
    site.time_out(timer)
    site.sidecar_note(timer)
    assert doubt(site, timer) == ""
    assert all("nothing shows" in doubt(site, order_id) for order_id in (buyer, plugin, staff))
    assert "staff" in doubt(site, noted)


def test_an_earlier_timeout_says_nothing_of_a_later_cancellation(speaking):
    order_id = unpaid(speaking)
    speaking.time_out(order_id)
    speaking.plugin_sets(order_id, "pending")
    speaking.buyer_cancels(order_id)
    assert "nothing shows" in doubt(speaking, order_id)


def test_in_another_language_the_guard_knows_the_timer(guarded):
    guarded.speak_foreign()
    order_id = unpaid(guarded)
    guarded.time_out(order_id)
    assert doubt(guarded, order_id) == ""


def test_in_another_language_without_the_guard_the_owner_must_give_the_wording(unguarded):
    unguarded.speak_foreign()
    order_id = unpaid(unguarded)
    unguarded.time_out(order_id)
    assert "nothing shows" in doubt(unguarded, order_id)
    unguarded.settings.timer_note = unguarded.settings.timer_note.translate(FOREIGN)
    assert doubt(unguarded, order_id) == ""
    unguarded.settings.timer_note = unguarded.settings.timer_note.replace(" ", "\N{NO-BREAK SPACE}")
    assert doubt(unguarded, order_id) == ""
