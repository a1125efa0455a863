"""What `to_sympy` needs beyond SymPy: a few classes, and moments and gradients worked out."""
