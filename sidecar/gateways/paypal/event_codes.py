"""What each of PayPal's transaction event codes means in a statement."""

from decimal import Decimal
from typing import Literal, NamedTuple

from sidecar.gateways.movements import Kind
from sidecar.wording import say

WITHDRAWALS = ("T04", "T17")  # to a bank, and to something else
RETURN = "T1101"  # of a withdrawal
NO_MONEY = ("T13", "T98")  # authorisations, and rows that are only for display
_HELD = say("held")


class Meaning(NamedTuple):
    kind: Kind
    note: str
    about: Literal["new sale", "earlier sale", "account"]
    undoes: str = ""  # the code of the row that it may name in place of the sale


def _of_sale(kind: Kind, note: str, undoes: str = "") -> Meaning:
    return Meaning(kind, note, "earlier sale", undoes)


def _of_account(note: str, kind: Kind = "other") -> Meaning:
    return Meaning(kind, note, "account")


# By code, or else by its group.
_MEANINGS = {
    "T00": Meaning("payment", "", "new sale"),
    "T0008": _of_account(say("postage")),
    "T0014": _of_account(say("a rebate")),
    "T0016": _of_account(say("recouped by a third party")),
    "T0020": _of_sale("other", say("tax collected by a partner")),
    "T01": _of_account("", "fee"),
    "T0106": _of_sale("fee", say("for a chargeback"), "T1201"),
    "T0107": _of_sale("fee", ""),
    "T0113": _of_sale("fee", say("a partner's")),
    "T0114": _of_sale("fee", say("for a dispute")),
    "T02": _of_sale("other", say("currency conversion")),
    "T03": _of_account(say("from the bank")),
    "T04": _of_account(say("a withdrawal")),
    "T05": _of_account(say("debit card")),
    "T06": _of_account(say("to a credit card")),
    "T07": _of_account(say("from a credit card")),
    "T08": _of_account(say("a bonus")),
    "T09": _of_account(say("a voucher or coupon")),
    "T10": _of_account(say("a bill that this account paid")),
    "T11": _of_sale("other", say("a reversal")),
    "T1101": _of_account(say("a withdrawal came back")),
    "T1102": _of_account(say("a debit card payment came back")),
    "T1103": _of_account(say("points came back")),
    "T1104": _of_account(say("money from the bank was taken back")),
    "T1105": _of_sale("other", say("the hold ended"), "T1500"),
    "T1106": _of_sale("dispute", say("reversed by PayPal")),
    "T1107": _of_sale("refund", ""),
    "T1108": _of_sale("fee", say("given back")),
    "T1109": _of_sale("fee", say("given back")),
    "T1110": _of_sale("dispute", _HELD),
    "T1111": _of_sale("dispute", say("the hold ended"), "T1110"),
    "T1113": _of_account(say("a credit that names no sale"), "refund"),
    "T1114": _of_account(say("a mass payment came back")),
    "T1115": _of_account(say("a mass payment came back")),
    "T1116": _of_sale("payment", say("it failed PayPal's review")),
    "T1117": _of_account(say("a rebate was taken back")),
    "T1118": _of_sale("dispute", say("reversed by PayPal")),
    "T1119": _of_account(say("a payment that this account made came back")),
    "T1120": _of_sale("refund", ""),
    "T12": _of_sale("other", say("an adjustment")),
    "T1201": _of_sale("dispute", say("chargeback")),
    "T1202": _of_sale("dispute", say("the money came back"), "T1201"),
    "T1205": _of_sale("dispute", say("the money came back"), "T1201"),
    "T1207": _of_sale("dispute", say("chargeback"), "T1201"),
    "T1208": _of_sale("dispute", say("the money came back"), "T1201"),
    "T14": _of_account(say("a dividend")),
    "T15": _of_sale("other", _HELD),
    "T1501": _of_account(say("held for a payment that this account makes")),
    "T1502": _of_account(say("held for money from the bank")),
    "T16": _of_account(say("buyer credit")),
    "T17": _of_account(say("a withdrawal")),
    "T18": _of_account(say("buyer credit")),
    "T19": _of_account(say("a correction")),
    "T20": _of_account(say("a transfer between accounts")),
    "T21": _of_sale("other", _HELD),
    "T2102": _of_sale("other", say("the hold ended"), "T2101"),
    "T2103": _of_sale("other", say("held in reserve")),
    "T2104": _of_sale("other", say("released from the reserve"), "T2103"),
    "T2106": _of_sale("other", say("the hold ended"), "T2105"),
    "T2108": _of_sale("other", say("the hold ended"), "T2107"),
    "T2110": _of_sale("other", say("the hold ended"), "T2109"),
    "T2112": _of_sale("other", say("the hold ended"), "T2111"),
    "T22": _of_account(say("a transfer to or from a restricted balance")),
    "T23": _of_sale("other", say("tax withheld")),
    "T30": _of_account(say("a wallet transaction")),
    "T50": _of_sale("other", say("a delayed disbursement")),
    "T97": _of_account(say("an advance from PayPal, or its repayment")),
}


def meaning(code: str, gross: Decimal) -> Meaning:
    found = _MEANINGS.get(code) or _MEANINGS.get(code[:3]) or _of_account(say("event code {code}", code=code))
    if found.about == "new sale" and gross < 0:
        return _of_account(say("a payment that this account made"))
    if found.note is _HELD and gross > 0:  # some holds end under their own code
        return found._replace(note=say("the hold ended"))
    return found
