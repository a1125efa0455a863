"""Find a stray or missing factor: the product of one or two familiar terms that turns right into wrong."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from verify.code.diagnosis.slips.slip import COUNTS
from verify.code.quantities import KINDS, Floats
from verify.code.workings import Formula, Workings

SCALARS: dict[str, Formula] = {
    "n - p": lambda w: w.df,
    **COUNTS,
    "sigma": lambda w: w.sigma,
    "1 - R^2": lambda w: 1 - w.r2,
    "2": lambda _: 2,
}
VECTORS: dict[str, dict[str, Formula]] = {
    "row": {"1 - h": lambda w: 1 - w.leverage, "h": lambda w: w.leverage},
    "column": {"diag((X'X)^-1)": lambda w: np.diag(w.G), "VIF": lambda w: np.r_[1, w.vif[1:]]},
}
POWERS = {1: "{}", 0.5: "sqrt({})", 2: "{}^2"}


@dataclass(frozen=True)
class Power:
    name: str
    base: Formula
    exponent: float

    def __str__(self) -> str:
        size = abs(self.exponent)
        name = f"({self.name})" if " " in self.name and size != 0.5 else self.name
        return f"{'times' if self.exponent > 0 else 'divided by'} {POWERS[size].format(name)}"

    def value(self, workings: Workings) -> Floats:
        value: Floats = np.asarray(self.base(workings), dtype=float) ** self.exponent
        return value


Factor = tuple[Power, ...]


def factors(key: str, workings: Workings, plausible: Callable[[Floats], bool]) -> Iterator[Factor]:
    """Simplest first, those whose value on one design is `plausible`."""
    bases = SCALARS | VECTORS.get(KINDS[key].per, {})
    powers = [
        Power(name, base, sign * size) for size in POWERS for name, base in bases.items() for sign in (1, -1)
    ]
    values = [(power, power.value(workings)) for power in powers]
    for power, value in values:
        if plausible(value):
            yield (power,)
    for (first, one), (second, other) in combinations(values, 2):
        if first.name != second.name and plausible(one * other):
            yield first, second


def product(factor: Factor, workings: Workings) -> Floats:
    first, *rest = (power.value(workings) for power in factor)
    return first * rest[0] if rest else first
