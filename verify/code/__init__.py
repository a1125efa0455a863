"""Validate numeric code against the exact fit."""
