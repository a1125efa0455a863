"""A word is a product of letters, held as a string. A normal form is a sum of coefficient times word.

With the letters X, X' and G = (X'X)⁻¹, the matrix σ²(I - H) is {"": σ², "XGX'": -σ²}. A transposed letter is
a letter of its own, unless it is symmetric, so to transpose a word is to reverse it and swap letters.

>>> from derive.expression.shapes import N, P
>>> alphabet = Alphabet()
>>> X, G = alphabet.add(Shape(N, P)), alphabet.add(Shape(P, P), ["symmetric"])
>>> hat = X + G + alphabet.transposed(X)
>>> alphabet.transposed(hat) == hat, alphabet.transposed(X + G) == X + G
(True, False)
"""

from collections.abc import Iterable
from dataclasses import dataclass

from derive.expression.shapes import ONE, Shape
from derive.kernel.scalars import Scalar

Terms = dict[str, Scalar]  # the empty word is the identity, or the number 1


@dataclass(frozen=True)
class Form:
    terms: Terms
    shape: Shape

    def __add__(self, other: "Form") -> "Form":
        return Form(gather([*self.terms.items(), *other.terms.items()]), self.shape)

    def __neg__(self) -> "Form":
        return Form({word: -coefficient for word, coefficient in self.terms.items()}, self.shape)

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def __hash__(self) -> int:
        return hash(frozenset(self.terms))

    def scaled(self, factor: Scalar) -> "Form":
        return Form(gather((word, value * factor) for word, value in self.terms.items()), self.shape)


def gather(pairs: Iterable[tuple[str, Scalar]]) -> Terms:
    terms: Terms = {}
    for word, coefficient in pairs:
        terms[word] = terms[word] + coefficient if word in terms else coefficient
    return {word: coefficient for word, coefficient in terms.items() if coefficient}


@dataclass(frozen=True)
class Letter:
    shape: Shape
    weight: int
    traits: frozenset[str]  # symmetric, invertible, positive (definite), injective, design, unit
    depends: frozenset[str]  # the unit vectors and errors that its value varies with


class Alphabet:
    def __init__(self) -> None:
        self.letters: dict[str, Letter] = {}
        self.columns: set[str] = set()
        self.rows: set[str] = set()
        self._transposes: dict[int, int] = {}
        self._heaviest = 1

    def __getitem__(self, symbol: str) -> Letter:
        return self.letters[symbol]

    def add(
        self,
        shape: Shape,
        traits: Iterable[str] = (),
        depends: frozenset[str] = frozenset(),
        *,
        heavy: bool = False,
        varies: bool = False,
    ) -> str:
        """Add a letter and its transpose. Rewriting gets rid of a heavy letter wherever it can."""
        symbol, traits = chr(0x100 + len(self.letters)), frozenset(traits)
        mirror = symbol if "symmetric" in traits else chr(ord(symbol) + 1)
        self._heaviest *= 64 if heavy else 1
        weight, depends = self._heaviest if heavy else 1, depends | {symbol} if varies else depends
        self.letters[mirror] = Letter(shape.T, weight, traits - {"injective"}, depends)
        self.letters[symbol] = Letter(shape, weight, traits, depends)
        self._transposes |= {ord(symbol): ord(mirror), ord(mirror): ord(symbol)}
        for each in (symbol, mirror):
            if self[each].shape.cols == ONE:
                self.columns.add(each)
            if self[each].shape.rows == ONE:
                self.rows.add(each)
        return symbol

    def transposed(self, word: str) -> str:
        return word[::-1].translate(self._transposes)

    def order(self, word: str) -> tuple[int, int, str]:
        """Rules rewrite downwards in this order, so rewriting ends."""
        return sum([self.letters[symbol].weight for symbol in word]), len(word), word

    def depends(self, word: str) -> frozenset[str]:
        return frozenset().union(*(self.letters[symbol].depends for symbol in word))

    def scalar_run(self, word: str) -> slice | None:
        """Find the first run that is a row, times matrices, times a column."""
        start = None
        for at, symbol in enumerate(word):
            if symbol in self.rows:
                start = at
            elif start is not None and symbol in self.columns:
                return slice(start, at + 1)
        return None

    def split(self, word: str) -> tuple[str, str]:
        """Cut an outer product into its column and its row. A row is all second, and the rest all first."""
        at = next((at for at, symbol in enumerate(word) if symbol in self.rows), len(word))
        return word[:at], word[at:]
