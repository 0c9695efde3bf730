"""A folder for each question that the program answers."""
