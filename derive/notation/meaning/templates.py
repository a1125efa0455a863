"""Functions that are short for other syntax. Their arguments are put in the place of A and B."""

from collections.abc import Sequence
from dataclasses import replace

from derive.errors import Unreadable
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.meaning.readings import Readings
from derive.notation.naming.names import names_of
from derive.notation.parsing.syntax import Tree, over
from derive.notation.passage import passage_of
from derive.notation.scope import NameScope

_SOLUTION = "inv(A' A) A' B"
# For each function, its meaning with each number of arguments.
TEMPLATES = {
    "same": {1: "(A)"},
    "transpose": {1: "A'"},
    "dot": {2: "A @ B"},
    "solve": {1: "inv(A)", 2: "inv(A) B"},
    "crossprod": {1: "A' A", 2: "A' B"},
    "tcrossprod": {1: "A A'", 2: "A B'"},
    "Rational": {2: "A / B"},
    "multiply": {2: "A ⊙ B"},
    "power": {2: "A .^ B"},
    "square": {1: "A .^ 2"},
    "lstsq": {2: _SOLUTION, 3: _SOLUTION},
    "chol2inv": {1: "inv(A)"},
    "qr.coef": {2: _SOLUTION},
    "qr.fitted": {2: f"A {_SOLUTION}"},
    "qr.resid": {2: f"B - A {_SOLUTION}"},
    "corrcoef": {2: "[1, corr(A, B); corr(A, B), 1]"},
}
_FACTORISATIONS = {"chol2inv": "chol", **dict.fromkeys(("qr.coef", "qr.fitted", "qr.resid"), "qr")}


def expanded(reader: Interpreter, call: Tree) -> Readings:
    arguments = dict(zip("AB", call.children, strict=False))
    if needed := _FACTORISATIONS.get(call.text):
        if (arguments["A"].kind, arguments["A"].text, len(arguments["A"].children)) != ("call", needed, 1):
            raise Unreadable(f"{needed}(...) is needed as the first argument")
        [arguments["A"]] = arguments["A"].children

    def filled(part: Tree) -> Tree:
        return (
            arguments[part.text] if part.kind == "name" else replace(part, start=call.start, stop=call.stop)
        )

    template = passage_of(TEMPLATES[call.text][len(call.children)])
    return reader.read(
        template.tree(template.members[0], names_of(NameScope()).lexicon, "math").rewritten(filled)
    )


def cells(trees: Sequence[Tree]) -> Sequence[Tree]:
    """Return the items of f(a, b) and of f([a, b]) alike."""
    is_list = len(trees) == 1 and trees[0].bare.kind == "grid" and len(trees[0].bare.children) == 1
    return trees[0].bare.children[0].children if is_list else trees


def stacked(*trees: Tree) -> Tree:
    rows = [over("either", cell, over("unlikely", over("transpose", cell))) for cell in cells(trees)]
    return over("grid", *(over("row", row) for row in rows))


def array(tree: Tree) -> Tree:
    return stacked(tree) if tree.kind == "grid" and len(tree.children) == 1 else tree
