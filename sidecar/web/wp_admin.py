"""Keeps the plugin's wp-admin screens up to date, and takes the choices that staff make there.

The sidecar does all the asking, so it need not be reachable. Verdicts ride on a regular beat, which also fetches
the news of changed orders. A failure here stops nothing else: the screens notice the silence, and say so.
"""

import math
import sqlite3
from collections.abc import Sequence

import structlog

from sidecar.context import DAY, STORE, Context
from sidecar.engine import commands
from sidecar.engine.core import Engine
from sidecar.engine.refusal import NotPossible
from sidecar.engine.status_feed import StatusFeed
from sidecar.errors import RemoteError
from sidecar.language import Language
from sidecar.ledger import orders, outages, panels, reports, state
from sidecar.ledger.database import Database, portions
from sidecar.ops.shop_language import shop_language
from sidecar.store import screens
from sidecar.store.screens import MOST_ORDERS, Answer, Choice, Message, Reply, Update
from sidecar.views import cases, panel, search, verdict
from sidecar.wording import say, sentences

log = structlog.get_logger()
# Seconds between exchanges. With a brisk one after it, the beat gives a verdict within 30 seconds of a change, and with
# the reconciler's requests it stays under 3 a minute.
BEAT = 23
BRISK = 3  # while someone waits for an outcome or a verdict
GOOD_FOR = 300  # how long the screens believe a sidecar that has fallen silent
_BRISK_FOR = 15
_INTERRUPTED = say("The sidecar was interrupted while it recorded this. If the case does not show it, choose again.")
_STOPPED = say("woo-sidecar was stopped.")


