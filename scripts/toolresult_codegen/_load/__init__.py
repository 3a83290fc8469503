"""Schema files become the model."""
