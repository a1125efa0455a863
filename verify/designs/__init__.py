"""Designs that meet every assumption of a model, and nothing more."""
