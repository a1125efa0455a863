"""Parsing once, the spans of parts, shapes over many texts, and one choice of reading for a whole text."""

import subprocess
import sys
from functools import reduce

import pytest

from derive.notation.context import Context, read_context
from derive.notation.inference.shapes import infer_shapes
from derive.notation.reader import link_between, read_chain, read_equation, read_member, syntax_of
from olsproof import check, prove
from verify.claims.readings import Chooser

PLAIN = Context()


def shapes(texts, context=PLAIN, free=()):
    return {letter.name: str(letter.shape) for letter in infer_shapes(texts, context, free).guessed}


def shown(text, span):
    return text[span[0] : span[1]] if isinstance(span, list) else text[span.start : span.stop]


def test_a_member_is_parsed_again_only_where_the_names_split_it_otherwise():
    [tree] = syntax_of("Cy + ABz", read_context(["let C: p x n"]))
    assert syntax_of("Cy + ABz", read_context(["let C: n x n", "let W: n x n"]))[0] is tree
    [split] = syntax_of("Cy + ABz", read_context(["let C, A, B: n x n", "let z: n x 1"]))
    assert (tree.children[1].kind, split.children[1].kind) == ("name", "product")
    assert syntax_of("Cy + ABz", read_context(["let C: p x n"]))[0] is tree


@pytest.mark.parametrize(
    ("text", "path", "part"),
    [
        ("(X'X)^-1 X'y", (1,), "X'"),
        ("(X'X)^-1 X'y", (0, 0), "X'X"),
        (
            r"\left(\mathbf{X}^T\mathbf{X}\right)^{-1}\mathbf{X}^T y",
            (0,),
            r"\left(\mathbf{X}^T\mathbf{X}\right)^{-1}",
        ),
        (r"\left(\mathbf{X}^T\mathbf{X}\right)^{-1}\mathbf{X}^T y", (1,), r"\mathbf{X}^T"),
        ("e + crossprod(H, y)", (1, 0), "crossprod(H, y)"),
    ],
)
def test_a_part_of_what_was_read_has_a_span(text, path, part):
    member = read_member(text, PLAIN)
    span = member.spans_of(reduce(lambda expr, place: expr.args[place], path, member.expr))[-1]
    assert (span.start, shown(text, span)) == (text.rindex(part), part)


def test_a_later_text_settles_the_shape_of_an_earlier_letter():
    assert shapes(["(AB)' = B'A'", "Ay", "X B'"]) == {"A": "m×n", "B": "n×p"}


def test_what_clashes_or_cannot_be_read_constrains_nothing():
    texts = ["A X + y' = tr(X)", r"\foo{A} = A y = SSQ", "A = (", "A \\le X", "X'A = X'A"]
    assert shapes(texts) == {"A": "n×n"}


def test_a_known_name_is_free_only_if_the_caller_says_so():
    assert shapes(["a'b"]) == {"a": "p×1"}
    assert shapes(["a'b", "b'y"], free=["b"]) == {"a": "n×1", "b": "n×1"}
    assert shapes([r"\tilde\beta = C y", r"X \tilde\beta"], free=["betatilde"]) == {
        "C": "p×n",
        "betatilde": "p×1",
    }


def test_the_extended_context_reads_the_texts():
    context = infer_shapes(["tr(AB) = tr(BA)"], PLAIN)
    assert read_equation("(AB)' = B'A'", context).left.shape.rows.name == "m"


def test_the_report_says_which_shapes_it_took():
    proof = prove("tr(AB) = tr(BA)")
    assert proof.to_dict()["shapes"] == {"A": "m×q", "B": "q×m"}
    assert "B is a fixed q×m matrix" in " ".join(proof.render("text").split())


@pytest.mark.parametrize(
    ("claim", "name"), [("SSQ = e'e", "SSQ"), (r"\sum c_i = 0", "c_i"), ("A y = Z", "A")]
)
def test_a_name_that_should_have_a_meaning_is_said_to_be_unknown(claim, name):
    assert f"the name {name} is not known" in prove(claim).to_dict()["message"]


@pytest.mark.parametrize(
    ("claim", "fault"),
    [
        ("H H = H = M = M'", "H = M"),
        ("(I - H) y = (I - H)^{-1} e", "I - H"),
        ("H = H' = X X", "X X"),
        ("SSE/(n - n) = 1", "n - n"),
    ],
)
def test_the_fault_is_underlined_in_the_claim(claim, fault):
    proof = prove(claim)
    start = claim.rindex(fault)
    assert proof.to_dict()["fault"] == [start, start + len(fault)]
    lines = proof.render("text").splitlines()
    row = next(number for number, line in enumerate(lines) if line.strip() == "^" * len(fault))
    assert lines[row - 1][lines[row].index("^") :].startswith(fault)


def test_entries_are_counted_in_the_way_that_suits_most_of_a_text():
    pairs = [("b_1", "11"), ("b_0", "11"), ("b_1", "22")]
    links = [link_between(f"Var({b})", f"sigma^2 [(X'X)^-1]_{{{at}}}", PLAIN) for b, at in pairs]
    chooser = Chooser.for_text(links)
    assert [chooser.meant(link).from_one for link in links] == [True, True, True]
    assert "counted from 1" in prove("Var(b_0) = sigma^2 [(X'X)^-1]_{11}").to_dict()["message"]


def test_a_file_cannot_count_entries_in_both_ways(tmp_path):
    file = tmp_path / "work.md"
    file.write_text("".join(f"$$Var(b_{j}) = \\sigma^2 [(X'X)^{{-1}}]_{{11}}$$\n\n" for j in "01"))
    assert check(file).to_dict()["verdict"] == "wrong"


def test_the_reader_gives_the_plainest_reading_and_verify_the_true_one():
    assert str(read_equation("tr(I) = p", PLAIN).left) == "tr(I)"
    assert str(Chooser().meant(read_chain("tr(I) = p", PLAIN)[0]).equation.left) == "tr(I_p)"


def test_reading_loads_no_kernel_and_printing_no_reader():
    code = (
        "import sys, derive.printing.latex, derive.printing.text;"
        "assert 'derive.notation' not in sys.modules;"
        "from derive.notation.context import *; read_equation('tr(I) = p', Context());"
        "assert 'derive.kernel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
