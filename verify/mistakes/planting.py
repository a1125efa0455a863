"""Making a right line wrong in a known way, for questions that ask where the error is."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.mistakes.book import MISTAKES
from derive.model.model import Model
from derive.rules.entries import with_subscripts
from verify.claims.judge import on_designs
from verify.claims.verdicts import Refuted
from verify.mistakes.diagnosis import variants
from verify.mistakes.mends import Mistake


@dataclass(frozen=True)
class Planted:
    mistake: Mistake
    wrong: Expr


def plant(expr: Expr, model: Model, rng: Random) -> Iterator[Planted]:
    """Yield faulty rewrites in a random order, one of each mistake before a second of any.

    A design shows each to differ from the expression.
    """
    ranked = []
    for slip in MISTAKES:
        faulty = variants(expr, slip, model)
        rng.shuffle(faulty)
        ranked += [(turn + rng.random(), slip, wrong) for turn, wrong in enumerate(faulty)]
    seen = set()
    for _, slip, wrong in sorted(ranked, key=lambda entry: entry[0]):
        if wrong not in seen and isinstance(
            on_designs(Equation(expr, wrong), model, confirming=True), Refuted
        ):
            seen.add(wrong)
            yield Planted(Mistake(slip.name, slip.words, slip.hint), with_subscripts(wrong, model))
