"""A model behind HTTP: one page, and LibreTranslate's API."""
