"""Any text gets an expression or a NotationError, and text past a limit gets a quick refusal."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import CONTEXT

from derive.errors import NotationError
from derive.notation.context import read_context
from derive.notation.errors import OverLimit
from derive.notation.reader import read_chain, read_expression, split_chain

LINES = Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines()
CLAIMS = [re.findall(r"\\[A-Za-z]+|%\*%|[A-Za-z]+|.", line[2:]) for line in LINES if line[0] in "TFIU"]
PIECES = sorted({piece for claim in CLAIMS for piece in claim})


@st.composite
def mutated_claims(draw):
    pieces = list(draw(st.sampled_from(CLAIMS)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(pieces)))
        pieces[start : start + draw(st.integers(0, 2))] = draw(st.lists(st.sampled_from(PIECES), max_size=2))
    return "".join(pieces)


def error_from(read, *arguments):
    try:
        read(*arguments)
    except NotationError as error:
        return error
    return None


@settings(max_examples=700)
@given(st.text(max_size=40) | mutated_claims())
def test_any_text_is_read_or_refused_at_a_place(text):
    CONTEXT.is_new_name(text)
    errors = [
        error_from(read_chain, text, CONTEXT),
        error_from(split_chain, text),
        *(error_from(CONTEXT.with_line, f"{verb} {text}") for verb in ("let", "let Z:", "assume")),
    ]
    for error in filter(None, errors):
        assert 0 <= error.span.start <= len(error.source)


@pytest.mark.parametrize(
    "text",
    [
        "H + " * 1300 + "H",
        "(" * 50 + "H" + ")" * 50,
        "{" * 2000 + "H" + "}" * 2000,
        "hat(" * 500 + "y" + ")" * 500,
        "H" + "'" * 4000,
        "n/n " * 1000,
        "n|_{" * 900,
        "y" + "bar" * 1500,
        "9" * 41,
        "1e999",
        "d/dlambda " * 5 + "(1/lambda)",
        "H^65",
        "9^(9^9)",
        "((9^64)^64)^64",
        "[" + "0, " * 40 + "0]",
    ],
    ids=lambda text: text[:12],
)
def test_text_past_a_limit_is_refused(text):
    with pytest.raises(OverLimit):
        read_expression(text, CONTEXT)


@pytest.mark.parametrize("text", ["np.eye(n * n)", "np.ones((21, n))", "I_{99999}"])
def test_a_size_that_is_too_large_is_refused_with_the_limit(text):
    with pytest.raises(NotationError, match="no numeral above 20"):
        read_expression(text, CONTEXT)


def test_text_at_the_limits_is_read():
    assert read_expression("(" * 39 + "H" + ")" * 39, CONTEXT) == read_expression("H", CONTEXT)
    assert len(read_expression("H + " * 1200 + "H^64", CONTEXT).terms) == 1201


def test_definitions_that_double_are_refused():
    lines = ["let A_0 = H + H", *(f"let A_{{{k + 1}}} = A_{{{k}}} A_{{{k}}}" for k in range(60))]
    with pytest.raises(OverLimit, match="200,000 parts"):
        read_context(lines)


def test_a_function_of_itself_is_measured_with_its_argument_written_out():
    context = read_context(["let t: scalar", "let f(t) = t^64"])
    read_expression("f(f(n))", context)
    with pytest.raises(OverLimit, match="200,000 parts"):
        read_expression("f(f(f(f(n))))", context)
