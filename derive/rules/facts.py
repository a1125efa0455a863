"""What can be seen at a glance in a tidy expression: its symmetry, its size, and what it depends on."""

from derive.expression.base import Expr
from derive.expression.build import untransposed
from derive.expression.nodes import (
    MOMENTS,
    Add,
    At,
    Dimension,
    Expectation,
    Gradient,
    Identity,
    Inverse,
    Named,
    Negative,
    Number,
    Power,
    Product,
    Quotient,
    Sum,
    Transpose,
    Unit,
    Variable,
    Variance,
)
from derive.model.model import NEW_ERROR, Y
from derive.rules.terms import Word, join, plus, remembered, split, tidy

ARITHMETIC = (Add, Product, Quotient, Negative, Transpose, Number, Identity, Power)
Mark = str | type[Expr]


@remembered
def is_symmetric(expr: Expr) -> bool:
    if expr.shape.rows != expr.shape.cols:
        return False
    match expr:
        case _ if expr.is_scalar:
            return True
        case Variable(traits=traits):
            return bool(traits & {"symmetric", "diagonal", "positive"})
        case Named():
            return is_symmetric(tidy(expr.definition))
        case Inverse(inner) | Power(inner) | Transpose(inner) | Expectation(inner) | Sum(inner):
            return is_symmetric(inner)
        case Add(terms):
            return all(is_symmetric(term) or transposed(term) in terms for term in terms)
        case Product() | Negative() | Quotient():
            word = split(expr).word
            return flipped(word) == word or all(map(is_diagonal, word))
    return isinstance(expr, Identity | Variance)


def is_diagonal(expr: Expr) -> bool:
    match expr:
        case Variable(traits=traits):
            return "diagonal" in traits
        case Named():
            return is_diagonal(tidy(expr.definition))
        case Inverse(inner) | Power(inner) | Transpose(inner) | Sum(inner):
            return is_diagonal(inner)
        case Add(terms):
            return all(map(is_diagonal, terms))
        case Product() | Negative() | Quotient() if not expr.is_scalar:
            word = split(expr).word
            one_place = len(word) == 2 and isinstance(word[0], Unit) and word[1] == Transpose(word[0])
            return one_place or all(map(is_diagonal, word))
    return isinstance(expr, Identity)


def is_invertible(expr: Expr) -> bool:
    """The kernel trusts whatever is inverted, so a rule may bring in only the inverses that exist."""
    match expr:
        case Variable(traits=traits):
            return expr.shape.rows == expr.shape.cols and bool(
                traits & {"invertible", "positive", "full rank"}
            )
        case Named():
            return is_invertible(tidy(expr.definition))
        case Transpose(inner) | Power(inner):
            return is_invertible(inner)
        case Product((Transpose(Variable(traits=traits) as design), other)) if design == other:
            return "full rank" in traits or is_invertible(design)
        case Product() | Negative() | Quotient():
            return all(map(is_invertible, split(expr).word))
    return isinstance(expr, Identity | Inverse)


@remembered
def flipped(word: Word) -> Word:
    """Return the word of the transposed product. Symmetric letters stay as they are."""
    return tuple(letter if is_symmetric(letter) else tidy(Transpose(letter)) for letter in reversed(word))


def transposed(expr: Expr) -> Expr:
    """Return the tidy transpose, taken term by term and factor by factor."""
    if expr.is_scalar or (is_symmetric(expr) and not isinstance(expr, Add)):
        return expr
    if isinstance(expr, Add):
        return plus(map(transposed, expr.terms), expr.shape.T)
    term = split(expr)
    return join(term._replace(word=flipped(term.word), shape=expr.shape.T))


@remembered
def depends_on(expr: Expr, variable: Variable) -> bool:
    match expr:
        case Named():
            return depends_on(expr.definition, variable)
        case At(_, bound, value) if bound == variable:
            return depends_on(value, variable)
        case _ if isinstance(expr, MOMENTS) and variable in (Y, NEW_ERROR):
            return False
    return expr == variable or any(depends_on(child, variable) for child in expr.args)


@remembered
def size(expr: Expr) -> int:
    """Count the symbols that a reader sees."""
    if isinstance(expr, Unit):
        return 0
    unseen = isinstance(expr, Product | Transpose | Negative | Add | Quotient)
    return sum(map(size, expr.args)) + (not unseen)


@remembered
def brackets(expr: Expr) -> int:
    """Count the sums of matrices that stand as factors."""
    inside = (untransposed(f) for f in expr.args) if isinstance(expr, Product) else ()
    return sum(isinstance(f, Add) and not f.is_scalar for f in inside) + sum(map(brackets, expr.args))


@remembered
def depth(expr: Expr) -> int:
    """Count the definitions that lie between this and the model's variables, on the longest way."""
    if isinstance(expr, Named):
        return 1 + depth(tidy(expr.definition))
    return max(map(depth, expr.args), default=0)


@remembered
def marks(expr: Expr) -> frozenset[Mark]:
    """Return the names and the operators in it. A pattern can only match where all of its own are."""
    if isinstance(expr, Named | Variable):
        return frozenset({expr.name})
    own = frozenset() if isinstance(expr, (*ARITHMETIC, Dimension)) else frozenset({type(expr)})
    return own.union(*map(marks, expr.args))


@remembered
def names_in(expr: Expr) -> tuple[Named, ...]:
    if isinstance(expr, Named):
        return (expr,)
    return tuple(dict.fromkeys(name for child in expr.args for name in names_in(child)))


def has_operator(expr: Expr) -> bool:
    """Whether a moment or a derivative is still to be worked out."""
    return not marks(expr).isdisjoint((*MOMENTS, Gradient))
