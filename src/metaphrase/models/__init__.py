"""The translation models, behind the one interface that search needs."""
