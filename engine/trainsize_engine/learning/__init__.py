"""Models, their preparation, splits, and the processes that fit them."""
