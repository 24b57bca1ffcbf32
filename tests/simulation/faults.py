"""Everything between the sidecar and the world: each request and each commit can go wrong here."""

import contextlib
import re
import sqlite3
from collections import Counter

from sidecar.demo.wire import Dropped, Reply
from sidecar.demo.woo.server import BOT_CHECK, FATAL_ERROR

_ORDER = re.compile(r"/orders/(\d+)(/refunds|/notes)?$")
_REFUSALS = (
    Reply(429, b"{}", {"Retry-After": "20"}),
    Reply(500),
    Reply(503),
    Reply.page(BOT_CHECK, 200),
    Reply.page(BOT_CHECK, 403),
)
_AFTER_THE_EFFECT = (None, None, Reply.page(FATAL_ERROR, 500), Reply.page(FATAL_ERROR, 200), Reply(502), Reply(504))
_STALLS = (20, 100, 310, 310, 700)
# A recheck may take as long as the store's timeout, and its write may leave ten seconds after that.
RECHECK_LASTS = 40
READING_LASTS = 30  # how old a reading of a payment may be when the work that relies on it begins
_CLAIM_LASTS = 300
_KINDS = {
    "refused": 5,
    "dropped": 3,
    "reply lost": 6,
    "lands late": 3,
    "slow": 6,
    "stall before": 1.5,
    "stall after": 3,
    "crash before": 0.5,
    "crash after": 1,
}


class Crash(BaseException):
    """The process dies: nothing in the engine may catch this."""


