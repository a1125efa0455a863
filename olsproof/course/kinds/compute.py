"""Compute by hand: a straight line through a few points with small integer coordinates."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from random import Random

from olsproof.course.answers import Answer
from olsproof.course.kinds.numbers import FEWEST_DIGITS, Given, first_line, numbers_in, read_number
from olsproof.course.kinds.question import BadKey, Facts, Outcome, Part, Question, Variant, judged
from olsproof.document.model import Paragraph, Table

POINTS = range(4, 11)

SUMS = {"x": "Σx", "y": "Σy", "xx": "Σx²", "xy": "Σxy", "yy": "Σy²"}

Values = dict[str, Fraction]


@dataclass(frozen=True)
class Quantity:
    label: str
    working: str
    formula: Callable[[Values], Fraction]  # of the data's sums and the quantities above it


QUANTITIES = {
    "xbar": Quantity("Mean of x", "Σx / n", lambda v: v["x"] / v["n"]),
    "ybar": Quantity("Mean of y", "Σy / n", lambda v: v["y"] / v["n"]),
    "sxx": Quantity("Sxx", "Σx² − n x̄²", lambda v: v["xx"] - v["n"] * v["xbar"] ** 2),
    "sxy": Quantity("Sxy", "Σxy − n x̄ ȳ", lambda v: v["xy"] - v["n"] * v["xbar"] * v["ybar"]),
    "syy": Quantity("Syy", "Σy² − n ȳ²", lambda v: v["yy"] - v["n"] * v["ybar"] ** 2),
    "slope": Quantity("Slope", "Sxy / Sxx", lambda v: v["sxy"] / v["sxx"]),
    "intercept": Quantity("Intercept", "ȳ − slope × x̄", lambda v: v["ybar"] - v["slope"] * v["xbar"]),
    "sse": Quantity(
        "Residual sum of squares", "Syy − slope × Sxy", lambda v: v["syy"] - v["slope"] * v["sxy"]
    ),
    "s2": Quantity(
        "Residual variance", "residual sum of squares / (n − 2)", lambda v: v["sse"] / (v["n"] - 2)
    ),
    "r2": Quantity("R squared", "1 − residual sum of squares / Syy", lambda v: 1 - v["sse"] / v["syy"]),
}


@dataclass(frozen=True, kw_only=True)
class Compute(Question):
    kind = "compute"
    prompt = "Fit a straight line to these data by least squares."

    ask: tuple[str, ...] = ("slope", "intercept", "sse")
    points: int = 5

    def draw(self, rng: Random) -> Variant:
        if not self.ask or not set(self.ask) <= set(QUANTITIES):
            raise BadKey("ask", f"choose from {', '.join(QUANTITIES)}")
        if self.points not in POINTS:
            raise BadKey("points", f"it must be from {POINTS[0]} to {POINTS[-1]}")
        x, y = _tidy_data(rng, self.points)
        values, asked = worked_out(x, y), [key for key in QUANTITIES if key in self.ask]
        data = Table((), (("x", *map(str, x)), ("y", *map(str, y))))
        rule = Paragraph(f"Give each answer exactly, or to at least {FEWEST_DIGITS} significant digits.")
        sums = ", ".join(f"{name} = {values[key]}" for key, name in SUMS.items())
        rows = tuple((q.label, q.working, _written(values[key])) for key, q in QUANTITIES.items())
        working = (Paragraph(f"n = {len(x)}, {sums}."), Table((), rows, "llr"))
        form = {QUANTITIES[key].label: _written(values[key]) for key in asked}
        return Variant({"x": x, "y": y, "ask": asked}, (data, rule), working, form)

    def judge(self, facts: Facts, answer: Answer) -> Outcome:
        x, y = facts["x"], facts["y"]
        entries = answer.entries([QUANTITIES[key].label for key in facts["ask"]])
        exact, parts = worked_out(x, y), {}
        slips: Values = {}
        for key, (label, entry) in zip(facts["ask"], entries.items(), strict=True):
            carried = [values[key] for values in _carried(x, y, slips)] if slips else []
            parts[label] = judged(entry, partial(_number, key, exact[key], carried))
            if entry and (given := read_number(entry.text)) and not given.agrees_with(exact[key]):
                slips[key] = given.value
        return self.shared_out(parts)


def _number(key: str, exact: Fraction, carried: Sequence[Fraction], entry: str) -> Part:
    given = read_number(entry)
    if given is None:
        return Part(None, "it is not one number.")
    if given.agrees_with(exact):
        return _accepted(given, exact, "is right.")
    for value in carried:
        if given.agrees_with(value):
            return _accepted(given, value, "follows from the slip above.")
    note = f"{given.text} should be {_written(exact)}."
    if given.otherwise == exact or (key == "r2" and given.agrees_with(100 * exact)):
        return Part(None, f"{note} It may be meant so.")
    if first_line(entry) != entry or any(each.agrees_with(exact) for each in numbers_in(entry)):
        return Part(None, f"{note} But more is written, which may hold the answer.")
    return Part(False, note, f"wrong value: {QUANTITIES[key].label}")


def _carried(x: Sequence[int], y: Sequence[int], slips: Values) -> Iterator[Values]:
    """Yield what the slips lead to: by the formulas, and by summing the wrong line's squared residuals."""
    with suppress(ZeroDivisionError):
        yield (v := worked_out(x, y, slips))
        squares = sum(
            ((b - v["intercept"] - v["slope"] * a) ** 2 for a, b in zip(x, y, strict=True)), Fraction(0)
        )
        yield worked_out(x, y, {"sse": squares} | slips)


def worked_out(x: Sequence[int], y: Sequence[int], slips: Values | None = None) -> Values:
    """Return every quantity. One that is in `slips` takes that value, and carries it into the later ones.

    >>> str(worked_out([0, 1, 2], [1, 1, 2])["slope"])
    '1/2'
    """
    sums = {"n": len(x), "x": sum(x), "y": sum(y), "xx": _dot(x, x), "xy": _dot(x, y), "yy": _dot(y, y)}
    values = {key: Fraction(total) for key, total in sums.items()}
    for key, quantity in QUANTITIES.items():
        values[key] = slips[key] if slips and key in slips else quantity.formula(values)
    return values


def _dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(a * b for a, b in zip(first, second, strict=True))


def _tidy_data(rng: Random, n: int) -> tuple[list[int], list[int]]:
    """Draw until the means are whole, the slope is in tenths and the residual variance is in hundredths."""
    while True:
        x = sorted(rng.choices(range(10), k=n))
        if sum(x) % n or len(set(x)) < 4:
            continue
        slope = rng.choice((-1, 1)) * rng.uniform(0.5, 2)
        level = rng.randint(3, 9) - min(slope * x[0], slope * x[-1])
        y = [round(level + slope * each) + rng.randint(-3, 3) for each in x]
        y[rng.randrange(n)] += -sum(y) % n
        sxx, sxy = _dot(x, x) - sum(x) ** 2 // n, _dot(x, y) - sum(x) * sum(y) // n
        if sxy and 10 * sxy % sxx == 0 and (s2 := worked_out(x, y)["s2"]) and (100 * s2).denominator == 1:
            return x, y


def _written(value: Fraction) -> str:
    return f"{float(value):g}" if (100 * value).denominator == 1 else str(value)


def _accepted(given: Given, exact: Fraction, praise: str) -> Part:
    if not given.is_exactly(exact) and given.digits < FEWEST_DIGITS:
        return Part(None, f"{given.text} has too few digits to tell.")
    return Part(True, f"{given.text} {praise}")
