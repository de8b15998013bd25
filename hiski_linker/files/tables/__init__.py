"""Any table, from its bytes to its cells."""
