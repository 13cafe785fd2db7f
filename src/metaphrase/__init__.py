"""Train and compare translation models on a small corpus."""
