"""Formula text to a tree, and a tree back to text as R prints it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Context, Decimal
from typing import Literal

from numeric.errors import DataError

MAX_LENGTH = 100_000
_MAX_EXPONENT = 1200

_TOKEN = re.compile(
    r"""(?P<number> (?:[0-9]+\.?[0-9]* | \.[0-9]+) (?:[eE][+-]?[0-9]{1,6})? L? )
      | (?P<name> (?:[^\W\d]|\.) [\w.]* | `[^`]+` )
      | (?P<string> "[^"]*" | '[^']*' )
      | (?P<symbol> %[\w/*]*% | \*\* | [<>=!]= | [-+*/^:~()<>!&|,=] )
      | (?P<unknown> \S )""",
    re.VERBOSE,
)
_TYPOGRAPHY = str.maketrans("\u2212\u223c\u02dc\uff5e", "-~~~")

# How tightly each operator binds, as in R.
_BINARY = {"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, "%in%": 8, ":": 9, "^": 11}
_BINARY |= dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), 5)
_UNARY = {"!": 4, "+": 10, "-": 10}
_UNSPACED = ("/", "^", ":")


@dataclass(frozen=True, eq=False)
class Node:
    kind: Literal["number", "name", "string", "call", "unary", "binary", "brackets"]
    text: str  # the number, name, string, function or operator
    parts: tuple["Node", ...] = ()
    keywords: tuple[str, ...] = ()  # for a call: each argument's name, or ""

    def __str__(self) -> str:
        match self.kind:
            case "number":
                return self.text if self.text.endswith("L") else number_text(Decimal(self.text))
            case "name":
                return self.text if _is_plain(self.text) else f"`{self.text}`"
            case "string":
                return f'"{self.text}"'
            case "call":
                pairs = zip(self.keywords, self.parts, strict=True)
                arguments = ", ".join(f"{key} = {part}" if key else str(part) for key, part in pairs)
                return f"{self.text}({arguments})"
            case "unary":
                return f"{self.text}{self.parts[0]}"
            case "brackets":
                return f"({self.parts[0]})"
        first, steps = self.chain()
        return str(first) + "".join(
            f"{op}{part}" if op in _UNSPACED else f" {op} {part}" for op, part in steps
        )

    def chain(self) -> tuple["Node", list[tuple[str, "Node"]]]:
        """Unroll a + b - c ... into its first operand and the steps after it, which may be thousands."""
        node, steps = self, []
        while node.kind == "binary":
            steps.append((node.text, node.parts[1]))
            node = node.parts[0]
        return node, steps[::-1]

    def names(self) -> Iterator[str]:
        """Yield the names of the columns that are mentioned, from left to right."""
        pending = [self]
        while pending:
            node = pending.pop()
            if node.kind == "name":
                yield node.text
            pending += reversed(node.parts)


def _is_plain(name: str) -> bool:
    return name.replace(".", "_").isidentifier() and not re.match(r"_|\.\d", name)


def number_text(value: Decimal) -> str:
    """Write a number as R does: 15 digits, in fixed notation unless that is longer.

    >>> [number_text(Decimal(text)) for text in ("0.50", "100000", "123000", ".0001")]
    ['0.5', '1e+05', '123000', '1e-04']
    """
    value = value.normalize(Context(prec=15))
    digits, _, exponent = f"{value:e}".partition("e")
    scientific, fixed = f"{digits}e{int(exponent):+03d}", f"{value:f}"
    return fixed if len(fixed) <= len(scientific) else scientific


def parse(text: str) -> Node:
    """
    >>> print(parse("y~I(x**2)+log(a / `b c`)"))
    y ~ I(x^2) + log(a/`b c`)
    """
    if len(text) > MAX_LENGTH:
        raise DataError(f"the formula is longer than the limit of {MAX_LENGTH:,} characters")
    parser = _Parser(unicodedata.normalize("NFC", text))
    node = parser.expression(0)
    parser.expect("")
    return node


class _Parser:
    """Precedence climbing."""

    MAX_DEPTH = 50

    def __init__(self, text: str) -> None:
        self.text = " ".join(text.splitlines())
        self.tokens = list(_TOKEN.finditer(self.text))[::-1]
        self.depth = 0

    def peek(self, ahead: int = 0) -> str:
        token = self.tokens[-1 - ahead][0] if ahead < len(self.tokens) else ""
        return "^" if token == "**" else token.translate(_TYPOGRAPHY)

    def take(self) -> str:
        token = self.peek()
        self.tokens.pop()
        return token

    def expect(self, token: str) -> None:
        if self.peek().endswith("%"):
            raise self.error(f"the operator {self.peek()} is not supported")
        if self.peek() != token:
            spaced = bool(self.tokens) and self.tokens[-1].lastgroup in ("name", "number")
            hint = "; put an operator before it, or backticks around a name with spaces" if spaced else ""
            raise self.error(
                f"expected {token!r}" if token and not spaced else f"unexpected {self.peek()!r}{hint}"
            )
        if token:
            self.take()

    def error(self, problem: str) -> DataError:
        start, end = self.tokens[-1].span() if self.tokens else (len(self.text), len(self.text) + 1)
        first = max(0, start - 60)
        underline = " " * (start - first) + "^" * (end - start)
        return DataError(
            f"cannot read the formula: {problem}\n  {self.text[first : end + 30]}\n  {underline}"
        )

    def expression(self, least: int) -> Node:
        self.depth += 1
        if self.depth > self.MAX_DEPTH:
            raise self.error(f"it is nested more than {self.MAX_DEPTH} deep")
        node = self.operand()
        while _BINARY.get(self.peek(), 0) > least:
            operator = self.take()
            right = self.expression(_BINARY[operator] - (operator == "^"))  # ^ groups to the right
            node = Node("binary", operator, (node, right))
        self.depth -= 1
        return node

    def operand(self) -> Node:
        kind = self.tokens[-1].lastgroup if self.tokens else None
        if self.peek() in _UNARY:
            operator = self.take()
            return Node("unary", operator, (self.expression(_UNARY[operator]),))
        if self.peek() == "(":
            self.take()
            inside = self.expression(0)
            self.expect(")")
            return Node("brackets", "", (inside,))
        if kind == "number":
            if abs(Decimal(self.peek().rstrip("L")).adjusted()) > _MAX_EXPONENT:
                raise self.error(f"the number is beyond the limit of 1e±{_MAX_EXPONENT}")
            return Node("number", self.take())
        if kind == "string":
            return Node("string", self.tokens.pop()[0][1:-1])
        if kind != "name":
            raise self.error("expected a name, a number or '('")
        name = self.tokens.pop()[0].strip("`")
        return self.call(name) if self.peek() == "(" else Node("name", name)

    def call(self, function: str) -> Node:
        self.take()
        keywords: list[str] = []
        parts: list[Node] = []
        while not parts or self.peek() == ",":
            if parts:
                self.take()
            keywords.append(self.take() if self.peek(1) == "=" else "")
            if keywords[-1]:
                self.take()
            parts.append(self.expression(0))
        self.expect(")")
        if function == "Q" and [part.kind for part in parts] == ["string"]:  # how statsmodels quotes a name
            return Node("name", parts[0].text)
        return Node("call", function, tuple(parts), tuple(keywords))
