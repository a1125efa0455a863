"""Reading an expression, an equation or a chain of them.

>>> from derive.notation.context import Context
>>> read_equation(r"\\operatorname{tr}(H) = p", Context()) == read_equation("sum(diag(H)) == p", Context())
True
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import pairwise

from derive.errors import IllFormed, NotationError, Unreadable
from derive.expression.base import Expr
from derive.expression.build import zero
from derive.expression.equation import Equation
from derive.expression.nodes import Identity, Number
from derive.expression.shapes import ONE, Index
from derive.notation import limits
from derive.notation.errors import NotAnEquation
from derive.notation.lexing.members import (
    Dialect,
    Member,
    Restriction,
    dialect_from,
    members_of,
    restriction_of,
)
from derive.notation.lexing.scanner import scan
from derive.notation.lexing.tokens import Token, flattened
from derive.notation.lexing.words import Assembler
from derive.notation.meaning.arrays import spread
from derive.notation.meaning.functions import HANDLERS
from derive.notation.meaning.indexing import require_one_range
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.meaning.readings import MAX_TIES, Reading, Readings, best
from derive.notation.naming.names import names_of
from derive.notation.naming.vocabulary import INDEX_LETTERS
from derive.notation.parsing.parser import Parser
from derive.notation.parsing.syntax import Tree
from derive.notation.scope import Scope


@dataclass(frozen=True)
class Chain:
    members: tuple[range, ...]  # the places between the equals signs
    restriction: str  # "for i != j", or ""


@dataclass(frozen=True)
class Link:
    equation: Equation
    left_span: range
    right_span: range


@lru_cache(maxsize=256)
def dialect_of(text: str) -> Dialect:
    """Tell whether a text has the marks of R or of NumPy."""
    try:
        return dialect_from(scan(text))
    except Unreadable:
        return "math"


def split_chain(text: str) -> Chain:
    """Find the members of a = b = c without reading them."""
    members, restriction = members_of(text, scan(text, lenient=True))
    tail = text[restriction[0].start :] if restriction else ""
    return Chain(tuple(member.span for member in members), tail)


def syntax_of(text: str, context: Scope) -> list[Tree]:
    """Parse each member of a chain, without looking at shapes."""
    return _Source(text, context).trees()


def read_expression(text: str, context: Scope, dialect: Dialect | None = None) -> Expr:
    """Read text with no equals sign. Where no shape says otherwise, I is n×n, and 0 and 1 are scalars."""
    [side] = _well_formed([_lone_member(text, context, dialect or dialect_of(text))])
    return best(side.readings)


def read_equation(text: str, context: Scope) -> Equation:
    """Read exactly one equation, perhaps followed by "for i != j"."""
    source = _Source(text, context)
    sides = source.sides()
    if len(sides) != 2:
        problem = "there is no equals sign" if len(sides) == 1 else "there is more than one equals sign"
        raise Unreadable(problem, "Give one equation, as in X'e = 0.", text, range(len(text)))
    left, right = _well_formed(sides)
    return _equation(left, right)


def read_chain(text: str, context: Scope) -> tuple[Link, ...]:
    """Read a = b = c as its links. A member means the same in both of the links that it is in."""
    links: list[Link] = []
    for left, right in pairwise(_well_formed(_Source(text, context).sides())):
        equation = _equation(left, right, earlier=links[-1].equation.right if links else None)
        links.append(Link(equation, left.span, right.span))
    return tuple(links)


def read_link(
    left: str,
    right: str,
    context: Scope,
    restriction: str = "",
    dialect: Dialect | None = None,
    earlier: Expr | None = None,
) -> Equation:
    """Read two members of a chain that come from different places.

    `earlier` is how `left` was read in the link before, so that the I of tr(I) keeps its size.
    """
    dialect = dialect or next((found for found in map(dialect_of, (left, right)) if found != "math"), "math")
    stated = restriction_of(scan(restriction, lenient=True))
    if stated is None:
        raise Unreadable("this restriction cannot be read", "", restriction, range(len(restriction)))
    first, second = _well_formed([_lone_member(text, context, dialect) for text in (left, right)])
    return _equation(first, replace(second, restriction=stated) if restriction else second, earlier)


@dataclass(frozen=True)
class _Side:
    readings: Readings
    span: range
    restriction: Restriction
    interpreter: Interpreter


@lru_cache(maxsize=512)  # in a document, each member is the right side of one link and the left of the next
def _lone_member(text: str, context: Scope, dialect: Dialect) -> _Side | IllFormed:
    source = _Source(text, context, dialect)
    if len(source.members) > 1:
        sign = range(source.members[0].span.stop, source.members[1].span.start)
        raise Unreadable("an expression is needed here, and this is an equation", "", text, sign)
    return source.sides()[0]


def _well_formed(sides: Sequence[_Side | IllFormed]) -> list[_Side]:
    """Report a clash of shapes, now that all is read and nothing was unreadable."""
    for side in sides:
        if isinstance(side, IllFormed):
            raise copy(side)  # a fresh traceback, as the error is cached
    return [side for side in sides if isinstance(side, _Side)]


class _Source:
    """One text, scanned and cut into members."""

    def __init__(self, text: str, context: Scope, dialect: Dialect | None = None) -> None:
        tokens = scan(text)
        while tokens and tokens[-1].kind in (".", ",", ";"):
            tokens.pop()
        self.text = text
        self.members, tail = members_of(text, tokens)
        self.restriction = restriction_of(tail) or Restriction()
        self.names = names_of(context, _index_letters(tokens))
        self.interpreter = Interpreter(text, self.names, dialect or dialect_from(tokens), HANDLERS)
        self._refuse_other_statements()

    def _refuse_other_statements(self) -> None:
        for token in (token for member in self.members for token in member.tokens):
            if token.kind == "dots" and token.text != "..":
                hint = "Use a sum or a matrix."
                raise NotAnEquation("a display with dots cannot be checked", hint, self.text, token.span)
            if token.kind == "relation":
                problem = f"{self.text[token.start : token.stop]} makes this something other than an equation"
                raise NotAnEquation(problem, "", self.text, token.span)

    def trees(self) -> list[Tree]:
        return [self.parse(member) for member in self.members]

    def parse(self, member: Member) -> Tree:
        tokens = Assembler(self.text, member.tokens, self.names.lexicon).assembled()
        return Parser(self.text, tokens, member.span, self.interpreter.dialect, self.names).whole()

    def sides(self) -> list[_Side | IllFormed]:
        return [self.side(tree, member.span) for tree, member in zip(self.trees(), self.members, strict=True)]

    def side(self, tree: Tree, span: range) -> _Side | IllFormed:
        try:
            readings = self.interpreter.read(tree)
            for reading in readings:
                limits.check_extent(reading.expr)
        except IllFormed as clash:
            return clash
        except Unreadable as error:
            raise error.at(self.text, span) from None
        return _Side(readings, span, self.restriction, self.interpreter)


def _index_letters(tokens: list[Token]) -> str:
    """Return the letters that are indices in this text: the usual ones, and any that a sum binds."""
    letters = INDEX_LETTERS
    for place, token in enumerate(tokens[:-2]):
        if (token.kind == "sum" or token.text.endswith(("sum", "Sigma"))) and tokens[place + 1].kind == "_":
            letter = flattened(tokens[place + 2 : place + 4]).lstrip("(")[:1]
            letters += letter if letter.islower() and letter not in letters + "e" else ""
    return letters


def _equation(left: _Side, right: _Side, earlier: Expr | None = None) -> Equation:
    reader, restriction = right.interpreter, right.restriction
    lefts = [
        r for r in left.readings if earlier is None or r.expr == earlier or r.expr.shape != earlier.shape
    ]
    pairs = _conforming(lefts, right.readings) or _conforming(
        _stretched(left, right), _stretched(right, left)
    )
    try:
        if not pairs:
            raise _unequal_shapes(best(left.readings), best(right.readings), reader)
        pairs = _with_one_range(pairs, reader)
        equations = [(_restricted(a.expr, b.expr, restriction), a.doubt or b.doubt) for a, b in pairs]
        if len(equations) == 1 and not restriction.slopes_only:
            return equations[0][0]
        return _meant(equations, restriction, reader)
    except NotationError as error:
        raise error.at(reader.source, right.span) from None


def _stretched(lone: _Side, other: _Side) -> Readings:
    """Let a lone 0 or I take a shape that only the other side has. In code, so may any number."""
    side, shape = lone.readings, best(other.readings).shape
    if len(side) > 1 and side[0].expr == Number(0):
        return [*side, Reading(zero(shape), 1)]
    if len(side) > 1 and isinstance(side[0].expr, Identity) and shape.rows != ONE:
        return [*side, Reading(Identity(shape.rows), 1)]
    if lone.interpreter.is_code and isinstance(side[0].expr, Number) and shape.rows != shape.cols:
        return [*side, Reading(spread(side[0].expr, shape), 1)]
    return side


def _conforming(lefts: Readings, rights: Readings) -> list[tuple[Reading, Reading]]:
    pairs = [(a, b) for a in lefts for b in rights if a.expr.shape == b.expr.shape]
    lowest = min((a.cost + b.cost for a, b in pairs), default=0)
    return [(a, b) for a, b in pairs if a.cost + b.cost == lowest][: 2 * MAX_TIES]


def _with_one_range(
    pairs: list[tuple[Reading, Reading]], reader: Interpreter
) -> list[tuple[Reading, Reading]]:
    """Keep the readings in which each index letter runs over one size."""
    kept, clashes = [], []
    for left, right in pairs:
        try:
            require_one_range(reader, left.expr.free_indices | right.expr.free_indices)
            kept.append((left, right))
        except IllFormed as clash:
            clashes.append(clash)
    if not kept:
        raise clashes[0]
    return kept


def _unequal_shapes(left: Expr, right: Expr, reader: Interpreter) -> IllFormed:
    problem = f"the left side is {reader.shown(left.shape)} and the right side is {reader.shown(right.shape)}"
    return IllFormed(problem, "Is a transpose missing?" if left.shape == right.shape.T else "")


def _restricted(left: Expr, right: Expr, restriction: Restriction) -> Equation:
    free = {index.name: index for index in left.free_indices | right.free_indices}
    pairs: list[frozenset[Index]] = [
        frozenset({free[a], free[b]})
        for a, b in restriction.distinct
        if a != b and a in free and b in free and free[a].size == free[b].size
    ]
    return Equation(left, right, frozenset(pairs))


def _meant(
    equations: list[tuple[Equation, Unreadable | None]], restriction: Restriction, reader: Interpreter
) -> Equation:
    """Where shapes leave a choice, as in tr(I) = p, take the reading that is true, or else the plainest."""
    from derive.kernel.theorem import is_certified  # loaded late, as few texts get this far

    is_true = partial(is_certified, model=reader.q.model)
    plain = [equation for equation, doubt in equations if doubt is None]
    if (true := next(filter(is_true, plain), None)) is not None:
        return true
    for equation, doubt in equations:
        if doubt is not None and is_true(equation):
            raise doubt
    if restriction.slopes_only:
        raise Unreadable(
            "a claim about the slopes alone can be checked only if it holds for the intercept too"
        )
    return (plain or [equations[0][0]])[0]
