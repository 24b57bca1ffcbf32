"""WooPayments, read through the REST routes of its own plugin."""
