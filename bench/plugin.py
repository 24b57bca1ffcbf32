"""Acknowledgements, beside the Stripe plugin's endpoint on real WooCommerce"""

import os
from pathlib import Path

import requests

from bench.load import ROUNDS, Flood, summary
from bench.process import Sidecar
from bench.report import say, skip
from bench.shop import Shop


def run(folder: Path) -> None:
    if "WOO_TEST_STRIPE_WEBHOOK_SECRET" not in os.environ:
        skip("the Stripe plugin's endpoint")
        return
    url = f"{os.environ['WOO_TEST_URL']}/?wc-api=wc_stripe"
    with Shop().open() as shop:
        installed = Sidecar(folder / "installed", shop.settings())
        installed.command("reconcile")
        flood = Flood(shop, folder)
        # The events name none of its orders, so this is the plugin at its fastest.
        rounds = [(flood.at_copy_of(installed), flood.at(url)) for _ in range(ROUNDS)]
        sample = shop.stripe.delivery(flood.sample)
        assert requests.post(url, sample.body, headers=sample.headers).status_code == 200  # a bad signature gets 204
    ours = summary("woo-sidecar", [result for result, _ in rounds])
    plugin = summary("the Stripe plugin's endpoint", [result for _, result in rounds])
    say("    times its rate", f"{ours.rate / plugin.rate:.0f}x")
