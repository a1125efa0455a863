"""The files that a lecturer and a course platform hand over."""
