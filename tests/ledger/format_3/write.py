"""Writes the two files beside it. It runs on b75710a, the last commit of format 3, and not on today's code:

cd CHECKOUT_OF_b75710a && PYTHONPATH=. python PATH_TO_THIS_FILE

The store has that commit's guard, so no order has a journal.
"""

import contextlib
import dataclasses
import json
import tempfile
from pathlib import Path

from sidecar.demo.target import Target
from sidecar.engine import commands
from tests.shop import HOUR, Killed, Shop

shop, names = Shop(Path(tempfile.mkdtemp()), guard=True, sockets=False), {}
shop.runtime = dataclasses.replace(shop.runtime, boot_id=lambda: "")
store, stripe, target = shop.store, shop.stripe, shop.host(Target(shop.clock))
kinds = ["order.paid", "order.held", "order.released", "refund.recorded"]
shop.settings["targets"] = {"courier": target.settings(actions=kinds)}


def order(name, amount=None):
    made = store.create_order()
    names[name] = {"order": made.id, "payment": shop.payment(made, amount)}
    return made.id, names[name]["payment"]


def checkout(name, **options):
    order_id = store.create_order().id
    names[name] = {"order": order_id, "payment": shop.plugin.checkout(order_id, **options)}
    return names[name]["payment"]


def catch_up(seconds=60):
    shop.deliver()
    shop.wait(seconds)


def sold(name, amount=None):
    order_id, payment = order(name, amount)
    stripe.pay(payment)
    catch_up()
    return order_id, payment


def choose(name, choice):
    sql = "SELECT c.id FROM cases c JOIN orders o ON ref = order_ref WHERE o.id = ? AND state = 'open'"
    [case] = shop.rows(sql, names[name]["order"])
    commands.act(shop.ctx, case["id"], choice, "Spoke to the buyer.")


def die(request):
    raise Killed


def receive():
    for event in stripe.take_events():
        shop.post(stripe.delivery(event))


def work_without_sending():
    while shop.engine.step():
        pass


stripe.pay(order("history")[1])
shop.clock.now += HOUR
shop.restart().reconcile()

commands.pause(shop.ctx)
sold("skipped")
commands.resume(shop.ctx, skip_deliveries=True)
catch_up(HOUR)
sold("done")
stripe.refund(sold("refunded in part")[1], 500)
stripe.refund(sold("absorbed overpayment", 3000)[1], 1000)
order_id, payment = sold("absorbed edit")
store.edit(order_id, total="15.00")
stripe.refund(payment, 500)
stripe.pay(checkout("method not saved", save=True))

# Holds.
stripe.open_dispute(sold("dispute")[1])
stripe.open_review(sold("review after payment")[1])
stripe.pay(order("review before payment")[1], review=True)
stripe.start_debit(order("bank debit")[1])
for name in ("short amount", "short amount lifted by staff", "short amount accepted"):
    order_id, payment = order(name, 1500)
    stripe.pay(payment)
    store.payment_complete(order_id, payment)
disputes = {name: stripe.open_dispute(sold(name)[1]) for name in ("lifted by staff", "dispute won", "dispute lost")}
order_id, payment = sold("held by staff")
store.set_status(order_id, "on-hold")
for name in ("cancelled", "dismissed", "chosen"):
    order_id, payment = order(name)
    store.set_status(order_id, "cancelled")
    stripe.pay(payment)
catch_up(HOUR)
for name in ("lifted by staff", "short amount lifted by staff"):
    store.set_status(names[name]["order"], "processing")
stripe.win_dispute(disputes["dispute won"])
stripe.lose_dispute(disputes["dispute lost"])
choose("short amount accepted", "accept")
choose("dismissed", "dismiss")
catch_up(HOUR)
shop.reconcile()

# Parcels that have stopped.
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
target.fail(422, times=None)
sold("given up")
shop.wait(6 * HOUR)
target.heal()

# Only a target that answers lookups leaves a parcel unknown without asking a person.
shop.settings["targets"] = {"courier": target.settings(actions=kinds, lookup=True)}
shop.restart().reconcile()

# The last moments, in which nothing is given time to finish.
target.fail(422)
stripe.pay(order("checking")[1])
shop.deliver()
shop.clock.now += 3
shop.engine.sender.step("courier")
store.before(die)
with contextlib.suppress(Killed):
    work_without_sending()
sold("done last")  # three failures in a row would count as an outage
stripe.pay(checkout("in its grace"))
target.lose_reply(method="POST")
stripe.pay(order("unknown")[1])
shop.deliver()
target.fail(422)
stripe.pay(order("waiting")[1])
shop.deliver()
target.after(die, method="POST")
stripe.pay(order("in flight")[1])
with contextlib.suppress(Killed):
    shop.deliver()
stripe.pay(order("ready")[1])
receive()
work_without_sending()
stripe.pay(order("unknown store write")[1])
store.after(die, method="POST|PUT", path=r"orders/(batch|\d+)$")
receive()
with contextlib.suppress(Killed):
    work_without_sending()
choose("chosen", "reinstate")
stripe.pay(order("waiting work")[1])
receive()
shop.engine.receiver.save_counts()

db = shop.ctx.ledger.read()
pragmas = [
    f"PRAGMA {name} = {db.execute(f'PRAGMA {name}').fetchone()[0]};" for name in ("application_id", "user_version")
]
Path(__file__).with_name("database.sql").write_text("\n".join([*pragmas, *db.conn.iterdump(), ""]))
world = {
    "names": [{"name": name, **ids} for name, ids in names.items()],
    "orders": [dataclasses.asdict(order) | {"guard_saw": sorted(order.guard_saw)} for order in store.orders.values()],
    "stripe": [stored for stored in stripe.objects.values() if stored["object"] != "event"],
    "accepted": [dataclasses.asdict(action) | {"body": action.body.decode()} for action in target.accepted],
    "counters": [{"now": shop.clock.now, "next_id": store.next_id, "store": store._serial, "stripe": stripe._serial}],
}
lines = (json.dumps([kind, item], default=str) for kind, items in world.items() for item in items)
Path(__file__).with_name("world.jsonl").write_text("\n".join([*lines, ""]))
shop.close()
