"""Shapes and meanings that the words around a name give it."""

import re
from contextlib import suppress

from derive.errors import NotationError
from derive.expression.build import count
from derive.expression.nodes import Unit, Variable
from derive.expression.shapes import Index, N
from derive.notation.lexing.spellings import listed
from verify.algebra.definitions import bare
from verify.algebra.desk import Desk
from verify.documents.statements import Statement

_SIZE = r"(?:\([^()]{1,9}\)|[a-z\d](?:_\{?\d\}?)?)"
_BY = r"(?:\\times|×|x|by|-by-)"
_SPACE = r"(?:\\mathbb\s*\{?R\}?|ℝ|\bR)\s*\^\s*(?:\{[^{}]*\}|\([^()]*\)|\w)"
_SCALAR = rf"scalar|real number|number|constant(?! (?:matri|vector|\w ?{_BY} ))"
_SHAPE = rf"(?P<shape>(?<![\w\\]){_SIZE}\s*{_BY}\s*{_SIZE}(?!\w)|{_SPACE}|{_SCALAR})"
# The shape stands after the name, as in "A be a symmetric n x n matrix", or before it.
_AFTER = re.compile(
    rf"(?:\( ?|[,:] )?(?P<first>(?:[a-z-]+ ){{0,7}}?)(?:\\in |∈ ?)?{_SHAPE}(?P<second>[a-z -]*?)"
    r"(?:$|\s*[,;:)]| (?:with|such|and|so|satisfying|then|whose|where)\b)"
)
_BEFORE = re.compile(
    rf"\b(?:an?|any|every|some|all|the) (?P<first>(?:[a-z-]+ ){{0,3}}){_SHAPE}"
    r"(?P<second>(?: [a-z-]+){0,4})$"
)
_TRAITS = {
    "symmetric": "symmetric",
    "invertible": "invertible",
    "nonsingular": "invertible",
    "non-singular": "invertible",
    "idempotent": "idempotent",
    "diagonal": "diagonal",
    "positive": "positive",
    "weight": "diagonal positive",
    "weights": "diagonal positive",
    "rank": "full rank",
}
# Any other word, such as "orthogonal" or "random", says something that a declaration would lose.
_HARMLESS = listed(
    "is be denote denotes a an any some the of in fixed constant constants known given arbitrary other real "
    "non-random nonrandom deterministic matrix vector column row full definite size dimension order"
)
_REUSED = ("b", "k", "M", "P")  # the model's letters that "for any" may take over
_UNIT = re.compile(
    r"(?:is|be|denotes?) the (?:i ?-? ?(?:\^\{?)?th\}? )?"
    r"(?:standard |canonical )?(?:unit|basis|coordinate) (?:basis )?vector"
)
_DIAGONAL = re.compile(
    r"\\?diag(?:\\left)?[(\[](?:1/)?(?:w|v|\\?sigma|σ|\\?omega)(?:\^2)?_?[1₁].*(?:dots|\.\.\.|…)"
)
_ANGLE = re.compile(
    r"(?:is|be|denotes?) the angle between (?:the vectors )?(.+?) and (.+?)(?:$|[,;]| [a-z]{3,}\b)"
)


def declare(desk: Desk, statement: Statement) -> str | None:
    """Act on "let A be an n x n matrix" and its like. Return what was understood."""
    name = statement.members[0].text
    if re.fullmatch(r"[a-z]_i", bare(name)) and _UNIT.match(statement.after):
        desk.names = desk.names.defined(name, Unit(Index("i", N)))
        return "It is declared as a unit vector."
    if bare(name) == "X":
        return _adopt_shape(desk, f"{statement.excerpt.text[len(name) :]} {statement.after}".strip())
    if len(name) > 40 or not (_is_free(desk, statement, name) and desk.names.context.is_name(name)):
        return None
    if angle := _ANGLE.match(statement.after):
        return _define_angle(desk, name, angle[1], angle[2])
    rest = f"{statement.excerpt.text[len(name) :]} {statement.after}".strip()
    for found in filter(None, (_AFTER.match(rest), _BEFORE.search(statement.before))):
        words = f"{found['first']} {found['second']}".split()
        if found.re is _AFTER and statement.signs:
            words = [word for word in statement.before.split()[-3:] + words if word in _TRAITS]
        if all(word in _HARMLESS or word in _TRAITS for word in words):
            shape = found["shape"] if re.search(r"[\d^×]|times|\bx\b|by|x\w", found["shape"]) else "scalar"
            traits = dict.fromkeys(" ".join(_TRAITS.get(word, "") for word in words).split())
            with suppress(NotationError):
                return _declare(desk, name, " ".join([re.sub("-?by-?", " x ", shape), *traits]))
    return None


def _adopt_shape(desk: Desk, rest: str) -> str | None:
    """Follow an author who says that X is n x k, or n x (p + 1)."""
    found, names = _AFTER.match(rest), desk.names
    columns = re.search(rf"n{_BY}\(?(k|p\+1)[)}}]*$", "".join(found["shape"].split())) if found else None
    if columns is None or names.model.structure == "simple" or names.context.notation.p_regressors:
        return None
    if columns[1] == "k":
        desk.names = names.defined("k", count(names.model.columns))
        return "From here on, k counts all the columns of X."
    desk.names = names.changed(lambda context: context.with_line("notation p regressors"))
    return "From here on, p leaves out the intercept."


def _is_free(desk: Desk, statement: Statement, name: str) -> bool:
    if desk.names.context.is_new_name(name):
        return True
    words = f"{statement.before[-40:]} {statement.after[:20]}".lower()
    is_own = desk.names.value(name) in desk.declared and re.search(r"\blet\b", words)
    return bool(is_own or (bare(name) in _REUSED and re.search(r"\b(?:any|arbitrary|every|all)\b", words)))


def _declare(desk: Desk, name: str, shape: str) -> str:
    desk.names = desk.names.declared(name, shape)
    if isinstance(variable := desk.names.value(name), Variable):
        desk.declared.add(variable)
    return "It is declared, with the shape that the text gives."


def _define_angle(desk: Desk, name: str, first: str, second: str) -> str | None:
    cosine = rf"\frac{{({first})^T ({second})}}{{\|{first}\| \|{second}\|}}"
    if desk.names.value(cosine) is None:
        return None
    angle = rf"\s*(?:(?:\\left)?\(\s*{re.escape(name)}\s*(?:\\right)?\)|{re.escape(name)})"
    desk.names = desk.names.with_stand_in(rf"\\?cos{angle}", cosine)
    desk.names = desk.names.with_stand_in(rf"\\?cos(?:\^\{{?2\}}?|²){angle}", f"({cosine})^2")
    return "It is declared as the angle between two vectors."


def declare_diagonal(desk: Desk, name: str, meaning: str) -> str | None:
    """Act on W = diag(w_1, ..., w_n), which is how weights and variances are brought in."""
    if not (_DIAGONAL.match(bare(meaning)) and desk.names.context.is_new_name(name)):
        return None
    return _declare(desk, name, "n x n diagonal positive")
