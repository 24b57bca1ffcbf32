"""Amounts are Decimals in major units, and never floats."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from sidecar.wording import Text, listing, say, value

ZERO = Decimal(0)

# For display only (ISO 4217). Each gateway has its own idea of minor units.
_PLACES = dict.fromkeys("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split(), 0)  # noqa: SIM905
_PLACES |= dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3)


def total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, ZERO)


def plain(amount: Decimal, currency: str) -> str:
    """The amount with its currency's usual decimals, or more where rounding would change it."""
    usual = f"{amount:.{_PLACES.get(currency, 2)}f}"
    return usual if Decimal(usual) == amount else f"{amount.normalize():f}"


def show(amount: Decimal, currency: str) -> Text:
    number = plain(amount, currency)
    return value(f"{number} {currency}", "money", number, currency)


def show_sum(amounts: Iterable[tuple[Decimal, str]]) -> Text:
    """Sums per currency: "20.00 EUR and 5.00 USD"."""
    sums: dict[str, Decimal] = {}
    for amount, currency in amounts:
        sums[currency] = sums.get(currency, ZERO) + amount
    return listing(show(amount, currency) for currency, amount in sums.items()) or say("nothing")


def shows_as(amount: Decimal, shown: Decimal) -> bool:
    """Whether a store, which rounds to its own number of decimals, would show the amount so."""
    return amount.quantize(shown, ROUND_HALF_UP) == shown
