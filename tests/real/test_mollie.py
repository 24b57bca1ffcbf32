"""The sidecar on a real store, beside the real Mollie plugin, with each of its capture settings.

The plugin must be in test mode with the stand-in's key, have iDEAL, cards, bank transfers and Klarna switched on, and
have the filter `mollie-payments-for-woocommerce_api_endpoint` name 127.0.0.1:WOO_TEST_MOLLIE_PORT.
"""

import os
import time
import uuid

import pytest
import requests

from tests.drivers.mollie import section
from tests.real.guard_store import ONCE, URL, api, ok
from tests.real.serving import real_shop
from tests.standins.mollie import Mollie
from tests.store.wp_admin import WpAdmin

pytestmark = pytest.mark.skipif("WOO_TEST_MOLLIE_PORT" not in os.environ, reason="needs a real store and its plugin")
ADDRESS = {"first_name": "A", "last_name": "Buyer", "address_1": "Dam 1", "city": "Amsterdam", "country": "NL"}
ADDRESS |= {"postcode": "1012 JS", "email": "buyer@shop.example", "phone": "+31201234567"}
