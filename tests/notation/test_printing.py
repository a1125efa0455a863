"""How expressions look, and that SymPy's copy of one has its value."""

import pytest
import sympy
from strategies import CONTEXT

from derive.expression.shapes import N, P
from derive.model.model import Notation
from derive.notation.context import read_context
from derive.notation.reader import read_equation, read_expression
from derive.printing.latex import latex
from derive.printing.text import ascii, unicode
from derive.printing.to_sympy import to_sympy


@pytest.mark.parametrize(
    ("plain", "pretty", "typeset"),
    [
        ("betahat = (X'X)^-1 X'y", "β̂ = (XᵀX)⁻¹Xᵀy", r"\hat{\beta} = (X^\top X)^{-1} X^\top y"),
        ("X'e = 0", "Xᵀe = 0", r"X^\top e = \mathbf{0}"),
        ("H 1_n = 1_n", "H 1ₙ = 1ₙ", r"H \mathbf{1} = \mathbf{1}"),
        ("sum_i h_ii = p", "∑ᵢ hᵢᵢ = p", r"\sum_{i=1}^n h_{ii} = p"),
        (
            "E(SSE / (n - p)) = sigma^2",
            "E(SSE / (n − p)) = σ²",
            r"\operatorname{E}\left[\frac{\mathrm{SSE}}{n - p}\right] = \sigma^2",
        ),
        ("h_ij = h_ji for i != j", "hᵢⱼ = hⱼᵢ for i ≠ j", r"h_{ij} = h_{ji} \quad \text{for } i \ne j"),
        ("yhat_{j(i)} = x_j'betahat_(i)", "ŷⱼ₍ᵢ₎ = xⱼᵀβ̂₍ᵢ₎", r"\hat{y}_{j(i)} = x_j^\top \hat{\beta}_{(i)}"),
    ],
)
def test_textbook_output(plain, pretty, typeset):
    equation = read_equation(plain, CONTEXT)
    assert (ascii(equation), unicode(equation), latex(equation)) == (plain, pretty, typeset)


@pytest.mark.parametrize(
    ("text", "notation", "written"),
    [
        ("SSE / (n - p)", Notation(p_regressors=True), "SSE / (n - p - 1)"),
        ("n - p - 1", Notation(p_regressors=True), "n - p - 2"),
        ("k p I_p", Notation(p_regressors=True), "p (p + 1) I_{p+1}"),
        ("SSR + SSE_(i)", Notation(ssr_residual=True), "SSE + SSR_(i)"),
        ("x_i x_i'", Notation(case_rows=True), "x_i'x_i"),
    ],
)
def test_output_follows_the_notation(text, notation, written):
    assert ascii(read_expression(text, CONTEXT), notation) == written


def test_a_changed_subterm_is_blue():
    expr = read_expression("I - H H", CONTEXT)
    assert latex(expr, changed=(1, 0)) == r"I - \textcolor{blue}{H H}"
    assert latex(read_equation("M = I - H", CONTEXT), changed=(1, 0)) == r"M = \textcolor{blue}{I} - H"


def test_sympy_gets_an_ordinary_matrix_expression():
    X = sympy.MatrixSymbol("X", N, P)
    assert to_sympy(read_expression("H", CONTEXT)).doit() == X * (X.T * X).I * X.T
    assert to_sympy(read_expression("Var(b)", CONTEXT)).shape == (P, P)


def test_sympy_cancels_nothing_on_the_way():
    assert to_sympy(read_expression("M^-1 M", CONTEXT)).has(sympy.MatrixSymbol("X", N, P))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("SSE", "1/6"),
        ("tr(M) + ybar", "10/3"),
        ("||y||^2", "21"),
        ("sum_i y_i^2", "21"),
        ("b_1 det(X'X)", "9"),
    ],
)
def test_sympy_gets_the_same_value(text, value):
    context = read_context(["assume simple regression"])
    design, response = sympy.ImmutableMatrix([[1, 0], [1, 1], [1, 2]]), sympy.ImmutableMatrix([1, 2, 4])
    values = {sympy.MatrixSymbol("X", N, 2): design, sympy.MatrixSymbol("y", N, 1): response, N: 3}
    expr = to_sympy(read_expression(text, context)).xreplace(values)
    expr = expr.replace(
        lambda part: isinstance(part, sympy.FunctionMatrix | sympy.OneMatrix | sympy.Identity),
        lambda part: part.as_explicit(),
    )
    assert expr.doit() == sympy.Rational(value)
