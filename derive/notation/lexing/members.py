"""Cutting a text at its equals signs, finding its "for i != j", and telling its language."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

from derive.notation.lexing.comparisons import as_equation
from derive.notation.lexing.spellings import R_MARKERS, listed
from derive.notation.lexing.tokens import Token, depth_change, flattened

Dialect = Literal["math", "r", "numpy"]

_FILLERS = listed("for all each every any if when whenever where with and")
_LONGEST_RESTRICTION = 50  # tokens
_INDEX = "[ijkl]"
_CLAUSE = re.compile(
    rf"""
    (?P<first>{_INDEX})≠(?P<second>{_INDEX})
  | {_INDEX}(?:,{_INDEX})*(?:=|∈)(?P<low>[01])(?:,[12])?,?…,?(?P<high>[npk](?:[-+]1)?)
  | {_INDEX}(?![=≠∈])
  | [,;.]
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class Restriction:
    distinct: tuple[tuple[str, str], ...] = ()
    slopes_only: bool = False  # "j = 1, ..., k", which leaves the intercept out


@dataclass(frozen=True)
class Member:
    tokens: list[Token]
    span: range


def restriction_of(tokens: list[Token]) -> Restriction | None:
    """Read "for all i", "(i != j)" or "i = 1, ..., n". Return None if the tokens say anything else."""
    kept = (t for t in tokens if t.text not in _FILLERS and t.kind != "∀" and not depth_change(t))
    text = "".join({"dots": "…", "∈": "∈"}.get(token.kind, token.text) for token in kept)
    clauses = list(_CLAUSE.finditer(text))
    if "".join(clause[0] for clause in clauses) != text:
        return None
    distinct = tuple((clause["first"], clause["second"]) for clause in clauses if clause["first"])
    return Restriction(distinct, any(c["low"] == "1" and c["high"] in ("k", "p-1") for c in clauses))


def members_of(text: str, tokens: list[Token]) -> tuple[list[Member], list[Token]]:
    """Return the members of a chain, and the tokens of the restriction that follows them."""
    whole = range(len(text))
    if (compared := as_equation(tokens)) and compared != tokens:
        tokens, whole = compared, range(compared[0].start, compared[-1].stop)
    depths = accumulate(map(depth_change, tokens), initial=0)
    outer = [place for place, depth in zip(range(len(tokens)), depths, strict=False) if depth == 0]
    end = next((place for place in outer if _starts_restriction(tokens, place)), len(tokens))
    signs = [place for place in outer if place < end and tokens[place].kind == "="]
    members = []
    for before, after in pairwise([-1, *signs, end]):
        start = tokens[before].stop if before >= 0 else whole.start
        stop = tokens[after].start if after < len(tokens) else whole.stop
        members.append(Member(tokens[before + 1 : after], _trimmed(text, start, stop)))
    return members, tokens[end:]


def _starts_restriction(tokens: list[Token], place: int) -> bool:
    token = tokens[place]
    ahead = [following.kind for following in tokens[place + 1 : place + 5]]
    is_index = token.kind == "word" and re.fullmatch(_INDEX, token.text) and tokens[place - 1].kind != "_"
    if token.kind == "(":
        plausible = (
            "≠" in ahead or ahead[1:2] == ["="] or flattened(tokens[place + 1 : place + 2]) in _FILLERS
        )
    elif is_index:
        plausible = ahead[:1] in (["≠"], ["∈"]) or ahead[:3] == ["=", "number", ","]
    else:
        plausible = token.kind in (",", ";", ".", "∀") or token.text in _FILLERS
    is_near_end = 0 < place >= len(tokens) - _LONGEST_RESTRICTION
    return is_near_end and plausible and restriction_of(tokens[place:]) is not None


def _trimmed(text: str, start: int, stop: int) -> range:
    piece = text[start:stop]
    first = start + len(piece) - len(piece.lstrip())
    return range(first, max(first, start + len(piece.rstrip())))


def dialect_from(tokens: list[Token]) -> Dialect:
    """Tell the language from marks that only R, or only NumPy, would have."""
    has_prime = any(token.kind == "'" for token in tokens)  # R has none, so sum(diag(X'*X)) is not R
    for place, token in enumerate(tokens):
        if token.kind == "numpy" or token.text == "@" or (token.kind == "method" and token.text in _METHODS):
            return "numpy"
        if token.text in ("%*%", "%o%"):
            return "r"
        if token.kind == "(" and place and not has_prime and _is_r_call(tokens, place):
            return "r"
    return "math"


_METHODS = listed("T all dot sum mean trace diagonal transpose shape var std reshape")


def _is_r_call(tokens: list[Token], bracket: int) -> bool:
    name = tokens[bracket - 1]
    if name.kind != "word" or name.stop != tokens[bracket].start or tokens[bracket - 2].kind == "_":
        return False
    inside = [token.text for token in tokens[bracket + 1 : bracket + 3]]
    is_r_diag = name.text == "diag" and inside in (["n", ")"], ["p", ")"])
    return name.text in R_MARKERS or is_r_diag or (name.text == "sum" and inside == ["diag", "("])
