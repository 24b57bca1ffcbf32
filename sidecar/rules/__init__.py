"""What may happen to an order, as pure functions: no I/O and no clock."""
