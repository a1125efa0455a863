"""The small edits, as they are written into the author's text and named."""

from pathlib import Path

import pytest

from derive.notation.context import Context
from derive.notation.meaning.functions import HANDLERS
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.naming.names import names_of
from derive.notation.passage import passage_of
from derive.notation.reader import dialect_of, syntax_of
from verify.mistakes import edits
from verify.mistakes.mends import Mistake


def edits_of(text):
    names = names_of(Context(), passage_of(text).index_letters)
    reader = Interpreter(text, names, dialect_of(text), HANDLERS)
    return list(edits.Editor(syntax_of(text, Context())[0], reader).edits())


@pytest.mark.parametrize(
    ("text", "dropped", "mended"),
    [
        ("e + X b", "e", "X b"),
        ("e - X b", "e", "- X b"),
        ("-e + X b", "-e", "X b"),
        ("y + e + X b", "e", "y + X b"),
        ("y - e + X b", "- e", "y + X b"),
        ("H (e + y)", "e", "H (y)"),
        ("H M y", "M", "H y"),
        ("H M y", "H", "M y"),
        ("(H M) y", "M", "(H) y"),
        ("M %*% H %*% y", "M", "H %*% y"),
        ("M %*% H %*% y", "H", "M %*% y"),
        ("H @ M @ y", "H", "M @ y"),
        (r"2 \cdot \mathbf{H} y", "2", r"\mathbf{H} y"),
        (r"H \cdot \mathbf{M} \cdot y", r"\mathbf{M}", r"H \cdot y"),
        (r"\sigma (I - H)y", "(I - H)", r"\sigma y"),
    ],
)
def test_what_is_left_out_takes_its_sign_or_joint_along(text, dropped, mended):
    deletions = (
        each
        for each in edits_of(text)
        if each.mistake in (edits.TERM, edits.FACTOR) and not each.text.strip()
    )
    assert [e.on_text(text) for e in deletions if text[e.fault.start : e.fault.stop] == dropped] == [mended]


@pytest.mark.parametrize(
    ("text", "mended", "name"),
    [
        ("n^{-1}", "n", "stray-inverse"),
        ("n", "n^{-1}", "inverse-lost"),
        ("n^2", "n", "stray-square"),
        ("n", "n^2", "square-lost"),
        ("sigma^2", "sigma^4", "square-lost"),
        ("sigma^4", "sigma^2", "stray-square"),
        ("sqrt(n)", "n", "stray-root"),
        ("n", "sqrt(n)", "root-lost"),
    ],
)
def test_the_name_says_which_way_the_slip_went(text, mended, name):
    assert {each.mistake.name for each in edits_of(text) if each.on_text(text) == mended} == {name}


def test_a_square_in_numpy_is_no_exclusive_or():
    mends = [each.on_text("n * M @ y") for each in edits_of("n * M @ y")]
    assert {"n**2 * M @ y", "sigma**2 * n * M @ y"} <= set(mends)


def test_the_manual_lists_every_edit():
    page = (Path(__file__).parents[2] / "docs/mistakes.md").read_text(encoding="utf-8")
    section = page.partition("## Small edits")[2].partition("\n## ")[0]
    names = {each.name for each in vars(edits).values() if isinstance(each, Mistake)}
    assert names == set(section.partition("| --- |")[2].split("`")[1::2])
