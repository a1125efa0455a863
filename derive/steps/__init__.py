"""Derivations: the engine that computes their lines, and the search that finds them."""
