"""Mathematics that makes no general claim: other signs, dots, numbers from the data, and other models."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.expression.base import Expr
from derive.expression.nodes import Determinant, Dimension, Rank, Trace
from derive.model.model import Model, Y
from verify.algebra.desk import Desk
from verify.algebra.hypotheses import global_null
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Trial
from verify.algebra.substitution import has_moment, key_of
from verify.documents.pieces import Relation

DOTS = re.compile(r"\\[lcvd]?dots[bcimo]?(?![A-Za-z])|\.\s?\.\s?\.|[…⋯⋮⋱]")
INDEX = re.compile(r"[ijkl]|[mst](?=\s*$)")
_NUMERALS = re.compile(
    r"(?:[-−+\d\s.,;×·*/^()\[\]{}&%]|(?<=\d)e(?=[-+\d])|\\\\|\\(?:begin|end)\{\w+\}|sqrt|\\(?:[dt]?frac|times|cdot|sqrt|left|right|pm|%)|[T']$|\\top)+"
)
MEASURED = re.compile(r"(?<![\d.])(?!0?\.(?:5|25)(?!\d))\d*\.\d+|(?<![\d_{^A-Za-z])(?<!frac )[1-9]\d+")
_COEFFICIENT = re.compile(r"(?:beta|β|\bb)(?:hat|_hat|\u0302|[\s}])*(?:_\{?\s*(\d)|(\d)|([₀-₉]))")
_RESPONSE = re.compile(r"(?:\\?(?:mathbb|mathbf|bm|mathrm|operatorname|boldsymbol|hat|widehat|left|right)|[E{}()\[\]\s])*[yYŷ](?:hat)?(?:_?\{?i\}?|ᵢ)?(?:\\right|\\mid|[|Xx{}()\[\]\s])*")
_REGRESSOR = re.compile(r"[xX]_\{?i?\d")
_FITTING = re.compile(r"\b(?:model|regress\w*|fit(?:ted|ting)?)\b", re.IGNORECASE)

OTHER_SIGNS: dict[Relation, str] = {
    "≠": "An inequality, which is not checked.",
    "<": "An inequality, which is not checked.",
    "~": "A distribution, which is not checked.",
    "≈": "An approximation, which is not checked.",
    "∈": "A shape or a set, which is not checked.",
    "other": "It is not an equation.",
}


def is_numeric(text: str) -> bool:
    return bool(_NUMERALS.fullmatch(text)) and any(map(str.isdigit, text))


def by_its_form(desk: Desk, link: Link) -> Mark | None:
    """Set aside what need not be read to be known for an aside."""
    if link.sign in OTHER_SIGNS:
        return link.mark("aside", OTHER_SIGNS[link.sign])
    if not link.left or not link.right:
        return link.mark("aside", "One side is given in words.")
    if DOTS.search(link.statement.excerpt.text) and link.statement.members[-1].text == "0" and _COEFFICIENT.match(
        link.chain.opening.excerpt.text.lstrip("\\")
    ):
        desk.hypotheses.append(global_null(link.statement, desk.names.model))
        return link.mark("hypothesis", "It is supposed, and not claimed.")
    if DOTS.search(link.text):
        return link.mark("aside", "A display with dots, which is not checked.")
    if INDEX.fullmatch(link.left) and link.left in "ijl" and (is_numeric(link.right) or INDEX.fullmatch(link.right)):
        return link.mark("aside", "It says what an index ranges over.")
    return None


def as_numbers(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    if _is_data(desk, link, trial):
        return link.mark("aside", "Numbers from the data, which are not checked.")
    return None


def _is_data(desk: Desk, link: Link, trial: Trial) -> bool:
    if MEASURED.search(link.text):
        return True
    number, other = (link.right, link.left) if is_numeric(link.right) else (link.left, link.right)
    if not is_numeric(number):
        return _sizes_were_given(desk, link) and trial.is_false and bool(re.search(r"(?<![_^{\d])[3-9]", link.right))
    value = desk.names.value(other)
    is_plain = number.strip("-− ") in ("0", "1")
    if value is None:
        return not is_plain and trial.status != "ill-formed"
    if isinstance(value, Dimension) or key_of(value) == "k" or is_numeric(other) or re.search(r"[&,;]|\\\\", number):
        return link.opens or link.says("data") or _sizes_were_given(desk, link)
    if link.says("data") or _sizes_were_given(desk, link):
        return not is_plain or (link.is_whole and _is_statistic(value) and number != "0")
    return not is_plain and link.is_whole and not has_moment(value) and not isinstance(value, Trace | Rank | Determinant)


def _is_statistic(expr: Expr) -> bool:
    return key_of(expr) is not None and expr.is_scalar and not expr.free_indices


def _sizes_were_given(desk: Desk, link: Link) -> bool:
    """Whether this paragraph has already put a number for n, p or k."""
    paragraph = link.statement.position.paragraph
    earlier = (s for s in desk.statements[max(0, link.number - 12) : link.number] if s.position.paragraph == paragraph)
    return any(re.fullmatch(r"[npk]\s*=\s*\d+", s.excerpt.text) for s in earlier)


def in_other_model(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge an equation in a model that the document wrote out, such as one with just two regressors."""
    names = desk.names
    states_model = link.opens and bool(_RESPONSE.fullmatch(link.left))
    numbered = bool(_COEFFICIENT.search(link.text))
    for model in _models_to_try(desk, link, states_model):
        there = link.tried(names.under(model))
        if there.holds:
            desk.other_model = model
            return replace(link.passed(there, names.under(model), f"It holds {described(model)}."), fact=None)
    if states_model and _is_another_model(desk, link, trial):
        desk.other_model = "unknown"
        return link.mark("aside", "The equation of another model.")
    if trial.equation is None and link.opens and numbered and re.search(r"\\text|[a-z]{3}", link.left) and trial.unknown:
        if len(_COEFFICIENT.findall(link.right)) > 1:
            desk.other_model = "unknown"
            return link.mark("aside", "The equation of another model.")
    if desk.other_model == "unknown" and _REGRESSOR.match(link.left):
        return link.mark("aside", "It belongs to another model.")
    if desk.other_model == "unknown" and numbered and trial.is_false and names.model.structure == "general":
        return link.mark("undecided", "It seems to be about another model, which could not be read.")
    return None


