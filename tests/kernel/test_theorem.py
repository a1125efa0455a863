import pickle
from dataclasses import FrozenInstanceError, replace

import pytest

from derive.expression.proposition import Invertible, NonNegative
from derive.kernel.obligations import obligations
from derive.kernel.theorem import Theorem, certify, discharged, transitive, undischarged
from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression

SCALARS = ["let c: scalar", "let d: scalar"]
SIMPLE = ["assume simple regression"]


def theorem(claim, lines=()):
    context = read_context(lines)
    found = certify(read_equation(claim, context), context.model)
    assert isinstance(found, Theorem), found
    return found


def test_only_the_kernel_makes_a_theorem():
    true, false = theorem("H H = H"), read_equation("H = I", read_context([]))
    with pytest.raises(TypeError, match="only the kernel"):
        Theorem(true.model, (), (), false)
    with pytest.raises(TypeError, match="only the kernel"):
        replace(true, conclusion=false)
    with pytest.raises(FrozenInstanceError):
        true.conclusion = false
    assert pickle.loads(pickle.dumps(true)) == true


def test_a_chain_unites_the_hypotheses_of_its_links():
    joined = transitive(theorem("E(y) = X beta"), theorem("X beta = H X beta"))
    assert joined.conclusion == read_equation("E(y) = H X beta", read_context([]))
    assert {"zero mean", "full rank"} <= set(joined.hypotheses)


def test_a_chain_keeps_the_restriction_on_its_indices():
    joined = transitive(theorem("M_ij = -h_ij for i != j"), theorem("-h_ij = -h_ji"))
    assert joined.conclusion.distinct


def test_links_that_do_not_meet_are_not_joined():
    with pytest.raises(ValueError, match="must start where"):
        transitive(theorem("H H = H"), theorem("M M = M"))
    with pytest.raises(ValueError, match="different models"):
        transitive(theorem("H H = H"), theorem("H = H'", ["assume no intercept"]))


@pytest.mark.parametrize(
    ("lines", "start", "middle", "end"),
    [
        ([], "e", "(X X')^-1 X X' e", "0"),
        (SCALARS, "|c|", "sqrt(c)^2", "c"),
        (["let A: n x n", "let B: n x n", "given A B = 0"], "B", "A^-1 A B", "0"),
        (["let A: n x n idempotent"], "A", "A^-1 A A", "I"),
    ],
)
def test_a_false_chain_of_true_links_keeps_an_obligation(lines, start, middle, end):
    joined = transitive(theorem(f"{start} = {middle}", lines), theorem(f"{middle} = {end}", lines))
    own = obligations(joined.conclusion)
    assert set(discharged(joined, own).obligations) > set(own)


@pytest.mark.parametrize(
    ("lines", "claim", "kind", "subject", "follows"),
    [
        ([], "1", Invertible, "X'X", True),
        ([], "1", Invertible, "X X'", False),
        ([], "1", Invertible, "X X' + lambda I", True),
        ([], "1", Invertible, "det(X X')", False),
        ([], "1", Invertible, "det(X'X)", True),
        ([], "1", Invertible, "M", False),
        ([], "1", Invertible, "n - p", True),
        ([], "1", Invertible, "n - p - 2", False),
        ([], "1", Invertible, "(n - p - 2) SSE", False),
        ([], "1", Invertible, "p - 1", False),
        ([], "MSR", Invertible, "2 p - 2", True),
        ([], "1", Invertible, "1'e", False),
        ([], "1", Invertible, "1 - h_ii", True),
        (SCALARS, "1", Invertible, "|c| + c", False),
        ([*SCALARS, "given c d = 0"], "1", Invertible, "c", False),
        ([*SCALARS, "given c d = 0"], "1/sqrt(c)", Invertible, "c^2", True),
        ([*SCALARS, "given c d = 0"], "1", Invertible, "c X'X", False),
        (["let A: n x n idempotent"], "1", Invertible, "tr(A)", False),
        (["let A: n x n"], "1", Invertible, "A", False),
        (["let A: n x n"], "A^-1", Invertible, "2 A", True),
        (["let A: n x n"], "log det(A)", Invertible, "A", True),
        ([*SIMPLE, "given ybar = 0"], "1", Invertible, "S_xx", True),
        ([], "1", NonNegative, "MSE", True),
        ([], "1", NonNegative, "1 - h_ii", True),
        ([], "1", NonNegative, "h_ii - 1", False),
        ([], "1", NonNegative, "h_ij", False),
        ([], "1", NonNegative, "X'X", True),
        (["let A: n x n"], "1", NonNegative, "A", False),
        (["let A: n x n idempotent"], "1", NonNegative, "A_ii", False),
        (SCALARS, "sqrt(c)", NonNegative, "2 c", True),
        (SCALARS, "sqrt(c d)", NonNegative, "c", False),
        ([], "sum_j sqrt(y_j)", NonNegative, "y_i", True),
        ([], "sqrt(y_j)", NonNegative, "y_i", False),
        ([*SCALARS, "let f(c) = sqrt(c)"], "f(d)", NonNegative, "d", True),
        ([*SCALARS, "let f(c) = sqrt(c)"], "f(d)", NonNegative, "c", False),
    ],
)
def test_which_obligations_follow_from_those_of_a_claim(lines, claim, kind, subject, follows):
    context = read_context(lines)
    granted = obligations(read_expression(claim, context))
    left = undischarged([kind(read_expression(subject, context))], granted, context.model)
    assert bool(left) is not follows
