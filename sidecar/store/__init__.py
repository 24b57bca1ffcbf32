"""The WooCommerce REST client."""
