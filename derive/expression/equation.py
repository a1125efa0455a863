"""An equation between two expressions of one shape."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from derive.errors import IllFormed
from derive.expression.base import Expr
from derive.expression.proposition import Distinct, Proposition


@dataclass(frozen=True)
class Equation(Proposition):
    left: Expr
    right: Expr
    distinct: Distinct = frozenset()

    def __post_init__(self) -> None:
        if self.left.shape != self.right.shape:
            raise IllFormed(f"the left side is {self.left.shape} and the right side is {self.right.shape}")

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right

    @property
    def expressions(self) -> tuple[Expr, Expr]:
        return self.sides

    def map(self, change: Callable[[Expr], Expr]) -> Self:
        return replace(self, left=change(self.left), right=change(self.right))
