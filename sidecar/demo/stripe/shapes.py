"""The bulk that Stripe's objects carry beside the fields that change. Added only on the way out."""

from .. import buyer
from ..wire import Json

API_VERSION = "2026-12-16.endive"
OLD_API_VERSION = "2020-08-27"


def _nulls(names: str) -> Json:
    return dict.fromkeys(names.split())


def listing(data: list[Json], url: str, has_more: bool = False) -> Json:
    return {"object": "list", "data": data, "has_more": has_more, "url": url}


ADDRESS = {
    "line1": buyer.STREET,
    "line2": None,
    "city": buyer.CITY,
    "postal_code": buyer.POSTCODE,
    "state": None,
    "country": buyer.COUNTRY,
}
PERSON = {"name": buyer.NAME, "email": buyer.EMAIL, "phone": buyer.PHONE, "address": ADDRESS}
SHIPPING = {"name": buyer.NAME, "phone": buyer.PHONE, "address": ADDRESS, **_nulls("carrier tracking_number")}
CARD = {
    "brand": "visa",
    "network": "visa",
    "last4": "4242",
    "exp_month": 4,
    "exp_year": 2031,
    "country": buyer.COUNTRY,
    "funding": "debit",
    "fingerprint": "Zk3standInCard01",
    "checks": dict.fromkeys(("address_line1_check", "address_postal_code_check", "cvc_check"), "pass"),
    "network_token": {"used": False},
    "regulated_status": "unregulated",
    **{
        feature: {"status": "unavailable"}
        for feature in ("extended_authorization", "incremental_authorization", "multicapture", "overcapture")
    },
    **_nulls("authorization_code installments mandate network_transaction_id three_d_secure wallet"),
}
BULK: dict[str, Json] = {
    "payment_intent": {
        "amount_details": {"tip": {}},
        "confirmation_method": "automatic",
        "payment_method_options": {"card": {"request_three_d_secure": "automatic", "network": None}},
        "receipt_email": buyer.EMAIL,
        "shipping": SHIPPING,
        **_nulls(
            "application application_fee_amount automatic_payment_methods canceled_at cancellation_reason "
            "customer description last_payment_error latest_charge next_action on_behalf_of payment_method "
            "payment_method_configuration_details processing review setup_future_usage source "
            "statement_descriptor statement_descriptor_suffix transfer_data transfer_group"
        ),
    },
    "charge": {
        "billing_details": PERSON,
        "calculated_statement_descriptor": "EXAMPLE SHOP",
        "fraud_details": {},
        "receipt_email": buyer.EMAIL,
        "receipt_url": "https://pay.stripe.example/receipts/payment/" + "Qx7" * 40,
        "shipping": SHIPPING,
        **_nulls(
            "application application_fee application_fee_amount balance_transaction customer description "
            "failure_balance_transaction failure_code failure_message on_behalf_of receipt_number review "
            "source source_transfer statement_descriptor statement_descriptor_suffix transfer_data "
            "transfer_group"
        ),
    },
    "checkout.session": {
        "customer_details": PERSON | {"tax_exempt": "none", "tax_ids": []},
        "automatic_tax": {"enabled": False, "liability": None, "status": None},
        "custom_fields": [],
        "mode": "payment",
        "payment_method_types": ["card"],
        "total_details": {"amount_discount": 0, "amount_shipping": 0, "amount_tax": 0},
        **_nulls(
            "cancel_url client_reference_id currency_conversion customer customer_email invoice locale "
            "payment_intent payment_link setup_intent subscription success_url url"
        ),
    },
    "refund": {
        "destination_details": {"card": {"type": "refund"}, "type": "card"},
        **_nulls("balance_transaction reason receipt_number source_transfer_reversal transfer_reversal"),
    },
    "dispute": {
        "evidence": {
            "customer_name": buyer.NAME,
            "customer_email_address": buyer.EMAIL,
            "customer_purchase_ip": buyer.IP_ADDRESS,
            "billing_address": f"{buyer.STREET}, {buyer.CITY}",
            **_nulls("product_description receipt shipping_carrier shipping_date shipping_tracking_number"),
        },
        "metadata": {},
    },
    "review": {"billing_zip": buyer.POSTCODE, "ip_address": buyer.IP_ADDRESS, "closed_reason": None},
    "balance_transaction": {"balance_type": "payments", "description": None, "exchange_rate": None},
}


def in_full(stored: Json) -> Json:
    return BULK.get(stored["object"], {}) | stored
