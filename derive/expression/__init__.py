"""Unevaluated, shape-checked matrix expressions in symbolic sizes."""
