"""What a name means: the user's bindings first, then the model's names, then entries of either."""

import re
from functools import lru_cache
from itertools import product as combinations

from derive.expression.base import Expr
from derive.expression.build import identity, inner, minus, ones, product, sqrt, zero
from derive.expression.nodes import Dimension, Entry, Identity, Named, Ones, Pi, Transpose, Unit, Variable
from derive.expression.shapes import ONE, SCALAR, Index, N, Place, Shape, Size
from derive.expression.traverse import reindex
from derive.model.model import LAMBDA, NEW_ERROR, SIGMA, Y
from derive.model.quantities import quantities
from derive.notation.lexing.lexicon import Lexicon, split_accents
from derive.notation.lexing.scanner import Token
from derive.notation.meaning import arrays
from derive.notation.meaning import vocabulary as words
from derive.notation.meaning.readings import Reading, Readings, dearer
from derive.notation.meaning.sizes import read_shape, read_size, size_letters, sizes_in
from derive.notation.meaning.subscripts import WHOLE, Subscript, counts_from_one, place, subscript
from derive.notation.scope import Alias, Function, Scope, Value

PLACEHOLDER = "#"  # stands for an index in the key of a family, as in "c_#"
_MEMO_LIMIT = 10_000


def spelling(stem: str, script: str) -> str:
    return f"{stem}_{script}" if script else stem


def family_key(stem: str, parts: Subscript) -> str:
    """Return the key that c_i and c_j share."""
    places = "".join(label if label.isdigit() else PLACEHOLDER for label in parts.places)
    script = ",".join(filter(None, (parts.label, places + (f"({PLACEHOLDER})" if parts.deleted else ""))))
    return spelling(stem, script)


def _letters_of(key: str) -> str:
    return split_accents(re.split(r"[_^(]", key)[0])[0]


_MODEL_WORDS = frozenset(
    _letters_of(key)
    for table in (
        words.STEMS,
        words.QUANTITIES,
        words.CONTESTED,
        words.UNCONTESTED,
        words.OTHER_STEMS,
        *words.BY_STRUCTURE.values(),
    )
    for key in table
)


@lru_cache(maxsize=256)
def names_of(scope: Scope, letters: str = words.INDEX_LETTERS) -> "Names":
    return Names(scope, letters)


