"""Keeps WooCommerce orders in agreement with their payments."""
