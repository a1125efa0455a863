"""Matching brackets, so that a search can be kept to the top level of a formula."""

import re
from collections.abc import Iterator

HIDDEN = "\x01"
_BRACKET = re.compile(
    r"(?P<open>\\begin\s*\{[^{}]*\}|\\langle|\\\{|[(\[{⟨])|(?P<close>\\end\s*\{[^{}]*\}|\\rangle|\\\}|[)\]}⟩])|\\."
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S)", re.DOTALL)


def groups(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each outermost pair of brackets. A bracket with no partner is passed over."""
    opened: list[tuple[int, bool]] = []  # where each is, and whether it is a brace, which only a brace closes
    found: list[tuple[int, int]] = []
    braces = 0
    for match in _BRACKET.finditer(text):
        is_brace = match[0] in "{}"
        if match["open"]:
            opened.append((match.start(), is_brace))
            braces += is_brace
        elif match["close"] and (braces if is_brace else opened and not opened[-1][1]):
            start, was_brace = opened.pop()
            while was_brace != is_brace:
                start, was_brace = opened.pop()
            braces -= is_brace
            while found and found[-1][0] > start:
                found.pop()
            found.append((start, match.end()))
    return iter(found)


def top_level(text: str) -> str:
    """Hide what is inside brackets, and keep every position.

    >>> top_level("f(a=b) = c").replace(HIDDEN, "#")
    'f(###) = c'
    """
    parts, done = [], 0
    for start, stop in groups(text):
        parts += [text[done : start + 1], HIDDEN * (stop - start - 2)]
        done = stop - 1
    return "".join(parts) + text[done:]


def unclosed(text: str) -> int:
    """Return how many more brackets are opened than closed."""
    return sum(bool(match["open"]) - bool(match["close"]) for match in _BRACKET.finditer(text))


def argument(text: str, position: int) -> tuple[slice, int] | None:
    """Find a TeX argument, braced or a single token. Return its content and the position after it."""
    token = _TOKEN.match(text, position)
    if token is None or token[1] == "}":
        return None
    if token[1] != "{":
        return slice(*token.span(1)), token.end()
    depth = 1
    for brace in _BRACE.finditer(text, token.end()):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return slice(token.end(), brace.start()), brace.end()
    return None
