"""The same question on a simulated population, and the paper's experiment."""
