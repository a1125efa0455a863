"""Expand a formula into terms, in the order and with the contrasts of R."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import takewhile

from numeric.errors import DataError
from numeric.formula.syntax import Node
from numeric.model.design import MAX_COLUMNS

Term = frozenset[int]  # the numbers of the variables that interact in it

_OPERATORS = ("+", "-", "*", ":", "/", "^", "%in%")


@dataclass(frozen=True)
class Terms:
    variables: tuple[Node, ...]  # the response, then the others as first mentioned, even if later removed
    terms: tuple[tuple[int, ...], ...]
    offsets: tuple[int, ...]
    intercept: bool
    notes: tuple[str, ...]  # on parts of the formula that do nothing, as in R

    def label(self, term: Sequence[int]) -> str:
        return ":".join(str(self.variables[index]) for index in term)

    def used(self) -> list[int]:
        """The variables that a prediction needs."""
        return sorted({index for term in self.terms for index in term}.union(self.offsets))

    def contrasts(self, factors: Collection[int]) -> list[set[int]]:
        """For each term, the factors that lose their first level, because earlier terms span it."""
        result = []
        constant_is_spanned = self.intercept
        for position, term in enumerate(self.terms):
            reduced = []
            for factor in (index for index in term if index in factors):
                margin = set(term) - {factor}
                spanned = not margin or any(margin.issubset(earlier) for earlier in self.terms[:position])
                if spanned and constant_is_spanned:
                    reduced.append(factor)
                constant_is_spanned = True  # without an intercept, the first factor keeps every level
            result.append(set(reduced))
        return result


def expand(formula: Node, columns: Sequence[str]) -> Terms:
    """
    >>> from numeric.formula.syntax import parse
    >>> found = expand(parse("y ~ (a + b + c)^2 - b:c"), [])
    >>> [found.label(term) for term in found.terms]
    ['a', 'b', 'c', 'a:b', 'a:c']
    """
    response, right = formula.parts
    expansion = _Expansion(response, columns)
    terms = expansion.terms(right)
    variables = tuple(expansion.variables)
    offsets = [index for index, node in enumerate(variables) if node.kind == "call" and node.text == "offset"]
    for index in offsets:
        if not any(index in term for term in terms):  # R would add it all the same
            raise DataError(f"{variables[index]} cannot be taken away; to subtract z, write + offset(-z)")
    for term in terms:
        if len(term) > 1 and term.intersection(offsets):
            raise DataError("an offset cannot be part of an interaction")
    kept = [term for term in terms if term != {0} and not term.intersection(offsets)]
    ordered = tuple(tuple(sorted(term)) for term in sorted(kept, key=len))
    if {0} in terms:
        expansion.notes.append(f"{response} is the response, so it is left out of the terms.")
    return Terms(variables, ordered, tuple(offsets), expansion.intercept, tuple(expansion.notes))


def _unique(terms: Iterable[Term]) -> list[Term]:
    found: dict[Term, None] = {}
    for term in terms:
        found[term] = None
        if len(found) > MAX_COLUMNS:
            raise DataError(f"the formula expands to more than {MAX_COLUMNS:,} terms, which is the limit")
    return list(found)


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    return _unique(a | b for a in left for b in right)


def _refuse_false_power(term: Node, operator: str, operand: Node) -> None:
    """A term crossed with itself is only that term, and R fits it so without a word."""
    if (operator == "^" and str(operand) != "1") or (operator in ("*", ":") and str(operand) == str(term)):
        power = operand if operator == "^" else 2
        raise DataError(f"{term}{operator}{operand} is no power in a formula; write I({term}^{power})")


def _is_test(node: Node) -> bool:
    if node.kind == "brackets":
        return _is_test(node.parts[0])
    return node.kind in ("unary", "binary") and node.text not in _OPERATORS[:-1]


class _Expansion:
    def __init__(self, response: Node, columns: Sequence[str]) -> None:
        self.variables = [response]
        self.intercept = True
        self.notes: list[str] = []
        self._numbers = {str(response): 0}
        in_response = set(response.names())
        self._dot = [Node("name", name) for name in columns if name not in in_response]

    def terms(self, node: Node, adding: bool = True) -> list[Term]:
        if node.kind == "brackets":
            return self.terms(node.parts[0], adding)
        if node.kind == "unary" and node.text != "!":
            found = self.terms(node.parts[0], adding == (node.text == "+"))
            if node.text == "-" and found:
                self._note_idle_removal(node.parts[0])
            return found if node.text == "+" else []
        if node.kind == "binary" and node.text in _OPERATORS:
            first, steps = node.chain()
            found = self.terms(first, adding)
            if len(found) == 1 and str(first) != ".":
                _refuse_false_power(first, *steps[0])
            self._note_repeats(first, steps)
            for operator, operand in steps:
                found = self._combine(found, operator, operand, adding)
            return found
        if node.kind == "number" and Decimal(node.text.rstrip("L")) in (0, 1):
            self.intercept = adding == (Decimal(node.text.rstrip("L")) == 1)
            return []
        if node.kind in ("number", "string"):
            hint = "put arithmetic inside I()" if node.kind == "number" else "quote a name with backticks"
            raise DataError(f"{node} cannot be a term of a formula; {hint}")
        if node.kind == "binary" and node.text == "|" and not all(map(_is_test, node.parts)):
            raise DataError(
                f"random effects and instruments, as in {node}, are not supported; for a logical or, use I()"
            )
        return [self._variable(each) for each in (self._dot if str(node) == "." else [node])]

    def _note_repeats(self, first: Node, steps: list[tuple[str, Node]]) -> None:
        """In z * x * x, the second x adds nothing."""
        product = [str(first)]
        for operator, operand in takewhile(lambda step: step[0] in ("*", ":"), steps):
            if str(operand) in product and str(operand) != ".":
                self.notes.append(
                    f'"{operator} {operand}" repeats a factor; a square is written I({operand}^2).'
                )
            product.append(str(operand))

    def _note_idle_removal(self, node: Node) -> None:
        self.notes.append(
            f'"- {node}" removes no term. In a formula, - takes terms away; a difference is written I(a - b).'
        )

    def _variable(self, node: Node) -> Term:
        number = self._numbers.setdefault(str(node), len(self.variables))
        if number == len(self.variables):
            self.variables.append(node)
        return frozenset({number})

    def _combine(self, left: list[Term], operator: str, operand: Node, adding: bool) -> list[Term]:
        if operator == "^":
            return self._power(left, operand)
        right = self.terms(operand, adding != (operator == "-"))
        if operator not in ("+", "-") and not (left and right):
            raise DataError(
                f"one side of the {operator} before {operand} has no terms; put arithmetic in I()"
            )
        if operator == "-" and right and not set(left).intersection(right):
            self._note_idle_removal(operand)
        match operator:
            case "+":
                return _unique(left + right)
            case "-":
                return [term for term in left if term not in right]
            case ":":
                return _crossed(left, right)
            case "*":
                return _unique(left + right + _crossed(left, right))
            case "/":
                return _unique(left + _crossed([frozenset().union(*left)], right))
        return _crossed(left, [frozenset().union(*right)])

    def _power(self, base: list[Term], exponent: Node) -> list[Term]:
        order = Decimal(exponent.text.rstrip("L")) if exponent.kind == "number" else Decimal(0)
        if order < 1 or order != int(order):
            raise DataError(f"^{exponent} is no order of interaction; for a power, write I(x^{exponent})")
        found = base
        for _ in range(min(int(order), len(base) + 1) - 1):
            found = _crossed(base, found)
        return found
