"""`serve` starts on a database of format 3 and pays a real order. Run it on a store with the plugin, and without."""

import contextlib
import sqlite3
import time

from sidecar.demo.target import Target
from sidecar.rules.matching import site_of
from tests.ledger.conftest import write_format
from tests.ledger.test_upgrade import query
from tests.real.guard_store import ONCE, URL, Order, guard_header, needs_store, ok
from tests.real.serving import cases, new_stripe, real_shop, until
from tests.real.test_serve_staff import ADDRESS, hear, pay

pytestmark = needs_store
KEPT = {"_sqlite_migrations", "accounts", "cursors", "sites", "state", "subscriptions"}
FIRST_START, LAST_RUN = 1_800_003_600, 1_800_051_363  # on the frozen file's clock


def write_format_3(path, account):
    """The frozen file, as this shop's and stopped just now. Its orders go, since the real store never had them."""
    now = int(time.time())
    with contextlib.closing(sqlite3.connect(write_format(3, path))) as db, db:
        for table in {name for (name,) in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")} - KEPT:
            db.execute(f"DELETE FROM {table}")
        db.execute("UPDATE accounts SET id = ?", [account])
        db.execute("UPDATE sites SET site = ?", [site_of(URL)])
        db.execute("UPDATE state SET value = ? WHERE key IN ('shop_home', 'shop_url')", [URL])
        # Its whole life is drawn into this second, so that the courier is not told of other tests' orders.
        db.execute("UPDATE state SET value = ? WHERE value BETWEEN ? AND ?", [now, FIRST_START, LAST_RUN])
        db.execute("UPDATE cursors SET changes_until = :now, swept_at = :now, marks_due_at = NULL", {"now": now})
        db.execute("UPDATE cursors SET listed_since = ? WHERE listed_since", [now])
        db.execute("UPDATE subscriptions SET since = ?", [now])


def new_order():
    order = Order()
    ok(order.write({"shipping": ADDRESS}))
    return order


def test_serve_upgrades_format_3_and_pays_an_order_from_before_the_upgrade_and_one_from_after(tmp_path):
    path = tmp_path / "sidecar.db"
    with real_shop(tmp_path, grace=1) as shop:
        shop.add_stripe(new_stripe())
        courier, parcels = shop.host(Target()), []
        if guard_header():  # a courier needs the plugin
            shop.settings["targets"], parcels = {"courier": courier.settings()}, ["order.paid"]
        write_format_3(path, shop.stripe.account)
        time.sleep(1)  # Stripe's times are whole seconds
        pay(shop, before := new_order())
        shop.stripe.take_events()  # the service was down
        shop.serve()
        assert [query(file, "PRAGMA user_version") for file in (f"{path}.format-3", path)] == [[(3,)], [(4,)]]
        pay(shop, after := new_order())
        hear(shop)
        for order in (before, after):
            until(lambda order=order: order.read()["status"] == "processing" and courier.got(order.id) == parcels)
            assert (cases(shop, order.id), order.effects(), order.stock_taken()) == ([], ONCE, 1)
            assert courier.got(order.id) == parcels
