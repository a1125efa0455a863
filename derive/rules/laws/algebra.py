"""Rules for multiplying out, collecting and cancelling."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise, takewhile
from itertools import product as every_choice
from math import prod

from derive.expression.base import Expr
from derive.expression.build import (
    count,
    identity,
    inner,
    number,
    power,
    product,
    rational_value,
    sqrt,
    untransposed,
)
from derive.expression.nodes import (
    Add,
    Exp,
    Expectation,
    Identity,
    Inverse,
    Log,
    Negative,
    Norm,
    Number,
    Ones,
    Power,
    Product,
    Quotient,
    Sum,
    Trace,
    Transpose,
)
from derive.expression.shapes import SCALAR
from derive.model.model import Model
from derive.rules.facts import marks, transposed
from derive.rules.fingerprint import fingerprint
from derive.rules.laws.scalars import simplest
from derive.rules.letters import M, c, d
from derive.rules.pattern import pattern_rule
from derive.rules.rule import Rule, rule
from derive.rules.terms import Term, Word, cancelled, join, letters, plus, remembered, split, terms_of, times

TERMS = (Product, Quotient, Negative, Power)
MOST_TERMS = 9  # that multiplying out may make in one line
HIGHEST_POWER = 24  # of a matrix that is written out as a product


def summands(factor: Expr) -> tuple[Expr, ...]:
    """Return the terms of a bracket, which may be transposed. Anything else is its own one term."""
    if isinstance(factor, Transpose) and isinstance(factor.operand, Add):
        return terms_of(transposed(factor.operand))
    return terms_of(factor)


def multiplied_out(factors: tuple[Expr, ...], only: int | None = None) -> Iterator[Expr]:
    return _every_product([summands(f) if only in (None, k) else (f,) for k, f in enumerate(factors)])


def _every_product(choices: list[tuple[Expr, ...]]) -> Iterator[Expr]:
    if 1 < prod(map(len, choices)) <= MOST_TERMS:
        terms = [times(*chosen) for chosen in every_choice(*choices)]
        yield plus(terms, terms[0].shape)


def _factors(node: Expr, scalar_brackets: bool) -> tuple[Expr, ...]:
    """List a term's factors, with those brackets laid open that are to be multiplied out."""
    term = split(node)
    closed, opened = [], list[Expr]()
    for base, exponent in term.scalars:
        if exponent in (1, 2, 3) and (
            (isinstance(base, Add) and scalar_brackets) or (isinstance(base, Product) and exponent == 1)
        ):
            opened += [*letters(base)] if isinstance(base, Product) else [base] * int(exponent)
        else:
            closed.append((base, exponent))
    word = term.word or (() if node.is_scalar else (Identity(node.shape.rows),))
    return (join(Term(term.coefficient, tuple(closed))), *opened, *word)


@rule("expand", "multiply out", *TERMS)
def expand(node: Expr, model: Model) -> Iterator[Expr]:
    yield from multiplied_out(_factors(node, scalar_brackets=False))


@rule("expand-one", "multiply out one bracket", *TERMS)
def expand_one(node: Expr, model: Model) -> Iterator[Expr]:
    factors = _factors(node, scalar_brackets=False)
    if sum(len(summands(factor)) > 1 for factor in factors) > 1:
        for position in range(len(factors)):
            yield from multiplied_out(factors, position)


@remembered
def expand_keeping(group: Add, shown: Expr) -> Rule:
    """Multiply out the brackets that hold these terms and more, treating these as one."""

    def regrouped(factor: Expr) -> tuple[Expr, ...]:
        bracket = untransposed(factor)
        if not set(group.terms) < set(terms_of(bracket)):
            return (factor,)
        terms = (group, *(term for term in bracket.args if term not in group.terms))
        return terms if bracket is factor else tuple(map(Transpose, terms))

    def rewrite(node: Expr, model: Model) -> Iterator[Expr]:
        return _every_product([regrouped(factor) for factor in _factors(node, scalar_brackets=True)])

    return Rule("expand", ("multiply out, keeping ", shown, " together"), rewrite, TERMS, needs=marks(group))


