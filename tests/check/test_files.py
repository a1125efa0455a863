"""Files as people save them, files that cannot be checked, and the limits."""

import json
import shutil
import subprocess

import pytest

import olsproof
from olsproof.verbs.check import check_script
from verify.documents.excerpt import Place
from verify.documents.files import read_text

SLIP = "\\newcommand{\\T}{^\\top}\n% Zoë\n\\begin{align}\nH\\T H &= H^2 \\\\\n&= I\n\\end{align}\n"


def checked(tmp_path, name, data):
    path = tmp_path / name
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return olsproof.check(path)


@pytest.mark.parametrize(
    "data",
    [
        SLIP.encode(),
        SLIP.encode("utf-8-sig"),
        SLIP.encode("cp1252"),
        SLIP.encode("utf-16"),
        SLIP.replace("\n", "\r\n").encode(),
        SLIP.replace("\n", "\r").encode(),
        SLIP.replace(" ", "\u00a0").encode(),
        SLIP.rstrip().encode(),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, data):
    got = checked(tmp_path, "work.TEX", data).to_dict()
    assert (got["verdict"], got["first_wrong_line"]) == ("wrong", 5)


def test_the_source_is_quoted_as_it_was_typed(tmp_path):
    first = checked(tmp_path, "work.tex", SLIP).to_dict()["lines"][0]
    assert (first["source"], first["read_as"]) == ("H\\T H &= H^2", "HᵀH = H²")


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("scan.pdf", b"%PDF-1.7", "PDF"),
        ("renamed.txt", b"%PDF-1.7", "PDF"),
        ("photo.JPG", b"\xff\xd8", "image"),
        ("old.doc", b"\xd0\xcf\x11\xe0" + bytes(40), "not text"),
        ("cut.ipynb", '{"cells": [', "notebook"),
        ("odd.ipynb", '{"cells": [3]}', "notebook"),
        ("loop.tex", r"\def\a{\a\a} $\a = 1$", "without end"),
        ("bomb.tex", r"\def\a#1{#1#1#1#1#1#1#1#1}" + r"\a{" * 12 + "x" + "}" * 12, "more than"),
        ("long.txt", "word\n" * 200_000, "longer than"),
        ("row.tex", "$a = " + "x + " * 5_000 + "x$", "longer than"),
        ("many.txt", "H = H\n" * 2_001, "more than 2,000"),
        ("empty.md", "", "No claim"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_cannot_be_checked_goes_to_review_with_the_reason(tmp_path, name, data, reason):
    got = checked(tmp_path, name, data).to_dict()
    assert got["verdict"] == "review"
    assert reason in got["message"]


def test_mathematics_in_another_file_is_not_passed_over(tmp_path):
    (tmp_path / "other.tex").write_text("$H = I$")
    result = checked(tmp_path, "work.tex", f"$H^2 = H$\n\\input{{{tmp_path / 'other.tex'}}}")
    assert [mark.status for mark in result.lines] == ["proved", "unreadable"]


def test_a_notebook_keeps_its_macros_and_counts_every_cell(tmp_path):
    sources = [
        ("markdown", r"$\newcommand{\G}{(X'X)^{-1}}$"),
        ("code", "H = 1"),
        ("markdown", ["So\n", r"$\G = X'X$"]),
    ]
    cells = [{"cell_type": kind, "source": source} for kind, source in sources]
    got = checked(tmp_path, "work.ipynb", json.dumps({"cells": cells})).to_dict()
    assert (got["first_wrong_cell"], got["first_wrong_line"]) == (3, 2)


@pytest.mark.skipif(shutil.which("pandoc") is None, reason="pandoc is not installed")
def test_a_word_file_is_read_through_pandoc(tmp_path):
    text = "As $b = (X^TX)^{-1}X^Ty$,\n\n$$E[\\hat\\beta] = (X^TX)^{-1}X^TE[y] = 2\\beta$$\n\nH' = H"
    subprocess.run(["pandoc", "-o", tmp_path / "work.docx"], input=text.encode(), check=True)
    statuses = [mark.status for mark in olsproof.check(tmp_path / "work.docx").lines]
    assert statuses == ["proved", "proved", "refuted", "proved"]
    assert "pandoc could not" in checked(tmp_path, "broken.docx", b"PK").problem


def test_a_word_file_needs_pandoc(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "not installed" in checked(tmp_path, "work.docx", b"PK").problem


def test_one_answer_keeps_the_macros_and_line_numbers_of_its_file():
    script = read_text("\\def\\hh{H^2}\n$\\hh = I$\n\n$\\hh = H$\n", "tex")
    result = check_script(script.between(Place(0, 3), Place(0, 4)))
    assert [(mark.place.line, mark.status) for mark in result.lines] == [(4, "proved")]
