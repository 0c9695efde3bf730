"""A study, and its file."""
