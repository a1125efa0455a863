"""I, J, 0, 1 and δ, whose size is in the subscript or is left to the shapes around them."""

from collections.abc import Mapping
from functools import lru_cache

from derive.expression.base import Expr
from derive.expression.build import identity, ones, product, zero
from derive.expression.nodes import Entry, Identity, Ones, Transpose, Unit
from derive.expression.shapes import ONE, SCALAR, Shape, Size
from derive.notation.meaning.readings import ExprReading, Readings
from derive.notation.naming.sizes import read_shape, read_size
from derive.notation.naming.subscripts import place, places, subscript

CONSTANT_STEMS = ("I", "J", "0", "1", "delta")


class Constants:
    def __init__(self, sizes: Mapping[Size, int], size_letters: dict[str, Size], letters: str) -> None:
        self.sizes, self.size_letters, self.letters = sizes, size_letters, letters

    @property
    def zeros(self) -> Readings:
        return _zeros((ONE, 0), *self.sizes.items())

    def lookup(self, stem: str, script: str) -> Readings:
        if stem == "delta":
            return self._entry_of_identity(script) or self._unit(script)
        if not script:
            make = Identity if stem == "I" else Ones
            return [ExprReading(make(size), cost) for size, cost in self.sizes.items()]
        shape = read_shape(script, self.size_letters)
        if shape is None:
            return self._entry_of_identity(script) if stem == "I" else []
        is_one_size = shape.cols == ONE and "×" not in script
        square = Shape(shape.rows, shape.rows) if is_one_size else shape
        match stem:
            case "0":
                return [ExprReading(zero(shape)), ExprReading(zero(square), 1)]
            case "I":
                return [ExprReading(identity(shape.rows))] if square.rows == square.cols else []
        return [ExprReading(_all_ones(square if stem == "J" else shape))]

    def _entry_of_identity(self, script: str) -> Readings:
        """Read I_ij, which is Kronecker's δ_ij."""
        parts = subscript(script, self.letters)
        if parts.label or parts.deleted or script.isdigit():
            return []
        return [
            ExprReading(Entry(Identity(size), *at), cost)
            for size, cost in self.sizes.items()
            if (at := places(Shape(size, size), parts.places))
        ]

    def _unit(self, script: str) -> Readings:
        """Read the unit vector δ_i, or δ_{j;p} with its size."""
        label, _, written = script.partition(";")
        sizes = {read_size(written, self.size_letters): 0} if written else self.sizes
        if None in sizes or not (label in list(self.letters) or (label.isdigit() and len(label) < 3)):
            return []
        return [ExprReading(Unit(at), cost) for size, cost in sizes.items() if (at := place(label, size))]


@lru_cache(maxsize=256)
def _zeros(*costs: tuple[Size, int]) -> Readings:
    """Every reading of a bare 0, the scalar first."""
    shapes = {Shape(rows, cols): across + down for cols, across in costs for rows, down in costs}
    return [ExprReading(zero(shape), cost + (shape != SCALAR)) for shape, cost in shapes.items()]


def _all_ones(shape: Shape) -> Expr:
    if shape.cols == ONE:
        return ones(shape.rows)
    row = Transpose(Ones(shape.cols))
    return row if shape.rows == ONE else product(Ones(shape.rows), row)
