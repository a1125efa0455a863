"""The SymPy layer: expressions, the model, notation, the kernel, rules and the catalogue."""

from pkgutil import resolve_name

from derive.expression.views import VIEWS

# Each is imported on first use, so that importing the package does not load SymPy.
VIEWS["text"] = lambda expr: resolve_name("derive.printing.text:ascii")(expr)
VIEWS["latex"] = lambda expr: resolve_name("derive.printing.latex:latex")(expr)
VIEWS["sympy"] = lambda expr: resolve_name("derive.printing.to_sympy:to_sympy")(expr)
