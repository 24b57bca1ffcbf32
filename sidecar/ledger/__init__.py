"""SQLite: the only SQL. Functions take the connection that Ledger.write or Ledger.read gives."""
