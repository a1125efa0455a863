"""One of the model's quantities, or one count, taken for another."""

from collections.abc import Callable, Iterator

from derive.expression.base import Expr
from derive.expression.build import count, power
from derive.expression.nodes import Add, Dimension, Identity, Named, Negative, Number, Trace
from derive.expression.shapes import ONE, N, Place, Size
from derive.mistakes.mistake import COUNTS, SYMBOLS, Slip
from derive.model.model import SIGMA, Model, Y
from derive.model.quantities import CASE, quantities
from derive.rules.rule import Rewrite


def _quantity(key: str, model: Model, places: tuple[Place, ...]) -> Expr | None:
    """Return the name with as many of these indices as it takes, or None if the model has no such name."""
    plain = {"y": Y, "beta": model.beta, "sigma": SIGMA, "sigma^2": power(SIGMA, 2)}
    if key in plain:
        return plain[key]
    q = quantities(model)
    if key not in q.table or len(q.table[key].indices) > len(places):
        return None
    return q(key, *places[: len(q.table[key].indices)])


def _swapped(*pairs: tuple[str, str]) -> Rewrite:
    ways = [*pairs, *((second, first) for first, second in pairs)]

    def swap(node: Expr, model: Model) -> Iterator[Expr]:
        places = (node.indices if isinstance(node, Named) else ()) or (CASE,)
        for old, new in ways:
            if node == _quantity(old, model, places) and (other := _quantity(new, model, places)) is not None:
                yield other

    return swap


def _confusion(name: str, sentence: str, *pairs: tuple[str, str]) -> Slip:
    swap = _swapped(*pairs)
    return Slip(name, sentence, SYMBOLS, swap, swap)


def _as_size(node: Expr, model: Model) -> Size | None:
    match node:
        case Number(value):
            return ONE * value
        case Dimension(symbol) | Trace(Identity(symbol)):
            return symbol
        case Named("k", builtin=True):
            return model.columns - 1
        case Negative(operand):
            size = _as_size(operand, model)
            return None if size is None else -size
        case Add(terms):
            sizes: list[Size] = [_as_size(term, model) for term in terms]
            return None if None in sizes else sum(sizes)
    return None


def _recounted(others: Callable[[Size, Size], list[Size]]) -> Rewrite:
    def recount(node: Expr, model: Model) -> Iterator[Expr]:
        size = None if isinstance(node, Number | Negative) else _as_size(node, model)
        return iter(()) if size is None else map(count, others(size, model.columns))

    return recount


def _off_by_one(size: Size, p: Size) -> list[Size]:
    return [size + 1, size - 1] if size.has(p) and not p.is_Integer else []


def _n_for_p(size: Size, p: Size) -> list[Size]:
    return [N] if size in (p, p - 1) else [p, p - 1] if size == N else []


def _other_freedom(size: Size, p: Size) -> list[Size]:
    usual = [N - p, N - 1, N, N - p - 1, p - 1, p]
    return usual if size in usual else []


def _miscount(name: str, sentence: str, others: Callable[[Size, Size], list[Size]]) -> Slip:
    recount = _recounted(others)
    return Slip(name, sentence, COUNTS, recount, recount)


MISCOUNTS = (
    _miscount(
        "count-off-by-one",
        "A count is off by one. Check whether it includes the intercept, or a deleted case.",
        _off_by_one,
    ),
    _miscount("n-for-p", "The number of cases and the number of coefficients were mixed up.", _n_for_p),
    _miscount("degrees-of-freedom", "These are the wrong degrees of freedom.", _other_freedom),
)

CONFUSIONS = (
    _confusion(
        "residuals-for-errors",
        "The residuals e and the errors ε were mixed up. Only the residuals are orthogonal to X.",
        ("e", "eps"),
    ),
    _confusion(
        "estimate-for-parameter",
        "The estimate β̂ and the parameter β were mixed up. The estimate is random; the parameter is not.",
        ("betahat", "beta"),
        ("betahat_1", "beta_1"),
        ("betahat_2", "beta_2"),
    ),
    _confusion(
        "estimated-variance",
        "The estimate s² and the error variance σ² were mixed up.",
        ("s", "sigma"),
        ("MSE", "sigma^2"),
    ),
    _confusion("fitted-for-observed", "The fitted values ŷ and the response y were mixed up.", ("yhat", "y")),
    _confusion(
        "wrong-projection",
        "One projection stands for another, such as H for I − H.",
        ("H", "M"),
        ("H_1", "M_1"),
        ("H_2", "M_2"),
        ("H", "H_1"),
        ("M", "M_1"),
    ),
    _confusion(
        "wrong-studentisation",
        "The internally and the externally studentised residual were mixed up.",
        ("r_i", "t_i"),
    ),
    _confusion(
        "deleted-for-full",
        "A quantity from the fit without one case was mixed up with that from the full fit.",
        ("s_(i)", "s"),
        ("MSE_(i)", "MSE"),
        ("SSE_(i)", "SSE"),
        ("betahat_(i)", "betahat"),
    ),
    _confusion(
        "wrong-sum-of-squares",
        "One sum of squares stands for another.",
        ("SSE", "SSR"),
        ("SSE", "SST"),
        ("SSR", "SST"),
        ("SSE", "MSE"),
        ("SSR", "MSR"),
        ("S_xx", "S_xy"),
        ("S_xx", "S_yy"),
    ),
)
