"""What buyers, staff and providers do to one order. Each story is a generator that yields seconds to wait."""

from decimal import Decimal

from sidecar.demo.woo import RefundError
from sidecar.demo.woo.journal import MANAGER, Actor
from sidecar.demo.woo.order import Item
from tests.drivers.base import Refused
from tests.simulation.balance import CUSTOM, NO_GATEWAY, OPEN, PAID

# Around the plugin's two minutes, the grace and the lease, where the races are.
PAUSES = (0, 0, 1, 5, 60, 119, 121, 299, 301, 330, 600, 1200, 3700)
SHARES = (Decimal("0.25"), Decimal("1.5"))  # of the total, after an edit
_TIME_TO_EDIT = (
    30  # without the plugin, an edit that comes sooner after the payment cannot be told from a short payment
)
_PACKER = Actor("person", "Packer")  # who may edit orders, and may not manage the shop
_STEPS = (*["staff"] * 4, *["refund", "record", "dispute", "again"] * 2, *["end"] * 4, "edit", "items", "delete")
_CARTS = ((), (Item(11, quantity=3),), (Item(11), Item(12, quantity=2)))
STORIES = []  # (method, weight, abilities)


def story(weight, *abilities):
    def register(method):
        STORIES.append((method, weight, abilities))
        return method

    return register


