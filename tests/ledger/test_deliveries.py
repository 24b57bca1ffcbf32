"""The states of a delivery."""

import sqlite3
from typing import get_args

import pytest

from sidecar.ledger import deliveries
from sidecar.ledger.deliveries import TRANSITIONS, State
from tests.fulfilment.conftest import sell


@pytest.fixture
def db(start):
    """A transaction on a database with one delivery, which is done."""
    sell(shop := start())
    with shop.ctx.ledger.write() as db:
        yield db


def test_nothing_leaves_done(db):
    for transition in TRANSITIONS:
        with pytest.raises(ValueError, match="is not possible for a delivery that is done"):
            deliveries.move(db, deliveries.get(db, 1), transition, 0)


def test_the_database_takes_every_state_and_no_impossible_row(db):
    for name in get_args(State):
        db.execute("UPDATE deliveries SET state = ?", [name])
    for change, constraint in {
        "state = 'lost'": "known_state",
        "claim = 'lost'": "known_claim",
        "state = 'in_flight', unsure_at = NULL": "may_have_arrived",
        "state = 'waiting', token = 'x'": "leased_for_a_request",
        "kind = 'order.unverified'": "sent_keeps_its_kind",
    }.items():
        with pytest.raises(sqlite3.IntegrityError, match=constraint):
            db.execute(f"UPDATE deliveries SET {change}")


def test_the_database_takes_no_second_parcel_request_of_the_other_kind(db):
    row = {"target": "courier", "key": "", "idempotency_key": "k", "body": "{}", "amount": "1", "currency": "EUR"}
    with pytest.raises(sqlite3.IntegrityError, match=r"deliveries\.order_ref, deliveries\.target, deliveries\.key$"):
        deliveries.add(db, 0, order_ref=deliveries.get(db, 1).order_ref, kind="order.unverified", **row)
