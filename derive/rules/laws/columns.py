"""Names that pick a part of X or of a coefficient vector: the ones vector, x, X_1, the blocks of beta.

What holds for the whole holds for a part: from X'e = 0 comes 1'e = 0. These are the rules that open such
a name and close it again, so that a search can see the whole behind it.
"""

from functools import lru_cache
from typing import NamedTuple

from derive.expression.base import Expr
from derive.expression.build import product
from derive.expression.nodes import Ones, Unit
from derive.expression.shapes import P1, N, Position
from derive.model.model import Model
from derive.model.quantities import quantities
from derive.rules.pattern import pattern_rule
from derive.rules.rule import Phrase, Rule


class Part(NamedTuple):
    symbol: Expr
    opened: Rule
    closed: Rule


@lru_cache(maxsize=64)
def parts(model: Model) -> tuple[Part, ...]:
    q, found = quantities(model), []
    if model.intercept:
        found.append(
            _part(
                Ones(N),
                product(model.X, Unit(Position(0, model.columns))),
                (Ones(N), " is a column of ", model.X, ", the intercept"),
            )
        )
    if model.structure == "simple":
        found.append(_part(q("x"), q("x").definition, (q("x"), " is a column of ", model.X)))
    if model.structure == "partitioned":
        for whole, key in ((model.X, "X"), (model.beta, "beta"), (q("betahat"), "betahat")):
            blocks = (q(f"{key}_{k}") for k in (1, 2))
            found += [_part(block, block.definition, (block, " is a block of ", whole)) for block in blocks]
    if model.structure == "partitioned" and model.intercept:
        found.append(
            _part(
                Ones(N),
                product(q("X_1"), Unit(Position(0, P1))),
                (Ones(N), " is a column of ", q("X_1"), ", the intercept"),
            )
        )
    return tuple(found)


def _part(symbol: Expr, meaning: Expr, sentence: Phrase) -> Part:
    opened = pattern_rule("part", sentence, symbol, meaning, variables=())
    return Part(symbol, opened, pattern_rule("part", sentence, meaning, symbol, variables=()))
