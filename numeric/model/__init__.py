"""A design, its least-squares solution at rising precision, and the statistics of that solution."""
