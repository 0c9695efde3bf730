"""Scores, intervals and tests on plain arrays."""
