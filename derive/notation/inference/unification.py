"""The shape of a tree whose letters have unknown sizes.

In tr(AB), A starts as a×b and B as c×d. The product equates b with c, and the trace a with d.
Nothing else is asked, so A is a×b and B is b×a. An unknown size is never 1: a matrix stays a matrix.
"""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import pairwise

from sympy import Dummy

from derive.errors import IllFormed
from derive.expression.shapes import ONE, SCALAR, N, Shape, Size
from derive.notation.meaning.indexing import has_index
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.naming.sizes import read_size
from derive.notation.naming.subscripts import spelling, subscript
from derive.notation.parsing.syntax import Tree

_KEEP_SHAPE = ("group", "negative", "at", "E", "same", "abs", "log", "exp", "sqrt")
_GIVE_SCALAR = ("tr", "det", "norm", "rank", "nrow", "ncol", "length", "corr", "se", "sd", "SD")


class Sizes:
    """What the unknown sizes have been found to equal."""

    def __init__(self) -> None:
        self.equal_to: dict[Size, Size] = {}
        self.summed: dict[Size, None] = {}  # those that a sum runs over

    def resolved(self, size: Size) -> Size:
        while size in self.equal_to:
            size = self.equal_to[size]
        return size

    def equate(self, first: Size, second: Size) -> None:
        """The newer unknown points to the older, so that chains stay short."""
        old, new = sorted(
            map(self.resolved, (first, second)), key=lambda size: getattr(size, "dummy_index", -1)
        )
        if old != new:
            if old == ONE or not isinstance(new, Dummy):
                raise IllFormed("the shapes do not conform")
            self.equal_to[new] = old


