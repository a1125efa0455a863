"""Mathematics that makes no general claim: other signs, dots, numbers from the data, and other models."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.expression.base import Expr
from derive.expression.nodes import Dimension, Number, Rank, Trace, Variable
from derive.expression.shapes import N, Position
from derive.model.model import Model, Y
from derive.model.quantities import quantities
from verify.algebra.conditions import OPTIMUM
from verify.algebra.desk import Desk
from verify.algebra.hypotheses import global_null
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Trial
from verify.algebra.substitution import key_of
from verify.claims.spot_checks import same_value
from verify.documents.pieces import Relation
from verify.evaluation.survey import has_moment

MOST_REGRESSORS = 9

DOTS = re.compile(r"\\[lcvd]?dots[bcimo]?(?![A-Za-z])|\.\s?\.\s?\.|[…⋯⋮⋱]")
INDEX = re.compile(r"[ijkl]|[mst](?=\s*$)")
_NUMERALS = re.compile(
    r"(?:[-−+\d\s.,;×·*/^()\[\]{}&%]|(?<=\d)e(?=[-+\d])|\\\\|\\(?:begin|end)\{\w+\}|sqrt|\\(?:[dt]?frac|times|cdot|sqrt|left|right|pm|%)|[T']$|\\top)+"
)
MEASURED = re.compile(r"(?<![\d.])(?!0?\.(?:5|25)(?!\d))\d*\.\d+|(?<![\d_{^A-Za-z])(?<!frac )[1-9]\d+")
_SUBSTITUTED = re.compile(r"(?<![_^{\d])[3-9]")
_LAYOUT = re.compile(r"(?:\\left|\\[Bb]igg?l?)?(?:[(\[]|\\begin\{\w?matrix)")
_COEFFICIENT = re.compile(r"(?:beta|β|\bb)(?:hat|_hat|\u0302|[\s}])*(?:_\{?\s*(\d)|(\d)|([₀-₉]))")
_RESPONSE = re.compile(
    r"(?:\\?(?:mathbb|mathbf|bm|mathrm|operatorname|boldsymbol|hat|widehat|left|right)|[E{}()\[\]\s])*[yYŷ](?:hat)?(?:_?\{?i\}?|ᵢ)?(?:\\right|\\mid|[|Xx{}()\[\]\s])*"
)
_REGRESSOR = re.compile(r"[xX]_\{?i?\d")
_FITTING = re.compile(r"\b(?:model|regress\w*|fit(?:ted|ting)?)\b", re.IGNORECASE)
_NO_INTERCEPT = re.compile(
    r"through the origin|\b(?:no|without(?: an?| the)?)[- ](?:intercept|constant term)"
)
_INTERCEPT_ONLY = re.compile(r"(?:intercept|mean)[- ]only|only an intercept")
_CENTRED = ("SST", "SSR", "R2", "R2_adj", "MSR", "F")  # books redefine these where there is no intercept

OTHER_SIGNS: dict[Relation, str] = {
    "≠": "An inequality, which is not checked.",
    "<": "An inequality, which is not checked.",
    "~": "A distribution, which is not checked.",
    "≈": "An approximation, which is not checked.",
    "∈": "A shape or a set, which is not checked.",
    "other": "It is not an equation.",
}
_OPEN = r"\s*(?:\\left)?[(\[]"
_PROBABILITY = rf"^[^(]*\bPr?\}}*{_OPEN}.*(?:[<>≤≥]|\\[lg]eq?\b|\\in\b)"
_SUBSPACE = rf"(?:\\mathcal\s*\{{?[CRN]|\b(?:[Ss]pan|[Cc]ol|[Nn]ull|ker|[Rr]ange|dim))\}}?{_OPEN}"
_ENTRIES = rf"^{_OPEN}\s*[a-z]_\{{?(?:ij|jk|i,j)\}}?\s*(?:\\right)?[)\]](?:_\{{.*\}})?$"  # (h_ij)
_SHAPE = r"^\(?[npk]\)?\s*(?:\sx\s|×)\s*\(?[npk1]\)?$"
_UNCHECKED = {
    DOTS.pattern: "A display with dots, which is not checked.",
    OPTIMUM.pattern: "An optimisation, which is not checked.",
    r"(?<![A-Za-z])(?:p?lim|sup|inf)(?![A-Za-z])": "A limit, which is not checked.",
    r"\\prod|∏": "A product over an index, which is not checked.",
    r"\\pm(?![a-z])|±|\+/-": "An interval, which is not checked.",
    r"\\chi(?![a-z])|χ": "A distribution, which is not checked.",
    _PROBABILITY: "A probability, which is not checked.",
    _SUBSPACE: "It is about a subspace, and is not checked.",
    _ENTRIES: "It names the entries of a matrix.",
    _SHAPE: "A shape, which is not checked.",
}
_NO_CLAIMS = (_ENTRIES, _SHAPE)


def is_unchecked(member: str) -> bool:
    """Whether a member says nothing general, so that a chain steps over it."""
    return is_numeric(member) or any(
        re.search(pattern, member) for pattern in (MEASURED.pattern, *_UNCHECKED)
    )


def is_numeric(text: str) -> bool:
    return bool(_NUMERALS.fullmatch(text)) and any(map(str.isdigit, text))


def by_its_form(desk: Desk, link: Link) -> Mark | None:
    """Mark what need not be read. An equation that may be a claim, and cannot be checked, is a doubt."""
    if link.sign in OTHER_SIGNS:
        return link.mark("aside", OTHER_SIGNS[link.sign])
    if not link.left or not link.right:
        if _is_gloss(desk, link):
            return link.mark("aside", "It says in words what a name stands for.")
        return link.mark("unreadable", "One side is in words, or apart from its equals sign.")
    if (
        DOTS.search(link.statement.excerpt.text)
        and link.statement.members[-1].text == "0"
        and _COEFFICIENT.match(link.chain.opening.excerpt.text.lstrip("\\"))
    ):
        desk.hypotheses.append(global_null(link.statement, desk.names.model))
        return link.mark("hypothesis", "It is supposed, and not claimed.")
    for pattern, message in _UNCHECKED.items():
        if re.search(pattern, link.left) or re.search(pattern, link.right):
            describes = pattern in _NO_CLAIMS and desk.names.context.is_name(link.left)
            return link.mark("aside" if describes or _is_layout(link) else "undecided", message)
    if (
        INDEX.fullmatch(link.left)
        and link.left in "ijl"
        and (is_numeric(link.right) or INDEX.fullmatch(link.right))
    ):
        return link.mark("aside", "It says what an index ranges over.")
    return None


def _is_gloss(desk: Desk, link: Link) -> bool:
    """Whether a lone name is on one side of the sign and words are on the other: H = the hat matrix."""
    statement, name = link.statement, link.left or link.right
    later = desk.statements[link.number + 1 : link.number + 2]
    if not link.right and (not statement.after or any(s.adjoins for s in later)):
        return False
    if not name and statement.adjoins:  # the name has delimiters of its own
        name = desk.statements[link.number - 1].excerpt.text
    return desk.names.context.is_name(name) and not (link.right and statement.adjoins)


def _is_layout(link: Link) -> bool:
    """Whether it only writes out the rows of a matrix, with dots."""
    return bool(_LAYOUT.match(link.right) and re.search(r"\\vdots|⋮", link.right))


def as_numbers(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    if _is_data(desk, link, trial):
        return link.mark("aside", "Numbers from the data, which are not checked.")
    return None


def _is_data(desk: Desk, link: Link, trial: Trial) -> bool:
    if set(MEASURED.findall(link.left)) != set(MEASURED.findall(link.right)):  # else it is a common factor
        return True
    from_data = link.says("data") or bool(_sizes_given(desk, link))
    number, other = (link.right, link.left) if is_numeric(link.right) else (link.left, link.right)
    if not is_numeric(number):
        return from_data and trial.is_false and bool(_SUBSTITUTED.search(link.right))
    value = desk.names.value(other)
    is_plain = number.strip("-− ") in ("0", "1")
    if value is None:
        return not is_plain and trial.status != "ill-formed"
    if is_numeric(other) or re.search(r"[&,;]|\\\\", number):
        return link.opens or from_data
    if is_size(value):
        return link.is_whole or (not is_plain and not _counts(link))
    if is_plain:
        return from_data and link.is_whole and key_of(value) is not None and value.is_scalar and number != "0"
    is_fixed = any(same_value(value, Number(count), desk.names.model) for count in range(3))
    in_passing = link.is_whole and (
        link.statement.role == "inline" or not link.statement.delimited or not has_moment(value)
    )
    return not is_fixed and (from_data or in_passing)


def is_size(expr: Expr) -> bool:
    return all(
        isinstance(node, Dimension | Number) or key_of(node) == "k" for node in expr.walk() if not node.args
    )


def _counts(link: Link) -> bool:
    """Whether the chain works a size out in general, as a trace does."""
    return any(isinstance(node, Trace | Rank) for member in link.chain.members for node in member.walk())


def _sizes_given(desk: Desk, link: Link) -> dict[str, int]:
    """Return the numbers that this paragraph has already put for n, p or k."""
    paragraph = link.statement.position.paragraph
    earlier = (
        s
        for s in desk.statements[max(0, link.number - 12) : link.number]
        if s.position.paragraph == paragraph
    )
    found = (re.search(r"([npk])\s*=\s*(\d{1,9})$", s.excerpt.text) for s in earlier)
    return {size[1]: int(size[2]) for size in found if size}


def in_special_case(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge an equation in a model that the document wrote out, such as one with just two regressors."""
    names, states_model = desk.names, _states_a_model(link) or _lays_out(desk, link)
    written = [desk.other_model] if isinstance(desk.other_model, Model) else []
    written += _written_out(names.model, link) if states_model else []
    for model in (*written, *_of_given_size(desk, link)):
        there = link.tried(names.under(model))
        if there.holds:
            desk.other_model = model if model in written else desk.other_model
            return link.passed(there, names.under(model), f"It holds {_described(model)}.")
    return None


