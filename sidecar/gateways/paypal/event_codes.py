"""What each of PayPal's transaction event codes means in a statement."""

from decimal import Decimal
from typing import Literal, NamedTuple

from sidecar.gateways.movements import Kind

WITHDRAWALS = ("T04", "T17")  # to a bank, and to something else
RETURN = "T1101"  # of a withdrawal
NO_MONEY = ("T13", "T98")  # authorisations, and rows that are only for display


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
    "T0008": _of_account("postage"),
    "T0014": _of_account("a rebate"),
    "T0016": _of_account("recouped by a third party"),
    "T0020": _of_sale("other", "tax collected by a partner"),
    "T01": _of_account("", "fee"),
    "T0106": _of_sale("fee", "for a chargeback", "T1201"),
    "T0107": _of_sale("fee", ""),
    "T0113": _of_sale("fee", "a partner's"),
    "T0114": _of_sale("fee", "for a dispute"),
    "T02": _of_sale("other", "currency conversion"),
    "T03": _of_account("from the bank"),
    "T04": _of_account("a withdrawal"),
    "T05": _of_account("debit card"),
    "T06": _of_account("to a credit card"),
    "T07": _of_account("from a credit card"),
    "T08": _of_account("a bonus"),
    "T09": _of_account("a voucher or coupon"),
    "T10": _of_account("a bill that this account paid"),
    "T11": _of_sale("other", "a reversal"),
    "T1101": _of_account("a withdrawal came back"),
    "T1102": _of_account("a debit card payment came back"),
    "T1103": _of_account("points came back"),
    "T1104": _of_account("money from the bank was taken back"),
    "T1105": _of_sale("other", "the hold ended", "T1500"),
    "T1106": _of_sale("dispute", "reversed by PayPal"),
    "T1107": _of_sale("refund", ""),
    "T1108": _of_sale("fee", "given back"),
    "T1109": _of_sale("fee", "given back"),
    "T1110": _of_sale("dispute", "held"),
    "T1111": _of_sale("dispute", "the hold ended", "T1110"),
    "T1113": _of_account("a credit that names no sale", "refund"),
    "T1114": _of_account("a mass payment came back"),
    "T1115": _of_account("a mass payment came back"),
    "T1116": _of_sale("payment", "it failed PayPal's review"),
    "T1117": _of_account("a rebate was taken back"),
    "T1118": _of_sale("dispute", "reversed by PayPal"),
    "T1119": _of_account("a payment that this account made came back"),
    "T1120": _of_sale("refund", ""),
    "T12": _of_sale("other", "an adjustment"),
    "T1201": _of_sale("dispute", "chargeback"),
    "T1202": _of_sale("dispute", "the money came back", "T1201"),
    "T1205": _of_sale("dispute", "the money came back", "T1201"),
    "T1207": _of_sale("dispute", "chargeback", "T1201"),
    "T1208": _of_sale("dispute", "the money came back", "T1201"),
    "T14": _of_account("a dividend"),
    "T15": _of_sale("other", "held"),
    "T1501": _of_account("held for a payment that this account makes"),
    "T1502": _of_account("held for money from the bank"),
    "T16": _of_account("buyer credit"),
    "T17": _of_account("a withdrawal"),
    "T18": _of_account("buyer credit"),
    "T19": _of_account("a correction"),
    "T20": _of_account("a transfer between accounts"),
    "T21": _of_sale("other", "held"),
    "T2102": _of_sale("other", "the hold ended", "T2101"),
    "T2103": _of_sale("other", "held in reserve"),
    "T2104": _of_sale("other", "released from the reserve", "T2103"),
    "T2106": _of_sale("other", "the hold ended", "T2105"),
    "T2108": _of_sale("other", "the hold ended", "T2107"),
    "T2110": _of_sale("other", "the hold ended", "T2109"),
    "T2112": _of_sale("other", "the hold ended", "T2111"),
    "T22": _of_account("a transfer to or from a restricted balance"),
    "T23": _of_sale("other", "tax withheld"),
    "T30": _of_account("a wallet transaction"),
    "T50": _of_sale("other", "a delayed disbursement"),
    "T97": _of_account("an advance from PayPal, or its repayment"),
}


def meaning(code: str, gross: Decimal) -> Meaning:
    found = _MEANINGS.get(code) or _MEANINGS.get(code[:3]) or _of_account(f"event code {code}")
    if found.about == "new sale" and gross < 0:
        return _of_account("a payment that this account made")
    if found.note == "held" and gross > 0:  # some holds end under their own code
        return found._replace(note="the hold ended")
    return found
