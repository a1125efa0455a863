"""Functions that stand for other syntax: rbind for a matrix in blocks, qr.coef for least squares."""

from collections.abc import Sequence

from derive.errors import Unreadable
from derive.notation.parsing.syntax import Tree, over


def cells(trees: Sequence[Tree]) -> Sequence[Tree]:
    is_list = len(trees) == 1 and trees[0].bare.kind == "grid" and len(trees[0].bare.children) == 1
    return trees[0].bare.children[0].children if is_list else trees


def stacked(*trees: Tree) -> Tree:
    rows = [over("either", cell, over("unlikely", over("transpose", cell))) for cell in cells(trees)]
    return over("grid", *(over("row", row) for row in rows))


def array(tree: Tree) -> Tree:
    return stacked(tree) if tree.kind == "grid" and len(tree.children) == 1 else tree


def factorised(tree: Tree, factorisation: str) -> Tree:
    """Return the A of chol(A) or qr(A)."""
    if (tree.kind, tree.text, len(tree.children)) != ("call", factorisation, 1):
        raise Unreadable(f"{factorisation}(...) is needed as the first argument")
    return tree.children[0]


def qr_coef(qr: Tree, response: Tree) -> Tree:
    return over("call", factorised(qr, "qr"), response, text="lstsq")


def qr_fitted(qr: Tree, response: Tree) -> Tree:
    return over("product", factorised(qr, "qr"), qr_coef(qr, response), text="@")
