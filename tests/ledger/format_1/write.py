"""Writes the two files beside it. It runs on the last commit of format 1, and not on today's code:

cd CHECKOUT_OF_0bd2171 && PYTHONPATH=. python PATH_TO_THIS_FILE
"""

import contextlib
import dataclasses
import json
import tempfile
from pathlib import Path

import requests
from tests.world import HOUR, Killed, World

from sidecar.demo.standin import StandIn
from sidecar.demo.target import Target
from sidecar.engine import commands

StandIn.__enter__ = lambda self: self  # no sockets, so the addresses stay the same
shop, names = World(Path(tempfile.mkdtemp())), {}
store, stripe, target = shop.store, shop.stripe, Target(shop.clock)
shop.wire = dataclasses.replace(shop.wire, session=lambda: target.mount(stripe.mount(store.mount(requests.Session()))))
kinds = ["order.paid", "order.held", "order.released", "refund.recorded"]
shop.settings["targets"] = {"courier": target.settings(actions=kinds)}


def order(name, amount=None):
    made = store.create_order()
    names[name] = {"order": made.id, "payment": shop.payment(made, amount)}
    return made.id, names[name]["payment"]


def sold(name):
    order_id, payment = order(name)
    stripe.pay(payment)
    shop.deliver()
    shop.wait(60)
    return order_id, payment


def choose(order_id, choice):
    [case] = shop.rows("SELECT c.id FROM cases c JOIN orders o ON ref = order_ref WHERE o.id = ?", order_id)
    commands.act(shop.ctx, case["id"], choice, "Spoke to the buyer.")


def die(request):
    raise Killed


stripe.pay(order("history")[1])
shop.clock.now += HOUR
shop.restart().reconcile()

stripe.refund(sold("refunded in part")[1], 500)
stripe.open_dispute(sold("dispute")[1])
stripe.open_review(sold("review after payment")[1])
stripe.pay(order("review before payment")[1], review=True)
stripe.start_debit(order("bank debit")[1])
order_id, payment = order("short amount", 1500)
stripe.pay(payment)
store.payment_complete(order_id, payment)
order_id, payment = sold("lifted by staff")
stripe.open_dispute(payment)
shop.deliver()
shop.wait(HOUR)
store.set_status(order_id, "processing")

for name in ("cancelled", "dismissed", "chosen"):
    order_id, payment = order(name)
    store.set_status(order_id, "cancelled")
    stripe.pay(payment)
order_id, payment = order("on hold again")
stripe.start_debit(payment)
shop.deliver()
stripe.fail_payment(payment)
shop.deliver()
store.set_status(order_id, "on-hold")
for name in ("refund on a custom status", "dismissed refund on a custom status"):
    order_id, payment = sold(name)
    store.set_status(order_id, "shipped")
    stripe.refund(payment, 2000)
order_id, payment = order("debit on a custom status")
store.set_status(order_id, "quoted")
stripe.start_debit(payment)
shop.deliver()
shop.wait(HOUR)
shop.reconcile()
choose(names["dismissed"]["order"], "dismiss")
choose(names["dismissed refund on a custom status"]["order"], "dismiss")

target.lose_reply()
sold("unknown delivery")
for name in ("withheld", "in doubt"):
    target.fail(503, times=None)
    order_id, payment = sold(name)
    shop.wait(HOUR)
    stripe.open_dispute(payment) if name == "withheld" else store.set_status(order_id, "completed")
    shop.deliver()
    target.heal()
    shop.wait(HOUR)
shop.reconcile()
sold("done")

# The last moments, in which nothing is given time to finish.
order_id = store.create_order().id
names["in its grace"] = {"order": order_id, "payment": shop.plugin.checkout(order_id)}
stripe.pay(names["in its grace"]["payment"])
target.fail(422)
stripe.pay(order("awaits its check")[1])
shop.deliver()
stripe.pay(order("in flight")[1])
target.after(die)
with contextlib.suppress(Killed):
    shop.deliver()
stripe.pay(order("unknown store write")[1])
store.after(die, method="POST|PUT", path=r"orders/(batch|\d+)$")
with contextlib.suppress(Killed):
    shop.deliver()
shop.clock.now += 3
shop.engine.courier.step("courier")
choose(names["chosen"]["order"], "reinstate")
stripe.pay(order("waiting work")[1])
for event in stripe.take_events():
    shop.post(stripe.delivery(event))
shop.engine.receiver.save_counts()

db = shop.ctx.ledger.read()
pragmas = [
    f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};" for name in ("application_id", "user_version")
]
Path(__file__).with_name("database.sql").write_text("\n".join([*pragmas, *db.conn.iterdump(), ""]))
world = {
    "names": [{"name": name, **ids} for name, ids in names.items()],
    "orders": [dataclasses.asdict(order) for order in store.orders.values()],
    "stripe": [stored for stored in stripe.objects.values() if stored["object"] != "event"],
    "accepted": [dataclasses.asdict(action) | {"body": action.body.decode()} for action in target.accepted],
    "counters": [{"now": shop.clock.now, "next_id": store.next_id, "store": store._serial, "stripe": stripe._serial}],
}
lines = (json.dumps([kind, item], default=str) for kind, items in world.items() for item in items)
Path(__file__).with_name("world.jsonl").write_text("\n".join([*lines, ""]))
shop.close()
