"""Getting sentence pairs: fetching, reading, cleaning and splitting."""
