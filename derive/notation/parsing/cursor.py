"""A place in a list of tokens, and the errors that point at it."""

from typing import Self

from derive.errors import Unreadable
from derive.notation import limits
from derive.notation.errors import NotAnEquation
from derive.notation.lexing.spellings import CLOSERS
from derive.notation.lexing.tokens import Token, closing


class Cursor:
    def __init__(self, source: str, tokens: list[Token], span: range) -> None:
        self.source = source
        self.tokens, self.at = [*tokens, Token("", "", span.stop, span.stop + 1)], 0
        self.next = self.tokens[0]
        self.closer = ""  # what will close the innermost open bracket
        self.depth = 0

    def nested(self) -> Self:
        """Count one more level of nesting for the length of a `with` block."""
        self.depth += 1
        if self.depth > limits.MAX_NESTING:
            raise limits.too_deep().at(self.source, self.next.span)
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *raised: object) -> None:
        self.depth -= 1

    def take(self) -> Token:
        token = self.next
        if not token.kind:
            raise self.unexpected()
        self.go_to(self.at + 1)
        return token

    def go_to(self, place: int) -> None:
        self.at, self.next = place, self.tokens[place]

    def accept(self, kind: str) -> bool:
        return self.next.kind == kind and bool(self.take())

    def expect(self, kind: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected()
        return self.take()

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)]

    def comes(self, *texts: str) -> bool:
        return all(self.peek(ahead).text == text for ahead, text in enumerate(texts))

    def after_bracket(self, opening: int) -> Token:
        return self.tokens[min(closing(self.tokens, opening) + 1, len(self.tokens) - 1)]

    @property
    def stop(self) -> int:
        """Where the last token that was taken ends."""
        return self.tokens[self.at - 1].stop

    def fail(self, problem: str, span: range, hint: str = "") -> Unreadable:
        return Unreadable(problem, hint, self.source, span)

    def unexpected(self) -> Unreadable:
        token = self.next
        if not token.kind:
            return self.fail("an expression is missing here", token.span)
        written = self.source[token.start : token.stop]
        if token.kind in ("relation", "≠", "∈"):
            return NotAnEquation(f"{written} is not an equals sign", "", self.source, token.span)
        if token.kind in CLOSERS.values() and not self.closer:
            return self.fail(f"this {written} closes no bracket", token.span)
        return self.fail(f"{written} was not expected here", token.span)
