"""Fitting a network to sentence pairs."""
