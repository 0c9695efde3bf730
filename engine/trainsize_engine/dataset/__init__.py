"""From a Table to a Dataset: roles, classes, subjects and leaks."""
