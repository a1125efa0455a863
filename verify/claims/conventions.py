"""Finding the convention of notation under which a claim holds."""

from dataclasses import dataclass, replace
from itertools import combinations

from derive.errors import NotationError
from derive.model.model import Notation
from derive.notation.context import Context
from derive.notation.naming.vocabulary import NOTATION_LINES
from derive.notation.reader import read_chain
from verify.claims.readings import Chooser
from verify.claims.spot_checks import WORK, same_value
from verify.evaluation.errors import Budget

DEFAULT_LINES = {  # the context lines that undo NOTATION_LINES
    "p_regressors": "notation p columns",
    "ssr_residual": "notation SSR regression",
    "case_rows": "notation x_i column",
}
MEANINGS = {  # of each field of Notation, when it is off and when it is on
    "p_regressors": ("p counts the intercept", "p leaves the intercept out"),
    "ssr_residual": (
        "SSR is the regression and SSE the residual sum of squares",
        "SSR is the residual and SSE the explained sum of squares",
    ),
    "case_rows": ("x_i is a column", "x_i is a row"),
}


@dataclass(frozen=True)
class Convention:
    notation: Notation
    lines: tuple[str, ...]  # the context lines that ask for it
    meaning: str


def convention_for(claim: str, context: Context) -> Convention | None:
    """Return the nearest other convention under which every link of the claim holds."""
    budget = Budget(WORK)
    names = list(NOTATION_LINES)
    for switched in (chosen for count in (1, 2, 3) for chosen in combinations(names, count)):
        settings = {name: not getattr(context.notation, name) for name in switched}
        notation = replace(context.notation, **settings)
        try:
            links = read_chain(claim, context.with_notation(notation))
            equations = [chosen.equation for chosen in Chooser.for_text(links).chain(links)]
        except NotationError:
            continue
        if equations and all(
            same_value(e.left, e.right, context.model, e.distinct, budget) for e in equations
        ):
            lines = tuple((NOTATION_LINES if on else DEFAULT_LINES)[name] for name, on in settings.items())
            meanings = (MEANINGS[name][on] for name, on in settings.items())
            return Convention(notation, lines, " and ".join(meanings))
    return None
