"""What the shop's owner does with the sidecar: works on its cases, stops it, pauses it and restores it."""

import copy

from sidecar.engine import commands
from sidecar.engine.refusal import NotPossible
from sidecar.ops import backups
from tests.simulation import courier
from tests.simulation.balance import CUSTOM, OPEN, PAID
from tests.simulation.permissions import may_be_shipped, may_ship_unverified, paid_for

_CHOICES = {
    "wrong_amount": "accept",
    "paid_after_cancel": "reinstate",
    "not_applied": "reinstate",
    "still_on_hold": "release",
    "refund_unmatched": "repaid",
    "refund_failed": "repaid",
    "refund_record_deleted": "record",
    "unconfirmed": "confirm",
    "parcel_in_doubt": "send",
    "history": "apply",
    "overpaid": "accept",
    "duplicate_order": "wanted",
    "details_changed": "dismiss",
}
_GO_AHEADS = {"accept", "reinstate", "release", "record", "send", "send_again", "apply", "wanted"}
_URGENT = ("details_changed", "parcel_in_doubt", "duplicate_order")


class Owner:
    def __init__(self, world):
        self._snapshot = self._store_backup = self._histories_then = None
        self._will_restore = False
        self._shop_went_back = False  # since the owner was last asked
        self.world, self.rng = world, world.rng

    def _tell_all(self, text):
        for history in self.world.histories.values():
            history.say(text)

    # Cases.

    def looks_at_cases(self):
        self.answers_about_the_gap()
        for history, cases in self.world.oracle.cases().items():
            waiting = [case for case in cases if history and not history.healthy and case.state == "open"]
            if waiting and (history.split_from or history.split_into) and not history.share:
                self._may_combine(history, waiting)
                continue
            old = [case for case in waiting if case.kind == "history"]
            if old and self.rng.random() < 0.2:
                for case in old:
                    self._choose(history, case, "apply")
                continue
            for case in waiting:
                if self.rng.random() < (0.3 if case.kind in _URGENT else 0.1):
                    self._choose(history, case, self._choice(case))

    def _may_combine(self, history, cases):
        """Not while a backup waits to be restored, which would undo the split or the answer."""
        first, world = history.split_from or history, self.world
        both = (first, first.split_into)
        offers = [case for case in cases if case.kind in ("no_money", "overpaid", "wrong_amount")]
        fits = sum(each.order.total for each in both) == first.balance().net
        fits = fits and all(each.order.status in PAID for each in both)
        if self._will_restore or not (offers and fits) or self.rng.random() < 0.5:
            return
        partner = history.split_from or history.split_into
        for (ref,) in world.oracle.rows("SELECT ref FROM orders WHERE id = ?", partner.order.id):
            try:
                commands.act(world.second.ctx, offers[0].id, f"combine:{ref}")
            except NotPossible:  # it has yet to see the other order's side
                return
            world.counts["combined"] += 1
            for each in both:
                each.say("the owner combines the two orders")
            first.share_with(first.split_into)

    def answers_about_the_gap(self):
        for (case_id,) in self.world.oracle.rows(
            "SELECT id FROM cases WHERE kind = 'shop_restored' AND state = 'open'"
        ):
            self.world.counts["asked about a gap"] += 1
            choice, self._shop_went_back = "restored" if self._shop_went_back else "not_restored", False
            self._tell_all(f"the owner says that the shop was {choice}")
            for history in self.world.histories.values() if choice == "restored" else ():
                history.may_have_left = history.could_ship_before(self.world.silence.gap_ended_at)
            commands.act(self.world.second.ctx, case_id, choice)

    def _choice(self, case):
        choice = self.rng.choice((*[_CHOICES.get(case.kind, "recheck")] * 3, "dismiss"))
        if case.kind == "debit_returned":
            return self.rng.choice(("collected", "write_off", choice))
        if case.kind == "delivery_unknown" and self.world.nothing_in_flight():
            sql = (
                "SELECT idempotency_key FROM cases c JOIN deliveries d ON subject = 'delivery:' || d.id WHERE c.id = ?"
            )
            [(key,)] = self.world.oracle.rows(sql, case.id)
            return "sent" if any(action.key == key for action in self.world.target.accepted) else "send_again"
        return choice

    def _choose(self, history, case, choice):
        balance = history.balance()
        if choice in ("accept", "reinstate", "repaid", "collected", "write_off"):
            history.gaps_seen.append(balance.difference)
        if choice == "repaid" and balance.difference < 0:  # it can only mean the staff's own record
            history.gaps_seen.append(history.recorded_by_hand)
        if choice == "repaid":  # of the amounts that the case showed, which a refund may have overtaken
            shown = history.since(self.world.oracle.last_look_began(history))
            amounts = (then.order.refunded - then.refunded for then in shown)
            history.repaid_another_way = max(history.repaid_another_way, *amounts)
        if choice == "dismiss":
            history.dismissed[case.id] = balance
            self._dismisses(history, case)
        elif choice == "apply":
            history.applied.add(case.id)
        history.confirmed |= choice == "confirm"
        history.debt_ended |= choice in ("collected", "write_off")
        if choice in ("send", "send_again") and history.parcel:
            history.parcel.approved |= history.parcel.cancelled or history.parcel.skipped
        history.say(f"the owner chooses {choice} on the case {case.kind}")
        if case.kind != "overpaid":  # accepting that lets nothing go ahead
            history.choices |= {choice} & _GO_AHEADS
        commands.act(self.world.second.ctx, case.id, choice)

    def _dismisses(self, history, case):
        if case.kind in ("delivery_unknown", "parcel_in_doubt"):
            history.skip()
        elif case.kind == "details_changed":
            courier.passed_on_by_hand(history, self.world.oracle.last_look_began(history))

    # The service.

    def switches_off(self, seconds):
        self.world.counts["downtime"] += 1
        self._tell_all("the service is switched off")
        self.world.stop(cleanly=True)
        self.world.later(seconds, self._switches_on)

    def reboots(self, seconds):
        cleanly = self.rng.random() < 0.6
        self.world.counts["reboot"] += 1
        self._tell_all("the machine is shut down" if cleanly else "the machine loses power")
        self.world.stop(cleanly=cleanly)
        self.world.boots += 1
        self.world.later(seconds, self._switches_on)

    def _switches_on(self):
        self._tell_all("the service is switched on")
        self.world.switch_on()

    def pauses(self, seconds):
        self.world.counts["pause"] += 1
        self._tell_all("the owner pauses")
        commands.pause(self.world.second.ctx)
        self.world.paused_at = self.world.now
        self.world.later(seconds, self.world.between_requests, self._resumes, self.rng.random() < 0.5)

    def _resumes(self, skip):
        self._tell_all(f"the owner resumes, and {'skips' if skip else 'sends'} what waits")
        for history in self.world.histories.values():
            balance = history.balance()
            history.under_way_at_a_skip = skip and balance.coming
            if not (history.captures() or any(may_ship_unverified(history, then) for then in history.ever())):
                continue
            if skip:
                history.skip()
                due = balance.order.status in (*OPEN, *PAID, CUSTOM) and paid_for(history, balance)
                history.seen_to, history.choices = due, history.choices - {"send"}
            else:
                history.choices.add("send")
                # What staff have marked as shipped is not sent unless the owner names it.
                history.skipped |= not history.parcel_left and bool(history.shipped_as or may_be_shipped(balance))
        if skip and self.world.skew > 0:
            self.world.skip_dated_ahead = self.world.now + self.world.skew
        commands.resume(self.world.second.ctx, skip_deliveries=skip)
        self.world.paused_at = None

    def backs_up(self, seconds):
        world, self._will_restore = self.world, True
        if world.upset != "restore":
            self._tell_all("the store is backed up")
            self._store_backup = world.store.snapshot()
            self._histories_then = {history: copy.copy(history) for history in world.histories.values()}
            for then in self._histories_then.values():
                then.delivered, then.parcel = set(then.delivered), copy.copy(then.parcel)
        if world.upset != "store restored":
            self._backs_up_the_sidecar(world.config.database)
        world.later(seconds, world.between_requests, self._restores)

    def _backs_up_the_sidecar(self, database):
        if self.world.seed % 2:
            self._tell_all("the host takes a snapshot of the sidecar's machine")
            files = (database.with_name(database.name + suffix) for suffix in ("", "-wal"))
            self._snapshot = {path: path.read_bytes() for path in files}
        else:
            self._tell_all("the owner makes a backup of the sidecar")
            backups.make(database, database.with_name("backup.db"))

    def _restores(self):
        self.world.counts[self.world.upset] += 1
        self._will_restore = False
        if self._store_backup:
            self._restores_the_store()
        if self.world.upset != "store restored":
            self._restores_the_sidecar(self.world.config.database)

    def _restores_the_sidecar(self, database):
        world = self.world
        self._tell_all("the sidecar is restored")
        world.close_database()
        if self._snapshot:
            world.counts["snapshot restore"] += 1
            for path in (*self._snapshot, database.with_name(f"{database.name}-shm")):
                path.unlink(missing_ok=True)
            for path, contents in self._snapshot.items():
                path.write_bytes(contents)
        else:
            backups.restore(database.with_name("backup.db"), database, database.with_name("replaced.db"))
        for history in world.histories.values():
            history.forget_what_the_sidecar_knew()
        world.interrupted = True
        world.silence.restored()
        world.open_database()

    def _restores_the_store(self):
        world, self._shop_went_back = self.world, True
        self._tell_all("the store is restored")
        world.store.restore(self._store_backup)
        for history, cast in world.casts.items():
            then, cast.order = self._histories_then[history], world.store.order(history.order.id)
            history.go_back(cast.order, then)
            if world.upset == "both restored":
                history.forgotten = history.delivered - then.delivered
                if history.parcel:
                    history.parcel.forgotten = history.parcel != then.parcel
