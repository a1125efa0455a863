"""Known mistakes: naming the one behind a wrong line, and planting one in a right line."""