class Faults:
    def __init__(self, world, rate):
        self.world, self.rate, self.rng = world, rate, world.rng
        self.kinds = _KINDS  # with their weights
        self.in_flight = 0  # writes that the sidecar has given up on, and that are yet to land
        self._rechecks = {}  # (engine, order id) -> (when, how often the order had changed until then)
        self.failing_until = Counter()  # by stand-in

    def _draw(self, rate):
        if self.rng.random() >= rate:
            return ""
        [kind] = self.rng.choices(list(self.kinds), list(self.kinds.values()))
        # While one engine is held up the others run, and are not held up in their turn.
        world = self.world
        if world.trial and world.working is world.trial.engine:
            return "" if kind.startswith(("slow", "stall")) else kind
        return "" if world.held_up and kind.startswith(("slow", "stall", "crash")) else kind

    def gateway_request(self, driver, request, step):
        # A batch of payments is a hundred requests to a provider, and must get through now and then.
        kind = self._draw(self.rate / 8)
        if kind:
            self.failing_until[driver.provider] = max(self.failing_until[driver.provider], self.world.now)
        return self._suffer("dropped" if kind == "lands late" else kind, lambda: step(request))

    def _suffer(self, kind, send, histories=(), refusals=_REFUSALS):
        if not kind:
            return send()
        world, rng = self.world, self.rng
        world.counts[kind] += 1
        for history in histories:
            history.say(f"  fault: {kind}")
        if kind == "refused":
            return rng.choice(refusals)
        if kind == "lands late":
            self.in_flight += 1
            world.later(rng.uniform(0, 50), self._land, send)
        if kind in ("dropped", "lands late"):
            raise Dropped
        self._halt(kind, "before")
        reply = send()
        self._halt(kind, "after")
        if kind == "reply lost" and (reply := rng.choice(_AFTER_THE_EFFECT)) is None:
            raise Dropped
        return reply

    def _land(self, send):
        self.in_flight -= 1
        send()

    def _halt(self, kind, when):
        if kind == f"crash {when}":
            raise Crash
        if kind == f"stall {when}":
            self.world.hold_up(self.rng.choice(_STALLS))
        elif kind == "slow":
            self.world.hold_up(self.rng.uniform(0, 4))

    def commits(self, ledger):
        """Let the ledger's transactions be stalled, killed on either side of the commit, or refused by the disk."""
        write = ledger.write

        @contextlib.contextmanager
        def faulty():
            kind = self._draw(self.rate / 4)
            if kind.startswith(("stall", "crash", "refused")):
                self.world.counts["disk full" if kind == "refused" else f"{kind} a commit"] += 1
                self.world.interrupted = True
            if kind == "stall before":
                self._halt(kind, "before")
            with write() as db:
                yield db
                if kind == "crash before":
                    raise Crash
                if kind == "refused":
                    raise sqlite3.OperationalError("database or disk is full")
            if kind != "slow":
                self._halt(kind, "after")

        ledger.write = faulty

    def target_request(self, request, step):
        world, target, kind = self.world, self.world.target, self._draw(self.rate)
        began, answers = world.looks_began() - READING_LASTS, []
        if kind == "stall before" and not target.deduplicates_hours:
            kind = "slow"  # only the target itself could stop a request that is held up past its lease

        def send():
            count = len(target.accepted)
            answers.append(reply := step(request))
            for action in target.accepted[count:]:
                world.counts["sent to targets"] += 1
                world.oracle.delivered(world.histories[action.data["order_id"]], action, began)
            return reply

        histories = [world.histories[request.json()["data"]["order_id"]]] if request.body else []
        for history in histories:
            history.unanswered |= bool(kind) or target.down
            world.oracle.leaves(history)
        # A page with the status 200 would be the target's word that it has the action.
        reply = self._suffer(kind, send, histories, refusals=_REFUSALS[:3])
        return answers[0] if answers and answers[0].status >= 300 > reply.status else reply

    def store_request(self, request, step):
        if request.path.endswith("/sidecar/claims"):
            return self._claim(request, step)
        found, orders = _ORDER.search(request.path), self.world.histories
        if found:
            ids = [found[1]]
        elif request.method == "GET":
            ids = request.params["include"].split(",") if "include=" in request.target else []
        elif "EventData" in request.json():  # a webhook, relayed to a plugin
            paid_with = request.json()["EventData"]["TransactionId"]
            ids = [order_id for order_id, history in orders.items() if paid_with in history.ids()]
        else:
            ids = [item["id"] for item in request.json()["update"]]
        histories = [orders[int(order_id)] for order_id in ids if int(order_id) in orders]
        if found and found[2] == "/notes":
            return self._note(request, step, histories)
        if request.method == "GET":
            return self._read(request, step, histories)
        return self._write(request, step, histories)

    def _claim(self, request, step):
        world, claims = self.world, request.json()["claims"]
        histories = [world.histories[claim["order_id"]] for claim in claims]
        kind = self._draw(self.rate)
        for history, claim in zip(histories, claims, strict=True):
            self._notice_claims(history)
            history.say(f"  its claim on {claim['kind']} is to be {claim['want']}")
            if claim["want"] == "taken" and self.rng.random() < self.rate:
                world.counts["race"] += 1
                world.casts[history].interfere()
        return self._suffer(kind, lambda: step(request), histories)

    def _notice_claims(self, history):
        """Only the database that took a claim can know that nothing has left under it."""
        if self.world.trial:
            claims = self.world.store.journal.of_order(history.order.id, self.world.now)["claims"]
            history.unanswered |= any(not claim["confirmed"] and claim["age"] >= _CLAIM_LASTS for claim in claims)

    def _note(self, request, step, histories):
        kind = self._draw(self.rate)
        # WooCommerce has no conditional note, with the guard or without, so none is held up past its lease.
        return self._suffer("slow" if kind == "stall before" else kind, lambda: step(request), histories)

    def _read(self, request, step, histories):
        engine = self.world.working

        def send():
            for history in histories:
                history.notice()
                self._notice_claims(history)
                self._rechecks[engine, history.order.id] = (self.world.now, history.changes)
            return step(request)

        kind = self._draw(self.rate)
        leases = {
            h: self.world.oracle.lease(h) for h in histories if kind == "stall after" and engine is self.world.engine
        }
        reply = self._suffer("dropped" if kind == "lands late" else kind, send, histories)
        self.world.oracle.woke(leases)
        return reply

    def _write(self, request, step, histories):
        world, store = self.world, self.world.store
        left_at, began = world.now, world.began - READING_LASTS
        engine = world.working
        rechecks = {h: self._rechecks.get((engine, h.order.id), (0, 0)) for h in histories}
        who = {world.engine: "sidecar", world.second: "second engine"}.get(world.working, "the trial")
        for history in histories:
            history.say(f"{who} sends {_summary(request, history)}")
            world.oracle.leaves(history)

        def send():
            before, moved = {}, world.money_moved()

            def look(history):
                history.notice()
                before[history] = history.order.copy()

            def race(history):
                nonlocal moved
                moved -= world.money_moved()
                world.casts[history].interfere()
                moved += world.money_moved()
                world.counts["race"] += 1
                look(history)

            for history in histories:
                look(history)
                if self.rng.random() < self.rate:
                    if self.rng.random() < 0.5:
                        race(history)
                    else:  # inside PHP, between its read and its save
                        store.meanwhile(history.order.id, lambda history=history: race(history))
            reply = step(request)
            raced = [h for h in histories if not store.guard and _has_raced(h, left_at, *rechecks[h])]
            for history in histories:
                if history in raced:
                    world.counts["raced writes"] += 1
                    history.say("  this is the window that only the guard closes")
                history.say(f"  the store answers {reply.status}")
                history.notice(ours=True)
                if not raced:  # the store's answer shows the order too
                    self._rechecks[engine, history.order.id] = (world.now, history.changes)
                world.oracle.written(history, before[history], began, raced=history in raced)
            if world.money_moved() != moved:
                world.oracle.breach(
                    5, "a write of the sidecar's moved money", (raced or histories)[0], raced=bool(raced)
                )
            for history in histories:
                store.run_meanwhile(history.order.id)
            return reply

        world.counts["writes"] += len(histories)
        kind = self._draw(self.rate * 2)
        for history in histories:
            history.write_met_a_fault |= bool(kind)
        return self._suffer(kind, send, histories)


def _has_raced(history, left_at, read_at, changes):
    """Whether someone wrote to the order between a recheck, made in good time, and this write."""
    return history.changes != changes and left_at - read_at <= RECHECK_LASTS


def _summary(request, history):
    body = request.json()
    if "EventData" in body:
        return "a relay"
    body = next((item for item in body.get("update", ()) if item["id"] == history.order.id), body)
    return {name: body[name] for name in ("status", "set_paid", "transaction_id", "amount") if name in body} or "meta"
