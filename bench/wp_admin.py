"""How soon wp-admin has a verdict, and what that costs an idle store"""

import time
from pathlib import Path

from bench.process import Sidecar, until
from bench.report import target
from bench.shop import Shop
from tests.standins.screens import Screens

ROUNDS = 3
BEATS = 4
_RECONCILES_A_MINUTE = 0.1  # the default


def run(folder: Path) -> None:
    with Shop().open() as shop:
        screens, sidecar = Screens(shop.store), Sidecar(folder, shop.settings())
        with sidecar.serving():
            slowest = max(_seconds_to_verdicts(shop, screens) for _ in range(ROUNDS))
            target("from a change of status to its verdict, at the worst moment", slowest, " s", most=30)
            between_runs = _requests_a_minute(shop, screens)
        sidecar.command("reconcile")
        shop.reset_counts()
        sidecar.command("reconcile")
        of_a_run = shop.store.request_count - len(shop.store.requests("POST", "sidecar/screens"))
        target("requests a minute to an idle store", between_runs + of_a_run * _RECONCILES_A_MINUTE, most=3)


def _await_a_beat(screens: Screens) -> None:
    last = screens.contact
    until(lambda: screens.contact is not last and screens.contact["after_entry"] is not None)


def _seconds_to_verdicts(shop: Shop, screens: Screens) -> float:
    """Staff mark three orders paid just after the sidecar has asked for news. No webhook arrives."""
    _await_a_beat(screens)
    began, labels = time.monotonic(), []
    for label, outcome in (("Verified", shop.stripe.pay), ("Do not ship", shop.stripe.decline), ("Waiting", None)):
        order = shop.store.create_order("20.00", payment_method="stripe")
        if outcome:
            outcome(intent := shop.stripe.create_payment(2000, "eur", {"order_id": order.id, "order_key": order.key}))
            order.meta["_stripe_intent_id"] = intent
        shop.store.set_status(order.id, "processing")
        labels.append((order, label))
    until(lambda: all((screens.panel(order) or {}).get("label") == label for order, label in labels))
    return time.monotonic() - began


def _requests_a_minute(shop: Shop, screens: Screens) -> float:
    _await_a_beat(screens)
    shop.reset_counts()
    began = time.monotonic()
    for _ in range(BEATS):
        _await_a_beat(screens)
    return shop.store.request_count * 60 / (time.monotonic() - began)
