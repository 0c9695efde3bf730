"""Results as people read them, as plain data."""
