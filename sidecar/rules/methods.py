"""The kinds of way to pay. A kind says nothing of the buyer, so it may be kept."""

from enum import StrEnum

from sidecar.wording import say


class Method(StrEnum):
    UNKNOWN = ""
    CARD = "card"
    WALLET = "wallet"
    SEPA_DEBIT = "sepa_debit"
    BANK_DEBIT = "bank_debit"  # outside SEPA, such as Bacs or ACH
    BANK_TRANSFER = "bank_transfer"
    ONLINE_BANKING = "online_banking"  # approved at the buyer's own bank, as with iDEAL
    PAY_LATER = "pay_later"
    VOUCHER = "voucher"


DEBITS = (Method.SEPA_DEBIT, Method.BANK_DEBIT)
NAMES = {
    Method.CARD: say("card"),
    Method.WALLET: say("digital wallet"),
    Method.SEPA_DEBIT: say("SEPA direct debit"),
    Method.BANK_DEBIT: say("direct debit"),
    Method.BANK_TRANSFER: say("bank transfer"),
    Method.ONLINE_BANKING: say("online banking"),
    Method.PAY_LATER: say("buy now, pay later"),
    Method.VOUCHER: say("voucher"),
}
