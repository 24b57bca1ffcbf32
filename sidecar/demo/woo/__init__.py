"""A stand-in for WooCommerce."""

from .order import Note, Order, Refund
from .server import Store
from .shop import OpenOrder, RefundError

__all__ = ["Note", "OpenOrder", "Order", "Refund", "RefundError", "Store"]
