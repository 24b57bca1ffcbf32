"""Stand-ins for Stripe and for its WooCommerce plugin's checkout."""

from .api import Stripe
from .plugin_gateway import Gateway, minor_units

__all__ = ["Gateway", "Stripe", "minor_units"]
