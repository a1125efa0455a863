"""Sizes and shapes, in the user's notation."""

from functools import lru_cache

from derive.expression.shapes import P, Shape, Size
from derive.model.model import Notation


@lru_cache(maxsize=512)
def size_text(size: Size, notation: Notation) -> str:
    """Write a size with no spaces, as in n-p-1."""
    if notation.p_regressors:
        size = size.subs(P, P + 1)
    terms = sorted(size.as_ordered_terms(), key=lambda term: (bool(term.is_Integer), bool(term.is_negative)))
    return "+".join(str(term).replace("*", "") for term in terms).replace("+-", "-")


def shape_text(shape: Shape, notation: Notation) -> str:
    """Write a shape, as in n×(p+1)."""
    sizes = (size_text(size, notation) for size in shape)
    return "×".join(f"({size})" if "+" in size or "-" in size else size for size in sizes)
