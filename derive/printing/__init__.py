"""Writing expressions as LaTeX, Unicode, ASCII or ordinary SymPy."""
