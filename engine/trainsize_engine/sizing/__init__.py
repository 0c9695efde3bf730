"""How many rows are needed: the sweep of χ² and the learning curves."""
