"""Word files, with equations as its editor stores them and mathematics typed as formatted text."""

import os
import shutil

import pytest
from check import word_files as w

import olsproof
from verify.documents.files import read_bytes

needs_pandoc = pytest.mark.skipif(shutil.which("pandoc") is None, reason="pandoc is not installed")

GRAM = w.raised(w.fenced(w.raised("X", "T"), "X"), "-1")
COLUMN = w.fenced(w.matrix(["n"], ["p"]))
P, R = "proved", "refuted"

CASES = {
    "an array": (
        [w.display(w.equation_array(["H", "H=", w.raised("H", "2")], ["=H"], ["=I"]))],
        [P, P, R],
    ),
    "an aligned array": (
        [
            w.display(
                w.equation_array(["Var", w.fenced(w.hat("β")), "&=", w.raised("σ", "2"), GRAM], ["&=", GRAM])
            )
        ],
        [P, R],
    ),
    "a numbered equation": ([w.display(w.equation_array(["tr", w.fenced("H"), "=n#", w.fenced("1")]))], [R]),
    "numbered rows": ([w.display(w.equation_array(["HH=H#(1)"], ["HX=2X#(2)"]))], [P, R]),
    "a matrix as a layout": (
        [w.display(w.matrix(["e", "=", "y-Hy"], ["", "=", "My"], ["", "=", "Hy"]))],
        [P, P, R],
    ),
    "a matrix inside an array": (
        [w.display(w.equation_array([COLUMN, "+", COLUMN, "=2", COLUMN], ["=σ", COLUMN]))],
        [P, R],
    ),
    "lines parted by Shift+Enter": (
        [
            w.paragraph(
                w.omml("oMathPara", w.inline("HH=H", w.BREAK), w.inline("=I", w.BREAK), w.inline("HX=X"))
            )
        ],
        [P, R, P],
    ),
    "a break inside one equation": ([w.display("HH=H", w.BREAK, "HX=X")], [P, P]),
    "a deleted line": (
        [w.paragraph("HX = X"), w.paragraph(f'<w:del w:id="1" w:author="a">{w.inline("H=I")}</w:del>')],
        [P],
    ),
    "a system in a brace": (
        [w.display(w.fenced(w.equation_array(["HX=X"], ["MX=X"]), by=("{", "")))],
        [P, R],
    ),
    "cases": (
        [
            w.display(
                "Cov",
                w.fenced(w.lowered("ε", "i"), ",", w.lowered("ε", "j")),
                "=",
                w.fenced(w.matrix([w.raised("σ", "2"), "i=j"], ["0", "i≠j"]), by=("{", "")),
            )
        ],
        [P, P],
    ),
    "square brackets in an equation": (
        [w.paragraph(w.inline("E[y]=Xβ"), " and ", w.inline("E", w.fenced("e", by=("[", "]")), "=Xβ"))],
        [P, R],
    ),
    "a raised prime": ([w.display(w.raised("X", "'"), "e=0"), w.display(w.raised("H", "′"), "=2H")], [P, R]),
    "square brackets in text": ([w.paragraph("E[y] = Xβ"), w.paragraph("E[e] = Xβ")], [P, R]),
    "stars and underscores": ([w.paragraph("sum_i h_ii = p"), w.paragraph("H*H = 2*H")], [P, R]),
    "italics and bold": (
        [w.paragraph(w.run("H", w.ITALIC), w.run("y", w.BOLD), " = ", w.run("X", w.ITALIC, w.BOLD), "b")],
        [P],
    ),
    "superscripts": (
        [
            w.paragraph(
                "H = X(X", w.run("T", w.SUPER, w.ITALIC), "X)", w.run("–1", w.SUPER), "X", w.run("T", w.SUPER)
            ),
            w.paragraph("H", w.run("2 ", w.SUPER), "= 2H"),
            w.paragraph("X", w.run("′", w.SUPER), "e = 0"),
        ],
        [P, R, P],
    ),
    "a subscript in two runs": (
        [
            w.paragraph(
                *("Var(", w.run("e", w.ITALIC), w.run("i", w.SUB, w.ITALIC), ") = σ", w.run("2", w.SUPER)),
                *(f"(1 {sign} ", w.run("h", w.ITALIC), w.run("i", w.SUB), w.run("i", w.SUB, w.ITALIC), ")"),
            )
            for sign in "−+"
        ],
        [P, R],
    ),
    "struck out": ([w.paragraph("tr(H) = ", w.run("n", w.STRUCK), "p")], [P]),
    "dollars": ([w.paragraph("In $ it is so."), w.paragraph("tr(H) = n"), w.paragraph("Not in US$.")], [R]),
    "backticks": ([w.paragraph("X`y = X`e")], ["unreadable"]),
    "lists": (
        [
            w.item(w.NUMBERED, "tr(H) = p"),
            w.item(w.NUMBERED, w.inline("tr(M)=n")),
            w.item(w.BULLETED, "HX = X"),
            w.item(w.BULLETED, "MX = X"),
        ],
        [P, R, P, R],
    ),
    "a table of steps": (
        [w.table(["Step", "Reason"], [w.inline("e=y-Hy"), "definition"], [w.inline("=Hy"), "factor it out"])],
        [P, R],
    ),
    "a table that aligns": ([w.table(["e", "=", "y − Hy"], ["", "=", "Hy"])], [P, R]),
    "a table that numbers": ([w.table(["", w.inline("HX=X"), "(1)"], ["", "MX = X", "(2)"])], [P, R]),
    "a sign between equations": ([w.paragraph(w.inline("tr(H)"), " = ", w.inline("n"))], ["undecided"]),
    "the old equation editor": ([w.paragraph("tr(H) = p"), w.paragraph(w.OLD_EQUATION)], [P, "unreadable"]),
}


