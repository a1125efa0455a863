"""Which scalars the kernel may divide by on its own account.

A claim is made only where it is defined, so its own divisors are not 0. Nor is what is plainly positive.
Any other divisor, such as the 1 - h_ii of Sherman-Morrison, is 0 somewhere. That does no harm if it is 0
only on a thin set of designs: two continuous sides that agree off that set agree on it too.

The set need not be thin once an equation is given. With `given c A = 0`, half of the designs have c = 0,
and dividing by c would prove A = 0. The same goes for the trace of an idempotent matrix, for a size such as
n - p - 2, for a scalar with two indices such as y_i - y_j, and for one with a function in it that hides a 0,
such as |c| + c or det(XX'). It goes for the coefficient that leads a relation too, as that relation may be
what shows it to be 0. A proof that divides by such a scalar stands only if it can also do without, or if it
goes through again with that scalar set to 0.
"""

from collections.abc import Callable, Iterable

from derive.kernel.limits import Contradiction
from derive.kernel.scalars import Field, Scalar

CONTINUOUS = frozenset({"variable", "word", "trace", "diagonal entry"})  # kinds of atom
DISCRETE = frozenset({"size", "constant"})

Branch = tuple[int, ...]  # which doubtful divisors are 0, numbered in the order in which the proof meets them


class Divisors:
    def __init__(
        self, field: Field, free: bool, positive_sizes: Callable[[], Iterable[Scalar]], zeros: Branch | None
    ) -> None:
        """`free` says that no equation ties the entries of the design together.

        With None for the branch, no doubtful divisor is allowed.
        """
        self._field, self.free, self._positive_sizes, self._zeros = field, free, positive_sizes, zeros
        self.doubtful: list[Scalar] = []
        self._granted: list[Scalar] = []

    def grant(self, value: Scalar) -> None:
        """Take this value not to be 0, so that it cancels from each hypothesis that it is a factor of."""
        if self._field.is_zero(value):
            raise Contradiction("it divides by zero")
        self._granted.append(value)
        for relation in list(self._field.vanishing):
            if not (shared := relation.gcd(self._without_roots(value).top)).is_constant():
                self._field.set_to_zero(self._field.polynomial(relation / shared))

    def allows(self, value: Scalar, thin: bool = True) -> bool:
        factors = (factor for factor, _ in self._without_roots(value).factors()[1])
        unsafe = (factor for factor in factors if not self._is_safe(factor, thin and self.free))
        return not self._field.is_zero(value) and all(map(self._suppose_not_zero, unsafe))

    def _suppose_not_zero(self, factor: Scalar) -> bool:
        if factor not in self.doubtful:
            self.doubtful.append(factor)
        if self._zeros is None:
            return False
        if self.doubtful.index(factor) not in self._zeros:
            return True
        self._field.set_to_zero(factor)
        return False

    def other_branches(self) -> list[Branch]:
        """Return what is left to prove: the same again, with one of the later divisors 0 as well."""
        zeros = self._zeros or ()
        later = range(max(zeros, default=-1) + 1, len(self.doubtful))
        return [(*zeros, number) for number in later]

    def _is_safe(self, factor: Scalar, thin: bool) -> bool:
        kinds = {atom.kind for atom in factor.atoms} - DISCRETE
        if factor.is_positive or (thin and kinds and kinds <= CONTINUOUS and len(factor.depends) < 2):
            return True
        known = [*self._granted, *self._positive_sizes()]
        return any(top and (top.top % factor.top).is_zero() for top in map(self._without_roots, known))

    def _without_roots(self, value: Scalar) -> Scalar:
        """Return a polynomial that is 0 just where the value is. Squaring clears its roots and signs."""
        top = value.substitute(self._field.solved).numerator
        return (top * top).numerator if any(atom.kind in ("root", "sign") for atom in top.atoms) else top
