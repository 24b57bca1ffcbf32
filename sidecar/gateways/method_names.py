"""What Stripe, PayPal and Mollie call each way to pay. Where two use one name, they mean the same by it."""

from sidecar.rules.methods import Method

_NAMES = {
    Method.CARD: "card creditcard card_present interac_present pointofsale kr_card",
    Method.WALLET: "apple_pay applepay google_pay googlepay samsung_pay link amazon_pay revolut_pay cashapp venmo "
    "alipay wechat_pay grabpay mobilepay vipps twint swish satispay mbway mb_way bancomatpay bizum paypal",
    Method.SEPA_DEBIT: "sepa_debit directdebit",
    Method.BANK_DEBIT: "bacs bacs_debit au_becs_debit acss_debit us_bank_account nz_bank_account",
    Method.BANK_TRANSFER: "banktransfer customer_balance",
    Method.ONLINE_BANKING: "ideal bancontact belfius kbc blik eps giropay sofort p24 przelewy24 mybank trustly "
    "paybybank pay_by_bank fpx",
    Method.PAY_LATER: "klarna klarnapaylater klarnasliceit affirm afterpay_clearpay alma billie billink in3 riverty "
    "zip pay_upon_invoice",
    Method.VOUCHER: "boleto konbini multibanco oxxo giftcard voucher paysafecard",
}
_BY_NAME = {name: method for method, names in _NAMES.items() for name in names.split()}


def method_named(name: str | None) -> Method:
    return _BY_NAME.get(name or "", Method.UNKNOWN)
