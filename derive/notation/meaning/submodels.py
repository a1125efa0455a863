"""Sums of squares of part of a partitioned model, such as SSE(X_1) and the extra sum SSR(X_2|X_1)."""

from derive.errors import Unreadable
from derive.expression.base import Expr
from derive.expression.build import count, inner, minus, ones, product
from derive.expression.nodes import Named, Quotient
from derive.expression.shapes import P1, N
from derive.model.model import Y
from derive.model.quantities import Quantities
from derive.model.spelling import UNDER_SSR_RESIDUAL
from derive.notation.meaning.arrays import key_of
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.meaning.readings import Reading, Readings, best
from derive.notation.parsing.syntax import Tree


def submodel(reader: Interpreter, tree: Tree) -> Readings:
    q, whole = reader.q, best(reader.read(tree.children[0]))
    key = key_of(whole, q)
    name = UNDER_SSR_RESIDUAL.get(key, key) if reader.names.notation.ssr_residual else key
    if key and tree.text in ("X_1,X_2", "X_2,X_1"):
        return [Reading(whole)]
    if key and tree.text == "X_1":
        return [Reading(Named(name, _of_first_block(q, key), arguments=(q("X_1"),)))]
    if key in ("SSR", "MSR") and tree.text in ("X_2|X_1", "beta_2|beta_1"):
        extra = minus(_of_first_block(q, "SSE"), q("SSE"))
        value = extra if key == "SSR" else Quotient(extra, q("p_2"))
        return [Reading(Named(f"{name}|", value, arguments=(q("X_2"), q("X_1"))))]
    # Books differ on whether a fit to X_2 keeps the intercept, and on whether SS_R(beta_1) is centred.
    hint = "SSE(X_1), SSR(X_1) and SSR(X_2|X_1) can be read. Write any other as a quadratic form in y."
    raise Unreadable("this sum of squares has no single meaning", hint)


def _of_first_block(q: Quantities, key: str) -> Expr:
    if key == "MSE":
        return Quotient(_of_first_block(q, "SSE"), count(N - P1))
    if key == "MSR":
        return Quotient(_of_first_block(q, "SSR"), count(P1 - 1))
    residuals = product(q("M_1"), Y)
    explained = minus(product(q("H_1"), Y), product(q("ybar"), ones(N)))
    return inner(residuals, residuals) if key == "SSE" else inner(explained, explained)
