"""What can be claimed, assumed or needed. An equation is the commonest kind, and has a module of its own."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from derive.expression.base import Expr
from derive.expression.shapes import Index

Distinct = frozenset[frozenset[Index]]


class Proposition(ABC):
    """It is stated for every value of its free indices, which may be equal unless paired in `distinct`."""

    distinct: Distinct = frozenset()

    @property
    @abstractmethod
    def expressions(self) -> tuple[Expr, ...]:
        """What it is about, in the order in which it is written."""

    @abstractmethod
    def map(self, change: Callable[[Expr], Expr]) -> Self:
        """Say the same of other expressions."""

    @property
    def free_indices(self) -> tuple[Index, ...]:
        indices = frozenset[Index]().union(*(expr.free_indices for expr in self.expressions))
        return tuple(sorted(indices, key=lambda index: (index.name, str(index.size))))


@dataclass(frozen=True)
class Condition(Proposition):
    """A property of one expression."""

    subject: Expr

    @property
    def expressions(self) -> tuple[Expr]:
        return (self.subject,)

    def map(self, change: Callable[[Expr], Expr]) -> Self:
        return type(self)(change(self.subject))

    @property
    @abstractmethod
    def predicate(self) -> str:
        """The words that follow the subject."""

    def __str__(self) -> str:
        return f"{self.subject} {self.predicate}"


class Invertible(Condition):
    """A matrix has an inverse, or a scalar is not 0."""

    @property
    def predicate(self) -> str:
        return "is not 0" if self.subject.is_scalar else "is invertible"


class NonNegative(Condition):
    """A scalar is at least 0, or a matrix is positive semidefinite."""

    @property
    def predicate(self) -> str:
        return "is not negative" if self.subject.is_scalar else "is positive semidefinite"
