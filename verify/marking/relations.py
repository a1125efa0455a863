"""Signs other than equality. None is ever marked as holding."""

import re
from dataclasses import replace

from derive.expression.nodes import Variance
from derive.expression.shapes import N, Shape
from derive.model.model import Y
from verify.claims.spot_checks import same_value, signs_of_difference
from verify.documents.brackets import top_level
from verify.marking.allowance import TESTING
from verify.marking.figures import figures_in
from verify.marking.grounds import is_understood
from verify.marking.lines import Line, Ruling
from verify.marking.marks import Status
from verify.marking.roles import with_covariance
from verify.marking.symbols import symbols_in

_NORMAL = re.compile(r"[^()\[\]]*N[^()\[\]]*[(\[](?P<inside>.*?)(?:\\right)?[)\]]", re.DOTALL)
_WORDS = {"<": "an inequality", "~": "a distribution", "≈": "an approximation", "≠": "an inequality"}
_WAYS = {-1: re.compile(r"[<≤⩽]|\\le"), 1: re.compile(r"[>≥⩾]|\\ge")}  # the sign of left − right
_ASSUMED_LAWS = {"eps", "e", "u", "y", "Y", "eps_i", "e_i", "u_i", "y_i", "Y_i", "X", "x", "x_i"}


def other_relation(line: Line) -> Ruling:
    link = line.link
    if link.sign == "~" and (covariance := _covariance_of_errors(line)):
        environment = with_covariance(line, covariance)
        return line.ruled("hypothesis", "It sets the covariance of the errors.", environment=environment)
    is_step = _is_a_step(line)
    ruling = _tried_inequality(line) if link.sign == "<" and is_step else None
    status: Status = "undecided" if is_step else "aside"
    ruling = ruling or line.ruled(
        status, f"This is {_WORDS.get(link.sign, 'no equation')}, which is not checked."
    )
    return replace(ruling, mark=replace(ruling.mark, equation=None))


def _tried_inequality(line: Line) -> Ruling | None:
    """A few designs can show that a sign points the wrong way. They cannot show that a bound holds."""
    trial, direction = (
        line.trial,
        next((way for way, signs in _WAYS.items() if signs.search(line.link.written)), 0),
    )
    if trial.equation is None or not trial.equation.left.is_scalar or not direction:
        return None
    line.bench.allowance.spend(TESTING)
    seen = signs_of_difference(trial.equation, trial.model)
    if seen and -direction not in seen:
        return line.ruled(
            "aside", "This inequality held on the few designs that were tried. It is not proved."
        )
    if (
        seen == {-direction}
        and is_understood(line)
        and not (trial.letters or line.premises or line.link.says("denied"))
    ):
        return line.ruled("refuted", "The inequality points the wrong way on every design that was tried.")
    return line.ruled("undecided", "This inequality does not hold on every design.") if seen else None


def _is_a_step(line: Line) -> bool:
    """A range of an index, a figure from the data and the law of the errors are no part of the argument."""
    link = line.link
    if link.statement.role != "shown" or figures_in(line.question.text) or link.says("if", "suppose", "for"):
        return False
    if link.has_guessed_left or not link.left:
        return False
    names = symbols_in(link.left.text)
    if link.sign == "~":
        return not names <= _ASSUMED_LAWS | {"call", "given"}
    return link.sign == "<" and not names <= set("ijklnpq01") | {"add", "negative", "lambda"}


def _covariance_of_errors(line: Line) -> str | None:
    """Return the σ²V of ε ~ N(0, σ²V), or of y ~ N(Xβ, σ²V)."""
    normal = _NORMAL.fullmatch(line.question.right)
    comma = top_level(normal["inside"]).find(",") if normal else -1
    if normal is None or comma < 0:
        return None
    covariance = normal["inside"][comma + 1 :]
    law = line.tried(left=f"Var({line.question.left})", right=covariance)
    if law.holds or law.equation is None or law.equation.left.shape != Shape(N, N):
        return None
    return covariance if same_value(law.equation.left, Variance(Y), law.model) else None
