"""Stand-ins for PayPal and for its WooCommerce plugin."""

from .api import PayPal
from .payments import NotAllowed
from .plugin import PayPalPlugin

__all__ = ["NotAllowed", "PayPal", "PayPalPlugin"]
