"""The report of `check`: the author's own document in HTML, the reading, and the data."""

import json
import pickle
import shutil
import subprocess
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

import olsproof
from olsproof.document.mathml import untrusted_mathml
from olsproof.verbs.check import Check, check_script
from verify.documents.excerpt import Place
from verify.documents.files import read_text
from verify.marking.departures import LOOSE, SIMPLE
from verify.marking.marks import Mark
from verify.marking.review import Passage, Review

STEPS = r"""\Var(\hat\beta) &= (X'X)^{-1}X' \Var(y) X (X'X)^{-1} \\
  &= \sigma^2 (X'X)^{-1} X'X (X'X) \\
  &= \sigma^2 X'X"""
TEX = rf"""\documentclass{{article}}
\newcommand{{\Var}}{{\operatorname{{Var}}}}
\begin{{document}}
\section*{{The variance}} % a private remark
\noindent We use a \textbf{{linear}} rule\vspace{{2mm}} from \texttt{{lm(y)}}, na\"ively.
\begin{{align*}}
{STEPS}
\end{{align*}}
\vskip 2mm That ends it.
\end{{document}}
"""
MARKDOWN = rf"""# The variance
<!-- a private remark -->
We use a **linear** rule from `lm(y)`, naïvely.

$$\begin{{aligned}}
{STEPS}
\end{{aligned}}$$

That ends it.
""".replace(r"\Var", r"\operatorname{Var}")
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": "markdown", "source": part} for part in MARKDOWN.split("\n\n")]}
)
SIGN = "Expand it.\n(I - H)(I - H) = I - H - H - H H\n"


def page(result):
    return BeautifulSoup(result.render("html"), "html.parser")


def texts(soup, selector):
    return [" ".join(node.get_text().split()) for node in soup.select(selector)]


def assert_is_the_marked_document(soup):
    assert texts(soup, ".as-heading .cell") == ["The variance"]
    assert texts(soup, ".as-paragraph .cell") == [
        "We use a linear rule from lm(y), naïvely.",
        "That ends it.",
    ]
    assert texts(soup, ".cell .strong") == ["linear"]
    assert texts(soup, ".margin .tick") == ["✓", "✗", "↳"]
    assert texts(soup, ".cell math .changed") == ["(X′X)"]
    (remark,) = soup.select(".remark")
    assert "✗" in remark.find_previous(class_="margin").text
    assert remark.code.text.endswith("(X'X)^{-1}")
    assert len(remark.select("mtable")) >= 3  # X and both sides


