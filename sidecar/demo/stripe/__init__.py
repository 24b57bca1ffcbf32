"""Stand-ins for Stripe and for its WooCommerce plugin."""

from .api import Stripe
from .plugin import StripePlugin
from .plugin_gateway import minor_units

__all__ = ["Stripe", "StripePlugin", "minor_units"]
