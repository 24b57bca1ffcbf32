"""An order with its balance and its holds: all that the rules read."""

from decimal import Decimal
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from sidecar.rules import holds
from sidecar.rules.balance import Balance, balance
from sidecar.rules.combination import earned
from sidecar.rules.detachment import lost_payments
from sidecar.rules.facts import Facts, Hold, HoldState, Memory, Mismatch
from sidecar.rules.holds import SHORT, Cause
from sidecar.rules.money import ZERO, show, total
from sidecar.rules.order import ACTION_META, Order, PluginMeta, RefundRecord
from sidecar.rules.payment import Payment, Refund, State
from sidecar.rules.problem import Problem
from sidecar.wording import Text


class Position(StrEnum):
    """Where an order is, as the transition table sees it."""

    PENDING = "pending"
    FAILED = "failed"
    AWAITING = "awaiting"  # on hold with no paid date, for a payment whose id it holds
    ON_HOLD = "on-hold"  # with no paid date, for some other reason
    REOPENED = "unpaid with a paid date"
    CANCELLED = "cancelled"
    PROCESSING = "processing"
    COMPLETED = "completed"
    HELD = "held after payment"
    REFUNDED = "refunded"
    CUSTOM = "custom with a paid date"
    ELSEWHERE = "elsewhere"  # a draft, the trash, or a custom status with no paid date


UNPAID = (Position.PENDING, Position.FAILED, Position.AWAITING)


