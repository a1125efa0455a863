"""Moves on a whole equation: multiplying both sides, and solving."""

from collections.abc import Iterator

from derive.errors import Unreadable
from derive.expression.base import Expr
from derive.expression.build import identity, number
from derive.expression.nodes import Inverse, Negative
from derive.model.model import Model
from derive.rules.apply import rewrite_all
from derive.rules.entries import with_subscripts
from derive.rules.laws.matrices import cancel_inverse
from derive.rules.rule import Phrase, Rule
from derive.rules.scalars import as_linear, cancelled, common_numeral, solution
from derive.rules.terms import UNIT, join, over, plus, split, terms_of, tidy, times

EquationMove = tuple[Expr, Expr, Rule]


def multiplied(left: Expr, right: Expr, factor: Expr, on_right: bool, model: Model) -> EquationMove:
    def scaled(side: Expr) -> Expr:
        terms = [times(term, factor) if on_right else times(factor, term) for term in terms_of(side)]
        total = plus((cancelled(term) for term in terms), terms[0].shape)
        return rewrite_all(total, cancel_inverse, model)

    where = "both sides" if factor.is_scalar else f"on the {'right' if on_right else 'left'}"
    return scaled(left), scaled(right), Rule("multiply", (f"multiply {where} by ", factor))


def solved(left: Expr, right: Expr, unknown: Expr, model: Model) -> Iterator[EquationMove]:
    """Yield Au = b, unless that is the equation already, and then u = A⁻¹b."""
    target = tidy(unknown)
    matrix, rest, reason = _isolated(left, right, unknown)
    if {times(matrix, target), rest} != {left, right}:
        yield times(matrix, target), rest, Rule("isolate", reason)
    if matrix.is_scalar and split(matrix) != UNIT:
        divide = Rule("solve", ("divide by ", with_subscripts(matrix, model)))
        yield target, solution(matrix, rest), divide
    elif split(matrix).word:
        invert = Rule("solve", ("multiply on the left by ", Inverse(matrix)))
        yield target, times(Inverse(matrix), rest), invert


def _isolated(left: Expr, right: Expr, unknown: Expr) -> tuple[Expr, Expr, Phrase]:
    """Return A and b, and how they were found."""
    target = tidy(unknown)
    terms = [term for term in (*terms_of(left), *map(Negative, terms_of(right))) if split(term).coefficient]
    multipliers = [multiplier for term in terms if (multiplier := _multiplier(term, target))]
    if not multipliers:
        if left.is_scalar and target.is_scalar and (found := as_linear(plus(terms, left.shape), target)):
            return *found, ("multiply out, and collect the terms in ", unknown)
        raise Unreadable("no term of the equation is a multiple of this", "Multiply out its brackets first.")
    numeral = common_numeral(terms)
    common = number(numeral if split(multipliers[0]).coefficient > 0 else -numeral)
    matrix = plus((over(each, common) for each in multipliers), multipliers[0].shape)
    rest = plus((over(Negative(term), common) for term in terms if not _multiplier(term, target)), left.shape)
    divided: Phrase = () if numeral == 1 else (", and divide by ", number(numeral))
    return matrix, rest, ("keep the terms in ", unknown, " on the left", *divided)


def _multiplier(expr: Expr, unknown: Expr) -> Expr | None:
    """Return A, if the term is A times the unknown."""
    term = split(expr)
    if unknown.is_scalar:
        rest = split(cancelled(over(expr, unknown)))
        return join(rest) if len(rest.scalars) < len(term.scalars) else None
    if term.word[-1:] != (unknown,):
        return None
    return times(join(term.factor), *term.word[:-1], identity(unknown.shape.rows))