def _is_another_model(desk: Desk, link: Link, trial: Trial) -> bool:
    if trial.unknown is not None:
        return bool(re.search("beta|β", link.right)) and "X" in link.right.upper() or bool(_COEFFICIENT.search(link.right))
    if _COEFFICIENT.search(link.right) and desk.names.model.structure != "partitioned":
        tried = [trial, *(link.tried(desk.names.under(model)) for model in _written_out(desk.names.model, link))]
        return all(each.equation is None for each in tried)
    is_model = trial.equation is not None and trial.equation.left == Y and link.is_whole
    return is_model and bool(_FITTING.search(link.statement.before)) and link.says("variant", "if", "suppose") and "_" in link.right


def _models_to_try(desk: Desk, link: Link, states_model: bool) -> Iterator[Model]:
    if isinstance(desk.other_model, Model):
        yield desk.other_model
    if states_model or link.left.strip("{}\\mathbf ") == "X":
        yield from _written_out(desk.names.model, link)


def _written_out(model: Model, link: Link) -> Iterator[Model]:
    """Yield the special cases of the model that the link's numbered coefficients suggest."""
    if model.structure != "general":
        return
    highest = max((int("".join(digit)) for digit in _COEFFICIENT.findall(link.right)), default=0)
    if highest == 1:
        yield replace(model, structure="simple")
    if highest:
        yield replace(model, regressors=highest)
    if re.search(r"X\}*_\{?2", link.right):
        yield replace(model, structure="partitioned")


def described(model: Model) -> str:
    if model.regressors is not None:
        return f"in the model with {model.regressors} regressor{'s' * (model.regressors > 1)}"
    return "in simple regression" if model.structure == "simple" else "in the partitioned model"


def as_denied(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    if link.says("denied") and link.is_whole:
        return link.mark("aside", "The text denies it.", trial.equation)
    return None
