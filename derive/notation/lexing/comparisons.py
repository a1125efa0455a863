"""Equations that are written as a test in code, such as np.allclose(a, b) or stopifnot(all.equal(a, b))."""

from itertools import accumulate

from derive.notation.lexing.spellings import COMPARISONS, listed
from derive.notation.lexing.tokens import Token, closing, depth_change

_ASSERTIONS = listed("all stopifnot isTRUE")
_OPTIONS = listed("atol rtol tolerance tol check equal decimal")  # the first word of each


def as_equation(tokens: list[Token]) -> list[Token]:
    """Return `a = b` for a test that a and b are equal, and any other tokens as they are."""
    if tokens and tokens[0].text == "assert":
        tokens = tokens[1:]
    if [token.text for token in tokens[-3:]] == ["all", "(", ")"] and _is_bracketed(tokens[:-3]):
        return tokens[1:-4]
    while len(tokens) > 3 and tokens[0].text in _ASSERTIONS and _is_bracketed(tokens[1:]):
        tokens = tokens[2:-1]
    if not tokens or tokens[0].text not in COMPARISONS or not _is_bracketed(tokens[1:]):
        return tokens
    inside = tokens[2:-1]
    depths = accumulate(map(depth_change, inside))
    commas = [place for place, depth in enumerate(depths) if not depth and inside[place].kind == ","]
    if not commas or not all(_is_option(inside[comma + 1 :]) for comma in commas[1:]):
        return tokens
    sign, stop = [*commas, len(inside)][:2]
    return [*inside[:sign], inside[sign]._replace(kind="="), *inside[sign + 1 : stop]]


def _is_bracketed(tokens: list[Token]) -> bool:
    return (
        len(tokens) > 2
        and (tokens[0].kind, tokens[-1].kind) == ("(", ")")
        and closing(tokens, 0) == len(tokens) - 1
    )


def _is_option(tokens: list[Token]) -> bool:
    return bool(tokens) and tokens[0].text in _OPTIONS
