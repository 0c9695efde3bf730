"""The analyses behind TrainSize. Nothing here imports Qt."""
