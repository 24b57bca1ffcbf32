"""What share of the shop's recent sales is checked, and how the rest was paid."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

from msgspec import Struct

from sidecar import gateways, wording
from sidecar.config import Config
from sidecar.ledger import sales, shop
from sidecar.ledger.database import Database
from sidecar.ops import addresses
from sidecar.rules import times
from sidecar.rules.money import plain
from sidecar.views import words
from sidecar.wording import Text, counted, joined, say, sentences

BY_HAND_SHOWN = 20
_GO_BACK = "woo-sidecar reconcile --since"
_UNNAMED = {"other": say("Other, as staff entered it"), "": say("No payment method")}
# These name no gateway that could check them, so they are no gap in the set-up.
_OFFLINE = {"bacs": say("Direct bank transfer"), "cheque": say("Cheque"), "cod": say("Cash on delivery")} | _UNNAMED


class Unchecked(Struct, frozen=True):
    """The sales of one payment method, or of all the methods of a gateway that could be added."""

    name: str
    methods: list[str]
    orders: int
    value: dict[str, str]  # by currency, the most used first
    command: str  # adds its gateway, or goes back to before that was added, or is ""
    offline: bool

    @property
    def advice(self) -> Text:
        run = say("Run `{command}` to have them checked.", command=self.command)
        if self.command.startswith(_GO_BACK):
            careful = say("That also puts their orders right, so try it with `--dry-run` first.")
            return sentences(say("They are from before you added it."), run, careful)
        if self.command:
            return run
        if self.methods[0] in _UNNAMED:
            return counted("Nothing says how it was paid.", "Nothing says how they were paid.", self.orders)
        return say("No gateway is involved.") if self.offline else say("The sidecar has no way to check them.")

    @property
    def may_be_a_gateways(self) -> bool:
        return not self.offline or self.methods[0] in _UNNAMED

    @property
    def text(self) -> Text:
        figures = counted(
            "{method}: {count} order, {amount}.",
            "{method}: {count} orders, {amount}.",
            self.orders,
            method=self.name,
            amount=words.sums(self.value),
        )
        return sentences(figures, self.advice)


class ByHand(Struct, frozen=True):
    """An order that counts as paid, with no payment method and no payment."""

    order_id: int
    number: str
    at: datetime
    amount: str
    marked_by: str  # "" unless the plugin's journal shows that a person did it
    url: str  # in wp-admin

    @property
    def who(self) -> Text:
        if self.marked_by:
            return say("Marked paid by {person}.", person=self.marked_by)
        return say("No member of staff is on record for it.")

    @property
    def text(self) -> Text:
        return sentences(say("Order {number}, {amount}.", number=self.number, amount=self.amount), self.who)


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
        """Nothing is checked, or more sales may have gone through a gateway unchecked than were checked."""
        unseen = sum(group.orders for group in self.unchecked if group.may_be_a_gateways)
        return unseen > self.checked or bool(self.sales and not self.checked)

    @property
    def sentence(self) -> Text:
        if not self.sales:
            return say("There were no sales in the last {days} days.", days=sales.DAYS)
        share = wording.percent(self.percent)
        if self.checked and not self.percent:
            share = say("Under {percentage}", percentage=wording.percent(1))
        return counted(
            "{share} of the sales of the last {days} days are checked with a gateway: {checked} of {count} order.",
            "{share} of the sales of the last {days} days are checked with a gateway: {checked} of {count} orders.",
            self.sales,
            share=share,
            days=sales.DAYS,
            checked=wording.number(self.checked),
        )

    @property
    def more_by_hand(self) -> int:
        return sum(group.orders for group in self.unchecked if group.methods == [""]) - len(self.by_hand)

    @property
    def older_by_hand(self) -> Text:
        return counted("And {count} older order.", "And {count} older orders.", self.more_by_hand)

    def lines(self) -> Iterator[Text]:
        """As plain text, for the weekly summary and the terminal."""
        yield self.sentence
        if self.unchecked:
            yield say("Not checked:")
            yield from (_indented(group.text) for group in self.unchecked)
        if self.by_hand:
            yield say("Marked paid with no payment method:")
            yield from (_indented(order.text) for order in self.by_hand)
        if self.more_by_hand:
            yield _indented(self.older_by_hand)


def _indented(text: Text) -> Text:
    return joined("", ("  ", text))


def coverage(config: Config, db: Database, now: float) -> Coverage:
    groups = sales.groups(db, config.gateways, now)
    ways: dict[tuple[str, str], list[sales.Group]] = defaultdict(list)
    for group in (group for group in groups if not group.checked):
        ways[group.gateway, "" if group.gateway else group.method].append(group)
    first_day = times.local(now - timedelta(sales.DAYS).total_seconds(), shop.zone(db)).date()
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
