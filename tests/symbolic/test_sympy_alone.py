"""SymPy alone confirms each line of the headline derivations, on explicit rational matrices.

Neither the kernel nor the evaluator is asked, and worked-out moments and gradients are ignored:
SymPy differentiates entry by entry, and sympy.stats takes the moments of normal errors.
"""

import pytest
import sympy as sp
from sympy import stats

import olsproof
from derive.symbolic.classes import Abbreviation

HEADLINE = (
    "normal-equations hat-symmetric hat-idempotent hat-trace beta-variance sums-of-squares cooks-distance"
)
n, p = sp.symbols("n p", integer=True, positive=True)
X, y, beta = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("beta", p, 1)
sigma, i = sp.Symbol("sigma", positive=True), sp.Symbol("i", integer=True, nonnegative=True)
DESIGN, BETA = sp.ImmutableMatrix([[1, 0], [1, 1], [1, 3], [1, 7]]), sp.ImmutableMatrix(sp.symbols("b0 b1"))
DATA = {X: DESIGN, y: sp.ImmutableMatrix([2, 1, 5, 6]), beta: BETA, n: 4, p: 2, i: 2}
RANDOM = DESIGN * BETA + sp.ImmutableMatrix([stats.Normal(f"eps{k}", 0, sigma) for k in range(4)])


def value(expr, data=DATA):
    taken = {part: operation(part) for part in expr.atoms(Abbreviation)}
    return sp.S(expr.xreplace({**data, **taken})).doit().expand()


def operation(part):
    if isinstance(part, sp.Derivative):
        assert part.variables == (beta,)
        return sp.ImmutableMatrix([value(part.expr).diff(b) for b in BETA])
    assert part.head == "Var"
    vector = value(part.operands[0], {**DATA, y: RANDOM})
    centred = vector - vector.applyfunc(stats.E)
    return (centred * centred.T).expand().applyfunc(stats.E)


def holds(line):
    left, right = (side.as_explicit() if side.is_Matrix else side for side in map(value, line.args))
    return left == right


@pytest.mark.parametrize("name", HEADLINE.split())
def test_every_line(name):
    lines = [step.to_sympy() for step in olsproof.derive(name).derivation.steps]
    assert len(lines) >= 2
    assert [line for line in lines if not holds(line)] == []
    assert not holds(lines[-1].func(lines[-1].lhs, 2 * lines[-1].rhs))
