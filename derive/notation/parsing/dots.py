"""Sums and vectors that are written with dots, read by generalising the terms that are shown.

In `b_0 + b_1 x_i1 + ... + b_p x_ip`, putting 1 for p in the last term gives the one before the dots.
So that run is the sum of b_j x_ij from 1 to p. Dots that fit no such run stay in the tree.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from derive.notation.parsing.syntax import Tree, over

_LAST = re.compile(r"[nNpkKmqT](?:[-+][0-9])?")


def with_sums(terms: Sequence[Tree]) -> list[Tree]:
    """Put a sum in the place of each run of terms."""
    for at, term in enumerate(terms[1:-1], start=1):
        is_alternating = (term.kind == "negative") != (terms[at + 1].kind == "negative")
        if _is_dots(term) and not is_alternating and (found := _with_run(terms[:at], terms[at + 1 :])):
            return with_sums(found)
    return list(terms)


def with_runs(rows: list[list[Tree]], bracket: str) -> list[list[Tree]]:
    """Put one cell in the place of each row, and of the column of rows, that has dots."""
    rows = [_lined_up(row, "row", bracket if len(rows) == 1 else "") or row for row in rows]
    blocks = [row[0] if len(row) == 1 else over("grid", over("row", *row)) for row in rows]
    column = _lined_up(blocks, "column", "")
    return [column] if column else rows


def _lined_up(cells: list[Tree], direction: str, bracket: str) -> list[Tree] | None:
    shown = [cell for cell in cells if not _is_dots(cell)]
    if len(shown) in (0, len(cells)):
        return None
    if {(cell.kind, cell.text) for cell in shown} == {("number", "0")}:
        return shown[:1]
    if {(cell.kind, cell.text) for cell in shown} == {("number", "1")}:
        ones = replace(shown[0], kind="name")
        return [over("transpose", ones) if direction == "row" else ones]
    is_signed = shown[-1].kind == "negative"
    *leading, run = with_sums([over("negative", c) if is_signed and _is_dots(c) else c for c in cells])
    if run.kind != "sum" or run is cells[-1] or len(leading) > 1:
        return None
    run = _without_first(run) if leading else run
    return [replace(over("run", *leading, run, text=direction), script=bracket)]


def _is_dots(tree: Tree) -> bool:
    is_holder = tree.kind in ("negative", "grid", "row")
    return tree.kind == "dots" or (is_holder and all(map(_is_dots, tree.children)))


def _with_run(before: Sequence[Tree], after: Sequence[Tree]) -> list[Tree] | None:
    for end in range(min(len(after), 2), 0, -1):  # a_{n-1} may be shown before a_n
        last = after[end - 1]
        scripts = " ".join(part.script for part in last.walk())
        for high in dict.fromkeys(_LAST.findall(scripts)):
            low = next((k for k in range(10) if _is_term(before[-1], last, high, str(k))), None)
            letters = [letter for letter in ("ijl" if high in "nN" else "jil") if letter not in scripts]
            if low is None or not letters or (end == 2 and not _is_term(after[0], last, high, f"{high}-1")):
                continue
            start = len(before) - 1
            while start and _is_term(before[start - 1], last, high, str(low - 1)):
                start, low = start - 1, low - 1
            body = _respelt(last, high, letters[0])
            run = Tree("sum", before[start].start, last.stop, (body,), high, f"{letters[0]}={low}")
            has_zeroth = start and any(part.script == "0" for part in before[start - 1].walk())
            return [*before[:start], _without_first(run) if has_zeroth else run, *after[end:]]
    return None


def _without_first(run: Tree) -> Tree:
    """After b_0, the run up to b_p holds the slopes, however p counts."""
    return replace(run, script=f"{run.script},{run.script[0]}≠0") if run.script.endswith("=1") else run


def _is_term(term: Tree, last: Tree, high: str, number: str) -> bool:
    return _form(term) == _form(_respelt(last, high, number))


def _respelt(tree: Tree, high: str, label: str) -> Tree:
    pattern = re.escape(high) if len(high) == 1 else rf"\({re.escape(high)}\)|{re.escape(high)}"
    return tree.rewritten(lambda part: replace(part, script=re.sub(pattern, label, part.script)))


def _form(tree: Tree) -> list[tuple[str, str, str, int]]:
    return [(part.kind, part.text, part.script.replace(",", ""), len(part.children)) for part in tree.walk()]