class Purchase(Struct, frozen=True):
    facts: Facts
    order: Order
    position: Position
    balance: Balance
    memory: Memory
    causes: tuple[Cause, ...] = ()
    holds: tuple[Hold, ...] = ()

    @property
    def total(self) -> Text:
        return show(self.order.total, self.order.currency)

    @property
    def whole(self) -> Order:
        """The order, with the total and the refund records that its balance is of."""
        return _whole(self.order, self.facts)

    @property
    def partners(self) -> list[Order]:
        """The orders with which a person has combined it."""
        combination = self.facts.combination
        return [part.order for part in combination.others(self.order)] if combination else []

    @property
    def shares_its_money(self) -> bool:
        """With a partner, or with one that has been deleted."""
        return bool(self.facts.combination and not self.facts.combination.is_one_order)

    @property
    def credit(self) -> Decimal:
        """What was paid first, and then taken off its total."""
        return self.facts.combination.credit if self.facts.combination else ZERO

    @property
    def reports_the_difference(self) -> bool:
        return not self.facts.combination or self.facts.combination.lead.id == self.order.id

    def answers_for(self, payment_key: str) -> bool:
        """Whether this order sees to the payment's records and cases, or another that shares the money does."""
        if combination := self.facts.combination:
            return combination.answers_for(self.order, payment_key)
        return payment_key not in self.facts.shared

    @property
    def grace(self) -> float:
        """The head start of a gateway's plugin."""
        return self.facts.policy.grace if self.memory.plugin else 0

    def meta(self, payment: Payment) -> PluginMeta:
        return self.facts.plugin_meta[payment.gateway]

    def obstacle(self, payment: Payment) -> str:
        """Why a plain write would leave the order impossible to refund from the store, or ""."""
        meta = self.meta(payment)
        if payment.key in self.facts.shared:
            return ""  # it is refunded from its own order
        return meta.obstacle or ("" if meta.owns else payment.obstacle)

    @property
    def verified(self) -> bool:
        """The store counts it as paid, and the money bore that out."""
        return self.order.paid and self.balance.covered

    @property
    def lost_payments(self) -> tuple[str, ...]:
        return lost_payments(self.facts, self.balance)

    @property
    def differs(self) -> bool:
        """The store counts it as paid, and the money that the gateways hold for it is not what it counts on."""
        lines = self.balance.lines
        return self.order.paid and bool(self.balance.kept) and any(line.difference for line in lines)

    @property
    def waits_for_money(self) -> bool:
        balance = self.balance
        return not self.order.paid and bool(balance.promised) and (not balance.net or balance.rest_is_coming)

    @property
    def paid_in_full(self) -> bool:
        """Of an order that the store does not count as paid yet."""
        balance = self.balance
        return balance.net > 0 and (balance.settled or (balance.exact and balance.untouched))

    @property
    def is_deposit(self) -> bool:
        """Only a part is due so far: the order has a deposit plugin's status, or a child order waits for the rest."""
        order, family = self.order, self.facts.family
        children = family.instalments if family and family.parent.order.id == order.id else ()
        paid = total(payment.amount for payment in self.balance.kept)
        return (order.awaits_the_rest or any(not child.captured for child in children)) and paid < order.total

    @property
    def payer(self) -> Order | None:
        """The parent whose money is this order's too."""
        return self.facts.family.payer_of(self.order) if self.facts.family else None

    @property
    def own_kept(self) -> list[Payment]:
        return [payment for payment in self.balance.kept if self.answers_for(payment.key)]

    @property
    def missing(self) -> Decimal:
        balance = self.balance
        # The buyer still owes a debit that came back.
        given_back = (o.part for o in balance.refunds.unbooked if not (o.payment.is_debit and o.part.state == "lost"))
        unbooked = any(part.id not in self.memory.absorbed for part in given_back)
        expects_money = (self.order.paid or self.short) and self.reports_the_difference
        expects_money = expects_money and not (balance.promised or unbooked)
        return max(ZERO, -balance.line.difference) if expects_money and not self.is_deposit else ZERO

    @property
    def spare(self) -> Decimal:
        balance = self.balance
        if not self.reports_the_difference or balance.other_currency or balance.refunds.unexplained:
            return ZERO
        return max(ZERO, balance.line.difference)

    @property
    def wrong_amount(self) -> bool:
        """There is money, it does not make the total, and nobody has accepted that."""
        order, balance = self.order, self.balance
        if not balance.net or balance.rest_is_coming:
            return False
        if order.paid:
            return not (balance.covered or self.is_deposit)
        return self.position in UNPAID and not (self.paid_in_full or balance.disputed or self.is_deposit)

    @property
    def mismatch(self) -> Mismatch:
        """How the money missed the total when the order was completed, or "" if that cannot be told."""
        order, balance = self.order, self.balance
        if not self.wrong_amount or self.unconfirmed_rest:
            return ""
        if not order.paid or balance.other_currency or self.shares_its_money:
            return "short" if balance.difference < 0 else "over"
        total_then = order.paid_total if order.changed_since_paid else order.total
        if total_then is None:
            held_as_short = any(hold.key == SHORT and hold.placed_by == "sidecar" for hold in self.facts.holds)
            return "short" if held_as_short else ""
        return "short" if total(payment.amount for payment in balance.kept) < total_then else "over"

    @property
    def short(self) -> bool:
        """Even with any surplus payment."""
        return self.wrong_amount and max(self.balance.difference, self.balance.line.difference) < 0

    @property
    def unconfirmed_rest(self) -> list[Payment]:
        """Unlinked payments that would make up for what it is short of."""
        others = [payment for payment in self.unlinked_money if payment.currency == self.order.currency]
        return others if self.short and total(p.net_amount for p in others) >= -self.balance.difference else []

    def hold(self, key: str) -> Hold | None:
        return next((hold for hold in self.holds if hold.key == key), None)

    @property
    def active_holds(self) -> list[Hold]:
        return [hold for hold in self.holds if hold.state is HoldState.ACTIVE]

    @property
    def held_for_nothing(self) -> bool:
        """It is on hold over something that has ended."""
        return self.verified and self.position is Position.HELD and self.balance.stands and bool(self.active_holds)

    @property
    def releases_itself(self) -> bool:
        """The sidecar held it over a dispute or a review that cost the shop nothing, and nobody has held it since."""
        ours = [hold for hold in self.active_holds if hold.cause != "under_way" or hold.placed_by == "sidecar"]
        contested = all(hold.return_to and hold.cause in ("dispute", "review") for hold in ours)
        untouched = any(holds.is_untouched(hold, self.order) for hold in ours)
        return self.held_for_nothing and contested and untouched and not self.balance.line.lost

    @property
    def ships(self) -> bool:
        """Verified money stands behind it, or a manager has lifted each hold over a doubt."""
        order = self.order
        doubts = (self.hold(c.key) for c in self.causes if c.stands and c.kind in ("dispute", "review"))
        # Records can exceed a total that was edited down. With no refund behind them, they say that it is off.
        called_off = order.refunded >= order.total and bool(self.balance.refunds.unexplained or self.memory.repaid)
        goes_ahead = order.status not in ("on-hold", "refunded") and not called_off
        lifted = all(hold and hold.state is HoldState.LIFTED for hold in doubts)
        if not self._has_a_parcel or self.facts.may_be_duplicate or self.lost_payments:
            return False
        return self.verified and goes_ahead and self.balance.net > 0 and lifted

    @property
    def _has_a_parcel(self) -> bool:
        family, combination = self.facts.family, self.facts.combination
        if family and family.is_instalment(self.order):
            return False  # its parent ships the whole purchase
        return not combination or combination.part_of(self.order).ships

    @property
    def failed_payments(self) -> list[Payment]:
        """Those whose failure is the order's: nothing else pays for it, and it has not moved on to another try."""
        order, failed = self.order, []
        if order.paid or self.balance.kept or self.balance.promised or self.unlinked_money:
            return []
        for payment in self.facts.payments:
            meta = self.meta(payment)
            untouched = not meta.lookups and not self.memory.plugin and (meta.owns or not order.method)
            if payment.state is State.FAILED and (untouched or (meta.owns and payment.ids & set(meta.lookups))):
                failed.append(payment)
        return failed

    @property
    def unlinked_money(self) -> list[Payment]:
        """Payments that may be for this order, as on a shop that has moved, but are not linked to it."""
        return [
            p
            for p in self.facts.unlinked
            if (p.at_stake or p.promised) and p.claim.key_hash in ("", self.order.key_hash)
        ]

    @property
    def unchecked_gateway(self) -> str:
        """The gateway that the store says paid this order, where no money is known to bear that out."""
        order, explained = self.order, self.balance.kept or self.balance.promised or self.unlinked_money
        if not order.paid or order.total <= 0 or order.status == "refunded" or explained or self.payer:
            return ""
        return next((name for name, meta in self.facts.plugin_meta.items() if meta.owns), "")

    def can_rule_out_money(self, gateway: str) -> bool:
        """With no id on the order, only a full list of the period's payments shows that none is for it."""
        order, facts = self.order, self.facts
        since, until = facts.policy.listed.get(gateway, (0, 0))
        listed = since <= order.created_at and (order.paid_at or order.modified_at) <= until
        return bool(facts.plugin_meta[gateway].lookups or facts.payments or listed)

    @property
    def missing_records(self) -> list[tuple[Payment, Refund, Decimal]]:
        """The refunds that have no record, each with the amount that its record should have."""
        order, balance, missing = self.whole, self.balance, []
        needs_none = balance.settled and not balance.refunds.repaid
        if not order.paid or balance.other_currency or needs_none or balance.refunds.unexplained:
            return []
        # Giving back what was paid beyond the total leaves the order's own sum as it is.
        excess = max(ZERO, total(payment.amount for payment in balance.kept) - balance.line.due)
        for payment in self.own_kept:
            for refund in (refund for refund in payment.refunds if refund.state == "succeeded"):
                if unbooked := balance.refunds.is_unbooked(refund.id):
                    amount = ZERO if refund.id in self.memory.absorbed else max(ZERO, refund.amount - excess)
                else:
                    amount = order.recorded_for(refund.id) or refund.amount
                excess = max(ZERO, excess - (refund.amount - amount))
                if unbooked and amount:
                    whole = amount == balance.line.due - balance.line.recorded  # the gateway may have rounded up
                    missing.append((payment, refund, order.total - order.refunded if whole else amount))
        return missing

    @property
    def still_repaid(self) -> tuple[str, ...]:
        """What a person said of the refund records holds only while those are there."""
        said, payments = self.memory.repaid, self.facts.payments
        known = {str(record.id) for record in self.records} | {part.id for p in payments for part in p.parts}
        failed = {refund.id for payment in payments for refund in payment.refunds if refund.state == "failed"}
        return said if known.issuperset(said) else tuple(item for item in said if item in failed)

    @property
    def misnamed(self) -> list[Payment]:
        """The surplus payments whose refund a plugin would take for this order's."""
        if not (self.balance.kept and self.order.paid) or self.facts.shared:
            return []
        kept = self.meta(self.balance.kept[0])
        named = {self.order.transaction_id, *kept.lookups}
        return [p for p in self.balance.surplus if named & p.ids or (self.meta(p).owns and not kept.owns)]

    @property
    def records(self) -> tuple[RefundRecord, ...]:
        """Its refund records, with those of the children that share its money."""
        return (*self.whole.refunds, *(self.facts.family.records_for(self.order) if self.facts.family else ()))

    def had_record(self, refund: Refund) -> bool:
        """Whether a record of it has been deleted. WooCommerce makes one whenever an order becomes refunded."""
        present = {None, *(record.id for record in self.records)}
        ours = bool(self.facts.done.get(f"refund:{refund.id}"))
        return ours or self.memory.recorded.get(refund.id) not in present or self.position is Position.REFUNDED

    def is_history(self, at: float) -> bool:
        return at < self.facts.cut_off and self.memory.asked_at is None

    def choice_on(self, problem: Problem) -> str:
        """What a person chose on this problem's case, if its facts have not changed since."""
        fingerprint, choice = self.facts.cases.get((problem.kind, problem.key), ("", ""))
        return choice if fingerprint == problem.fingerprint else ""


