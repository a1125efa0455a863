"""Claims that arrive as SymPy objects."""
