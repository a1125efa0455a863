"""Whatever is printed reads back as the same expression."""

from dataclasses import replace

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import CONTEXT, expressions

from derive.expression.equation import Equation
from derive.expression.nodes import Number, Zero
from derive.model.model import Notation
from derive.notation.reader import read_equation, read_expression
from derive.printing.latex import latex
from derive.printing.text import ascii, unicode

notations = st.builds(Notation, st.booleans(), st.booleans(), st.booleans())


@pytest.mark.parametrize("write", [latex, unicode, ascii])
@settings(max_examples=300)
@given(expressions(everything=True), notations)
def test_an_expression_reads_back(write, expr, notation):
    assume(not isinstance(expr, Zero))  # a lone 0 takes its shape from the other side
    assert read_expression(write(expr, notation), replace(CONTEXT, notation=notation)) == expr


@pytest.mark.parametrize("write", [latex, unicode, ascii])
@settings(max_examples=40)
@given(expressions(depth=2), notations)
def test_an_equation_with_a_lone_zero_reads_back(write, expr, notation):
    equation = Equation(expr, Number(0) if expr.is_scalar else Zero(expr.shape))
    assert read_equation(write(equation, notation), replace(CONTEXT, notation=notation)) == equation


@settings(max_examples=150)
@given(expressions(everything=True), st.lists(st.integers(0, 5), max_size=3))
def test_marking_a_subterm_changes_only_its_colour(expr, choices):
    assume(not isinstance(expr, Zero))
    path, part = [], expr
    for choice in choices:
        if part.args:
            path.append(choice % len(part.args))
            part = part.args[path[-1]]
    text = latex(expr, changed=tuple(path))
    assert text.count(r"\textcolor{blue}{") == 1
    assert read_expression(text, CONTEXT) == expr
