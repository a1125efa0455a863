"""Arithmetic that is exact, or that carries a bound on its own error."""