def assess(order: Order, facts: Facts) -> Purchase:
    memory = facts.memory
    if memory.undated and order.status in ("on-hold", "pending", "failed") and order.paid_at is None:
        order = replace(order, paid_at=order.modified_at)  # it was set aside after payment, and is not awaiting it
    # Our own writes leave the plugin's meta too, so only meta seen before them counts.
    traces = ACTION_META not in order.meta and any(facts.plugin_meta[p.gateway].plugin for p in facts.payments)
    memory = replace(memory, plugin=memory.plugin or traces or any(p.claim.by_plugin for p in facts.payments))
    purchase = Purchase(facts, order, _position(order, facts), balance(_whole(order, facts), facts), memory)
    if purchase.wrong_amount and (accepted := _accepted_by_our_write(purchase)):
        facts = replace(facts, memory=replace(memory, verified=accepted))
        purchase = replace(purchase, facts=facts, balance=balance(purchase.whole, facts), memory=facts.memory)
    causes = tuple(holds.causes(order, purchase.balance, short=purchase.short and not purchase.unconfirmed_rest))
    advanced = holds.advance(order, purchase.balance, causes, facts)
    return replace(purchase, causes=causes, holds=advanced, memory=_remember(purchase))


def _whole(order: Order, facts: Facts) -> Order:
    return facts.combination.as_one(order) if facts.combination else order


