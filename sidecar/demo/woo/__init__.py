"""A stand-in for WooCommerce."""

from .open_order import OpenOrder
from .order import Note, Order, Refund
from .server import Store
from .shop import RefundError

__all__ = ["Note", "OpenOrder", "Order", "Refund", "RefundError", "Store"]
