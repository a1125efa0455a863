"""Which results may bear on a claim, judged from their text, so that the rest need not be read.

A wrong guess costs only time or a neater proof. Text that these patterns do not know counts as relevant.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from derive.catalogue.entry import Entry
from derive.expression.base import Expr
from derive.expression.nodes import MOMENTS, DropRow, Gradient, Named, Sum
from derive.expression.traverse import reach
from derive.model.model import Model

IN_STATEMENT = {
    "moments": re.compile(r"\b(E|Var|Cov)[(\[]"),
    "derivatives": re.compile(r"\bd/d"),
    "cases": re.compile(r"_[ij]"),
    "deletion": re.compile(r"_\(i\)"),
}
STRUCTURE = re.compile(r"assume (simple|partitioned)")
DEFINED = re.compile(r"let (\w+)[^:]*=")


def relevant(entries: Iterable[Entry], claim: Iterable[Expr], model: Model) -> Iterator[Entry]:
    subjects = {
        model.structure,
        *(["cases"] if model.structure == "simple" else []),
        *(subject for node in reach(*claim) for subject in _subjects(node)),
    }
    return (entry for entry in entries if _needs(entry) <= subjects)


@lru_cache(maxsize=4096)
def _needs(entry: Entry) -> set[str]:
    statement = entry.statement or ""
    needs = {subject for subject, sign in IN_STATEMENT.items() if sign.search(statement)}
    for line in entry.context:
        if structure := STRUCTURE.match(line):
            needs.add(structure[1])
        if (defined := DEFINED.match(line)) and defined[1] in re.findall(r"\w+", statement):
            needs.add("definitions")
    return needs


def _subjects(node: Expr) -> Iterator[str]:
    if isinstance(node, MOMENTS):
        yield "moments"
    if isinstance(node, Gradient):
        yield "derivatives"
    if isinstance(node, DropRow):
        yield "deletion"
    if isinstance(node, Sum) or node.free_indices:
        yield "cases"
    if isinstance(node, Named) and not node.builtin:
        yield "definitions"
