"""Verdicts on equations: the kernel decides, and the numbers confirm or refute."""
