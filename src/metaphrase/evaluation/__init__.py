"""Scores and figures for translations."""
