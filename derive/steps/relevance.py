"""Which results may bear on a claim, judged from their text, so that the rest need not be read.

A wrong guess costs only time or a neater proof. Text that these patterns do not know counts as relevant.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from derive.catalogue.entry import Entry
from derive.expression.base import Expr
from derive.expression.nodes import DropRow, Gradient, Inverse, Named, Sum
from derive.expression.traverse import reach
from derive.model.model import Model
from derive.rules.facts import MOMENTS, marks

IN_STATEMENT = {
    "moments": re.compile(r"\b(E|Var|Cov)[(\[]"),
    "derivatives": re.compile(r"\bd/d"),
    "cases": re.compile(r"_[ij]"),
    "deletion": re.compile(r"_\(i\)"),
}
IN_CONTEXT = {
    "definitions": re.compile(r"let [^:]*="),
    "simple": re.compile(r"assume simple"),
    "partitioned": re.compile(r"assume partitioned"),
}


def relevant(entries: Iterable[Entry], claim: Iterable[Expr], model: Model) -> Iterator[Entry]:
    subjects = {
        model.structure,
        *(["cases"] if model.structure == "simple" else []),
        *(subject for node in reach(*claim) for subject in _subjects(node)),
    }
    return (entry for entry in entries if _needs(entry) <= subjects)


@lru_cache(maxsize=4096)
def _needs(entry: Entry) -> set[str]:
    stated = {subject for subject, sign in IN_STATEMENT.items() if sign.search(entry.statement or "")}
    return stated | {subject for subject, sign in IN_CONTEXT.items() if any(map(sign.match, entry.context))}


def _subjects(node: Expr) -> Iterator[str]:
    if isinstance(node, MOMENTS):
        yield "moments"
    if isinstance(node, Gradient):
        yield "derivatives"
    if isinstance(node, DropRow):
        yield "deletion"
    if isinstance(node, Sum) or node.free_indices:
        yield "cases"
    if (isinstance(node, Named) and not node.builtin) or (
        isinstance(node, Inverse) and marks(node) != {"X", Inverse}
    ):
        yield "definitions"
