"""PayPal Checkout, with or without WooCommerce PayPal Payments."""