@pytest.mark.parametrize(
    ("name", "text"), [("a.tex", TEX), ("a.md", MARKDOWN), ("a.Rmd", MARKDOWN), ("a.ipynb", NOTEBOOK)]
)
def test_the_page_is_the_authors_document(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    assert_is_the_marked_document(page(olsproof.check(tmp_path / name)))


@pytest.mark.skipif(not shutil.which("pandoc"), reason="pandoc is not installed")
def test_a_word_file_is_shown_too(tmp_path):
    subprocess.run(["pandoc", "-o", tmp_path / "a.docx"], input=MARKDOWN.encode(), check=True)
    soup = page(olsproof.check(tmp_path / "a.docx"))
    assert "We use a linear rule" in texts(soup, ".manuscript")[0]
    assert texts(soup, ".margin .tick") == ["✓", "✗", "↳"]
    assert soup.select(".cell math .changed")


def test_plain_text_stays_as_typed_and_is_typeset_beside():
    soup = page(check_script(read_text(SIGN)))
    assert texts(soup, ".cell") == SIGN.splitlines()
    assert texts(soup, ".fault") == ["- H H"]
    assert soup.select(".beside math")


def test_one_part_of_a_file_shows_only_that_part():
    script = read_text("First.\n\nSecond: $H H = H$.\n\nThird.", "markdown").between(Place(0, 2), Place(0, 4))
    assert texts(page(check_script(script)), ".cell") == ["Second: HH=H."]


@pytest.mark.parametrize("kind", ["tex", "markdown", "text"])
def test_nothing_of_the_authors_is_live(kind):
    text = (
        "<script>alert(1)</script> <svg onload=f()> [here](javascript:f()) ![a](b.png) <ftp://a.example>\n\n"
        r"\href{javascript:f()}{there} \includegraphics{b.png} \ue000"
        "\n\n\U000f0063\ue003 "
        r'$H = \href{javascript:f()}{H} \style{color:red}{H} \text{</math><img src="b">}$'
    )
    body = page(check_script(read_text(text, kind))).body
    assert not body.select("script, svg, a, img, [href], [src], [onload], math [style]")
    assert "here" in body.text


def test_the_converters_own_links_and_styles_are_dropped():
    made = untrusted_mathml(r"\href{javascript:f()}{x} + \style{position:fixed}{y}")
    assert "<mi>y</mi>" in made
    assert "javascript" not in made
    assert "fixed" not in made


@pytest.mark.parametrize("formula", [r"\left( x + y", "x^1^2", "{" * 2000 + "x" + "}" * 2000])
def test_what_cannot_be_typeset_is_shown_as_typed(formula):
    assert texts(page(check_script(read_text(f"See ${formula}$.", "tex"))), ".cell .code") == [formula]


def test_a_number_from_code_is_not_made_up():
    shown = page(check_script(read_text("So $b_1 = `r b`$, of `r n` cases.", "markdown")))
    assert texts(shown, ".cell") == ["So b1=⟨computed⟩, of r n cases."]


def test_a_mark_survives_the_markup_that_it_stands_in():
    soup = page(check_script(read_text(r"See \label{$H H = H$} this.", "tex")))
    assert texts(soup, ".margin .tick") == ["✓"]


@pytest.mark.parametrize("to", ["text", "md", "tex", "html", "json"])
def test_hints_give_no_right_line(to):
    full, hinted = (check_script(read_text(SIGN), hints=hints).render(to) for hints in (False, True))
    for giveaway in ["+ H H"] if to == "json" else ["Without the slip", "To mend it", "counterexample"]:
        assert giveaway in full
        assert giveaway not in hinted


@pytest.mark.parametrize("to", ["text", "md", "tex", "html"])
def test_every_form_opens_with_the_reading(to):
    first, second = (
        Passage(Place(0, 1), Place(0, 4), (SIMPLE,)),
        Passage(Place(0, 7), Place(0, 9), (SIMPLE, LOOSE)),
    )
    report = Check("a", Review(readings=(first, second), guessed=(r"\bX",))).render(to)
    said = [f"Throughout: {SIMPLE.meaning}.", f"From line 7 to line 9: {LOOSE.meaning}.", "bX", "Review."]
    places = [report.index(words) for words in said]
    assert places == sorted(places)
    assert "Read in the usual notation." in check_script(read_text("H H = H")).render(to)


def test_the_headline_names_only_the_assumptions_that_were_used():
    used, idle = Mark(Place(0, 1), "xbar = 0", "hypothesis"), Mark(Place(0, 2), "n = 3", "hypothesis")
    claim = Mark(Place(0, 3), "b_0 = ybar", "proved", rests_on=(used.place,))
    result = Check("a", Review((used, idle, claim)), script=read_text("a\nb\nc"))
    data = result.to_dict()
    assert (data["verdict"], data["message"]) == ("correct", "1 claim, proved. Assumed: xbar = 0 (line 1).")
    assert data["lines"][2]["rests_on"] == [{"line": 1, "cell": None}]
    for status in ("undecided", "unreadable", "follow-through"):
        unjudged = replace(claim, status=status, follows=idle.place)
        assert replace(result, review=Review((claim, unjudged))).verdict == "review"


def test_the_data_locates_the_fault_and_gives_the_mend():
    (slip,) = json.loads(check_script(read_text(SIGN)).render("json"))["lines"]
    assert slip["fault"] == {"line": 2, "column": 28, "end_line": 2, "end_column": 32, "text": "- H H"}
    assert slip["mend"] == "(I - H)(I - H) = I - H - H + H H"


@pytest.mark.parametrize("text", [SIGN, "sqrt(y'y) = sqrt(e'e) + sqrt(yhat'yhat)"])
def test_a_check_survives_pickling(text):
    result = check_script(read_text(text), ["assume simple regression"])
    copy = pickle.loads(pickle.dumps(result))
    assert copy.slips[0].counterexample.code("r") == result.slips[0].counterexample.code("r") != ""
    assert pickle.loads(pickle.dumps(result.document())).blocks[-1].parts()
    assert (copy.to_dict(), copy.render("html")) == (result.to_dict(), result.render("html"))


def test_a_notebook_gets_the_page_with_a_style_of_its_own():
    soup = BeautifulSoup(check_script(read_text(SIGN))._repr_html_(), "html.parser")
    rules = [line for line in soup.style.text.splitlines() if "{" in line]
    assert soup.select(".manuscript .fault")
    assert rules
    assert all(rule.startswith(".manuscript") for rule in rules)
