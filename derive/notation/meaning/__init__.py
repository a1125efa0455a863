"""Giving a syntax tree its meaning: names, shapes, functions and derivatives."""
