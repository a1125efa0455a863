"""Bringing LaTeX, ASCII, Unicode, R and NumPy to one stream of tokens."""
