"""What names and their subscripts mean."""
