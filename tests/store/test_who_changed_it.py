"""Telling staff, plugins, buyers and the unpaid-order timer apart, in any language, as the store's client reads it."""

import pytest

from sidecar.store.client import expects


@pytest.fixture(params=["English", "foreign"])
def speaking(request, guarded):
    if request.param == "foreign":
        guarded.speak_foreign()
    return guarded


def held(site):
    order_id = site.create(status="processing")
    site.plugin_sets(order_id, "on-hold")
    return order_id


def last(site, order_id):
    return site.client.order(order_id).changes[-1]


@pytest.mark.parametrize("way", ["screen", "quick_button", "bulk"])
def test_each_way_of_wp_admin_names_the_manager(speaking, way):
    order_id = held(speaking)
    speaking.staff_set(order_id, "processing", way)
    change = last(speaking, order_id)
    assert (change.was, change.to, change.by, change.manager) == ("on-hold", "processing", "person", True)
    assert change.name


def test_a_plugins_completion_is_its_own_and_a_note_changes_nothing(speaking):
    completed, lifted = held(speaking), held(speaking)
    speaking.staff_set(lifted, "processing")
    speaking.plugin_completes(completed)
    for order_id in (completed, lifted):
        speaking.staff_note(order_id, "Asking the buyer.")
    assert (last(speaking, completed).by, last(speaking, lifted).by) == ("gateway", "person")


def test_the_timer_is_told_from_a_buyer_a_plugin_and_staff(speaking):
    timer, buyer, plugin, staff, again = (speaking.create() for _ in range(5))
    speaking.buyer_cancels(buyer)
    speaking.plugin_sets(plugin, "cancelled")
    speaking.staff_set(staff, "cancelled")
    speaking.time_out(timer)
    speaking.time_out(again)
    speaking.plugin_sets(again, "pending")
    speaking.buyer_cancels(again)
    changes = [last(speaking, order_id) for order_id in (timer, buyer, plugin, staff, again)]
    assert {change.to for change in changes} == {"cancelled"}
    assert [change.by == "timer" for change in changes] == [True, False, False, False, False]


def test_our_own_write_bears_its_action_alone_and_in_a_batch(guarded):
    client, ids = guarded.client, [guarded.create(status="processing") for _ in range(3)]
    bodies = {i: expects(client.order(i)) | {"status": "on-hold", "sidecar_action": f"hold:{i}"} for i in ids}
    answers = client.update({ids[0]: bodies.pop(ids[0])}) | client.update(bodies)
    assert [(answers[i].changes[-1].by, answers[i].changes[-1].action) for i in ids] == [
        ("sidecar", f"hold:{i}") for i in ids
    ]


def test_without_the_plugin_nothing_is_known(unguarded):
    order = unguarded.client.order(held(unguarded))
    assert (order.journal, order.changes) == (None, ())
