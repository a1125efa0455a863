"""Proving A⁻¹B = C by showing B = AC, as one does for Sherman-Morrison or Frisch-Waugh-Lovell."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.build import identity
from derive.expression.nodes import Inverse, Named
from derive.rules.properties import marks
from derive.rules.rule import Phrase, Rule
from derive.rules.terms import Word, join, split, terms_of, tidy, times

MOST_WAYS = 4


class Cleared(NamedTuple):
    left: Expr
    right: Expr
    undo: Rule  # leads back to the claim


def cleared(left: Expr, right: Expr) -> list[Cleared]:
    """Return the claim multiplied through by what is inverted at its left edge, its right edge, or both."""
    firsts, lasts = ([*dict.fromkeys([*_edges(right, end), *_edges(left, end)])] for end in (0, -1))
    if all(marks(inverse) == {"X", Inverse} for inverse in (*firsts, *lasts)):
        return []  # the inverse of X'X cancels by itself
    pairs: list[tuple[Inverse | None, Inverse | None]] = [(first, None) for first in firsts[:2]]
    pairs += [(firsts[0] if firsts else None, last) for last in lasts[:1]]
    pairs += [(None, last) for last in lasts[:1] if firsts]
    return [
        Cleared(_times(first, left, last), _times(first, right, last), _undo(first, last))
        for first, last in pairs[:MOST_WAYS]
    ]


def _edges(expr: Expr, end: int) -> Iterator[Inverse]:
    for term in terms_of(expr):
        word = split(term).word
        match word[end] if word else None:
            case Inverse() as inverse:
                yield inverse
            case Named(builtin=False, definition=definition):
                yield from _edges(tidy(definition), end)


def _times(first: Inverse | None, expr: Expr, last: Inverse | None) -> Expr:
    term = split(expr)
    word = term.word
    if first is not None:
        word = word[1:] if _is(word[:1], first) else (first.operand, *word)
    if last is not None:
        word = word[:-1] if _is(word[-1:], last) else (*word, last.operand)
    return times(join(term.factor), *word, identity(expr.shape.cols))


def _is(edge: Word, inverse: Inverse) -> bool:
    return any(inverse in (letter, isinstance(letter, Named) and tidy(letter.definition)) for letter in edge)


def _undo(first: Inverse | None, last: Inverse | None) -> Rule:
    sides: list[Phrase] = [
        (f" on the {side} by ", inverse) for side, inverse in (("left", first), ("right", last)) if inverse
    ]
    sentence = ("multiply", *sides[0], *((" and", *sides[1]) if len(sides) > 1 else ()))
    return Rule("multiply", sentence)
