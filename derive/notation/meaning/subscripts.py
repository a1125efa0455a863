"""What a subscript says: which entry, which case is deleted, or how large."""

import re
from functools import lru_cache
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.nodes import Variable
from derive.expression.shapes import ONE, Index, P, Place, Position, Size

WHOLE = "·"  # in place of an index: the whole row or column
_DELETION = re.compile(r"[(\[]-?(?P<bracketed>[a-z]|[0-9]+)[)\]]|(?<![a-z0-9])-(?P<dashed>[a-z])")
_LABEL = re.compile(r"[a-z·]|0|[1-9][0-9]{0,2}")


class Subscript(NamedTuple):
    label: str  # the part that belongs to the name, as in b_{ridge,j}
    places: tuple[str, ...]  # index letters and numerals
    deleted: str  # the case that is left out, or ""


@lru_cache(maxsize=1024)
def subscript(script: str, letters: str) -> Subscript:
    """Take a subscript apart, given the letters that can be indices.

    >>> subscript("j(i)", "ij"), subscript("ridge,j", "ij")
    (Subscript(label='', places=('j',), deleted='i'), Subscript(label='ridge', places=('j',), deleted=''))
    """
    script, deleted = script.replace("ell", "l"), ""
    found = _DELETION.search(script)
    if found and _is_place(case := found["bracketed"] or found["dashed"], letters):
        script, deleted = script[: found.start()] + "," + script[found.end() :], case
    elif script[:1] + script[-1:] == "()":
        script = script[1:-1]
    labels, places = [], []
    parts = [part for part in re.sub("[:.*]", WHOLE, script).split(",") if part]
    for part in parts:
        pieces = [part] if len(parts) > 1 and part.isdigit() else list(part)
        if all(_is_place(piece, letters + WHOLE) for piece in pieces):
            places += pieces
        else:
            labels.append(part)
    return Subscript(",".join(labels), tuple(places), deleted)


def _is_place(label: str, letters: str) -> bool:
    return bool(_LABEL.fullmatch(label)) and (label.isdigit() or label in letters)


def first_number(size: Size) -> int:
    """Coefficients are counted from 0, and all else from 1. A lone coefficient is the slope, number 1."""
    return 0 if size == P or (size.is_Integer and size != ONE) else 1


def counts_from_one(matrix: Expr) -> bool:
    """Whether this was declared with a numeral for its size, so that its rows are no coefficients."""
    is_declared = isinstance(matrix, Variable) and matrix.name not in ("X", "beta", "x_0")
    return is_declared and all(size.is_Integer for size in matrix.shape)


def place(label: str, size: Size, first: int | None = None) -> Place | None:
    """Return what an index letter or a numeral picks out of `size` places, or None if there is no such place."""
    if not label.isdigit():
        return None if label == WHOLE else Index(label, size)
    number = int(label) - (first_number(size) if first is None else first)
    return Position(number, size) if number >= 0 and not (size.is_Integer and number >= size) else None
