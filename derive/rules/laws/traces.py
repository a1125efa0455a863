"""Rules for traces, determinants and ranks."""

from collections.abc import Iterator

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.shapes import SCALAR
from derive.model.model import Model
from derive.rules.terms import join, letters, plus, split, times
from derive.rules.writing import Laws

law = Laws()


@law.function("trace-linear", "the trace is linear", "always, both ways, explains")
def trace_linear(node: n.Trace, model: Model) -> Iterator[Expr]:
    yield _trace(node.operand)


def _trace(matrix: Expr) -> Expr:
    if matrix.is_scalar:
        return matrix
    if isinstance(matrix, n.Add):
        return plus(map(_trace, matrix.terms), SCALAR)
    term = split(matrix)
    inside = times(*term.word, n.Identity(matrix.shape.rows))
    return times(join(term.factor), _trace(inside) if isinstance(inside, n.Add) else n.Trace(inside))


@law.function("scalar-as-trace", "a scalar is its own trace, and tr(AB) = tr(BA)", "on request")
def scalar_as_trace(node: n.Product, model: Model) -> Iterator[Expr]:
    if node.is_scalar and (word := letters(node)):
        yield times(*node.factors[: -len(word)], n.Trace(times(*word[1:], word[0])))


law("trace-identity", "the trace of I is its order", "always, shares line, explains", "tr(I_m) -> m")
law("trace-transpose", "tr(Aᵀ) = tr(A)", "always", "tr(A') -> tr(A)")
law("trace-outer", "tr(abᵀ) = bᵀa", "always", "tr(v z) -> z v")
trace_cycle = law("trace-cycle", "tr(AB) = tr(BA)", "worth trying, both ways, explains", "tr(U V) -> tr(V U)")

law(
    "determinant-update",
    "det(A + abᵀ) = det(A)(1 + bᵀA⁻¹a)",
    "always",
    "det(A + u v') -> det(A) (1 + v'A^-1 u) if A invertible",
)
law("determinant-product", "det(AB) = det(A) det(B)", "always", "det(A B) -> det(A) det(B)")
law("determinant-transpose", "det(Aᵀ) = det(A)", "always", "det(A') -> det(A)")
law("determinant-inverse", "det(A⁻¹) = 1/det(A)", "always", "det(A^-1) -> 1/det(A)")
law("determinant-multiple", "det(cA) = cᵐ det(A) for A of order m", "always", "det(c A) -> c^m det(A)")
law("determinant-identity", "det(I) = 1", "always", "det(I_m) -> 1")

law("rank-full", "the matrix has full rank", "always", "rank(U) -> q if U full rank")
law(
    "rank-idempotent",
    "the rank of an idempotent matrix is its trace",
    "worth trying",
    "rank(A) -> tr(A) if A idempotent",
)
