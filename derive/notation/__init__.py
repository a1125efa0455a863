"""Reading mathematics: text becomes tokens, then a syntax tree, then a shape-checked expression."""
