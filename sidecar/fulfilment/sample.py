"""A made-up action, for wiring up a target."""

import secrets

from sidecar.config import Target
from sidecar.fulfilment import payload
from sidecar.rules.shipping import CANCELLED, HELD, UNVERIFIED, UPDATED
from sidecar.store.order_details import Address, Contact, Details, Item

_EXTRA: dict[str, dict[str, object]] = {
    UNVERIFIED: {"gateway": None, "payment_id": None, "payment_method": "cod"},
    UPDATED: {"parcel_id": "wsc_test_parcel", "changed": ["address"], "amount_to_collect": "0.00"},
    CANCELLED: {"parcel_id": "wsc_test_parcel", "cause": "cancelled"},
    HELD: {"cause": "dispute"},
    "refund.recorded": {"refund_id": "test_refund"},
    "dispute.opened": {"dispute_id": "test_dispute"},
    "dispute.closed": {"dispute_id": "test_dispute", "outcome": "won"},
}
_DETAILS = Details(
    Address("Test", "Do not ship", "Test company", "1 Test Street", "Flat 0", "Testville", "", "0000 AA", "NL"),
    Contact("Test Do not ship", "test@example.com", "+10000000000"),
    [Item("Test product", "TEST", 0, 0, 1, {"Size": "M"})],
    "Test shipping",
    "This is a test from woo-sidecar. Do not ship it.",
)


def action(shop: str, target: Target, kind: str | None, now: float) -> tuple[str, str]:
    """Its key and body. With no `kind` its type is "test", and it has the fields of all that the target gets."""
    key = f"wsc_test_{secrets.token_hex(12)}"
    data: dict[str, object] = {"test": True, "shop": shop, "order_id": 0, "order_number": "TEST"}
    data |= {"amount": "1.00", "currency": "EUR", "gateway": "test", "payment_id": "test_payment"}
    for shown in [kind] if kind else target.actions:
        data |= {name: value for name, value in _EXTRA.get(shown, {}).items() if kind or value}
    body = payload.envelope(key, kind or "test", now, data)
    return key, payload.with_details(body, _DETAILS) if target.include_order else body
