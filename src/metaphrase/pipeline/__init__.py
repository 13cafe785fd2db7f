"""The six stages, and the only code that knows Hydra, DVC or MLflow."""
