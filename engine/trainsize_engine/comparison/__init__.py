"""How good a classifier is, and which is better."""
