"""Finding steps: the moves, the best-first search over them, and the layout of what it finds."""
