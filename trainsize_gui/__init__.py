"""The TrainSize window."""