class Names:
    def __init__(self, scope: Scope, letters: str) -> None:
        self.scope, self.letters, self.notation = scope, letters, scope.notation
        self.q = quantities(scope.model)
        self.bound = dict(scope.bindings)
        self.structure = scope.model.structure
        own = frozenset(map(_letters_of, self.bound)) | {size.name for size in scope.size_letters}
        self.lexicon = Lexicon(_MODEL_WORDS | own, own, self.knows)
        self.sizes, self.size_letters = sizes_in(scope), size_letters(scope)
        self._memo: dict[tuple[str, str], Readings] = {}

    def knows(self, stem: str, script: str) -> bool:
        is_square = bool(script and self.lookup(stem + "^2", script))  # the R_adj of R_adj^2
        return is_square or bool(self.lookup(stem, script) or self.function(stem, script))

    def is_indexed(self, token: Token) -> bool:
        """Whether a token has an index of its own, as x_i has, and b_ridge and yhat_(i) have not."""
        script = token.text if token.kind == "script" else token.script if token.kind == "name" else ""
        return any(label in self.letters for label in subscript(script, self.letters).places)

    def function(self, stem: str, script: str) -> Function | None:
        found = self.bound.get(spelling(stem, script) + "()")
        return found if isinstance(found, Function) else None

    def lookup(self, stem: str, script: str = "") -> Readings:
        if (stem, script) not in self._memo:
            if len(self._memo) > _MEMO_LIMIT:
                self._memo.clear()
            self._memo[stem, script] = self._own(stem, script) or self._standard(stem, script)
        return self._memo[stem, script]

    def _own(self, stem: str, script: str) -> Readings:
        """Look among the user's names."""
        found = self.bound.get(spelling(stem, script))
        if isinstance(found, Value):
            return [Reading(found.expr)]
        if isinstance(squared := self.bound.get(spelling(stem + "^2", script)), Value):
            return [Reading(sqrt(squared.expr))]
        if stem.endswith("^2") and self._own(stem[:-2], script):
            return []
        parts = subscript(script, self.letters)
        if member := self._member(stem, parts):
            return member
        base = self.bound.get(spelling(stem, parts.label))
        return self._selected(base.expr, parts) if isinstance(base, Value) and parts[1:] != ((), "") else []

    def _member(self, stem: str, parts: Subscript) -> Readings:
        """Return c_j or c_1, given c_i."""
        anywhere = parts._replace(places=("i",) * len(parts.places))
        for pattern in (parts, anywhere):
            family = self.bound.get(family_key(stem, pattern))
            if isinstance(family, Value) and isinstance(family.expr, Named) and family.expr.indices:
                labels = [
                    label
                    for label, kind in zip(parts.places, pattern.places, strict=True)
                    if not kind.isdigit()
                ]
                pairs = zip(family.expr.indices, [*labels, *filter(None, [parts.deleted])], strict=True)
                moves = {old: place(label, old.size) for old, label in pairs if isinstance(old, Index)}
                places = {old: new for old, new in moves.items() if new is not None}
                return [Reading(reindex(family.expr, places))] if len(places) == len(moves) else []
        return []

    def _standard(self, stem: str, script: str) -> Readings:
        """Look among the model's names, which a binding of the same letters hides."""
        letters, accents = split_accents(stem)
        if isinstance(alias := self.bound.get(letters), Alias):
            stem = alias.stem + "".join(accents)
        elif self._is_hidden(stem, script):
            return []
        parts = subscript(script, self.letters)
        if stem.capitalize() in self.bound and (found := self._entry_of_capital(stem, parts)):
            return found
        stem = words.STEMS.get(stem, stem)
        if found := self._plain(stem, script) or self._sized(stem, script):
            return found
        label = "" if parts.label.lower() in words.REDUNDANT_LABELS else parts.label
        if parts[1:] == ((), ""):
            return self._plain(stem, label) or ([] if label else self._mean(stem))
        if not label and (found := self._indexed(stem, parts)):
            return found
        if parts.places[:1] in (("1",), ("2",)) and self.structure == "partitioned" and not label:
            label, parts = parts.places[0], parts._replace(places=parts.places[1:])
        bases = self._plain(stem, label)
        return self._selected(bases[0].expr, parts) if bases else []

    def _is_hidden(self, stem: str, script: str) -> bool:
        """After `let e = ...`, e^2 and e_i are no longer the residuals'. A scalar r does not hide r_i."""
        if stem.endswith("^2"):
            return bool(self._own(stem[:-2], script))
        own = self.bound.get(stem)
        is_standard_label = subscript(script, self.letters).label or script in ("1", "2")
        return (
            isinstance(own, Value)
            and not own.expr.is_scalar
            and not is_standard_label
            and stem not in words.INDEXED_ONLY
        )

    def _plain(self, stem: str, script: str) -> Readings:
        """Look up a name that has no indices."""
        q, model = self.q, self.scope.model
        name = spelling(stem, script.lower() if len(script) > 2 and script.isalpha() else script)
        if name in words.NEW_POINT and not any(key in self.bound for key in ("x_0", *words.NEW_POINT)):
            name = words.NEW_POINT[name]
        if sizes := [size for size in self.sizes if size.is_Symbol and size.name == name != "p"]:
            return [Reading(Dimension(sizes[0]))]
        if key := words.CONTESTED.get(name):
            return [Reading(q({"SSE": "SSR", "SSR": "SSE"}[key] if self.notation.ssr_residual else key))]
        if (
            key := words.BY_STRUCTURE[self.structure].get(name)
            or words.QUANTITIES.get(name)
            or words.UNCONTESTED.get(name)
        ):
            return [] if key in ("y_0", "yhat_0", "h_00") and "x_0" in self.bound else [Reading(q(key))]
        if name == "x_0":
            if self.structure == "simple":
                return [Reading(q("x_new")), Reading(model.new_row, 1)]
            return [Reading(model.new_row), *[Reading(Transpose(model.new_row), 1)] * self.notation.case_rows]
        variables = {"X": q.X, "y": Y, "beta": q.beta, "sigma": SIGMA, "lambda": LAMBDA, "eps_0": NEW_ERROR}
        known: dict[str, Expr] = {
            **variables,
            "pi": Pi(),
            "p": q("k") if self.notation.p_regressors else q.p,
        }
        return [Reading(known[name])] if name in known else []

    def _sized(self, stem: str, script: str) -> Readings:
        """Read I, 1, 0 and J, whose subscript is a size."""
        if stem == "delta":
            return self._delta(script)
        if stem not in ("I", "1", "0", "J"):
            return []
        if not script:
            make = Identity if stem == "I" else Ones
            return [Reading(make(size), cost) for size, cost in self.sizes.items()]
        shape = self.shape(script)
        if shape is None:
            parts = subscript(script, self.letters)
            is_entry = stem == "I" and not parts.label
            return (
                [r for whole in self._sized("I", "") for r in self._selected(whole.expr, parts)]
                if is_entry
                else []
            )
        is_one_size = shape.cols == ONE and "×" not in script
        square = Shape(shape.rows, shape.rows) if is_one_size else shape
        if stem == "0":
            return [Reading(zero(shape)), *[Reading(zero(square), 1)] * is_one_size]
        if stem == "I":
            return [Reading(identity(shape.rows))] if square.rows == square.cols else []
        target = square if stem == "J" else shape
        return [Reading(ones(shape.rows) if target.cols == ONE else _all_ones(target))]

    def _delta(self, script: str) -> Readings:
        """Read the unit vector δ_i, or δ_{j;p} with its size, or Kronecker's δ_ij."""
        labels, _, written = script.partition(";")
        parts = subscript(labels, self.letters)
        sizes = {self.size(written): 0} if written else self.sizes
        if parts.label or parts.deleted or None in sizes:
            return []
        if len(parts.places) == 2 and not written and not labels.isdigit():
            return self._sized("I", labels)
        places = {place("".join(parts.places) or WHOLE, size): cost for size, cost in sizes.items()}
        is_one_place = len(parts.places) == 1 or labels.isdigit()
        return [Reading(Unit(at), cost) for at, cost in places.items() if at and is_one_place]

    def _indexed(self, stem: str, parts: Subscript) -> Readings:
        """Read the names that exist only with indices."""
        q, labels = self.q, parts.places
        case = place(labels[0], N) if len(labels) == 1 else None
        if parts.deleted:
            left_out = place(parts.deleted, N)
            is_press = stem == "e" and left_out and labels in ((), (parts.deleted,))
            return self._press_residual(left_out) if is_press and left_out else []
        if stem in words.CASE_STATISTICS and case:
            return [Reading(q(words.CASE_STATISTICS[stem], case))]
        if stem == "C" and len(labels) == 2:
            places = [place(label, q.model.columns) for label in labels]
            return [Reading(q("C_jk", *filter(None, places)))] if all(places) else []
        if stem in ("x", "X"):
            return self._design(stem, labels)
        if stem == "xbar" and len(labels) == 1:
            return [
                Reading(arrays.mean(q, r.expr))
                for r in self._selected(q.X, Subscript("", (WHOLE, *labels), ""))
            ]
        return self._entry_of_capital(stem, parts)

    def _press_residual(self, case: Place) -> Readings:
        q = self.q
        prediction = inner(
            Transpose(Entry(q.X, case)) if self.structure == "simple" else q("x_i", case),
            q("betahat_(i)", case),
        )
        return [Reading(minus(q("y_i", case), prediction)), Reading(minus(Y, q("yhat_(i)", case)), 2)]

    def _design(self, stem: str, labels: tuple[str, ...]) -> Readings:
        q = self.q
        if len(labels) == 2:
            if labels[0] == "0":
                return self._selected(q.model.new_row, Subscript("", labels[1:], ""))
            is_swapped = labels[0].isdigit() and labels[1] == "i" and self.structure != "partitioned"
            is_block = (
                self.structure == "partitioned" and not all(map(str.isalpha, labels)) and WHOLE not in labels
            )
            return (
                []
                if is_block
                else self._selected(q.X, Subscript("", labels[::-1] if is_swapped else labels, ""))
            )
        case = place(labels[0], N) if len(labels) == 1 else None
        if case is None or (
            labels[0].isdigit()
            and self.structure != "simple"
            and (stem == "X" or self.structure == "partitioned")
        ):
            return []
        if self.structure == "simple":
            return [Reading(q("x_i", case))]
        row = Transpose(q("x_i", case)) if self.notation.case_rows else q("x_i", case)
        column = [] if labels == ("i",) else self._selected(q.X, Subscript("", (WHOLE, *labels), ""))
        return [Reading(row), *dearer(column, 2)]

    def _entry_of_capital(self, stem: str, parts: Subscript) -> Readings:
        """Read h_ij as an entry of H, and w_i as one of a diagonal W."""
        matrices = self.lookup(stem.capitalize()) if stem.islower() and stem not in "iy" else []
        matrix = matrices[0].expr if matrices else None
        labels = parts.places
        if matrix is None or ONE in matrix.shape or parts.label or parts.deleted or not labels:
            return []
        is_diagonal = stem == "h" or (isinstance(matrix, Variable) and "diagonal" in matrix.traits)
        both = labels * 2 if len(labels) == 1 and is_diagonal else labels
        return self._selected(matrix, Subscript("", both, ""))

    def _mean(self, stem: str) -> Readings:
        """Read a bar over a vector, or over a family such as h_i."""
        if not stem.endswith("bar") or stem in ("bar", "xbar"):
            return []
        whole = [r.expr for r in self.lookup(stem[:-3]) if r.expr.shape == Shape(N, ONE)]
        members = [
            r.expr
            for r in self.lookup(stem[:-3], "i")
            if r.expr.is_scalar and Index("i", N) in r.expr.free_indices
        ]
        return [Reading(arrays.mean(self.q, array)) for array in [*whole, *members][:1]]

    def _selected(self, base: Expr, parts: Subscript) -> Readings:
        """Delete a case from a named thing, then pick its entry."""
        if parts.deleted:
            case, key = place(parts.deleted, N), arrays.key_of(base, self.q)
            has_rows = base.shape.rows == N and (isinstance(base, Variable) or key in ("eps", "x"))
            if case is None or not (key in words.DELETED or has_rows):
                return []
            base = arrays.without_case(self.q, base, case)
        if not parts.places:
            return [Reading(base)]
        has_no_zeroth = counts_from_one(base) or (self.q.model.regressors and not self.q.model.intercept)
        at = self.places(base.shape, parts.places, 1 if has_no_zeroth else None)
        return [Reading(arrays.entry(self.q, base, *at))] if at else []

    def places(
        self, shape: Shape, labels: tuple[str, ...], first: int | None
    ) -> tuple[Place | None, Place | None] | None:
        """Return the row and column that labels pick, counting from `first` or else as is usual."""
        if len(labels) > 1 and ONE in shape and "".join(labels).isdigit() and labels[0] != "0":
            labels = ("".join(labels),)
        if len(labels) == 1 and ONE in shape and (shape != SCALAR or self.q.model.columns == ONE):
            labels = (labels[0], WHOLE) if shape.cols == ONE else (WHOLE, labels[0])
        if len(labels) != 2 or labels == (WHOLE, WHOLE) or max(map(len, labels)) > 2:
            return None
        if any(size == ONE and label.isalpha() for label, size in zip(labels, shape, strict=True)):
            return None
        if labels[0] == labels[1] and labels[0].isalpha() and shape.rows != shape.cols:
            return None
        row, col = (place(label, size, first) for label, size in zip(labels, shape, strict=True))
        return (row, col) if [row is None, col is None] == [label == WHOLE for label in labels] else None

    def size(self, text: str) -> Size | None:
        return read_size(text, self.size_letters)

    def shape(self, text: str) -> Shape | None:
        return read_shape(text, self.size_letters)

    def zeros(self) -> Readings:
        if ("0", "") not in self._memo:
            sizes = {ONE: 0, **self.sizes}
            shapes = [Shape(cols, rows) for rows, cols in combinations(sizes, repeat=2)]
            costs = [sizes[shape.rows] + sizes[shape.cols] + (shape != (ONE, ONE)) for shape in shapes]
            self._memo["0", ""] = [
                Reading(zero(shape), cost) for shape, cost in zip(shapes, costs, strict=True)
            ]
        return self._memo["0", ""]

    def hint_for(self, name: str) -> str:
        """Say which assumption would bring this name, if one would."""
        stem, _, script = name.partition("_")
        name = spelling(words.STEMS.get(stem, stem), script)
        lines = [line for kind, line in words.STRUCTURE_LINES.items() if name in words.BY_STRUCTURE[kind]]
        return f"It comes with `{lines[0]}`, or define it with `let {name} = ...`." if lines else ""


def _all_ones(shape: Shape) -> Expr:
    return product(*([] if shape.rows == ONE else [Ones(shape.rows)]), Transpose(Ones(shape.cols)))
