"""`doctor` names the sales that nobody checks."""

import pytest


@pytest.mark.parametrize("started", [False, True])
def test_doctor_gives_the_share_and_the_command_that_raises_it(owner, started):
    store = owner.store
    for method in ("ppcp-gateway", "ppcp-gateway", "bacs"):
        store.payment_complete(store.create_order(payment_method=method).id)
    store.set_status((by_hand := store.create_order(payment_method="")).id, "completed")
    owner.shop.plugin.buy(store.create_order().id)
    if started:
        assert not owner.shop.restart().reconcile().failures
        owner.shop.stop()
    warnings = owner.doctor("warning")
    assert any(text.startswith("20% of the sales") for text in warnings)
    assert "Not checked: PayPal: 2 orders, 40.00 EUR. Run `woo-sidecar init paypal` to have them checked." in warnings
    assert f"No payment method: Order {by_hand.number}, 20.00 EUR. Marked paid by Shop manager." in owner.doctor("ok")
