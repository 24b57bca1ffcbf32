"""Which of an order's lines a refund record gives back, and so which tax it reverses.

WooCommerce reverses tax only through a record's lines. A gateway's refund is a bare amount, so its lines are
worked out here where there is just one answer, and left to a person where there are several.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from decimal import ROUND_HALF_UP, Decimal
from itertools import accumulate, pairwise

from msgspec import Struct

from sidecar.rules.money import ZERO, shows_as, total
from sidecar.rules.order import Order
from sidecar.wording import NOTHING, Text, say, sentences


class Line(Struct, frozen=True):
    """An item, a shipping charge or a fee, or what a refund record gives back of one."""

    id: int  # of the order's line
    net: Decimal
    taxes: Mapping[int, Decimal] = {}  # by the id of the rate
    quantity: Decimal = ZERO  # only items have one

    @property
    def gross(self) -> Decimal:
        return self.net + total(self.taxes.values())

    @property
    def rates(self) -> frozenset[int]:
        return frozenset(rate for rate, tax in self.taxes.items() if tax)

    def less(self, refunded: Iterable["Line"]) -> "Line":
        own = [line for line in refunded if line.id == self.id]
        return Line(
            self.id,
            self.net - total(line.net for line in own),
            {rate: tax - total(line.taxes.get(rate, ZERO) for line in own) for rate, tax in self.taxes.items()},
            self.quantity - total(line.quantity for line in own),
        )


class Reversal(Struct, frozen=True):
    lines: tuple[Line, ...] = ()
    left_to_do: Text = NOTHING  # for the order's note, where the tax could not be worked out


def _left_to_do(why: Text) -> Reversal:
    how = say(
        "To reverse it, delete this refund in wp-admin and enter it again with the amount of each line. "
        'Use "Refund manually", since the buyer has the money.'
    )
    return Reversal((), sentences(say("The tax on this refund is left to do."), why, how))


UNREADABLE = _left_to_do(say("The store did not show the order's lines."))
_DOES_NOT_ADD_UP = _left_to_do(say("The order's lines do not add up to its total."))
_SEVERAL_RATES = _left_to_do(say("The order has several tax rates, and the gateway does not say what was refunded."))
_DOWNLOADS = _left_to_do(say("Refunding part of an item would have ended the buyer's downloads of it."))


def is_all_that_is_left(order: Order, amount: Decimal) -> bool:
    return shows_as(amount, order.total - order.refunded)


def reversal(
    order: Order, amount: Decimal, sold: Sequence[Line], refunded: Sequence[Line], downloads: Collection[int] = ()
) -> Reversal:
    """`refunded` are the lines of the earlier records. `downloads` are the ids of the items that can be downloaded."""
    unit = Decimal(1).scaleb(int(order.total.as_tuple().exponent))  # the shop's smallest amount
    left = [line.less(refunded) for line in sold]
    if not any(_rounded(tax, unit) for line in left for tax in line.taxes.values()):
        return Reversal()
    # A gift card, say, pays for a part of the lines, and a refund of the rest gives back only some of the goods.
    if abs(total(line.gross for line in sold) - order.total) > unit * sum(1 + len(line.taxes) for line in sold):
        return _DOES_NOT_ADD_UP
    if is_all_that_is_left(order, amount):
        # This includes what earlier records with no lines left standing. Free items need their quantity too,
        # or WooCommerce takes the refund for a partial one.
        return Reversal(tuple(line for line in left if line.net or line.rates or line.quantity))
    return _share(amount, sold, [line for line in left if _rounded(line.gross, unit)], downloads, unit)


def _share(
    amount: Decimal, sold: Sequence[Line], left: Sequence[Line], downloads: Collection[int], unit: Decimal
) -> Reversal:
    """Where every line that is left has the same rates, the tax is the same whatever was refunded."""
    whole = [line for line in sold if any(line.id == other.id for other in left)]
    if len({line.rates for line in whole}) != 1:
        return _SEVERAL_RATES
    # WooCommerce withdraws an item's downloads for any refund of its line, however small.
    takers = [line for line in left if line.net > 0 and line.id not in downloads]
    gross = total(line.gross for line in whole)
    if gross <= 0 or total(line.gross for line in takers) < amount:
        return _DOWNLOADS if downloads else _DOES_NOT_ADD_UP
    taxes = {}
    for rate in sorted(whole[0].rates):
        share = amount * total(line.taxes[rate] for line in whole) / gross
        taxes[rate] = _rounded(max(ZERO, min(share, total(line.taxes[rate] for line in left))), unit)
    return _spread(amount, taxes, takers, unit)


def _spread(amount: Decimal, taxes: dict[int, Decimal], takers: Sequence[Line], unit: Decimal) -> Reversal:
    """Over these lines, in proportion to what is left of each."""
    weights = [line.net for line in takers]
    nets = _split(amount - total(taxes.values()), weights, unit)
    by_rate = {rate: list(_split(tax, weights, unit)) for rate, tax in taxes.items()}
    lines = (
        Line(line.id, net, {rate: parts[place] for rate, parts in by_rate.items()})
        for place, (line, net) in enumerate(zip(takers, nets, strict=True))
    )
    return Reversal(tuple(line for line in lines if line.gross))


def _split(amount: Decimal, weights: Sequence[Decimal], unit: Decimal) -> Iterator[Decimal]:
    """Parts that add up to the amount. Each running sum is rounded, so the errors do not pile up."""
    sums = [_rounded(amount * weight / total(weights), unit) for weight in accumulate(weights[:-1])]
    return (after - before for before, after in pairwise((ZERO, *sums, amount)))


def _rounded(amount: Decimal, unit: Decimal) -> Decimal:
    return amount.quantize(unit, ROUND_HALF_UP)
