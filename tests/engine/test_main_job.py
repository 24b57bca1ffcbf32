from tests.shop import HOUR


def test_a_signed_event_pays_the_order_once_and_leaves_one_note(shop):
    order = shop.store.create_order("20.00", "EUR")
    intent = shop.payment(order)
    shop.stripe.pay(intent)
    shop.deliver()
    shop.reconcile()
    assert (order.status, order.completions, len(order.api_notes)) == ("processing", 1, 1)
    assert order.transaction_id == shop.stripe.charge_of(intent)["id"]
    assert shop.cases() == []
    assert shop.rows("SELECT * FROM work") == []


def test_the_plugin_goes_first_and_the_sidecar_is_the_safety_net(shop):
    order = shop.store.create_order("20.00", "EUR")
    shop.stripe.pay(shop.plugin.checkout(order.id))
    shop.deliver()
    shop.wait(299)
    assert order.status == "pending"
    shop.wait(2)
    assert (order.status, order.completions) == ("processing", 1)
    shop.store.refund(order.id, "5.00", gateway=True)
    shop.deliver()
    shop.wait(HOUR)
    assert (len(order.refunds), shop.cases()) == (1, [])


def test_a_debit_a_refund_and_a_dispute_with_no_webhook_at_all(shop):
    order = shop.store.create_order("20.00", "EUR")
    intent = shop.payment(order)

    def then():
        shop.wait(60)
        assert not shop.reconcile().failures
        return order.status

    shop.stripe.start_debit(intent)
    assert then() == "on-hold"
    shop.stripe.succeed(intent)
    assert (then(), order.completions) == ("processing", 1)
    shop.stripe.refund(intent, 500)
    assert (then(), order.refunded) == ("processing", 5)
    dispute = shop.stripe.open_dispute(intent)
    assert (then(), shop.case_kinds()) == ("on-hold", ["dispute"])
    shop.stripe.win_dispute(dispute)
    assert (then(), shop.cases(), order.completions) == ("processing", [], 1)
