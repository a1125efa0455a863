"""What text is read against: the model, the conventions, and the names that the user has bound."""

from dataclasses import dataclass

from derive.expression.base import Expr
from derive.expression.nodes import Named
from derive.expression.shapes import Size
from derive.model.model import Model, Notation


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
class Scope:
    model: Model = Model()  # noqa: RUF009 (it is frozen)
    notation: Notation = Notation()  # noqa: RUF009
    bindings: tuple[tuple[str, Meaning], ...] = ()  # keyed as "A", "b_ridge", "c_#", "L^2" or "S()"
    size_letters: tuple[Size, ...] = ()  # those that a `let` introduced
