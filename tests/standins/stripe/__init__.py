"""Stand-ins for Stripe and for its WooCommerce plugin, beyond what the demo needs."""

from sidecar.demo.stripe import minor_units

from .account import Stripe
from .plugin import StripePlugin

__all__ = ["Stripe", "StripePlugin", "minor_units"]
