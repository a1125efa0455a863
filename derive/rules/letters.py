"""Letters for writing patterns. Each size letter matches any size, the same one wherever it stands."""

from derive.expression.nodes import Variable
from derive.expression.shapes import ONE, SCALAR, Shape, size_symbol

M, Q = size_symbol("m"), size_symbol("q")

A, B = Variable("A", Shape(M, M)), Variable("B", Shape(M, M))  # square, of one size
U, V = Variable("U", Shape(M, Q)), Variable("V", Shape(Q, M))  # any shapes for which UV is square
INVERTIBLE = Variable("G", Shape(M, M), frozenset({"invertible"}))
a, b = Variable("a", Shape(M, ONE)), Variable("b", Shape(M, ONE))
c, d = Variable("c", SCALAR), Variable("d", SCALAR)
