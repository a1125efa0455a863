"""Rules for gradients, and for putting a value in place of a variable."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derive.expression.base import Expr
from derive.expression.build import add, identity, number, zero
from derive.expression.nodes import (
    MOMENTS,
    Add,
    At,
    Exp,
    Gradient,
    Inverse,
    Log,
    Named,
    Negative,
    Sum,
    Variable,
)
from derive.expression.shapes import ONE, Shape
from derive.model.model import Model
from derive.rules.facts import depends_on, is_symmetric, transposed
from derive.rules.laws.varying import Varies, bilinear, sandwich
from derive.rules.rule import rule
from derive.rules.terms import Term, cancelled, join, multiply, over, plus, split, tidy, times


def _varies(node: Gradient) -> Varies:
    return partial(depends_on, variable=node.variable)


@rule("gradient-linear", "differentiate term by term; constants drop out", Gradient)
def gradient_linear(node: Gradient, model: Model) -> Iterator[Expr]:
    yield _term_by_term(node, node.body)


def _term_by_term(node: Gradient, body: Expr) -> Expr:
    varies, term = _varies(node), split(body)
    if not varies(body):
        return zero(node.shape)
    if isinstance(body, Add):
        return plus((_term_by_term(node, part) for part in body.terms), node.shape)
    if isinstance(body, Sum):
        return body.map(partial(_term_by_term, node))
    fixed, moving = term.apart(varies)
    return times(join(fixed), replace(node, body=join(term._replace(coefficient=1, scalars=moving))))


def _jacobian(node: Gradient, column: Expr) -> Expr | None:
    """Return the constant J for which the column is J'w plus a constant, w being what is varied."""
    varies = _varies(node)
    if node.wrt.shape.cols != ONE:
        return None
    if not varies(column):
        return zero(Shape(node.wrt.shape.rows, column.shape.rows))
    match column:
        case Variable():
            return times(transposed(tidy(node.lift)), identity(column.shape.rows))
        case Named():
            return _jacobian(node, tidy(column.definition))
        case Add(terms):
            slopes = [slope for term in terms if (slope := _jacobian(node, term)) is not None]
            return plus(slopes, slopes[0].shape) if len(slopes) == len(terms) else None
    parts = sandwich(column, varies)
    slope = None if parts.core == column or parts.right else _jacobian(node, parts.core)
    return slope and times(parts.scale, slope, transposed(times(*parts.left)))


@rule("gradient-affine", "the gradient of aᵀβ is a", Gradient)
def gradient_affine(node: Gradient, model: Model) -> Iterator[Expr]:
    column = node.body if node.body.shape.cols == ONE else transposed(node.body)
    if column.shape.cols == ONE and (slope := _jacobian(node, column)) is not None:
        yield slope if slope.shape == node.shape else transposed(slope)


@rule("gradient-quadratic", "the gradient of βᵀAβ is (A + Aᵀ)β, or 2Aβ for symmetric A", Gradient)
def gradient_quadratic(node: Gradient, model: Model) -> Iterator[Expr]:
    form = bilinear(node.body, _varies(node))
    if form and form[0] == form[2] == node.wrt and not node.wrt.is_scalar:
        yield times(_with_transpose(form[1]), node.wrt)


def _with_transpose(matrix: Expr) -> Expr:
    return times(number(2), matrix) if is_symmetric(matrix) else add(matrix, transposed(matrix))


@rule("gradient-form", "the chain rule, with d(vᵀAw) = (dv)ᵀAw + vᵀA(dw)", Gradient)
def gradient_form(node: Gradient, model: Model) -> Iterator[Expr]:
    form = bilinear(node.body, _varies(node))
    if form is None or form[0].is_scalar:
        return
    left, matrix, right = form
    first, second = _jacobian(node, left), _jacobian(node, right)
    if first is not None and left == right:
        yield times(first, _with_transpose(matrix), left)
    elif first is not None and second is not None:
        yield add(times(first, matrix, right), times(second, transposed(matrix), left))


@rule("chain-rule", "the chain rule and the product rule", Gradient)
def chain_rule(node: Gradient, model: Model) -> Iterator[Expr]:
    def slope(inside: Expr) -> Expr:
        return _jacobian(node, inside) or replace(node, body=inside)

    term = split(node.body)
    match node.body:
        case Log(operand):
            yield over(slope(operand), operand)
        case Exp(operand):
            yield times(node.body, slope(operand))
        case _ if node.body.is_scalar and term.scalars != ((node.body, 1),):
            lowered = [
                (base, cancelled(multiply([term, Term(k, ((base, -1),))]))) for base, k in term.scalars
            ]
            yield plus((times(join(rest), slope(base)) for base, rest in lowered), node.shape)


@rule("product-rule", "the product rule, with d(A⁻¹) = −A⁻¹(dA)A⁻¹", Gradient)
def product_rule(node: Gradient, model: Model) -> Iterator[Expr]:
    """For a vector or a matrix, differentiated by a scalar."""
    if not node.wrt.is_scalar or node.body.is_scalar:
        return
    term = split(node.body)
    factors = (join(term.factor), *term.word, identity(node.shape.cols))
    if isinstance(node.body, Inverse):
        yield Negative(times(node.body, replace(node, body=node.body.operand), node.body))
    elif term.word != (node.body,):
        moving = [k for k, factor in enumerate(factors) if _varies(node)(factor)]
        yield plus(
            (times(*factors[:k], replace(node, body=factors[k]), *factors[k + 1 :]) for k in moving),
            node.shape,
        )


def substituted(expr: Expr, variable: Variable, value: Expr) -> Expr:
    """Put the value for the variable, opening each name that depends on it."""
    if not depends_on(expr, variable):
        return expr
    if expr == variable:
        return value
    if isinstance(expr, Named):
        return substituted(expr.definition, variable, value)
    if isinstance(expr, (Gradient, At, *MOMENTS)):
        return At(expr, variable, value)
    return expr.map(partial(substituted, variable=variable, value=value))


@rule("substitute", "put in the value", At)
def substitute(node: At, model: Model) -> Iterator[Expr]:
    yield substituted(node.body, node.variable, node.value)
