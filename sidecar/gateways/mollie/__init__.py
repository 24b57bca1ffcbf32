"""Mollie, and Mollie Payments for WooCommerce."""
