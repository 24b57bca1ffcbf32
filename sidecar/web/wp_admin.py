"""Keeps the plugin's wp-admin screens up to date, and takes the choices that staff make there.

The sidecar does all the asking, so it need not be reachable. Verdicts ride on a regular beat and cause no request of
their own. A failure here stops nothing else: the screens notice the silence, and say so.
"""

import math

import structlog

from sidecar.context import DAY, STORE, Context
from sidecar.engine import commands
from sidecar.engine.core import Engine
from sidecar.errors import RemoteError
from sidecar.ledger import orders, outages, panels, reports, state
from sidecar.ledger.database import Database, portions
from sidecar.store import screens
from sidecar.store.screens import MOST_ORDERS, Answer, Choice, Message, Update
from sidecar.views import cases, panel, search

log = structlog.get_logger()
# Seconds between exchanges: as a rule, while a case is open, and while someone waits for an outcome.
QUIET, ATTENTIVE, BRISK = 60, 15, 3
GOOD_FOR = 300  # how long the screens believe a sidecar that has fallen silent
_BRISK_FOR = 15
_INTERRUPTED = "The sidecar was interrupted while it recorded this. If the case does not show it, choose again."


class Screens:
    def __init__(self, ctx: Context, good_for: float = GOOD_FOR) -> None:
        self._ctx, self._good_for = ctx, int(good_for)
        self._last_at = self._chosen_at = -math.inf
        self._gap: float = QUIET  # 0 while a backlog is being sent
        self._serial = 0
        self._answers: list[Answer] = []
        self._trouble = ""

    def next_due(self) -> float | None:
        ctx = self._ctx
        db = ctx.ledger.read()
        if not ctx.store.has_screens or STORE in outages.current(db) or state.get(db, "cut_off") is None:
            return None
        return self._last_at + self._gap if self._last_at <= ctx.now() else ctx.now()  # the clock can be set back

    def step(self) -> bool:
        """Make one exchange if it is due, and say whether it was."""
        ctx, due = self._ctx, self.next_due()
        if due is None or due > ctx.now():
            return False
        goes_on, self._last_at, self._gap = not self._gap, ctx.now(), QUIET
        try:
            self._gap = 0 if self._exchange(goes_on=goes_on) else min(self._beat(), ctx.config.reconcile.every_seconds)
        except RemoteError as error:
            if str(error) != self._trouble:
                log.warning("wp_admin_not_updated", cause=str(error))
            self._trouble = str(error)
        else:
            self._trouble = ""
        return True

    def catch_up(self) -> None:
        """Send all that there is, due or not."""
        self._last_at = -math.inf
        while self.step() and not self._gap:
            pass

    @property
    def has_answers(self) -> bool:
        return bool(self._answers)

    def _beat(self) -> float:
        if self._answers or 0 <= self._ctx.now() - self._chosen_at < _BRISK_FOR:
            return BRISK
        return ATTENTIVE if reports.CASES.page(self._ctx.ledger.read(), "open", size=1).rows else QUIET

    def _exchange(self, *, goes_on: bool) -> bool:
        """Says whether another should follow at once."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        if state.get(db, "screens_serial") is None:
            self._start_over()
        for portion in portions([] if goes_on else panels.waiting(db), MOST_ORDERS):
            with ctx.ledger.write() as writer:
                for order_ref in portion:
                    panels.touch(writer, order_ref)
        waiting = panels.unpublished(db, MOST_ORDERS + 1)
        rows, more = waiting[:MOST_ORDERS], len(waiting) > MOST_ORDERS
        after = int(state.get(db, "screens_serial", 0))
        self._serial = max(self._serial, after) + 1
        message = Message(
            str(int(state.get(db, "cut_off", 0))),
            any(gateway.live for gateway in ctx.gateways.values()),
            self._serial,
            after,
            0 if more else self._good_for,
            panel.doubt(ctx, db),
            panel.notices(ctx, db),
            [self._update(db, row.order_ref) for row in rows],
            self._answers,
        )
        reply = screens.exchange(ctx.store, message)
        if reply.result == "taken":
            raise RemoteError("Another sidecar keeps this shop's wp-admin screens.")
        if reply.result == "out_of_step":
            self._serial = max(self._serial, reply.serial)
            self._start_over()
            return bool(after)
        with ctx.ledger.write() as writer:
            panels.published(writer, rows)
            state.put(writer, "screens_serial", self._serial)
        self._answers = [self._answer(choice) for choice in reply.choices]
        return more

    def _start_over(self) -> None:
        """The screens are new, or they or this database have been restored."""
        ctx = self._ctx
        panels.start_over(ctx.ledger, ctx.now() - ctx.config.keep_days * DAY, ctx.now())
        with ctx.ledger.write() as db:
            state.put(db, "screens_serial", 0)
        ctx.wakeup.notify()

    def _update(self, db: Database, order_ref: int) -> Update:
        entry = orders.get(db, order_ref)
        return Update(entry.id, entry.key_hash, None if entry.gone else panel.of_order(self._ctx, db, order_ref))

    def _answer(self, choice: Choice) -> Answer:
        """A choice is acted on at most once, however often the store repeats it."""
        ctx = self._ctx
        if known := panels.answer_to(ctx.ledger.read(), choice.token):
            return Answer(choice.token, *known)
        with ctx.ledger.write() as db:
            panels.save_answer(db, choice.token, ctx.now(), _INTERRUPTED, taken=False)
        try:
            taken, text = True, self._act(choice)
        except commands.NotPossible as refusal:
            taken, text = False, f"{refusal} Nothing was done."
        with ctx.ledger.write() as db:
            panels.save_answer(db, choice.token, ctx.now(), text, taken=taken)
        self._chosen_at = ctx.now()
        log.info("wp_admin_choice", order=choice.order_id, case=choice.case_id, taken=taken)
        return Answer(choice.token, taken, text)

    def _act(self, choice: Choice) -> str:
        """Says what becomes of it."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        if choice.age > 2 * self._good_for:
            raise commands.NotPossible("It reached the sidecar too late. Choose again if it still applies.")
        receipt = cases.receipt(choice.choice, paused=bool(state.get(db, "paused")))
        if (choice.case_id, choice.choice) == (0, "recheck"):
            commands.recheck(ctx, choice.order_id)
            return self._why_no_verdict(choice.order_id) or receipt
        case = reports.case(db, choice.case_id)
        entry = orders.get(db, case.order_ref) if case and case.order_ref else None
        if not (case and entry and (entry.id, entry.key_hash) == (choice.order_id, choice.key_hash)):
            raise commands.NotPossible(f"This order has no case {choice.case_id}.")
        if case.state != "closed" and choice.seal != panel.seal(case, panels.get(db, entry.ref).fingerprint):
            raise commands.NotPossible("The order or its case has changed since you opened it. Read it again.")
        note, person = " ".join(choice.note.split()), f"{' '.join(choice.user.split())} in wp-admin"
        commands.act(ctx, case.id, choice.choice, note, facts=case.facts, person=person)
        return receipt

    def _why_no_verdict(self, order_id: int) -> str:
        """Why the order will get no verdict, as with a bank transfer, or "" if it will get one."""
        found = search.in_database(self._ctx.ledger.read(), name := f"id:{order_id}")
        outside = [] if found.sure else search.ask_the_store(self._ctx, name, found).in_store
        return next((order.text for order in outside if not order.checkable), "")


def visit(engine: Engine) -> None:
    """For a timer that runs in place of the service. Its verdicts outlast one run that is missed."""
    screens = Screens(engine.ctx, GOOD_FOR + 2 * engine.ctx.config.reconcile.every_seconds)
    screens.catch_up()
    if screens.has_answers:
        engine.drain()
        screens.catch_up()
