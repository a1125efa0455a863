"""The SymPy layer: expressions, the model, notation, the kernel, rules and the catalogue."""
