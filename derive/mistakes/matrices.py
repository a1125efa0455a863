"""Slips in the algebra of matrices."""

from collections.abc import Iterator
from itertools import combinations

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.mistakes.mistake import (
    BROAD,
    INVERSES,
    ORDER,
    SAME,
    SYMBOLS,
    TERMS,
    TRACES,
    TRANSPOSES,
    FaultyRules,
)
from derive.model.model import Model
from derive.rules.terms import times
from derive.rules.writing import RuleFunction

mistake = FaultyRules()


def _not_reversed(operator: type[n.Transpose | n.Inverse]) -> tuple[RuleFunction, RuleFunction]:
    """Return how to share the operator over a product in the same order, and how to undo that."""

    def commit(node: n.Transpose | n.Inverse, model: Model) -> Iterator[Expr]:
        if isinstance(node, operator) and isinstance(node.operand, n.Product):
            yield node.operand.map(operator)

    def undo(node: n.Product, model: Model) -> Iterator[Expr]:
        for start, stop in combinations(range(len(node.factors) + 1), 2):
            run = node.factors[start:stop]
            if all(isinstance(letter, operator) and letter.shape == run[0].shape.T for letter in run):
                yield times(*node.factors[:start], *reversed(run), *node.factors[stop:])

    return commit, undo


INVERTED = ("A -> A^-1 if A single; A not inverse", "U V -> (U V)^-1 if U, V not unit; U not row")
DROPPED = ("A -> I_m if A single; A not sum", "A U -> U if A single", "V A -> V if A single")
TRANSPOSED = (
    "A -> A' if A single; A not symmetric; A not sum",
    "A U -> A'U if A single; A not symmetric",
    "V A -> V A' if A single; A not symmetric",
)

mistake(
    "transpose-not-reversed",
    "Transposing a product reverses its order: (AB)ᵀ = BᵀAᵀ.",
    TRANSPOSES,
    *_not_reversed(n.Transpose),
)
mistake(
    "inverse-not-reversed",
    "Inverting a product reverses its order: (AB)⁻¹ = B⁻¹A⁻¹.",
    INVERSES,
    *_not_reversed(n.Inverse),
)
mistake(
    "inverse-of-sum",
    "The inverse of a sum is not the sum of the inverses.",
    INVERSES,
    "(A + ...)^-1 -> A^-1 + ...",
)
mistake(
    "trace-of-product",
    "The trace of a product is not the product of the traces.",
    TRACES,
    "tr(A B) -> tr(A) tr(B)",
)
mistake(
    "trace-of-inverse",
    "The trace of an inverse is not the reciprocal of the trace.",
    TRACES,
    "tr(A^-1) -> 1/tr(A)",
)
mistake(
    "projection-squared",
    "A projection times itself is the same projection, not I.",
    SYMBOLS,
    tuple(f"{square} -> I_m if A single; A projection" for square in ("A^2", "A A", "A A'", "A'A")),
)
mistake(
    "hat-matrix-cancelled",
    "X(XᵀX)⁻¹Xᵀ does not cancel to I. That would need a square X.",
    INVERSES,
    "U (U'U)^-1 U' -> I_m",
)
mistake(
    "inner-for-outer",
    "An inner product aᵀb, which is a number, stands for the outer product abᵀ, which is a matrix.",
    TRANSPOSES,
    "v z -> (z v) I_m if v, z single",
)
mistake(
    "transpose-for-inverse",
    "A transpose stands where an inverse belongs.",
    INVERSES,
    "A^-1 -> A'",
    "A' -> A^-1",
)
mistake("stray-inverse", "A matrix is inverted that should not be.", INVERSES, INVERTED, "A^-1 -> A")
mistake("inverse-lost", "A matrix that should be inverted is not.", INVERSES, "A^-1 -> A", INVERTED)
mistake("commuted", "Two matrices changed places, but AB is not BA in general.", ORDER, "A B -> B A", SAME)
mistake("transpose-lost", "A transpose was lost or added.", TRANSPOSES, TRANSPOSED, SAME)
mistake(
    "matrix-lost",
    "A matrix was dropped from a product, as if it were I.",
    TERMS,
    DROPPED,
    ("Z -> H Z or M Z if Z single", "Z -> H_1 Z or M_1 Z or H_2 Z or M_2 Z if Z single; partitioned"),
    cost=BROAD,
)
mistake("stray-matrix", "A product has a matrix in it that does not belong.", TERMS, undo=DROPPED, cost=BROAD)