class Screens:
    def __init__(self, ctx: Context, good_for: float = GOOD_FOR) -> None:
        self._ctx, self._good_for = ctx, int(good_for)
        self._last_at = self._beat_at = self._chosen_at = -math.inf
        self._gap: float = BEAT  # until the next exchange. 0 while a backlog is being sent
        self._serial = 0
        self._answers: list[Answer] = []
        self._feed = StatusFeed(ctx)
        self._awaited: list[int] = []  # the orders that the last news has queued, until they are checked
        self._trouble = ""

    def next_due(self) -> float | None:
        ctx = self._ctx
        db = ctx.ledger.read()
        if not ctx.store.has_screens or STORE in outages.current(db) or state.get(db, "cut_off") is None:
            return None
        return self._last_at + self._gap if self._last_at <= ctx.now() else ctx.now()  # the clock can be set back

    def next_look(self) -> float | None:
        """When to call `step`. Nothing announces that the store has begun to answer, so that is looked for."""
        store = self._ctx.store
        may_have_screens = store.has_screens or store.guard is None
        return self.next_due() or (self._ctx.now() + BRISK if may_have_screens else None)

    def step(self) -> bool:
        """Make one exchange if it is due, and say whether it was."""
        ctx, due = self._ctx, self.next_due()
        if due is None or due > ctx.now():
            return False
        goes_on, self._last_at, self._gap = not self._gap, ctx.now(), BEAT
        try:
            self._gap = 0 if self._exchange(goes_on=goes_on) else self._next_gap()
        except RemoteError as error:
            self._failed(error)
        else:
            self._trouble = ""
        return True

    def catch_up(self) -> None:
        """Send all that there is, due or not."""
        self._last_at = -math.inf
        while self.step() and not self._gap:
            pass

    def sign_off(self) -> None:
        """At a clean stop, once no step is running. Otherwise the screens would trust their verdicts for a while."""
        try:
            if self._serial and self.next_due() is not None:
                self._send([], shop_language(self._ctx.config, self._ctx.ledger.read()), stopped=True)
        except (RemoteError, sqlite3.DatabaseError) as error:
            self._failed(error)

    @property
    def has_answers(self) -> bool:
        return bool(self._answers)

    def _failed(self, error: Exception) -> None:
        if str(error) != self._trouble:
            log.warning("wp_admin_not_updated", cause=str(error))
        self._trouble = str(error)

    @property
    def _beat(self) -> float:
        return min(BEAT, self._ctx.config.reconcile.every_seconds)

    def _next_gap(self) -> float:
        now = self._ctx.now()
        awaits_an_outcome = self._answers or 0 <= now - self._chosen_at < _BRISK_FOR
        awaits_a_verdict = self._awaited and now - self._beat_at < _BRISK_FOR
        until_the_beat = max(1, self._beat_at + self._beat - self._last_at)
        return min(BRISK, until_the_beat) if awaits_an_outcome or awaits_a_verdict else until_the_beat

    def _exchange(self, *, goes_on: bool) -> bool:
        """Says whether another should follow at once."""
        db = self._ctx.ledger.read()
        language = shop_language(self._ctx.config, db)
        if state.get(db, "screens_serial") is None or state.get(db, "screens_language") != _name(language):
            self._start_over(language)
        if not goes_on:
            self._touch_those_that_wait(db)
        after, waiting = state.get(db, "screens_serial"), panels.unpublished(db, MOST_ORDERS + 1)
        more = len(waiting) > MOST_ORDERS
        on_the_beat = not 0 <= self._last_at - self._beat_at < self._beat - 1  # it may come a moment early
        if on_the_beat:
            self._beat_at = self._last_at
        reply = self._send(waiting[:MOST_ORDERS], language, more=more, wants_news=on_the_beat)
        if reply.result == "taken":
            raise RemoteError(say("Another sidecar keeps this shop's wp-admin screens."))
        if reply.result == "out_of_step":
            self._serial, self._beat_at = max(self._serial, reply.serial), -math.inf
            self._start_over(language)
            return bool(after)
        self._answers = [self._answer(choice) for choice in reply.choices]
        if reply.news:
            self._awaited = self._feed.follow(reply.news)
            if reply.news.more:
                self._beat_at = -math.inf
                return True
        return more

    def _touch_those_that_wait(self, db: Database) -> None:
        """Some panels change before any decision does, and must say that the order is being checked."""
        ctx = self._ctx
        self._awaited = [order_id for order_id in self._awaited if verdict.is_being_checked(db, order_id, ctx.now())]
        unchecked = [entry.ref for order_id in self._awaited for entry in orders.with_id(db, order_id)]
        for portion in portions([*panels.waiting(db), *unchecked], MOST_ORDERS):
            with ctx.ledger.write() as writer:
                for order_ref in portion:
                    panels.touch(writer, order_ref)

    def _send(
        self,
        rows: Sequence[panels.Row],
        language: Language,
        *,
        more: bool = False,
        wants_news: bool = False,
        stopped: bool = False,
    ) -> Reply:
        ctx, db = self._ctx, self._ctx.ledger.read()
        after = int(state.get(db, "screens_serial", 0))
        self._serial = max(self._serial, after) + 1
        message = Message(
            sidecar=str(int(state.get(db, "cut_off", 0))),
            live=any(gateway.live for gateway in ctx.gateways.values()),
            serial=self._serial,
            after=after,
            good_for=0 if more or stopped else self._good_for,
            doubt=_STOPPED if stopped else panel.doubt(ctx, db),
            notices=panel.notices(ctx, db),
            orders=[self._update(db, row.order_ref) for row in rows],
            answers=self._answers,
            after_entry=self._feed.read_to if wants_news else None,
            stopped=stopped,
        )
        reply = screens.exchange(ctx.store, message, language)
        if reply.result == "stored":
            with ctx.ledger.write() as writer:
                panels.published(writer, rows)
                state.put(writer, "screens_serial", self._serial)
        return reply

    def _start_over(self, language: Language) -> None:
        """The screens are new, the language has changed, or the store or this database has been restored."""
        ctx = self._ctx
        panels.start_over(ctx.ledger, ctx.now() - ctx.config.keep_days * DAY, ctx.now())
        with ctx.ledger.write() as db:
            state.put(db, "screens_serial", 0)
            state.put(db, "screens_language", _name(language))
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
        except NotPossible as refusal:
            taken, text = False, sentences(str(refusal), say("Nothing was done."))
        with ctx.ledger.write() as db:
            panels.save_answer(db, choice.token, ctx.now(), text, taken=taken)
        self._chosen_at = ctx.now()
        log.info("wp_admin_choice", order=choice.order_id, case=choice.case_id, taken=taken)
        return Answer(choice.token, taken, text)

    def _act(self, choice: Choice) -> str:
        """Says what becomes of it."""
        ctx, db = self._ctx, self._ctx.ledger.read()
        if choice.age > 2 * self._good_for:
            raise NotPossible(say("It reached the sidecar too late. Choose again if it still applies."))
        receipt = cases.receipt(choice.choice, paused=bool(state.get(db, "paused")))
        if (choice.case_id, choice.choice) == (0, "recheck"):
            commands.recheck(ctx, choice.order_id)
            return self._why_no_verdict(choice.order_id) or receipt
        entry = next((each for each in orders.with_id(db, choice.order_id) if each.key_hash == choice.key_hash), None)
        its_cases = reports.cases_of(db, entry.ref) if entry else []
        case = next((each for each in its_cases if each.id == choice.case_id), None)
        if not (case and entry):
            raise NotPossible(say("This order has no case {id}.", id=choice.case_id))
        if case.state != "closed" and choice.seal != panel.seal(case, panels.get(db, entry.ref).fingerprint):
            raise NotPossible(say("The order or its case has changed since you opened it. Read it again."))
        note, person = " ".join(choice.note.split()), say("{user} in wp-admin", user=" ".join(choice.user.split()))
        commands.act(ctx, case.id, choice.choice, note, facts=case.facts, person=person)
        return receipt

    def _why_no_verdict(self, order_id: int) -> str:
        """Why the order will get no verdict, as with a bank transfer, or "" if it will get one."""
        found = search.in_database(self._ctx.ledger.read(), name := f"id:{order_id}")
        outside = [] if found.sure else search.ask_the_store(self._ctx, name, found).in_store
        return next((order.text for order in outside if not order.checkable), "")


def _name(language: Language) -> str:
    return f"{language.code} {language.numbers}"


def visit(engine: Engine) -> None:
    """For a timer that runs in place of the service. Its verdicts outlast one run that is missed."""
    screens = Screens(engine.ctx, GOOD_FOR + 2 * engine.ctx.config.reconcile.every_seconds)
    screens.catch_up()
    if screens.has_answers:
        engine.drain()
        screens.catch_up()
