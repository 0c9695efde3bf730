"""From columns to the inputs of models."""