@rule("expand-pair", "multiply two of the brackets together", Product)
def expand_pair(node: Product, model: Model) -> Iterator[Expr]:
    """Among three brackets or more, so that their product can shrink before it meets the rest."""
    places = [
        k for k, factor in enumerate(node.factors) if len(summands(factor)) > 1 and not factor.is_scalar
    ]
    if len(places) > 2:
        start, stop = places[0], places[1] + 1
        for total in multiplied_out(node.factors[start:stop]):
            yield times(*node.factors[:start], total, *node.factors[stop:])


@rule("expand-scalars", "multiply out", *TERMS)
def expand_scalars(node: Expr, model: Model) -> Iterator[Expr]:
    yield from multiplied_out(_factors(node, scalar_brackets=True))


@rule("expand-inside", "multiply out", Sum, Expectation)
def expand_inside(node: Expr, model: Model) -> Iterator[Expr]:
    """Elsewhere the search has no need to open a scalar's brackets, as fingerprints see through them."""
    yield from map(node.func, expand_scalars.rewrite(node.args[0], model))


@rule("drop-brackets", "remove the brackets", Add)
def drop_brackets(node: Add, model: Model) -> Iterator[Expr]:
    """Take a minus sign into a bracket, where that lets terms be collected."""
    opened = plus((part for term in node.terms for part in _signed_terms(term)), node.shape)
    if isinstance(opened, Add) and opened != node and any(collect.rewrite(opened, model)):
        yield opened


def _signed_terms(term: Expr) -> tuple[Expr, ...]:
    if isinstance(term, Negative) and isinstance(term.operand, Add):
        return tuple(map(Negative, term.operand.terms))
    return (term,)


def _like_terms(node: Add, by_word: bool) -> list[list[Term]]:
    groups: dict[str, list[Term]] = {}
    for term in node.terms:
        groups.setdefault(_kind(term, by_word), []).append(split(term))
    return list(groups.values())


@remembered
def _kind(expr: Expr, by_word: bool) -> str:
    term = split(expr)
    return fingerprint(join(term._replace(coefficient=1, scalars=() if by_word else term.scalars)))


@rule("collect", "collect like terms", Add)
def collect(node: Add, model: Model) -> Iterator[Expr]:
    groups = _like_terms(node, by_word=False)
    if len(groups) < len(node.terms):
        totals = (group[0]._replace(coefficient=sum(term.coefficient for term in group)) for group in groups)
        yield plus(map(join, totals), node.shape)


@rule("collect-coefficients", "add the coefficients of like terms", Add)
def collect_coefficients(node: Add, model: Model) -> Iterator[Expr]:
    if not node.is_scalar and len(groups := _like_terms(node, by_word=True)) < len(node.terms):
        yield plus(map(_total, groups), node.shape)


def _total(group: list[Term]) -> Expr:
    if len(group) == 1:
        return join(group[0])
    coefficient = Add(tuple(join(term.factor) for term in group))
    return times(simplest(coefficient), join(group[0]._replace(coefficient=1, scalars=())))


@rule("cancel", "cancel the common factor", Quotient)
def cancel(node: Quotient, model: Model) -> Iterator[Expr]:
    term = split(node)
    spellings: dict[frozenset[str], Expr] = {}
    scalars = tuple((spellings.setdefault(_spelling(base), base), k) for base, k in term.scalars)
    if {base for base, k in scalars if k > 0} & {base for base, k in scalars if k < 0}:
        yield join(cancelled(term._replace(scalars=scalars)))


def _spelling(scalar: Expr) -> frozenset[str]:
    """The same for 1'y and y'1, and for a + b and b + a, but not for what takes algebra to see."""
    return frozenset(map(fingerprint, terms_of(scalar)))


@rule("combine", "put over a common denominator", Add)
def combine(node: Add, model: Model) -> Iterator[Expr]:
    if node.is_scalar and any(exponent < 0 for term in node.terms for _, exponent in split(term).scalars):
        yield simplest(node)


