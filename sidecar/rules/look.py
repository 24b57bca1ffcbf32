"""One look at one order: collects what the rules find, and applies the checks common to every action."""

from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from sidecar.rules import transitions
from sidecar.rules.cases import Problem
from sidecar.rules.cover import assess
from sidecar.rules.facts import VERBS, Action, ActionKind, Decision, Facts, Notice
from sidecar.rules.money import show
from sidecar.rules.order import ACTION_META, Order
from sidecar.rules.payment import Payment

MOST_REPAIRS = 2
_LONGEST_LOCK = 3600  # a lock further off than this is a wrong clock, not a checkout


class Look:
    def __init__(self, facts: Facts, order: Order) -> None:
        self.facts = facts
        self.order = order
        self.total = show(order.total, order.currency)
        self.cover = assess(order, facts)
        self.awaiting = any(
            (plugin_meta := facts.plugin_meta[p.gateway]).owns and p.ids & plugin_meta.ids for p in facts.payments
        )
        # Our own writes leave the plugin's meta too, so only meta seen before them counts.
        traces = ACTION_META not in order.meta and any(facts.plugin_meta[p.gateway].plugin for p in facts.payments)
        self.memory = replace(
            facts.memory,
            plugin=facts.memory.plugin or traces or any(p.claim.by_plugin for p in facts.payments),
            held=facts.memory.held if order.status == "on-hold" else "",
        )
        self.position = transitions.position(order, awaiting=self.awaiting, held_by_us=bool(self.memory.held))
        self.grace = facts.policy.grace if self.memory.plugin else 0
        self.summary = ""
        self.notices: list[Notice] = []
        self._action: Action | None = None
        self.problems: list[Problem] = []
        self._waits: list[tuple[float, str]] = []

    def remember(self, **changes: Any) -> None:
        self.memory = replace(self.memory, **changes)

    def wait(self, until: float, reason: str) -> bool:
        """Look again then, unless that time has come."""
        if until > self.facts.now:
            self._waits.append((until, reason))
        return until > self.facts.now

    def is_history(self, at: float) -> bool:
        return at < self.facts.policy.cut_off and not self.memory.asked

    def may_be_for_it(self, payment: Payment) -> bool:
        return payment.claim.key_hash in ("", self.order.key_hash)

    def chosen(self, kind: str, key: str, facts: str) -> bool:
        """A person made this case's choice, and its facts have not changed since."""
        known_facts, choice = self.facts.cases.get((kind, key), ("", ""))
        return bool(choice) and known_facts == facts

    def problem(
        self,
        kind: str,
        text: str,
        payment: Payment | None,
        *,
        at: float,
        after: float = 0,
        key: str = "",
        facts: str = "",
        amount: Decimal | None = None,
        currency: str = "",
        deadline: float | None = None,
    ) -> None:
        """Raise a case about what happened `at`, though not before the time `after`."""
        if (kind, key) not in self.facts.cases and self.wait(after, f"{text} Waiting to see if that lasts."):
            return
        if amount is None:
            amount = payment.net_amount if payment else self.order.total
        currency = currency or (payment or self.order).currency
        paid_by = payment.key if payment else ""
        self.problems.append(Problem(kind, key, text, facts, amount, currency, paid_by, deadline, self.is_history(at)))

    def propose(
        self,
        kind: ActionKind,
        key: str,
        reason: str,
        payment: Payment,
        *,
        at: float,
        amount: Decimal | None = None,
        urgent: bool = False,
        chosen: bool = False,
        has_case: bool = False,
        keeps_status: bool = False,
        **effects: Any,
    ) -> None:
        """Ask for a change to the order, caused by what happened `at`. It may wait, or become a case instead.

        A change that `has_case` comes with a case of its own, so it raises no second one when refused.
        """
        key, plugin_meta = f"{kind}:{key}", self.facts.plugin_meta[payment.gateway]
        amount = payment.amount if amount is None else amount
        times, would = self.facts.done.get(key, 0), VERBS[kind][0]

        def refuse(case: str, why: str) -> None:
            if not has_case:
                self.problem(case, f"{reason} {why}", payment, at=at, key=key, amount=amount)

        if times and kind in ("hold", "fail"):
            if kind == "fail" and self.position == "awaiting":
                refuse("needs_person", "The order is on hold again and keeps its stock. Cancel it, or ask for payment.")
            return  # whoever undid it knew of it
        if not (urgent or chosen) and self.wait(at + self.grace, f"{reason} The {payment.title} plugin goes first."):
            return
        locked = kind != "hold" and plugin_meta.locked_until < self.facts.now + _LONGEST_LOCK
        if locked and self.wait(plugin_meta.locked_until, f"{reason} The {payment.title} plugin has locked the order."):
            return
        refusal = "" if keeps_status else transitions.refusal(kind, self.order, self.position, chosen=chosen)
        if refusal := refusal or self._obstacle(kind, payment):
            refuse("needs_person", f"The sidecar did not {would}: {refusal}.")
        elif self.is_history(at) and not chosen and not self.chosen("history", key, ""):
            refuse("history", f"That was before the first start, so the sidecar did not {would}.")
        elif times >= MOST_REPAIRS and not chosen:
            refuse("keeps_reverting", f"The sidecar has had to {would} {times} times, and will not again.")
        else:
            if self.chosen("history", key, ""):
                # The case carries the choice, so it stays until the change has been made.
                refuse("history", f"A person asked the sidecar to {would}.")
            action = Action(kind, key, reason, payment.key, amount, payment.currency, self.order.status, **effects)
            self._action = self._action or action  # one at a time: the next look finds the next

    def _obstacle(self, kind: ActionKind, payment: Payment) -> str:
        if kind in ("pay", "release", "refund"):
            for other in self.facts.payments:
                if other.state == "authorised" and other.gateway != payment.gateway:
                    return f"that could make a plugin capture or void {other.label}"
        if self.order.paid and kind != "link":
            return ""
        plugin_meta = self.facts.plugin_meta[payment.gateway]
        return plugin_meta.obstacle or ("" if plugin_meta.owns else payment.obstacle)

    def decision(self) -> Decision:
        look_again, waiting = min(self._waits, default=(None, ""))
        found = self.problems[0].text if self.problems else ""
        reason = self._action.reason if self._action else found or self.summary or waiting
        return Decision(
            reason or "The order and the gateway agree.",
            self.memory,
            self._action,
            tuple(self.problems),
            tuple(self.notices),
            look_again,
        )
