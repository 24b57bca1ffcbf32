"""Asks stock WooCommerce for the shop's language and its way of writing amounts."""

import html
import re

import msgspec
from msgspec import Struct

from sidecar.errors import RemoteError
from sidecar.language.numbers import NumberFormat
from sidecar.ledger.shop import Locale
from sidecar.store.transport import UNREADABLE, Transport

_SEPARATOR = re.compile(r"[^\w+-]?")


class _Environment(Struct):
    language: str


class _Settings(Struct):
    currency: str
    currency_symbol: str
    currency_position: str
    thousand_separator: str
    decimal_separator: str
    number_of_decimals: int


class _Status(Struct):
    environment: _Environment
    settings: _Settings


def ask(store: Transport) -> Locale:
    # Asked for its whole environment, WooCommerce would first make test requests to other sites.
    fields = ["environment.language", *(f"settings.{name}" for name in _Settings.__struct_fields__)]
    try:
        status = msgspec.convert(
            store.call("wc/v3/system_status", {"_fields": ",".join(fields)}), _Status, strict=False
        )
    except msgspec.ValidationError:
        raise RemoteError(UNREADABLE) from None
    return Locale(status.environment.language[:30], _numbers(status.settings))


def _numbers(settings: _Settings) -> NumberFormat | None:
    """None for settings with which an amount could be misread."""
    decimal, thousand = html.unescape(settings.decimal_separator), html.unescape(settings.thousand_separator)
    symbol = html.unescape(settings.currency_symbol).strip()
    if not (decimal.strip() and decimal != thousand and all(map(_SEPARATOR.fullmatch, (decimal, thousand)))):
        return None
    return NumberFormat(
        decimal,
        thousand,
        settings.currency.upper()[:10],
        "" if len(symbol) > 10 or re.search(r"[\d<]", symbol) else symbol,
        settings.currency_position[:20],
        min(max(settings.number_of_decimals, 0), 8),
    )
