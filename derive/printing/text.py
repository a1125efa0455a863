"""Mathematics on one line, in Unicode or in plain ASCII.

>>> from derive.notation.context import Context
>>> from derive.notation.reader import read_equation
>>> equation = read_equation(r"\\hat\\beta = (X^T X)^{-1} X^T y", Context())
>>> unicode(equation), ascii(equation)
('β̂ = (XᵀX)⁻¹Xᵀy', "betahat = (X'X)^-1 X'y")
"""

import re
import unicodedata

from derive.expression import nodes
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.model.model import Notation
from derive.notation.lexing.lexicon import split_accents
from derive.notation.lexing.spellings import COMBINING_ACCENTS, GREEK, SUBSCRIPTS, SUPERSCRIPTS
from derive.notation.naming.subscripts import WHOLE
from derive.printing.base import Level, MathPrinter, Piece
from derive.printing.sizes import shape_text as shape_text

_LOWERED = {plain: small for small, plain in SUBSCRIPTS.items() if plain not in "yβ"}
_RAISED = {plain: small for small, plain in SUPERSCRIPTS.items() if plain in "0123456789-"}
_COMBINING = {accent: mark for mark, accent in COMBINING_ACCENTS.items()}
_WORD_AT_END = re.compile(r"(?:[A-Za-z]{2}[₀-ₜᵢⱼ²ᵀ]*|_\w+|\})$")
_WORD_AT_START = re.compile(r"[A-Za-z]{2}|[0-9√Σ∑∂‖|\[]")


def unicode(item: Expr | Equation, notation: Notation = Notation()) -> str:  # noqa: B008
    return UnicodePrinter(notation).written(item)


def ascii(item: Expr | Equation, notation: Notation = Notation()) -> str:  # noqa: B008
    return AsciiPrinter(notation).written(item)


class AsciiPrinter(MathPrinter):
    elementwise = {"⊙": ".*", "⊘": "./"}  # noqa: RUF012
    bars = ("|", "||")
    differential = "d/d{}"

    def name(self, stem: str, script: str = "") -> str:
        return self.subscripted(stem, script)

    def bracket(self, text: str, square: bool = False) -> str:
        return f"[{text}]" if square else f"({text})"

    def subscripted(self, text: str, script: str) -> str:
        script = script.replace("×", " x ").replace("≠", " != ").replace(WHOLE, ":")
        if not script:
            return text
        is_bare = script.isalpha() or script.isdigit() or re.fullmatch(r"\(\w\)", script)
        return f"{text}_{script}" if is_bare else f"{text}_{{{script}}}"

    def raised(self, base: str, exponent: Expr) -> str:
        text = self._print(exponent).text
        return f"{base}^{text}" if re.fullmatch(r"-?[0-9]+|[npk]", text) else f"{base}^({text})"

    def transposed(self, text: str) -> str:
        return text + "'"

    def side_by_side(self, left: str, right: str) -> str:
        is_tight = left.endswith("'") or (left.endswith(")") and right.startswith("("))
        return left + right if is_tight and right[0] not in "[|" else f"{left} {right}"

    def call(self, function: str, *arguments: Expr) -> Piece:
        inside = ", ".join(self._print(argument).text for argument in arguments)
        is_square = function == "E" and isinstance(
            arguments[0], nodes.Add
        )  # E(a + b)(c + d) has two readings
        return Piece(self.spelt(function).text + self.bracket(inside, is_square), Level.RAISED)

    def root(self, radicand: Expr) -> Piece:
        return self.call("sqrt", radicand)

    def sum_sign(self, lower: str, upper: str) -> str:
        return self.subscripted("sum", lower) + (f"^{{{upper}}}" if upper else "")

    def _print_Quotient(self, expr: nodes.Quotient) -> Piece:
        top, bottom = (
            self.at_least(Level.PRODUCT, expr.numerator),
            self.at_least(Level.RAISED, expr.denominator),
        )
        return Piece(f"{top} / {bottom}" if " " in top + bottom else f"{top}/{bottom}", Level.QUOTIENT)

    def _print_Norm(self, expr: nodes.Norm) -> Piece:
        inside = self._print(expr.operand).text
        if "|" in inside or "‖" in inside or expr.operand.is_scalar:
            return self.call("abs" if expr.operand.is_scalar else "norm", expr.operand)
        return Piece(f"{self.bars[1]}{inside}{self.bars[1]}")

    def _print_Grid(self, expr: nodes.Grid) -> Piece:
        rows = (
            [
                f"({cell})" if isinstance(part, nodes.Grid) else cell
                for cell, part in zip(row, expr.cells[k * expr.width :], strict=False)
            ]
            for k, row in enumerate(self.rows(expr))
        )
        return Piece("[" + "; ".join(", ".join(row) for row in rows) + "]")

    def _print_Gradient(self, expr: nodes.Gradient) -> Piece:
        operator = self.differential.format(self._print(expr.wrt).text)
        return Piece(f"{operator} {self.at_least(Level.RAISED, expr.body)}", Level.OPEN)


class UnicodePrinter(AsciiPrinter):
    minus = "−"
    times = "·"
    unequal = "≠"
    elementwise = {"⊙": "⊙", "⊘": "⊘"}  # noqa: RUF012
    bars = ("|", "‖")
    differential = "∂/∂{}"

    def name(self, stem: str, script: str = "") -> str:
        letters, accents = split_accents(stem)
        text = GREEK.get(letters, letters)
        if len(text) > 1 or "star" in accents:
            text += "".join(accents)
        else:
            text = unicodedata.normalize("NFC", text + "".join(_COMBINING[accent] for accent in accents))
        return (
            text + script if stem == "S" and script in ("xx", "xy", "yy") else self.subscripted(text, script)
        )

    def subscripted(self, text: str, script: str) -> str:
        if all(character in _LOWERED for character in script) and script not in GREEK:
            return text + "".join(_LOWERED[character] for character in script)
        if script in GREEK or script.isalpha():
            return f"{text}_{GREEK.get(script, script)}"
        return f"{text}_{{{script}}}"

    def raised(self, base: str, exponent: Expr) -> str:
        text = self._print(exponent).text.replace(self.minus, "-")
        if re.fullmatch(r"-?[0-9]+", text):
            return base + "".join(_RAISED[character] for character in text)
        return f"{base}^({text.replace('-', self.minus)})"

    def transposed(self, text: str) -> str:
        return text + "ᵀ"

    def side_by_side(self, left: str, right: str) -> str:
        would_join = re.fullmatch(r"[a-z][a-z]|[IJ][np]", left[-1] + right[0])
        is_word = _WORD_AT_END.search(left[-12:]) or _WORD_AT_START.match(right)
        return f"{left} {right}" if would_join or is_word else left + right

    def root(self, radicand: Expr) -> Piece:
        piece = self._print(radicand)
        is_bare = piece.level == Level.ATOM and not _WORD_AT_START.match(piece.text)
        return Piece("√" + (piece.text if is_bare else self.bracket(piece.text)), Level.RAISED)

    def sum_sign(self, lower: str, upper: str) -> str:
        return self.subscripted("∑", lower) + (f"^{{{upper}}}" if upper else "")