def in_model_named(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge a false equation in the model that its sentence names, as in "through the origin, ..."."""
    words, model = link.chain.opening.before.lower(), desk.names.model
    if not trial.is_false:
        return None
    if _INTERCEPT_ONLY.search(words) and not re.search(r"\b(?:than|against|versus|with the)\b", words):
        return link.mark("undecided", "It seems to be about the model with only an intercept.")
    if not model.intercept or not _NO_INTERCEPT.search(words):
        return None
    names = desk.names.under(replace(model, intercept=False))
    there = link.tried(names)
    if there.holds:
        return link.passed(there, names, "It holds with no intercept.")
    if there.equation and key_of(there.equation.left) in _CENTRED:
        return link.mark("undecided", "With no intercept it may be meant uncentred, which is not checked.")
    return None


def _of_given_size(desk: Desk, link: Link) -> Iterator[Model]:
    sizes, model = _sizes_given(desk, link), desk.names.model
    counts_intercept = model.intercept and not desk.names.context.notation.p_regressors
    regressors = sizes.get("k", sizes.get("p", 0) - counts_intercept)
    if model.structure == "general" and 0 < regressors <= MOST_REGRESSORS:
        yield replace(model, regressors=regressors)


def as_other_model(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    if link.opens and _is_another_model(desk, link, trial):
        desk.other_model = "unknown"
        return link.mark("aside", "The equation of another model.")
    if trial.equation is None and _lays_out(desk, link):
        return link.mark("aside", "It lays out a part of the model, and is not checked.")
    if desk.other_model == "unknown" and trial.status == "ill-formed" and _holds_for_one_case(desk, link):
        return link.mark("aside", "It belongs to the model as it was written for one case, and holds there.")
    if desk.other_model == "unknown" and _REGRESSOR.match(link.left):
        return link.mark("aside", "It belongs to another model.")
    in_doubt = desk.other_model == "unknown" and desk.names.model.structure == "general"
    if in_doubt and trial.is_false and _COEFFICIENT.search(link.text):
        return link.mark("undecided", "It seems to be about another model, which could not be read.")
    return None


def _holds_for_one_case(desk: Desk, link: Link) -> bool:
    """Whether it holds with Y, X and eps as scalars, as in Y = beta_0 + beta_1 X + eps."""
    names = desk.names
    if names.model.structure != "simple":
        return False
    q, first = quantities(names.model), Position(0, N)
    for name in ("eps", "Y", "y", "X", "x"):
        names = names.defined(name, q(f"{name.lower()}_i", first))
    return link.tried(names).holds


def _states_a_model(link: Link) -> bool:
    return link.opens and bool(_RESPONSE.fullmatch(link.left))


def _lays_out(desk: Desk, link: Link) -> bool:
    """Whether it spells out X, a row of it, or beta: X = [1, Z]."""
    left = desk.names.value(link.left.rstrip("'")) if link.is_whole and _LAYOUT.match(link.right) else None
    is_part = (
        left is not None and (isinstance(left, Variable) or key_of(left) in ("x_i", "x_new")) and left != Y
    )
    return is_part and bool(re.search(r"[,&;|]|\\\\|\[", link.right))


def _is_another_model(desk: Desk, link: Link, trial: Trial) -> bool:
    numbered = len(_COEFFICIENT.findall(link.right))
    if not _states_a_model(link):
        return bool(trial.unknown) and numbered > 1 and desk.names.value(link.left) is None
    if trial.unknown is not None and not numbered:
        return bool(re.search("beta|β", link.right)) and "X" in link.right.upper()
    if numbered and desk.names.model.structure != "partitioned":
        tried = [
            trial,
            *(link.tried(desk.names.under(model)) for model in _written_out(desk.names.model, link)),
        ]
        return all(each.equation is None for each in tried)
    leaves_out_a_block = link.is_whole and len(set(re.findall(r"X\}*_?\{?([12₁₂])", link.right))) == 1
    return leaves_out_a_block and bool(_FITTING.search(link.statement.before))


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


def _described(model: Model) -> str:
    if model.regressors is not None:
        return f"in the model with {model.regressors} regressor{'s' * (model.regressors > 1)}"
    return "in simple regression" if model.structure == "simple" else "in the partitioned model"
