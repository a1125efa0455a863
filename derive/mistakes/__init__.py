"""Faulty rules that students use, as data."""