def _accepted_by_our_write(purchase: Purchase) -> tuple[str, ...]:
    """The payments on which the journal shows that the sidecar let the order go ahead."""
    actions = {change.action for change in purchase.order.changes if change.goes_ahead}
    went_ahead = (key for key in purchase.balance.keys if f"pay:{key}" in actions or f"release:{SHORT}" in actions)
    return tuple(went_ahead) if purchase.order.paid else ()


def _position(order: Order, facts: Facts) -> Position:
    if order.status == "on-hold":
        metas = ((p, facts.plugin_meta[p.gateway]) for p in facts.payments)
        awaiting = any(meta.owns and p.ids & meta.ids for p, meta in metas)
        # An order is never given the id of a partner's payment, so only our own hold shows that it waits for one.
        ours = (h for h in facts.holds if h.placed_by == "sidecar" and h.state is HoldState.ACTIVE)
        awaiting = awaiting or bool(facts.combination and any(hold.payment in facts.shared for hold in ours))
        # A plugin that hears of a payment may hold the order for it without giving it a method or an id.
        held_by_a_plugin = not order.method and any(change.by == "gateway" for change in order.changes[-1:])
        awaiting = awaiting or bool(held_by_a_plugin and facts.payments)
        return Position.HELD if order.paid else Position.AWAITING if awaiting else Position.ON_HOLD
    if order.status in ("pending", "failed") and order.paid_at is not None:
        return Position.REOPENED
    if order.custom:
        return Position.CUSTOM if order.paid else Position.ELSEWHERE
    return next((position for position in Position if position == order.status), Position.ELSEWHERE)


def _remember(purchase: Purchase) -> Memory:
    order, balance, memory, family = purchase.order, purchase.balance, purchase.memory, purchase.facts.family
    paired, combination = balance.refunds.paired, purchase.facts.combination
    made = (refund.id for payment in balance.kept for refund in payment.refunds if refund.state == "succeeded")
    seen_paid = order.paid and bool(balance.kept) and order.status not in ("on-hold", "refunded")
    return replace(
        memory,
        verified=(*balance.keys, *purchase.lost_payments) if purchase.verified else memory.verified,
        paid_for=_paid_for(purchase),
        undated=order.paid_at is None if seen_paid else memory.undated,
        absorbed=tuple(dict.fromkeys((*memory.absorbed, *_needing_no_record(purchase)))),
        role=(family.role_of(order) if family else "") or memory.role,
        earned=earned(order) if combination else memory.earned,
        no_parcel=not combination.part_of(order).ships if combination else memory.no_parcel,
        recorded=memory.recorded | {refund_id: paired[refund_id] for refund_id in made if refund_id in paired},
    )


def _paid_for(purchase: Purchase) -> Decimal | None:
    balance, memory = purchase.balance, purchase.memory
    if not purchase.verified:
        return memory.paid_for
    if not (memory.verified or balance.settled or balance.other_currency):
        return total(payment.amount for payment in balance.kept)  # they were right before an edit
    is_known = memory.paid_for is not None and set(balance.keys) <= set(memory.verified)
    return memory.paid_for if is_known and not balance.settled else purchase.whole.total


def _needing_no_record(purchase: Purchase) -> list[str]:
    """The refunds that only gave back what was paid beyond the total."""
    balance = purchase.balance
    if not purchase.verified or balance.other_currency or balance.refunds.unexplained:
        return []
    to_record = {refund.id for _, refund, _ in purchase.missing_records}
    made = (o.part for o in balance.refunds.unbooked if o.part.state == "succeeded" and o.payment in purchase.own_kept)
    return [refund.id for refund in made if refund.id not in to_record]
