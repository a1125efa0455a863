"""Reading an expression, an equation or a chain of them.

>>> from derive.notation.context import Context
>>> read_equation(r"\\operatorname{tr}(H) = p", Context()) == read_equation("sum(diag(H)) == p", Context())
True
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from derive.errors import IllFormed, NotationError, Unreadable
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import Index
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
from derive.notation.lexing.scanner import Token, flattened, scan
from derive.notation.lexing.words import Assembler
from derive.notation.meaning.functions import HANDLERS
from derive.notation.meaning.indexing import require_one_range
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.meaning.names import names_of
from derive.notation.meaning.readings import MAX_TIES, Reading, Readings, best
from derive.notation.meaning.vocabulary import INDEX_LETTERS
from derive.notation.parser import Parser
from derive.notation.scope import Scope
from derive.notation.syntax import Tree


@dataclass(frozen=True)
class Chain:
    members: tuple[range, ...]  # the places between the equals signs
    restriction: str  # "for i != j", or ""


@dataclass(frozen=True)
class Link:
    equation: Equation
    left_span: range
    right_span: range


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


def read_expression(text: str, context: Scope, dialect: Dialect | None = None) -> Expr:
    """Read text that has no equals sign. Where no shape says otherwise, I is n×n, and 0 and 1 are scalars."""
    source = _Source(text, context, dialect)
    if len(source.members) > 1:
        sign = range(source.members[0].span.stop, source.members[1].span.start)
        raise Unreadable("an expression is needed here, and this is an equation", "", text, sign)
    [side] = source.sides()
    return best(side.readings)


def read_equation(text: str, context: Scope) -> Equation:
    source = _Source(text, context)
    if len(source.members) != 2:
        source.sides(strict=False)
        problem = (
            "there is no equals sign" if len(source.members) == 1 else "there is more than one equals sign"
        )
        raise Unreadable(problem, "Give one equation, as in X'e = 0.", text, range(len(text)))
    left, right = source.sides()
    return _equation(left, right, source.restriction)


def read_chain(text: str, context: Scope) -> tuple[Link, ...]:
    """Read a = b = c as its links. A member means the same in both of the links that it is in."""
    source = _Source(text, context)
    links: list[Link] = []
    for left, right in pairwise(source.sides()):
        equation = _equation(left, right, source.restriction, links[-1].equation.right if links else None)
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
    marked = [found for found in map(dialect_of, (left, right)) if found != "math"]
    sources = [_Source(text, context, dialect or next(iter(marked), "math")) for text in (left, right)]
    stated = restriction_of(scan(restriction, lenient=True))
    if stated is None or any(len(source.members) > 1 for source in sources):
        culprit = next((source.text for source in sources if len(source.members) > 1), restriction)
        raise Unreadable("this is not one member of a chain", "", culprit, range(len(culprit)))
    first, second = _sides([(source, source.members[0]) for source in sources])
    restrictions = [stated, *(source.restriction for source in sources)]
    return _equation(first, second, max(restrictions, key=lambda found: found != Restriction()), earlier)


@dataclass(frozen=True)
class _Side:
    readings: Readings
    span: range
    interpreter: Interpreter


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
        for member in self.members:
            for before, token in pairwise([None, *member.tokens]):
                is_limit = token.text == ".." and before is not None and before.kind in ("}", "number")
                if token.kind == "dots" and not is_limit:
                    raise NotAnEquation(
                        "a display with dots cannot be checked",
                        "Use a sum or a matrix.",
                        self.text,
                        token.span,
                    )
                if token.kind == "relation":
                    problem = (
                        f"{self.text[token.start : token.stop]} makes this something other than an equation"
                    )
                    raise NotAnEquation(problem, "", self.text, token.span)

    def parse(self, member: Member) -> Tree:
        tokens = Assembler(self.text, member.tokens, self.names.lexicon).assembled()
        return Parser(self.text, tokens, member.span, self.interpreter.dialect, self.names).whole()

    def sides(self, strict: bool = True) -> list[_Side]:
        try:
            return _sides([(self, member) for member in self.members])
        except IllFormed:
            if strict:
                raise
            return []


def _index_letters(tokens: list[Token]) -> str:
    """Return the letters that are indices in this text: the usual ones, and any that a sum binds."""
    letters = INDEX_LETTERS
    for place, token in enumerate(tokens[:-2]):
        if (token.kind == "sum" or token.text.endswith(("sum", "Sigma"))) and tokens[place + 1].kind == "_":
            letter = flattened(tokens[place + 2 : place + 4]).lstrip("(")[:1]
            letters += letter if letter.islower() and letter not in letters + "e" else ""
    return letters


def _sides(members: Sequence[tuple[_Source, Member]]) -> list[_Side]:
    """Read all members before reporting a clash of shapes, since unreadable text matters more."""
    trees = [source.parse(member) for source, member in members]
    sides, clashes = [], []
    for (source, member), tree in zip(members, trees, strict=True):
        try:
            readings = source.interpreter.read(tree)
            limits.check_extent(readings[0].expr)
            sides.append(_Side(readings, member.span, source.interpreter))
        except IllFormed as clash:
            clashes.append(clash)
        except NotationError as error:
            raise error.at(source.text, member.span) from None
    if clashes:
        raise clashes[0]
    return sides


def _equation(left: _Side, right: _Side, restriction: Restriction, earlier: Expr | None = None) -> Equation:
    reader = right.interpreter
    lefts = [
        r for r in left.readings if earlier is None or r.expr == earlier or r.expr.shape != earlier.shape
    ]
    pairs = _conforming(lefts, right.readings) or _conforming(left.readings, right.readings)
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
    from derive.kernel.certify import (
        holds,
    )  # few texts get this far, so reading alone does not load the kernel

    is_true = partial(holds, model=reader.q.model)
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
