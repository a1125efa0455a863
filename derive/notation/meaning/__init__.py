"""Giving a syntax tree its meaning: shapes, functions, sums and derivatives."""
