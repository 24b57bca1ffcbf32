"""What `init` and `doctor` do. Nothing here changes an order or writes to the database."""
