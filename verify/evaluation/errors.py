"""The ways in which an expression can fail to have a value."""

from derive.expression.base import Expr


class OutOfDomain(ArithmeticError):
    """A root or logarithm of what has none."""


class Undefined(Exception):
    """The expression has no value on this design. Another design may give it one."""

    def __init__(self, culprit: Expr, singular: bool) -> None:
        super().__init__(culprit, singular)
        self.culprit = culprit
        self.singular = singular  # a zero divisor or a singular inverse, as against a root or logarithm


class Undecidable(Exception):
    """The evaluator has no sound way to find the value. The message says why."""


class OutOfWork(Undecidable):
    pass


class Budget:
    """Work is counted and not timed, so that a verdict does not depend on the machine.

    One unit is about one node on a tiny design.
    """

    def __init__(self, units: int) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfWork("evaluating it passes the limit on work")

    def foresee(self, units: int) -> None:
        """Stop now if this much more work would pass the limit."""
        if units > self.left:
            self.spend(units)
