"""Finding and scoring translations under a model."""
