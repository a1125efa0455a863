"""What text is read against: the model, the conventions, and the names that the user has bound."""

from dataclasses import dataclass

from derive.expression.base import Expr
from derive.expression.nodes import Entry, Named, Transpose, Variable
from derive.expression.shapes import ONE, Index, Size
from derive.model.model import Model, Notation
from derive.model.spelling import is_applied


@dataclass(frozen=True)
class BoundValue:
    """A name with a definition or a shape. With indices in `expr`, as for c_i, it is a whole family."""

    expr: Expr


@dataclass(frozen=True)
class BoundFunction:
    """S(beta) as it was defined, and the same in terms of the variables that an argument replaces."""

    written: Named
    body: Expr
    parameters: tuple[Expr, ...]


@dataclass(frozen=True)
class Alias:
    """Other letters for a part of the model: with u for eps, u_i and uhat follow."""

    stem: str


Meaning = BoundValue | BoundFunction | Alias


@dataclass(frozen=True)
class NameScope:
    model: Model = Model()  # noqa: RUF009 (it is frozen)
    notation: Notation = Notation()  # noqa: RUF009
    bindings: tuple[tuple[str, Meaning], ...] = ()  # keyed as "A", "b_ridge", "c_#", "L^2" or "S()"
    size_letters: tuple[Size, ...] = ()  # those that a `let` introduced


def binding_of(letter: Variable) -> tuple[str, Meaning]:
    """A letter whose name has a # for each index holds a whole family."""
    return letter.name, BoundValue(members_of(letter.name, letter) if "#" in letter.name else letter)


def members_of(name: str, family: Variable) -> Named:
    """With one index, each row of the variable is a member: a number, or a column."""
    i, j = Index("i", family.shape.rows), Index("j", family.shape.cols)
    if name.count("#") == 2 and not is_applied(name):
        return Named(name, Entry(family, i, j), (i, j))
    return Named(name, Entry(family, i) if j.size == ONE else Transpose(Entry(family, i)), (i,))
