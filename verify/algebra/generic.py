"""General facts in letters that the file has not bound, such as tr(AB) = tr(BA)."""

import re
from contextlib import suppress

from derive.errors import NotationError
from derive.notation.errors import UnknownName
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Names, Trial

MOST_LETTERS = 8

# The shapes that capital and small letters are tried in, the most general first.
_SHAPES = (
    ("n x n invertible", "n x 1"),
    ("p x p invertible", "p x 1"),
    ("p x n", "p x 1"),
    ("n x n invertible", "scalar"),
    ("p x p invertible", "scalar"),
    ("scalar", "scalar"),
)
_FONTS = re.compile(
    r"\\(?:math[a-z]+|bm|boldsymbol|operatorname|text[a-z]*|left|right|[Bb]igg?[lr]?|bf|rm)(?![A-Za-z])|[{}]"
)
_MOMENT = re.compile(r"(?:[Vv]ar|[Cc]ov|(?<![A-Za-z])[EV𝔼])\s*[(\[]")
_TRANSPOSE = r"\^\s*(?:\\top|\\intercal|\\prime|[Tt])|['ᵀ′]|\.T"
_MATRIX_ALGEBRA = re.compile(rf"{_TRANSPOSE}|\^\s*\(?-1|⁻¹|\btr|\bt\(|\binv\(|solve\(")
_OF_THE_FIT = re.compile(
    rf"hat|bar|[\u0302\u0304ŷȳ]|SS|MS[ER]|X\s*(?:{_TRANSPOSE})\s*X|(?<![A-Za-z\\])(?:[HM](?![a-z])|[eh]_)"
)
_RANDOM_SCALAR = r"(?:[Vv]ar|[Cc]ov|E)\s*[(\[][^()\[\]]*[{}]"
_QUALIFIED = re.compile(
    r"symmetric|commut|diagonal|scalar|orthogonal|idempotent|independent|uncorrelated|\b(?:if|when|not|unless|fails?|false)\b",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[A-Za-z](?:_\w{1,2})?|(?:mu|Sigma|theta|alpha|gamma|Lambda)(?:_\w{1,2})?")
_OPERATORS = re.compile(
    r"\\[A-Za-z]+|[Vv]ar|[Cc]ov|trace|tr|inv|solve|det|rank|sum|\^\s*[Tt]|\.T|\bt(?=\()|E(?=\s*[(\[])|_\w+"
)


def as_general_fact(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    if not (link.opens or link.chain.is_generic) or trial.status == "undecided":
        return None
    text = _FONTS.sub("", link.text)
    mark = _about_random_scalars(link, text, trial) or (
        _in_unbound_letters(desk.names, link, text)
        if trial.unknown
        else _in_borrowed_letters(desk, link, text, trial)
    )
    link.chain.is_generic = mark is not None
    return mark


def _about_random_scalars(link: Link, text: str, trial: Trial) -> Mark | None:
    """In Var(X + Y) or E[XY], X is some random variable and not the design."""
    plain = (
        not _MATRIX_ALGEBRA.search(text)
        and not _OF_THE_FIT.search(text)
        and not re.search(r"beta|β|eps|ε|X\s*b", text)
    )
    is_quoted = (
        link.statement.role != "shown" and link.says("since", "rule") and not re.search("sigma|σ|[_I]", text)
    )
    letters = "XY" if is_quoted else "X"
    if trial.equation is None and plain and re.search(_RANDOM_SCALAR.format(letters), text):
        return link.mark("reason", "A general fact about random variables, which is not checked.")
    return None


def _in_unbound_letters(names: Names, link: Link, text: str) -> Mark | None:
    letters = _unbound(names, link.left, link.right)
    on_left, on_right = _unbound(names, link.left, "0"), _unbound(names, link.right, "0")
    if not letters or not on_left:
        return None
    generic, is_specific = letters, bool(_OF_THE_FIT.search(text))
    trial = _tried_in_shapes(names, link, letters)
    if not trial.holds and not is_specific:
        trial = _tried_in_shapes(names, link, generic := _with_borrowed(letters, text))
    if trial.holds and (not _is_vacuous(text) or _holds_for_the_response(names, link, generic)):
        return link.mark("reason", "A general fact, which holds.", trial.equation)
    is_about_the_model = not on_right and re.search("[Xy]|beta|β", _FONTS.sub("", link.right))
    if is_specific or is_about_the_model or link.statement.continues:
        return None
    words = f"{link.statement.before} {link.statement.after}"
    is_identity = set(on_left or ()) == set(on_right or ()) and (
        len(letters) > 1 or bool(_MOMENT.search(text))
    )
    doubtful = trial.status == "refuted" and is_identity and not _is_vacuous(text)
    if doubtful and _MATRIX_ALGEBRA.search(text) and not _QUALIFIED.search(words):
        return link.mark(
            "undecided", "This is offered as a general fact, and it is false for matrices in general."
        )
    return link.mark("reason", "A general fact, which is not checked.")


def _is_vacuous(text: str) -> bool:
    """Whether it is about random vectors other than the model's, which a fixed letter cannot stand for."""
    return bool(_MOMENT.search(text)) and not re.search(r"[yYε]|eps|beta|β", text)


def _holds_for_the_response(names: Names, link: Link, letters: list[str]) -> bool:
    """Whether a fact about some random vector or number holds with y or y_1 in the place of one letter."""
    return any(
        _tried_in_shapes(names.defined(letter, response), link, [x for x in letters if x != letter]).holds
        for letter in letters
        if letter.islower() or letter in "UVWYZ"
        for response in ("y", "y_1")
    )


def _in_borrowed_letters(desk: Desk, link: Link, text: str, trial: Trial) -> Mark | None:
    """A rule may be quoted in letters that the file has since given a meaning."""
    left, right = (sorted(re.findall("[A-Z]", _OPERATORS.sub("", side))) for side in text.split(" = ", 1))
    in_passing = link.statement.role == "inline" and (link.says("since") or left == right)
    is_quoted = link.statement.role == "note" or link.says("rule") or in_passing
    if trial.status != "ill-formed" or not is_quoted or _OF_THE_FIT.search(text):
        return None
    letters = _with_borrowed([], text)
    if letters and (generic := _tried_in_shapes(desk.names, link, letters)).holds:
        return link.mark("reason", "A general fact, which holds.", generic.equation)
    return None


def _unbound(names: Names, left: str, right: str) -> list[str] | None:
    """Return the unknown names, or None if one of them is more than a letter."""
    letters: list[str] = []
    while len(letters) <= MOST_LETTERS:
        try:
            names.equation(left, right)
        except UnknownName as error:
            found = list(error.name) if re.fullmatch("[A-Z]{2,4}[a-z]?", error.name) else [error.name]
            if not all(map(_LETTER.fullmatch, found)) or error.name in letters:
                return None
            new = list(dict.fromkeys(filter(names.context.is_new_name, found)))
            if not new:  # declaring its letters did not make the name known
                return None
            for letter in new:
                names = names.declared(letter, "n x n" if letter[0].isupper() else "n x 1")
            letters += new
        except NotationError:
            break
        else:
            break
    return letters


def _with_borrowed(letters: list[str], text: str) -> list[str]:
    """Add the letters that have a meaning here, but are generic in a quoted rule."""
    bare = set(
        re.findall("[A-Za-z]", _OPERATORS.sub(" ", re.sub("beta|sigma|lambda|eps(?:ilon)?", "", text)))
    )
    kept = set("XIHMnp") | (set("yY") if _MOMENT.search(text) else set())
    return list(dict.fromkeys([*letters, *sorted(bare - kept)]))


def _tried_in_shapes(names: Names, link: Link, letters: list[str]) -> Trial:
    """Judge the link in the first shapes that fit it."""
    for capital, small in _SHAPES:
        with suppress(NotationError):
            generic = names
            for letter in letters:
                generic = generic.declared(letter, capital if letter[0].isupper() else small)
            return generic.tried(link.read(generic))
    return Trial()