def checked(tmp_path, data):
    (tmp_path / "work.docx").write_bytes(data)
    return olsproof.check(tmp_path / "work.docx")


@needs_pandoc
@pytest.mark.parametrize(("blocks", "statuses"), CASES.values(), ids=CASES)
def test_each_line_is_judged_as_word_shows_it(tmp_path, blocks, statuses):
    result = checked(tmp_path, w.docx(*blocks))
    assert [mark.status for mark in result.lines if mark.status != "mention"] == statuses, str(result)


@needs_pandoc
@pytest.mark.parametrize(
    "part",
    [w.text_box(w.paragraph("HX = 2X")), f'<w:ins w:id="1" w:author="a">{w.inline("H=I")}</w:ins>'],
    ids=["a text box", "a tracked insertion"],
)
def test_a_false_line_that_some_pandocs_drop_is_not_passed(tmp_path, part):
    assert checked(tmp_path, w.docx(w.paragraph("HX = X"), w.paragraph(part))).verdict in ("review", "wrong")


@needs_pandoc
def test_the_numbers_of_a_list_are_kept():
    data = w.docx(w.item(w.NUMBERED, "first"), w.item(w.NUMBERED, "second"))
    assert read_bytes(data, "work.docx").sources[0].text == "1. first\n\n2. second\n"


@needs_pandoc
def test_a_footnote_is_checked(tmp_path):
    data = w.docx(w.paragraph("tr(H) = p", w.FOOTNOTE), footnote=w.paragraph("Also HX = 2X."))
    assert [mark.status for mark in checked(tmp_path, data).lines] == [P, R]


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for pandoc is a shell script")
def test_an_old_pandoc_is_blamed_and_not_the_file(tmp_path, monkeypatch):
    script = '#!/bin/sh\n[ "$1" = --version ] && echo "pandoc 2.9.2.1" && exit\nexit 6\n'
    (tmp_path / "pandoc").write_text(script)
    (tmp_path / "pandoc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    problem = checked(tmp_path, w.docx(w.paragraph("HX = X"))).problem
    assert problem == "a Word file needs pandoc 2.15 or later, and the one installed is 2.9.2.1"
