"""The statement: the gateways' books, tied to payouts and to WooCommerce. No order is ever changed from here."""
