"""Writes numbers and amounts as the shop does, by its settings under WooCommerce > Settings > General."""

from decimal import Decimal

from msgspec import Struct, structs

_PATTERNS = {"left": "{unit}{number}", "right": "{number}{unit}", "left_space": "{unit}\u00a0{number}"}


class NumberFormat(Struct, frozen=True):
    decimal_separator: str = "."
    thousand_separator: str = ","
    currency: str = ""  # the shop's own. The rest is about that one only
    symbol: str = ""
    position: str = "right_space"  # WooCommerce's name for it
    decimals: int = 2

    def without_symbol(self) -> "NumberFormat":
        return structs.replace(self, symbol="")

    def number(self, number: Decimal | int) -> str:
        separators = {ord("."): self.decimal_separator, ord(","): self.thousand_separator}
        return f"{Decimal(number):,f}".translate(separators)

    def amount(self, amount: Decimal, currency: str) -> str:
        """It is never rounded. Any currency but the shop's goes by its code, since many share a symbol."""
        if currency == self.currency and (usual := Decimal(f"{amount:.{self.decimals}f}")) == amount:
            amount = usual
        if currency != self.currency or self.symbol in ("", currency):
            return f"{self.number(amount)} {currency}"
        pattern = _PATTERNS.get(self.position, "{number}\u00a0{unit}")
        return ("-" if amount < 0 else "") + pattern.format(unit=self.symbol, number=self.number(amount.copy_abs()))