@rule("factor", "take out the common factor", Add)
def factor(node: Add, model: Model) -> Iterator[Expr]:
    """Take out the scalars that all terms share, and the matrices with which they all start or end."""
    terms = [_opened(split(term)) for term in node.terms]
    shared = tuple(power for power in terms[0].scalars if all(power in term.scalars for term in terms))
    words = [term.word for term in terms]
    start = _common_start(words)
    end = _common_start([word[len(start) :][::-1] for word in words])[::-1]
    if not (shared or start or end):
        return
    insides = []
    for term in terms:
        word = term.word[len(start) : len(term.word) - len(end)]
        rows = start[-1].shape.cols if start else node.shape.rows
        scalars = tuple(power for power in term.scalars if power not in shared)
        insides.append(times(join(Term(term.coefficient, scalars)), *(word or [identity(rows)])))
    yield times(join(Term(1, shared)), *start, Add(tuple(insides)), *end)


def _opened(term: Term) -> Term:
    """Treat a scalar's one word as a word again, so that y'y - y'Hy is y'(I - H)y."""
    words = [power for power in term.scalars if isinstance(power[0], Product) and power[1] == 1]
    if term.shape != SCALAR or len(words) != 1:
        return term
    return term._replace(
        scalars=tuple(power for power in term.scalars if power != words[0]), word=letters(words[0][0])
    )


def _common_start(words: list[Word]) -> Word:
    shared = takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))
    return tuple(column[0] for column in shared)


@rule("write-out-power", "write the power as a product", Power)
def write_out_power(node: Power, model: Model) -> Iterator[Expr]:
    exponent = rational_value(node.exponent)
    if node.is_scalar or exponent is None or exponent.denominator != 1 or abs(exponent) > HIGHEST_POWER:
        return
    base = node.base if exponent > 0 else Inverse(node.base)
    yield times(Identity(node.shape.rows), *[base] * abs(int(exponent)))


@rule("add-exponents", "powers of one matrix multiply by adding their exponents", Product)
def add_exponents(node: Product, model: Model) -> Iterator[Expr]:
    for k, (left, right) in enumerate(pairwise(node.factors)):
        (base, first), (other, second) = _as_power(left), _as_power(right)
        if base == other and not base.is_scalar and max(first.denominator, second.denominator) > 1:
            yield times(*node.factors[:k], power(base, number(first + second)), *node.factors[k + 2 :])


def _as_power(letter: Expr) -> tuple[Expr, Fraction]:
    match letter:
        case Inverse(operand):
            base, exponent = _as_power(operand)
            return base, -exponent
        case Power(base, written) if (value := rational_value(written)) is not None:
            return base, value
    return letter, Fraction(1)


@rule("norm-squared", "‖v‖² = vᵀv", Power)
def norm_squared(node: Power, model: Model) -> Iterator[Expr]:
    exponent = rational_value(node.exponent)
    if isinstance(node.base, Norm) and exponent is not None and exponent % 2 == 0:
        yield power(_squared_length(node.base.operand), number(exponent / 2))


@rule("norm", "‖v‖ = √(vᵀv)", Norm)
def norm(node: Norm, model: Model) -> Iterator[Expr]:
    yield sqrt(_squared_length(node.operand))


def _squared_length(vector: Expr) -> Expr:
    square = times(Transpose(vector), vector)
    return square if square.is_scalar else Trace(square)


@rule("log-of-product", "the logarithm of a product is a sum", Log)
def log_of_product(node: Log, model: Model) -> Iterator[Expr]:
    term = split(node.operand)
    parts = (
        [(Number(term.coefficient.numerator), 1), (Number(term.coefficient.denominator), -1), *term.scalars]
        if term.coefficient > 0
        else []
    )
    if parts:
        yield plus((times(number(k), Log(base)) for base, k in parts if base != Number(1)), SCALAR)


log_of_power = pattern_rule("log-of-power", "log(cᵈ) = d log(c)", Log(Power(c, d)), product(d, Log(c)))
log_of_exp = pattern_rule("log-of-exp", "log undoes exp", Log(Exp(c)), c)
count_ones = pattern_rule("count-ones", "1ᵀ1 counts the entries", inner(Ones(M), Ones(M)), count(M))
