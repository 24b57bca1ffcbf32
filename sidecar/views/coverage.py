"""What share of the shop's recent sales is checked, and how the rest was paid."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from msgspec import Struct

from sidecar import gateways
from sidecar.config import Config
from sidecar.context import DAY
from sidecar.ledger import sales, shop
from sidecar.ledger.database import Database
from sidecar.ops import addresses
from sidecar.rules import times
from sidecar.rules.money import plain
from sidecar.views import words

BY_HAND_SHOWN = 20
_GO_BACK = "woo-sidecar reconcile --since"
_UNNAMED = {"other": "Other, as staff entered it", "": "No payment method"}
# These name no gateway that could check them, so they are no gap in the set-up.
_OFFLINE = {"bacs": "Direct bank transfer", "cheque": "Cheque", "cod": "Cash on delivery"} | _UNNAMED


class Unchecked(Struct, frozen=True):
    """The sales of one payment method, or of all the methods of a gateway that could be added."""

    name: str
    methods: list[str]
    orders: int
    value: dict[str, str]  # by currency, the most used first
    command: str  # adds its gateway, or goes back to before that was added, or is ""
    offline: bool

    @property
    def advice(self) -> str:
        if self.command.startswith(_GO_BACK):
            return (
                f"They are from before you added it. Run `{self.command}` to have them checked. "
                "That also puts their orders right, so try it with `--dry-run` first."
            )
        if self.command:
            return f"Run `{self.command}` to have them checked."
        if self.methods[0] in _UNNAMED:
            return "Nothing says how they were paid."
        return "No gateway is involved." if self.offline else "The sidecar has no way to check them."

    @property
    def text(self) -> str:
        return f"{self.name}: {words.plural(self.orders, 'order')}, {words.sums(self.value)}. {self.advice}"


class ByHand(Struct, frozen=True):
    """An order that counts as paid, with no payment method and no payment."""

    order_id: int
    number: str
    at: datetime
    amount: str
    marked_by: str  # "" unless the plugin's journal shows that a person did it
    url: str  # in wp-admin

    @property
    def who(self) -> str:
        return f"Marked paid by {self.marked_by}." if self.marked_by else "No member of staff is on record for it."

    @property
    def text(self) -> str:
        return f"Order {self.number}, {self.amount}. {self.who}"


class Coverage(Struct, frozen=True):
    sales: int  # orders, in the last sales.DAYS days
    checked: int
    unchecked: list[Unchecked]  # the most orders first
    by_hand: list[ByHand]  # the newest BY_HAND_SHOWN

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.checked // self.sales if self.sales else 100

    @property
    def mostly_blind(self) -> bool:
        """More sales go through gateways that are not checked than through those that are."""
        return sum(group.orders for group in self.unchecked if not group.offline) > self.checked

    @property
    def sentence(self) -> str:
        period = f"the last {sales.DAYS} days"
        if not self.sales:
            return f"There were no sales in {period}."
        share = "Under 1%" if self.checked and not self.percent else f"{self.percent}%"
        orders = f"{words.number(self.checked)} of {words.plural(self.sales, 'order')}"
        return f"{share} of the sales of {period} are checked with a gateway: {orders}."

    @property
    def more_by_hand(self) -> int:
        return sum(group.orders for group in self.unchecked if group.methods == [""]) - len(self.by_hand)

    def lines(self) -> Iterator[str]:
        """As plain text, for the weekly summary and the terminal."""
        yield self.sentence
        if self.unchecked:
            yield "Not checked:"
            yield from (f"  {group.text}" for group in self.unchecked)
        if self.by_hand:
            yield "Marked paid with no payment method:"
            yield from (f"  {order.text}" for order in self.by_hand)
        if self.more_by_hand:
            yield f"  And {words.plural(self.more_by_hand, 'older order')}."


def coverage(config: Config, db: Database, now: float) -> Coverage:
    groups = sales.groups(db, config.gateways, now)
    ways: dict[tuple[str, str], list[sales.Group]] = defaultdict(list)
    for group in (group for group in groups if not group.checked):
        ways[group.gateway, "" if group.gateway else group.method].append(group)
    first_day = times.local(now - sales.DAYS * DAY, shop.zone(db)).date()
    commands = {"": ""} | dict.fromkeys(config.gateways, f"{_GO_BACK} {first_day}")
    unchecked = [
        _unchecked(its, commands.get(gateway, f"woo-sidecar init {gateway}")) for (gateway, _), its in ways.items()
    ]
    unchecked.sort(key=lambda way: (-way.orders, way.name))
    by_hand = [
        ByHand(
            sale.order_id,
            sale.number,
            sale.sold_at,
            words.money(sale.amount, sale.currency),
            sale.marked_by,
            addresses.in_wp_admin(config, db, sale.order_id),
        )
        for sale in sales.with_no_method(db, config.gateways, now, BY_HAND_SHOWN)
    ]
    checked = sum(group.orders for group in groups if group.checked)
    return Coverage(sum(group.orders for group in groups), checked, unchecked, by_hand)


def _unchecked(groups: Sequence[sales.Group], command: str) -> Unchecked:
    gateway, methods = groups[0].gateway, sorted({group.method for group in groups})
    orders, sums = Counter[str](), defaultdict[str, Decimal](Decimal)
    for group in groups:
        orders[group.currency] += group.orders
        sums[group.currency] += group.amount
    return Unchecked(
        name=gateways.setup(gateway).title if gateway else _OFFLINE.get(methods[0], methods[0]),
        methods=methods,
        orders=orders.total(),
        value={currency: plain(sums[currency], currency) for currency, _ in orders.most_common()},
        command=command,
        offline=methods[0] in _OFFLINE,
    )
