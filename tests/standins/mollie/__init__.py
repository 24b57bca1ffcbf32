"""Stand-ins for Mollie and for its WooCommerce plugin."""

from .api import Mollie
from .books import NotAllowed
from .plugin import MolliePlugin

__all__ = ["Mollie", "MolliePlugin", "NotAllowed"]
