"""Seeded Monte Carlo experiments, each result beside its theoretical value."""
