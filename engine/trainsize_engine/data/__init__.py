"""From a file to a Dataset: reading, kinds of columns and their roles."""
