"""Stripe's minor units, which are not ISO's: ISK, UGX, HUF and TWD are all in hundredths."""

from decimal import ROUND_DOWN, ROUND_HALF_UP, Decimal

_WHOLE = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"
_PLACES = dict.fromkeys(_WHOLE.split(), 0) | dict.fromkeys(("BHD", "JOD", "KWD", "OMR", "TND"), 3)


def major(minor: int, currency: str) -> Decimal:
    return Decimal(minor).scaleb(-_PLACES.get(currency.upper(), 2))


def charged(total: Decimal, currency: str) -> int:
    """The minor units that the plugin asks for an order's total."""
    places = _PLACES.get(currency.upper(), 2)
    minor = int(total.scaleb(places).to_integral_value(ROUND_HALF_UP if places == 2 else ROUND_DOWN))
    return minor - minor % 10 if places == 3 else minor