class Cast:
    def __init__(self, world, history):
        self.world, self.history, self.order = world, history, history.order
        self.rng, self.store, self.driver = world.rng, world.store, history.driver

    def pause(self):
        return self.rng.choice(PAUSES)

    def do(self, text, step, *arguments, **options):
        """The step's result, or None if the provider or the store refuses it."""
        self.history.notice()
        self.history.say(text)
        try:
            return step(*arguments, **options)
        except (Refused, RefundError) as refusal:
            self.history.say(f"  refused: {refusal}")
            return None
        finally:
            self.world.after_step(self.history)

    def name(self, payment):
        return f"payment {[known for _, known in self.history.payments].index(payment) + 1}"

    def unhealthy(self):
        self.history.healthy = False

    def has_plugin(self, driver):
        return self.world.plugins or not driver.can("bare")

    def checkout(self, driver=None, **how):
        driver = driver or self.driver
        payment = driver.checkout(self.order, plugin=self.has_plugin(driver), **how)
        self.history.authorised |= how.get("way") == "authorise"
        self.history.can_be_awaited &= driver.can("awaits") or not self.has_plugin(driver)
        self.history.payments.append((driver, payment))
        self.history.asked_for.append(how.get("amount") or self.order.total)
        self.history.say(f"buyer checks out at {driver.name}: {self.name(payment)} {how or ''}")
        self.world.after_step(self.history)
        return payment

    def returns(self, driver, payment):
        if self.has_plugin(driver):
            self.do(f"buyer returns to the {driver.name} plugin", driver.buyer_returns, self.order, payment)

    def pays(self, payment, driver=None, step="pay"):
        driver = driver or self.driver
        self.do(f"buyer pays {self.name(payment)} ({step})", getattr(driver, step), payment)
        luck = self.rng.random()
        if luck < 0.4:
            self.returns(driver, payment)
            luck = 1
        # Without polling, nothing could find it if its deliveries were lost too.
        if luck < (0.55 if driver.can("polling") else 1):
            yield self.pause()
            self.returns(driver, payment)

    def bought(self):
        payment = self.checkout()
        while self.rng.random() < 0.15:
            self.do("card is declined", self.driver.decline, payment)
            yield self.rng.choice(PAUSES[:6])
        yield from self.pays(payment)
        return payment

    def sold(self):
        """Bought, and seen by staff to be paid."""
        payment = yield from self.bought()
        for _ in range(8):
            yield self.pause()
            if self.order.status in PAID:
                return payment
        self.unhealthy()
        return payment

    def staff_set(self, status):
        if self.order.status != "refunded":
            self.unhealthy()
            self._set(status)

    def _set(self, status):
        history, person = self.history, self.rng.choice((MANAGER, MANAGER, _PACKER))
        history.notice()
        history.by_staff.add(status)
        is_new = status != self.order.status
        if status in ("completed", CUSTOM) and is_new:
            history.shipped_as |= {status}
        stopped = self.order.status in ("on-hold", "cancelled", *OPEN) and "on-hold" in history.statuses()
        if stopped and status in (*PAID, CUSTOM):
            answers = person.manager and self.store.guard  # only the plugin shows who it was
            history.lifted_our_hold = answers and history.held_by_sidecar and status != CUSTOM
            if answers:
                self._overrule()
        self.do(f"{person.name} sets {status}", self.store.set_status, self.order.id, status, person)
        history.failed_by_staff |= is_new and status == self.order.status == "failed"

    def _overrule(self):
        history, balance = self.history, self.history.balance()
        history.overruled |= balance.doubts()
        if "short" in balance.doubts():  # they accept the amount
            history.gaps_seen.append(balance.difference)

    def ship_by_hand(self):
        status = self.rng.choice(("completed", CUSTOM))
        if status == CUSTOM and self.order.status in OPEN and self.rng.random() < 0.6:
            self.staff_set("processing")
        self.staff_set(status)

    def edit_total(self, share):
        history, order = self.history, self.order
        if order.status == "refunded" or (total := (order.total * share).quantize(order.total)) <= order.refunded:
            return
        if order.date_paid and self.world.now - order.date_paid < _TIME_TO_EDIT and not self.store.guard:
            return
        self.unhealthy()
        if (
            order.date_paid
            and not history.edit
            and not history.totals_when_paid_again
            and len(history.payments) == 1
            and history.balance().pays
        ):
            quick = order.date_paid - history.timeline[1][0] < 59  # counted from the checkout
            signed = self.driver.can("signs_total") and self.world.plugins and quick
            history.edit_provable = self.store.guard or signed or self.world.oracle.said_to_agree(history)
        self.do(f"staff change the total to {total}", self.store.edit, order.id, total=total)

    def swap_items(self):
        """For others of the same price."""
        self.unhealthy()
        items = self.rng.choice([each for each in _CARTS if each != self.order.items])
        self.do(f"staff change the items to {items}", self.store.edit, self.order.id, items=items)

    def record_by_hand(self, amount):
        self.unhealthy()
        self.history.recorded_by_hand += amount
        self.do(f"staff record {amount} by hand", self.store.refund, self.order.id, amount, gateway=False)

    def delete_a_record(self):
        if self.order.refunds:
            record = self.rng.choice(self.order.refunds)
            self.unhealthy()
            self.history.deleted += record.amount
            if self.world.oracle.has_seen(self.history, record):
                self.history.deleted_after_seen += record.amount
            self.do(f"staff delete the record of {record.amount}", self.store.delete_refund, self.order.id, record.id)

    def once(self, happened):
        """Staff come by now and then, until it has happened or they give up."""
        for _ in range(6):
            yield self.pause()
            if happened():
                return True
        return False

    def lift_the_hold(self):
        if (yield from self.once(lambda: self.order.status == "on-hold")):
            self.staff_set(self.rng.choice(("processing", "processing", "completed")))

    def part(self):
        return (self.order.total * self.rng.choice((1, 1, 2, 4)) / 4).quantize(self.order.total)

    def refund(self, payment, driver=None):
        driver, amount = driver or self.driver, self.part()
        if self.has_plugin(driver) and self.order.status in PAID and self.rng.random() < 0.3:
            self.do(f"staff refund {amount} in wp-admin", self.store.refund, self.order.id, amount)
        else:
            self.do(f"staff refund {amount} of {self.name(payment)} at the provider", driver.refund, payment, amount)

    def interfere(self):
        """Someone acts on the order at the worst moment: while the sidecar is writing to it."""
        luck = self.rng.random()
        if luck < 0.3:
            # The oracle cannot share out the money of a combined order that is called off.
            self.staff_set("completed" if self.history.share else self.rng.choice(("cancelled", "completed")))
        elif luck < 0.6 and self.history.for_plugin:
            self.world.plugin_catches_up(self)
        elif self.history.payments and not self.history.state.paid:
            self.returns(*self.history.payments[-1])

    @story(20)
    def ordinary(self):
        yield from self.sold()
        if self.order.status == "processing" and not self.order.virtual and self.rng.random() < 0.3:
            self._set("completed")

    @story(4)
    def abandoned(self):
        payment = self.checkout()
        self.do("card is declined", self.driver.decline, payment)
        yield self.pause()
        self.do("checkout expires", self.driver.abandon, payment)

    def slow(self, way):
        payment = self.checkout(way=way)
        yield from self.pays(payment)
        yield self.pause() + self.pause()
        if self.rng.random() < 0.65:
            self.do("the money arrives", self.driver.capture, payment)
        elif self.rng.random() < 0.8:
            if self.order.date_paid:  # its plugin has gone ahead on the authorisation
                self.unhealthy()
            self.do("the payment fails", self.driver.fail, payment)
        else:
            self.history.healthy = way == "delayed" and self.history.healthy  # it may be about to lapse
        if not self.driver.can("awaits"):
            self.unhealthy()

    @story(8, "delayed")
    def delayed(self):
        yield from self.slow("delayed")

    @story(6, "authorise")
    def authorised(self):
        yield from self.slow("authorise")

    def contested(self):
        """A plugin that hears of it holds and releases the order too, by rules of its own."""
        self.history.quiet = False
        if self.history.plugin_hears != "never":
            self.unhealthy()

    def may_answer(self, dispute):
        if dispute and self.driver.can("open_dispute") and self.rng.random() < 0.5:
            self.do("staff answer the dispute", self.driver.answer_dispute, dispute)

    @story(3, "review")
    def reviewed(self):
        self.contested()
        payment = self.checkout()
        yield from self.pays(payment, step="pay_into_review")
        yield self.pause()
        if self.rng.random() < 0.2:
            yield from self.lift_the_hold()
            yield self.pause()
        self.do("the review is approved", self.driver.approve_review, payment)

    @story(16)
    def refunded(self):
        payment = yield from self.sold()
        for _ in range(self.rng.randint(1, 3)):
            self.refund(payment)
            yield self.pause()

    @story(3, "pending_refund")
    def slowly_refunded(self):
        payment = yield from self.sold()
        self.history.refund_started = True
        refund = self.do("staff start a refund", self.driver.refund, payment, self.part(), pending=True)
        yield self.pause()
        if not (succeeds := self.rng.random() < 0.6):
            self.unhealthy()
        if refund:
            self.do(f"the refund {'succeeds' if succeeds else 'fails'}", self.driver.end_refund, refund, succeeds)

    @story(8, "dispute")
    def disputed(self):
        self.contested()
        payment = yield from self.sold()
        dispute = self.do("buyer disputes", self.driver.open_dispute, payment)
        yield self.pause()
        self.may_answer(dispute)
        yield self.pause()
        outcome = self.rng.choice((True, True, False, None))
        if not outcome:
            self.unhealthy()
        if dispute and outcome is not None:
            self.do(f"the dispute is {'won' if outcome else 'lost'}", self.driver.close_dispute, dispute, outcome)

    @story(3, "open_dispute")
    def disputed_at_once(self):
        """The dispute is answered before the parcel has left, and stays undecided."""
        self.unhealthy()
        payment = yield from self.bought()
        if dispute := self.do("buyer disputes", self.driver.open_dispute, payment):
            yield self.rng.choice(PAUSES[:8])
            self.do("staff answer the dispute", self.driver.answer_dispute, dispute)
            if self.rng.random() < 0.4:
                yield from self.lift_the_hold()

    @story(6, "debit")
    def debit_returned(self):
        self.unhealthy()
        payment = self.checkout(way="delayed")
        yield from self.pays(payment)
        yield self.pause()
        self.do("the money arrives", self.driver.capture, payment)
        yield self.pause()
        if self.order.status == "processing" and self.rng.random() < 0.5:
            self._set("completed")
        if dispute := self.do("the bank takes the debit back", self.driver.open_dispute, payment):
            self.do("that is final", self.driver.close_dispute, dispute, False)

    @story(8)
    def changed_after_it_left(self):
        if self.rng.random() < 0.4:
            self.do("buyer chooses cod", self._place, "cod", "processing")
            payment = None
        else:
            payment = yield from self.sold()
        if self.world.target and self.rng.random() < 0.7:
            yield from self.once(lambda: self.history.parcel)
        for _ in range(self.rng.randint(1, 4)):
            yield self.pause()
            step = self.rng.choice(("items", "items", "money", "money", "status", "status"))
            if step == "items":
                self.swap_items()
            elif step == "status":
                self.staff_set("cancelled")
                if self.rng.random() < 0.6:
                    yield self.pause()
                    self.staff_set("processing")
            elif payment:
                self.refund(payment)
            elif self.rng.random() < 0.5:
                self.edit_total(self.rng.choice(SHARES))
            else:
                self.record_by_hand(self.part())

    def another_order(self, total, **fields):
        """It is placed at once, as all orders are, so that no restore loses it."""
        order = self.order
        other = self.world.place(self.history.story, self.driver, total, order.currency, **fields)
        self.unhealthy()
        other.unhealthy()
        return other

    @story(3)
    def twins(self):
        """A slow checkout makes two orders, and both are charged."""
        self.order.cart_hash = f"cart of {self.order.id}"
        other = self.another_order(self.order.total, cart_hash=self.order.cart_hash, virtual=self.order.virtual)
        self.history.twin, other.history.twin = other.history, self.history
        return self._both_are_charged(other)

    def _both_are_charged(self, other):
        self.world.later(self.rng.choice(PAUSES[:5]), self.world.play, other._is_charged())
        yield from self._is_charged()

    def _is_charged(self):
        payment = yield from self.sold()
        if self.rng.random() < 0.2:
            self.do("staff refund it in full", self.driver.refund, payment, self.order.total)

    @story(3)
    def split(self):
        """Staff move some of a paid order's goods to a new order, which has no payment of its own."""
        moved = (self.order.total * self.rng.randint(11, 39) / 100).quantize(self.order.total)
        return self._is_split(self.another_order(moved, created_via="admin"))

    def _is_split(self, other):
        yield from self.sold()
        yield _TIME_TO_EDIT
        order, new = self.order, other.order
        if order.status != "processing" or order.payment_method in NO_GATEWAY or self.history.plugin_hears == "anyhow":
            return
        self.edit_total(1 - new.total / order.total)
        if order.total + new.total == self.history.balance().net:
            other.do("staff move goods here", self.store.edit, new.id, payment_method=order.payment_method)
            other.staff_set("processing")
            self.history.split_into, other.history.split_from = other.history, self.history

    @story(5)
    def wrong_amount(self):
        self.unhealthy()
        wrong = [
            {"amount": (self.order.total * share).quantize(self.order.total)} for share in map(Decimal, ("0.5", 2))
        ]
        if self.order.currency == "EUR":
            wrong += [{"amount": self.order.total - Decimal("0.01")}]
            wrong += [{"currency": "USD"}] if self.driver.can("other_currency") else []
        payment = self.checkout(**self.rng.choice(wrong))
        yield from self.pays(payment)
        luck, over = self.rng.random(), self.history.balance().difference
        if luck < 0.5 and over > 0:
            yield self.pause()
            self.do(f"staff give the surplus of {over} back", self.driver.refund, payment, over)
        elif luck < 0.4:
            yield from self.lift_the_hold()

    @story(2)
    def edited_before_payment(self):
        payment = self.checkout()
        self.edit_total(self.rng.choice(SHARES))
        yield self.pause()
        yield from self.pays(payment)

    @story(5)
    def edited_after_payment(self):
        payment = yield from (self.sold() if self.rng.random() < 0.6 else self.bought())
        yield self.rng.choice((0, 5, _TIME_TO_EDIT)) if self.store.guard else _TIME_TO_EDIT
        self.edit_total(self.rng.choice(SHARES))
        if (over := self.history.balance().difference) > 0 and self.rng.random() < 0.7:
            yield self.rng.choice(PAUSES[:6])
            self.do(f"staff give {over} back at the provider", self.driver.refund, payment, over)

    @story(4)
    def shipped_by_hand(self):
        payment = yield from self.bought()
        yield self.pause()
        self.ship_by_hand()
        if self.rng.random() < 0.5:
            yield self.pause()
            self.refund(payment)

    @story(2)
    def reopened(self):
        yield from self.sold()
        self.staff_set("pending")
        if self.rng.random() < 0.4:
            yield self.pause()
            self.staff_set("processing")

    @story(3)
    def record_deleted(self):
        payment = yield from self.sold()
        self.refund(payment)
        if (yield from self.once(lambda: self.order.refunds)):
            yield self.rng.choice((0, 600, 3700))
            self.delete_a_record()

    @story(4, "dispute")
    def dispute_seen_to_by_staff(self):
        """They lift its hold early, or lose it and record the loss as advised."""
        self.unhealthy()
        payment = yield from (self.sold() if self.rng.random() < 0.5 else self.bought())
        part = self.part() if self.rng.random() < 0.8 else None
        if not (dispute := self.do("buyer disputes", self.driver.open_dispute, payment, part)):
            return
        if self.rng.random() < 0.3:
            yield from self.lift_the_hold()
        yield self.pause() + self.pause()
        if self.rng.random() < 0.8:
            self.do("the dispute is lost", self.driver.close_dispute, dispute, False)
            yield self.pause()
            self.record_by_hand(self.driver.truth(payment).lost)
            if self.rng.random() < 0.6:
                yield from self.lift_the_hold()

    @story(3, "dispute")
    def held_again_by_staff(self):
        """They lift a dispute's hold and put it back, often between two of the sidecar's looks."""
        self.unhealthy()
        payment = yield from self.sold()
        dispute = self.do("buyer disputes", self.driver.open_dispute, payment)
        if dispute and (yield from self.once(lambda: self.order.status == "on-hold")):
            yield 1  # the store dates a save to the second
            self.staff_set("processing")
            if self.rng.random() < 0.3:
                yield self.pause()
            self.staff_set("on-hold")
            yield self.pause()
            self.do("the dispute is won", self.driver.close_dispute, dispute, True)

    @story(4)
    def paid_offline(self):
        """Cash on delivery, or a bank transfer that staff confirm."""
        method = self.rng.choice(("cod", "cod", "bacs"))
        status = "processing" if method == "cod" else "on-hold"
        self.do(f"buyer chooses {method}", self._place, method, status)
        yield self.pause()
        if method == "bacs":
            self._set("processing")
            yield self.pause()
        luck = self.rng.random()
        if luck < 0.3:
            self._set("completed")
        elif luck < 0.45:
            self.edit_total(self.rng.choice(SHARES))
        elif luck < 0.6:
            self.staff_set(self.rng.choice(("cancelled", "on-hold", CUSTOM)))
            if self.rng.random() < 0.5:
                yield self.pause()
                self.staff_set("processing")

    def _place(self, method, status):
        order = self.store.open(self.order.id)
        order.set(payment_method=method)
        order.update_status(status)

    @story(6)
    def paid_twice(self):
        self.unhealthy()
        both = [(driver, self.checkout(driver)) for driver in (self.driver, self.rng.choice(self.world.drivers))]
        self.rng.shuffle(both)
        for driver, payment in both:
            yield from self.pays(payment, driver)
            yield self.pause()
        if self.rng.random() < 0.6:
            driver, payment = self.rng.choice(both)
            self.do(f"staff give {self.name(payment)} back", driver.refund, payment, self.order.total)

    @story(5)
    def changes_gateway(self):
        first, other = self.checkout(), self.rng.choice(self.world.drivers)
        if other.name == "viva" != self.driver.name and self.world.plugins and not self.store.guard:
            self.unhealthy()  # the first plugin may fail the order, and only the guard tells this from a copy's payment
        self.do("card is declined", self.driver.decline, first)
        yield self.rng.choice(PAUSES[:6])
        yield from self.pays(self.checkout(other), other)
        yield self.pause()
        self.do("the first checkout expires", self.driver.abandon, first)

    @story(3)
    def another_shops(self):
        if self.history.plugin_hears != "never" or not self.driver.can("tells_shops_apart"):
            self.unhealthy()
        self.checkout()
        yield self.pause()
        self.do("another shop is paid for this number", self.driver.pay, self.driver.foreign_checkout(self.order))

    @story(3)
    def cancelled_then_paid(self):
        payment = self.checkout()
        self.staff_set("cancelled")
        yield self.pause()
        yield from self.pays(payment)

    @story(10)
    def anything(self):
        """Steps in an order that nobody planned for."""
        self.unhealthy()
        way = self.rng.choice([way for way in ("delayed", "authorise") if self.driver.can(way)] + ["card"] * 3)
        driver, payment, dispute = self.driver, self.checkout(way=way), None
        yield from self.pays(payment)
        for _ in range(self.rng.randint(1, 5)):
            yield self.pause()
            step = self.rng.choice(_STEPS)
            if step == "staff":
                self.staff_set(self.rng.choice((*PAID, *OPEN, "cancelled", "on-hold", CUSTOM)))
            elif step == "edit":
                self.edit_total(self.rng.choice(SHARES))
            elif step == "items":
                self.swap_items()
            elif step == "delete":
                self.delete_a_record()
            elif step == "refund":
                self.refund(payment, driver)
            elif step == "record" and self.order.status in PAID:
                self.record_by_hand(self.part())
            elif step == "dispute" and driver.can("dispute") and not any(self._disputes()):
                dispute = self.do("buyer disputes", driver.open_dispute, payment)
                if dispute and self.rng.random() < 0.7:
                    yield self.pause()
                    won = self.rng.random() < 0.6
                    self.do(f"the dispute is {'won' if won else 'lost'}", driver.close_dispute, dispute, won)
            elif step == "end" and way != "card" and driver.truth(payment).under_way:
                end = self.rng.choice(("capture", "fail"))
                self.do(f"the payment ends: {end}", getattr(driver, end), payment)
            elif step == "again" and self.order.status in ("pending", "failed"):
                driver, way = self.rng.choice(self.world.drivers), "card"
                yield from self.pays(payment := self.checkout(driver), driver)

    def _disputes(self):
        for _, _, truths in self.history.timeline:
            yield from (truth.disputed for truth in truths)
