import json
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from olsproof.document import chains, glyphs, latex, text
from olsproof.document.formats import render, save
from olsproof.document.mathml import mathml
from olsproof.document.model import Document, Heading, Paragraph, Table, Verbatim, join


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.words = [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.words += data


def test_signs_align_although_accents_take_no_room(sample):
    lines = [line for line in render(sample, "text").splitlines() if re.match(r" +\([123]\)", line)]
    assert len(lines) == 3
    assert len({glyphs.width(line.partition("=")[0]) for line in lines}) == 1
    assert len({line.index("=") for line in lines}) > 1


@pytest.mark.parametrize("width", [40, 60, 80, 120])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "cp437", "ascii"])
def test_text_fits_the_terminal_and_loses_nothing(sample, width, encoding):
    shown = text.render(sample, text.Terminal(width, encoding=encoding))
    assert max(map(glyphs.width, shown.splitlines())) <= width
    assert shown.encode(encoding).count(b"-0.123456789") == 9
    assert "?" not in shown


def test_colour_marks_the_change_and_moves_nothing(sample):
    coloured = text.render(sample, text.Terminal(80, colour=True))
    assert "\x1b[94m(XᵀX)⁻¹\x1b[0mXᵀy" in coloured
    assert text.ESCAPE.sub("", coloured) == text.render(sample, text.Terminal(80))


def test_text_cannot_command_the_terminal(hostile):
    assert "\x1b" not in render(hostile, "text")


@pytest.mark.parametrize(
    ("formula", "count"),
    [
        (r"-a + (b - c)^{-1} - \frac{d + e}{f}", 3),
        (r"\left\lVert a - b \right\rVert^2 + \left( c + d \right)", 2),
        (r"\textcolor{blue}{-a + b} c - d", 3),
        (r"a \textcolor{blue}{ - b} - (\textcolor{blue}{c + d})", 3),
    ],
)
def test_sums_split_only_at_their_own_signs(formula, count):
    terms = chains.terms(formula)
    assert len(terms) == count
    assert all(term.count("{") == term.count("}") for term in terms)


def test_markdown_chains_are_ordinary(sample):
    source = render(sample, "md")
    assert "\\begin{aligned}\nX^\\top X \\hat{\\beta} &= X^\\top y &&" in source
    assert "operatorname" not in source


@given(st.text(r"ab1 .\`*_[]()<>!#-+|~$&;:", min_size=1, max_size=12).filter(lambda s: s == s.strip()))
def test_markdown_prose_stays_prose(words):
    source = render(Document("", (Paragraph(words),)), "md")
    page = Page(MarkdownIt().enable(["table", "strikethrough"]).render(source))
    assert (page.tags, page.words.strip()) == (["p"], words)


def test_markdown_cells_stay_in_their_columns(hostile):
    page = Page(MarkdownIt().enable("table").render(render(hostile, "md")))
    assert page.tags.count("td") == 4
    assert not {"script", "a", "em"} & set(page.tags)


def test_html_is_one_inert_file(hostile, sample):
    page = Page(render(hostile, "html"))
    assert not {"script", "link", "a"} & set(page.tags)
    assert "<script>alert(1)</script>" in page.words
    assert not re.search(r"https?:|\\[a-z]", render(sample, "html"))


def test_mathml_is_escaped_and_core():
    root = ElementTree.fromstring(mathml(r"\text{a<b &c} \mathbf{1} \textcolor{blue}{\mathrm{SSE}}"))
    assert "".join(root.itertext()) == "a<b\xa0&c𝟏SSE"
    assert root.find(".//*[@class='changed']") is not None


@needs("chromium")
def test_a_browser_prints_the_page(sample, tmp_path):
    save(sample, tmp_path / "page.html")
    quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags = [
        *quiet.split(),
        "--disable-component-update",
        "--disable-sync",
        f"--user-data-dir={tmp_path}/profile",
    ]
    flags += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags, "--print-to-pdf=page.pdf", (tmp_path / "page.html").as_uri()]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    printed = pdf_text(tmp_path / "page.pdf")
    assert "𝛽" in printed  # a browser makes this italic only where it typesets MathML
    assert printed.count("0.123456789") == 9


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.run(["pdftotext", path, "-"], check=True, capture_output=True).stdout.decode()


def compiled(document, folder):
    save(document, folder / "page.tex")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = run.stdout.decode("latin-1")
    assert run.returncode == 0, log[-1500:]
    return log


@needs("pdflatex")
def test_latex_compiles_within_the_margins(sample, tmp_path):
    log = compiled(sample, tmp_path)
    assert "Overfull \\hbox" not in log
    assert "olsproof-figures" in log.replace("\n", "")


@needs("pdflatex")
def test_latex_prints_commands_and_obeys_none(hostile, tmp_path):
    compiled(hostile, tmp_path)
    assert pdf_text(tmp_path / "page.pdf").count(r"\input{x}") >= 10


@needs("pdflatex")
def test_latex_takes_any_character(tmp_path):
    codes = [*range(0x500), *range(0x1D00, 0x2300), *range(0x1D400, 0x1D500)]
    lines = [" ".join(map(chr, codes[at : at + 40])) for at in range(0, len(codes), 40)]
    blocks = (*map(Paragraph, lines), Verbatim("\n".join([*lines, "".join(glyphs.SYMBOLS)])))
    assert "Output written" in compiled(Document("".join(glyphs.SYMBOLS), blocks), tmp_path)


def test_latex_sets_statisticians_unicode_as_mathematics():
    assert latex.escape("ȳ ≤ σ²") == r"$\bar{y}$ $\le$ $\sigma$\textsuperscript{2}"


def test_a_notebook_is_valid_and_holds_its_pictures(sample):
    source = render(sample, "ipynb")
    nbformat.validate(nbformat.reads(source, 4))
    assert "figure.png" in json.loads(source)["cells"][-1]["attachments"]


@pytest.mark.parametrize("to", ["text", "md", "tex", "html", "ipynb"])
def test_an_empty_table_renders(to):
    assert "nothing" in render(Document("", (Table((), ()), Table(("nothing",), ()))), to)


def test_joined_documents_nest():
    joined = join("All", [Document("One", (Heading("Part"),))])
    assert joined.blocks == (Heading("One", 2), Heading("Part", 3))


def test_decimal_points_line_up():
    document = Document("", (Table((), (("a", "27.5"), ("b", "-0.0125"), ("c", "3.2e-06"))),))
    assert len({line.index(".") for line in render(document, "text").splitlines()}) == 1
    assert r"27.5\hphantom{0000}" in render(document, "tex")
    assert '"--pad: 4ch">27.5<' in render(document, "html")


def test_spelt_out_factors_do_not_run_together():
    assert glyphs.spell("rᵢ²hᵢᵢ(XᵀX)⁻¹xᵢ + σXβ̂", "cp1252") == "r_i^2 h_ii (X'X)^-1 x_i + sigma Xbetahat"


def test_an_underline_stays_under_what_was_spelt_out():
    assert glyphs.spell_display("β̂ = Qε\n    ^^\nTry again.", "cp1252") == [
        "betahat = Qeps",
        "          ^^^^",
        "Try again.",
    ]
