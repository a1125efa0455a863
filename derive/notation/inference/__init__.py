"""Giving shapes to letters that nobody declared."""
