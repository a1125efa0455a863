"""An equation between two expressions of one shape."""

from dataclasses import dataclass

from derive.errors import IllFormed
from derive.expression.base import Expr
from derive.expression.shapes import Index


@dataclass(frozen=True)
class Equation:
    """It is claimed for every value of its free indices, which may be equal unless paired in `distinct`."""

    left: Expr
    right: Expr
    distinct: frozenset[frozenset[Index]] = frozenset()

    def __post_init__(self) -> None:
        if self.left.shape != self.right.shape:
            raise IllFormed(f"the left side is {self.left.shape} and the right side is {self.right.shape}")

    @property
    def sides(self) -> tuple[Expr, Expr]:
        return self.left, self.right

    @property
    def free_indices(self) -> tuple[Index, ...]:
        indices = self.left.free_indices | self.right.free_indices
        return tuple(sorted(indices, key=lambda index: (index.name, str(index.size))))
