"""Databases that the last commit of each older format wrote, with the store, Stripe and the courier as they were."""

import contextlib
import json
import sqlite3
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

import pytest

from sidecar.demo.stripe.records import INDEXED
from sidecar.demo.target import Accepted, Target
from sidecar.demo.woo.journal import Journal
from sidecar.demo.woo.order import Note, Order, Refund
from tests.shop import Shop


def files(number):
    return Path(__file__).with_name(f"format_{number}")


def write_format(number, path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.executescript((files(number) / "database.sql").read_text())
        connection.execute("PRAGMA journal_mode = WAL")
        [(sends,)] = connection.execute("SELECT value FROM state WHERE key = 'sends'")
    Path(f"{path}.witness").write_text(str(sends))
    return path


def _order(fields):
    refunds = [Refund(**refund | {"amount": Decimal(refund["amount"])}) for refund in fields["refunds"]]
    typed = {"total": Decimal(fields["total"]), "completed_by": tuple(fields["completed_by"]), "refunds": refunds}
    typed["guard_saw"] = frozenset(fields.get("guard_saw", ()))
    return Order(**fields | typed | {"notes": [Note(**note) for note in fields["notes"]]})


def _put_back(stripe, serial, stored):
    stripe.objects[stored["id"]] = stored
    stripe._entries[stored["id"]] = entry = (stored["created"], serial, stored["id"])
    stripe._indexes[stored["object"],].append(entry)
    for name in INDEXED:
        stripe._index(stored, name)


@pytest.fixture(params=[1, 2, 3], ids="format {}".format)
def old_format(request):
    return request.param


@pytest.fixture
def old_shop(tmp_path, old_format):
    """Not started yet, and with the new plugin just installed.

    `orders` and `payments` give each story's order and payment by its name in write.py.
    """
    world = defaultdict(list)
    stories = files(1 if old_format == 2 else old_format)  # format 2's file is an upgrade of format 1's
    for kind, item in map(json.loads, (stories / "world.jsonl").read_text().splitlines()):
        world[kind].append(item)
    [counters] = world["counters"]
    with contextlib.closing(Shop(tmp_path, sockets=False, guard=True)) as shop:
        write_format(old_format, tmp_path / "sidecar.db")
        shop.clock.now = counters["now"]
        shop.store.restore((counters["next_id"], [_order(fields) for fields in world["orders"]], Journal()))
        for serial, stored in enumerate(world["stripe"]):
            _put_back(shop.stripe, serial, stored)
        shop.store._serial, shop.stripe._serial = counters["store"], counters["stripe"]
        shop.target = shop.host(Target(shop.clock))
        shop.target.accepted = [Accepted(**action | {"body": action["body"].encode()}) for action in world["accepted"]]
        kinds = ["order.paid", "order.held", "order.released", "refund.recorded"]
        shop.settings["targets"] = {"courier": shop.target.settings(actions=kinds, lookup=old_format == 3)}
        shop.orders = {story["name"]: shop.store.order(story["order"]) for story in world["names"]}
        shop.payments = {story["name"]: story["payment"] for story in world["names"]}
        yield shop
