"""Stripe, with or without its official WooCommerce plugin."""
