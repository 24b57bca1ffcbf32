from tests.world import HOUR


def test_a_signed_event_pays_the_order_once_and_leaves_one_note(world):
    order = world.store.create_order("20.00", "EUR")
    intent = world.payment(order)
    world.stripe.pay(intent)
    world.deliver()
    world.reconcile()
    assert (order.status, order.completions, len(order.api_notes)) == ("processing", 1, 1)
    assert order.transaction_id == world.stripe.charge_of(intent)["id"]
    assert world.cases() == []
    assert world.rows("SELECT * FROM work") == []


def test_the_plugin_goes_first_and_the_sidecar_is_the_safety_net(world):
    order = world.store.create_order("20.00", "EUR")
    world.stripe.pay(world.plugin.checkout(order.id))
    world.deliver()
    world.wait(299)
    assert order.status == "pending"
    world.wait(2)
    assert (order.status, order.completions) == ("processing", 1)
    world.store.refund(order.id, "5.00", gateway=True)
    world.deliver()
    world.wait(HOUR)
    assert (len(order.refunds), world.cases()) == (1, [])


def test_a_debit_a_refund_and_a_dispute_with_no_webhook_at_all(world):
    order = world.store.create_order("20.00", "EUR")
    intent = world.payment(order)

    def then():
        world.wait(60)
        assert not world.reconcile().failures
        return order.status

    world.stripe.start_debit(intent)
    assert then() == "on-hold"
    world.stripe.succeed(intent)
    assert (then(), order.completions) == ("processing", 1)
    world.stripe.refund(intent, 500)
    assert (then(), order.refunded) == ("processing", 5)
    dispute = world.stripe.open_dispute(intent)
    assert (then(), world.case_kinds()) == ("on-hold", ["dispute"])
    world.stripe.win_dispute(dispute)
    assert (then(), world.cases(), order.completions) == ("processing", [], 1)