class Unifier:
    """Equates what the members of one text need. A shape of None fits anywhere, as that of 0 does."""

    def __init__(self, sizes: Sizes, reader: Interpreter, letters: Mapping[Tree, tuple[str, Shape]]) -> None:
        self.sizes, self.reader, self.letters = sizes, reader, letters
        self.ranges: dict[str, Size] = {}  # of each index letter

    def shape(self, tree: Tree) -> Shape | None:
        if not any(part in self.letters for part in tree.walk() if part.kind == "name"):
            return self.known(tree)
        operator = tree.text if tree.kind == "call" else tree.kind
        match operator:
            case "name":
                letter, shape = self.letters[tree]
                return shape if letter == spelling(tree.text, tree.script) else self.entry(shape, tree)
            case "either":
                return self.shape(tree.children[0])
            case "index":
                self.shape(tree.children[0])
                return None
            case "sum" | "mean":
                return self.sum(tree)
            case "grid":
                self.grid([[self.shape(cell) for cell in row.children] for row in tree.children])
                return None
        is_factor = operator in ("product", "divide")
        operands = [
            SCALAR if is_factor and child.kind == "number" else self.shape(child)
            for child in tree.children
            if child.kind != "keyword"
        ]
        given = [shape for shape in operands if shape is not None]
        if operator == "add":
            return self.alike(given)
        if operator in ("power", "divide"):
            self.alike([SCALAR, *filter(None, operands[1:])])
            return operands[0] and self.applied(operator, given[:1], tree)
        return None if None in operands else self.applied(operator, given, tree)

    def applied(self, operator: str, operands: list[Shape], tree: Tree) -> Shape | None:
        first, last = operands[0], operands[-1]
        if operator in ("power", "tr", "det", "inv", "solve") or (tree.text == "|" and ONE not in first):
            self.sizes.equate(*first)
        match operator:
            case "product" | "divide" | "power" | "inv" | "solve":
                return self.product(operands)
            case "crossprod":
                return self.product([first.T, last])
            case "tcrossprod" | "outer":
                return self.product([first, last.T])
            case "elementwise":
                return self.alike([shape for shape in operands if shape != SCALAR] or [SCALAR])
            case "transpose":
                return first.T
            case "entry":
                return self.entry(first, tree)
            case "Var" | "Cov" | "var" | "cov":
                self.alike([Shape(first.cols, last.cols), SCALAR])
                return Shape(first.rows, last.rows)
            case "diag":
                return Shape(first.rows, first.rows if first.cols == ONE else ONE)
            case "derivative":
                return reduce(_derivative, operands)
        if operator in _GIVE_SCALAR:
            return SCALAR
        return first if operator in _KEEP_SHAPE else None

    def known(self, tree: Tree) -> Shape | None:
        """Ask the interpreter. A size in which its readings differ, as those of I do, is unknown."""
        exprs = [reading.expr for reading in self.reader.read(tree)]
        for index in frozenset.intersection(*(expr.free_indices for expr in exprs)):
            self.sizes.equate(self.range_of(index.name), index.size)
        shapes = {expr.shape for expr in exprs}
        if SCALAR in shapes and len(shapes) > 1:
            return None
        rows, cols = (axis[0] if len(set(axis)) == 1 else Dummy() for axis in zip(*shapes, strict=True))
        return Shape(rows, rows if all(shape == shape.T for shape in shapes) else cols)

    def range_of(self, index: str) -> Size:
        return self.ranges.setdefault(index, Dummy())

    def alike(self, shapes: Sequence[Shape]) -> Shape | None:
        for shape in shapes[1:]:
            self.sizes.equate(shapes[0].rows, shape.rows)
            self.sizes.equate(shapes[0].cols, shape.cols)
        return shapes[0] if shapes else None

    def product(self, factors: Sequence[Shape]) -> Shape:
        """A row that follows a matrix opens a scalar, as in A u'v."""
        stack: list[Shape] = []
        for factor in (factor for factor in factors if factor != SCALAR):
            if stack and not factor.rows == ONE != stack[-1].cols:
                self.sizes.equate(stack[-1].cols, factor.rows)
                factor = Shape(stack.pop().rows, factor.cols)
            stack += [factor] if factor != SCALAR else []
        if len(stack) > 1:
            raise IllFormed("the shapes do not conform")
        return stack[0] if stack else SCALAR

    def entry(self, shape: Shape, tree: Tree) -> Shape:
        axes = [size for size in shape if size != ONE]
        if tree.text.endswith("bar"):
            self.sizes.equate(shape.rows, N)
        for label, size in zip(subscript(tree.script, self.reader.names.letters).places, axes, strict=False):
            if label.isalpha():
                self.sizes.equate(self.range_of(label), size)
        return SCALAR

    def sum(self, tree: Tree) -> Shape | None:
        """The index of a sum is its own, and may run over something else outside it."""
        outer, indices = self.ranges, re.findall("[a-z]", re.split("[=≠]", tree.script)[0])
        self.ranges = outer | {index: Dummy() for index in indices}
        body = self.shape(tree.children[0])
        high = read_size(tree.text, self.reader.names.size_letters) if tree.kind == "sum" else None
        for size in map(self.range_of, indices or ["i"]):
            self.sizes.summed[size] = None
            if high and isinstance(self.sizes.resolved(size), Dummy):
                self.sizes.equate(size, high + int(tree.script.endswith("=0")))
        outer.update({index: size for index, size in self.ranges.items() if index not in indices})
        self.ranges = outer
        return body if indices or has_index(self.reader, tree) else SCALAR

    def grid(self, rows: list[list[Shape | None]]) -> None:
        """Blocks must line up. The size of the whole is left to the reader to check."""
        for axis, lines in enumerate((rows, zip(*rows, strict=False))):
            for line in lines:
                for before, after in pairwise(filter(None, line)):
                    self.sizes.equate(before[axis], after[axis])


def _derivative(body: Shape, variable: Shape) -> Shape:
    if SCALAR in (body, variable):
        return variable if body == SCALAR else body
    length = body.cols if body.rows == ONE else body.rows
    return Shape(variable.rows, length) if variable.cols == ONE else Shape(length, variable.cols)
