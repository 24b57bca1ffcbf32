"""A stand-in for Viva.com, and a model of its WooCommerce plugin."""

from .api import Viva
from .books import NotAllowed
from .plugin import VivaPlugin

__all__ = ["NotAllowed", "Viva", "VivaPlugin"]
