"""A token, and the brackets in a list of them."""

from typing import NamedTuple

from derive.notation.lexing import spellings as spelt


class Token(NamedTuple):
    kind: str  # a key of SYMBOLS, or "word", "letter", "number", "name", "function" and so on
    text: str
    start: int
    stop: int
    script: str = ""  # the subscript of a name

    @property
    def span(self) -> range:
        return range(self.start, self.stop)


def closing(tokens: list[Token], opening: int) -> int:
    """Return where the bracket at `opening` closes, or the last place if it never does."""
    depth = 0
    for place in range(opening, len(tokens)):
        depth += depth_change(tokens[place])
        if depth == 0:
            return place
    return len(tokens) - 1


_DEPTH_CHANGES = {
    kind: step
    for kinds, step in ((spelt.CLOSERS, 1), (spelt.CLOSERS.values(), -1))
    for kind in kinds
    if "|" not in kind
}


def depth_change(token: Token) -> int:
    return _DEPTH_CHANGES.get(token.kind, 0)


def flattened(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens if token.kind not in ("{", "}"))


def unbracketed(text: str) -> str:
    return text[1:-1] if text[:1] + text[-1:] == "()" else text
