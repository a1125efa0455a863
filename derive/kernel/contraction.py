"""Joining the copies of one vector in pairs. Sums over an index and moments of the errors both do this.

Think of each 1×1 word as a piece of string whose ends may be copies of v. To join two ends is to put the
middle matrix S where v v' was. In (v'Av)(v'Bv) there are four ends, and three ways to pair them:

    each word's ends to each other    tr(AS) tr(BS)
    across, in order                  tr(ASBS)
    across, with one word turned      tr(ASB'S)

With S = Var(ε) their sum is Isserlis's formula for E(ε'Aε ε'Bε). With S = I and two ends it is Σ u'Au =
tr(A).
"""

from collections.abc import Iterator
from math import prod

from derive.expression.shapes import Shape
from derive.kernel.algebra import Algebra
from derive.kernel.scalars import Scalar
from derive.kernel.words import Terms, gather


def contract(algebra: Algebra, vector: str, middle: Terms, word: str, scalars: list[str]) -> Terms:
    """Sum, over every way to pair the copies of v in the word and the 1×1 words, with `middle` for v v'.

    With a symmetric middle S, (a'v)(b'v) gives a'Sb, v'Av gives tr(AS), and A v v'B gives ASB.
    The number of copies must be even.
    """
    alphabet, field = algebra.alphabet, algebra.field
    row_vector, size = alphabet.transposed(vector), alphabet[vector].shape.rows

    def openings(scalar: str) -> list[str]:
        """What follows v', for each end of a 1×1 word that holds the vector."""
        return [each[1:] for each in (scalar, alphabet.transposed(scalar)) if each[0] == row_vector]

    def joined(head: str, others: list[str]) -> Iterator[tuple[str, Scalar, list[str]]]:
        for at, other in enumerate(others):
            for tail in openings(other):
                for between, value in middle.items():
                    yield head + between + tail, value, others[:at] + others[at + 1 :]

    def paired(column: str, others: list[str], row: str, factor: Scalar) -> Iterator[tuple[str, Scalar]]:
        field.spend(1)
        ends_row = middle.items() if row.startswith(row_vector) else ()
        if column.endswith(vector):
            for longer, value, rest in joined(column[:-1], others):
                yield from paired(longer, rest, row, factor * value)
            for between, value in ends_row:
                yield from paired(column[:-1] + between + row[1:], others, "", factor * value)
            return
        chosen = next((at for at, other in enumerate(others) if openings(other)), None)
        if chosen is None:
            yield column + row, prod((algebra.value(algebra.normal(each)) for each in others), start=factor)
            return
        head = alphabet.transposed(openings(others[chosen])[0])
        others = others[:chosen] + others[chosen + 1 :]
        for longer, value, rest in joined(head, others):
            yield from paired(column, [longer, *rest], row, factor * value)
        for between, value in ends_row:
            yield from paired(column, others, head + between + row[1:], factor * value)
        for between, value in middle.items() if head.startswith(row_vector) else ():
            loop = algebra.word(head[1:] + between, Shape(size, size))
            yield from paired(column, others, row, factor * value * algebra.trace(loop))

    column, row = alphabet.split(word)
    return algebra.reduce(gather(paired(column, scalars, row, field.one)).items())


def copies(algebra: Algebra, vector: str, word: str) -> int:
    return word.count(vector) + word.count(algebra.alphabet.transposed(vector))


def only_through(algebra: Algebra, vector: str, word: str) -> bool:
    """Whether the word varies with the vector only by holding it, not through an inverse or a weight."""
    others = word.replace(vector, "").replace(algebra.alphabet.transposed(vector), "")
    return vector not in algebra.alphabet.depends(others)
