"""Tokens to a syntax tree, by recursive descent."""
