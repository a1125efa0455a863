"""From an expression to its normal form, under one model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

from flint import fmpq

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.shapes import ONE, Index, N, Place, Position, Shape
from derive.expression.traverse import reach
from derive.kernel import roots
from derive.kernel.calculus import written_out
from derive.kernel.facts import Facts
from derive.kernel.limits import HIGHEST_POWER, GiveUp, OutOfWork
from derive.kernel.moments import Moments
from derive.kernel.scalars import Atom, Scalar
from derive.kernel.words import Form
from derive.model.assumptions import Assumption
from derive.model.model import NEW_ERROR, SIGMA, Y


@dataclass(frozen=True)
class Scope:
    """What indices and variables stand for at one place in an expression."""

    units: Mapping[Index, str]
    values: Mapping[n.Variable, Form] = field(default_factory=dict)
    known: dict[tuple[Expr, frozenset[tuple[Index, str]]], Form] = field(default_factory=dict)

    def setting(self, variable: n.Variable, value: Form) -> "Scope":
        return Scope(self.units, {**self.values, variable: value})


def _is_never_negative(expr: Expr) -> bool:
    match expr.definition if isinstance(expr, n.Named) else expr:
        case n.Sum(n.Power(base, n.Number(2))):
            return base.is_scalar
        case n.Product((n.Transpose(first), second)):
            return first == second and expr.is_scalar
        case n.Variance():
            return expr.is_scalar
    return False


class Translator:
    def __init__(self, facts: Facts) -> None:
        self.facts, self.model = facts, facts.model
        self.algebra, self.blocks, self.inverses = facts.algebra, facts.blocks, facts.inverses
        self.used: set[Assumption] = set()

    def form(self, expr: Expr, scope: Scope) -> Form:
        if not isinstance(expr, n.Named | n.Inverse | n.Sum | n.Variance):
            self.algebra.field.spend(1)
            return self._translated(expr, scope)
        key = expr, frozenset((index, scope.units[index]) for index in expr.free_indices)
        if key not in scope.known:
            scope.known[key] = self._translated(expr, scope)
            if _is_never_negative(expr):
                self.facts.note_not_negative(self.algebra.value(scope.known[key].terms))
        return scope.known[key]

    def _translated(self, expr: Expr, scope: Scope) -> Form:
        algebra, blocks = self.algebra, self.blocks
        match expr:
            case n.Named():
                return self.form(expr.definition, scope)
            case n.Variable():
                return scope.values[expr] if expr in scope.values else self.facts.variable(expr)
            case n.Product(factors):
                return algebra.times(*(self.form(factor, scope) for factor in factors))
            case n.Add(terms):
                return reduce(Form.__add__, (self.form(term, scope) for term in terms))
            case n.Negative(operand):
                return -self.form(operand, scope)
            case n.Transpose(operand):
                return algebra.transpose(self.form(operand, scope))
            case n.Inverse(operand):
                return self.inverses.inverse(self.form(operand, scope))
            case n.Quotient(top, bottom):
                return self.form(top, scope).scaled(algebra.field.one / self._value(bottom, scope))
            case n.Power(base, exponent):
                return self._power(base, self._value(exponent, scope), scope)
            case n.Identity(size):
                return blocks.identity(size)
            case n.Ones(size):
                return blocks.ones(size)
            case n.Zero(shape):
                return Form({}, shape)
            case n.Unit(place):
                return blocks.unit(self._unit(place, scope), place.size)
            case n.Entry(base, row, col):
                before = [n.Transpose(n.Unit(row))] if row else []
                return self.form(n.Product((*before, base, *([n.Unit(col)] if col else []))), scope)
            case n.DropRow(base, row):
                return algebra.times(
                    self.facts.dropper(self._unit(row, scope), row.size), self.form(base, scope)
                )
            case n.Grid(cells, width):
                forms = [self.form(cell, scope) for cell in cells]
                return blocks.assemble([forms[at : at + width] for at in range(0, len(forms), width)])
            case n.Sum():
                return self._sum(expr, scope)
            case n.Expectation() | n.Variance() | n.Covariance():
                return self._moment(expr, scope)
            case n.Gradient():
                return self.form(written_out(expr, self._parameters), scope)
            case n.At(body, variable, value):
                return self.form(body, scope.setting(variable, self.form(value, scope)))
        return algebra.scalar(self._scalar(expr, scope))

    def _scalar(self, expr: Expr, scope: Scope) -> Scalar:
        algebra = self.algebra
        match expr:
            case n.Number(value):
                return algebra.field.constant(value)
            case n.Dimension(symbol):
                return algebra.size(symbol)
            case n.Pi():
                return algebra.field.scalar(Atom("constant", "pi", positive=True))
            case n.Trace(operand):
                return algebra.trace(self.form(operand, scope))
            case n.Norm(operand):
                return roots.sqrt(self._sum_of_squares(operand, scope))
            case n.Log(operand):
                return roots.log(self._value(operand, scope))
            case n.Exp(operand):
                return roots.exp(self._value(operand, scope))
            case n.Rank(operand):
                return self._rank(self.form(operand, scope))
            case n.Determinant(operand):
                return self._determinant(operand, scope)
        raise GiveUp(f"the kernel has no rule for a {type(expr).__name__}")

    def _value(self, expr: Expr, scope: Scope) -> Scalar:
        return self.algebra.value(self.form(expr, scope).terms)

    def _unit(self, place: Place, scope: Scope) -> str:
        return self.blocks.position(place) if isinstance(place, Position) else scope.units[place]

    def _sum_of_squares(self, expr: Expr, scope: Scope) -> Scalar:
        form = self.form(expr, scope)
        return self.algebra.trace(self.algebra.times(self.algebra.transpose(form), form))

    def _power(self, base: Expr, exponent: Scalar, scope: Scope) -> Form:
        algebra = self.algebra
        ratio = None if exponent.atoms else exponent.top.leading_coefficient() if exponent else fmpq(0)
        if ratio is None or ratio.q > 2:
            if not (base.is_scalar and (value := self._value(base, scope)).is_positive):
                raise GiveUp("it has a power that is neither whole nor a square root")
            return algebra.scalar(roots.exp(exponent * roots.log(value)))
        if abs(ratio) > HIGHEST_POWER:
            raise OutOfWork(f"it has a power above {HIGHEST_POWER}")
        if isinstance(base, n.Norm) and ratio.p % 2 == 0:
            return algebra.scalar(self._sum_of_squares(base.operand, scope) ** int(ratio.p // 2))
        form = self.form(base, scope)
        if ratio.q == 2:
            form = self.inverses.root(form)
        form = self.inverses.inverse(form) if ratio < 0 else form
        return algebra.times(self.blocks.identity(form.shape.rows), *[form] * abs(int(ratio.p)))

    def _rank(self, form: Form) -> Scalar:
        algebra = self.algebra
        if form.shape.rows == form.shape.cols and algebra.times(form, form) == form:
            return algebra.trace(form)
        if not any(value.atoms for value in form.terms.values()):
            if self.inverses.is_invertible(form):
                return algebra.size(form.shape.rows)
            for side in (form, algebra.transpose(form)):
                if self.inverses.is_invertible(algebra.times(algebra.transpose(side), side)):
                    return algebra.size(side.shape.cols)
        raise GiveUp("it has the rank of a matrix that is neither idempotent nor of known full rank")

    def _determinant(self, matrix: Expr, scope: Scope) -> Scalar:
        match matrix:
            case n.Named():
                return self._determinant(matrix.definition, scope)
            case n.Transpose(operand):
                return self._determinant(operand, scope)
            case n.Inverse(operand):
                return self.algebra.field.one / self._determinant(operand, scope)
            case n.Product(factors) if all(factor.shape == matrix.shape for factor in factors):
                return reduce(Scalar.__mul__, (self._determinant(factor, scope) for factor in factors))
        return self.inverses.determinant(self.form(matrix, scope))

    def _sum(self, total: n.Sum, scope: Scope) -> Form:
        def summand(unit: str) -> Form:
            return self.form(total.body, replace(scope, units={**scope.units, total.index: unit}))

        outer = "".join(scope.units[index] for index in total.free_indices)
        taken = self.algebra.alphabet.depends(outer).union(*map(self.algebra.depends, scope.values.values()))
        whole = self.blocks.total(total.index.size, summand, taken)
        return whole if total.without is None else whole - summand(self._unit(total.without, scope))

    @cached_property
    def _parameters(self) -> frozenset[Expr]:
        return frozenset([Y, self.model.X, self.model.beta, SIGMA, NEW_ERROR, *reach(self.model.covariance)])

    @cached_property
    def _moments(self) -> Moments:
        covariance, sigma = self.form(self.model.covariance, Scope({})), self._value(SIGMA, Scope({}))
        return Moments(self.algebra, covariance, sigma, self._need)

    def _need(self, assumption: Assumption) -> None:
        if assumption == "normal" and not self.model.normal:
            raise GiveUp("it needs third or higher moments of the errors, which are not assumed normal")
        self.used.add(assumption)

    @cached_property
    def _random_scope(self) -> Scope:
        mean = self.form(n.Product((self.model.X, self.model.beta)), Scope({}))
        return Scope({}, {Y: mean + self.blocks.spread(self._moments.errors, Shape(N, ONE))})

    def _moment(self, moment: Expr, scope: Scope) -> Form:
        algebra, mean = self.algebra, self._moments.expectation
        if any(variable not in (Y, self.model.beta) for variable in scope.values):
            raise GiveUp("it takes a moment after a variable was set to a value")
        inside = replace(self._random_scope, units=scope.units)
        forms = [self.form(operand, inside) for operand in moment.args]
        if isinstance(moment, n.Expectation):
            return mean(forms[0])
        centred = [form - mean(form) for form in forms]
        return mean(algebra.times(centred[0], algebra.transpose(centred[-1])))
