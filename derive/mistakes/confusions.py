"""One of the model's quantities, or one count, taken for another."""

from collections.abc import Callable, Iterator

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.build import count
from derive.expression.shapes import ONE, N, Size
from derive.mistakes.mistake import COUNTS, FAR_FETCHED, SAME, SYMBOLS, FaultyRules
from derive.model.model import Model

mistake = FaultyRules()


def _as_size(node: Expr, model: Model) -> Size | None:
    match node:
        case n.Number(value):
            return ONE * value
        case n.Dimension(symbol) | n.Trace(n.Identity(symbol)):
            return symbol
        case n.Named("k", builtin=True):
            return model.columns - 1
        case n.Negative(operand):
            size = _as_size(operand, model)
            return None if size is None else -size
        case n.Add(terms):
            sizes: list[Size] = [_as_size(term, model) for term in terms]
            return None if None in sizes else sum(sizes)
    return None


def _miscount(name: str, sentence: str, others: Callable[[Size, Size], list[Size]]) -> None:
    """`others` gives what a size may be taken for, in a model with so many columns."""

    def recount(node: n.Dimension | n.Trace | n.Named | n.Add, model: Model) -> Iterator[Expr]:
        size = _as_size(node, model)
        yield from () if size is None else map(count, others(size, model.columns))

    mistake(name, sentence, COUNTS, recount, SAME)


def _off_by_one(size: Size, p: Size) -> list[Size]:
    return [size + 1, size - 1] if size.has(p) and not p.is_Integer else []


def _n_for_p(size: Size, p: Size) -> list[Size]:
    return [N] if size in (p, p - 1) else [p, p - 1] if size == N else []


def _other_freedom(size: Size, p: Size) -> list[Size]:
    usual = [N - p, N - 1, N, N - p - 1, p - 1, p]
    return usual if size in usual else []


def _confusion(name: str, sentence: str, *clauses: str) -> None:
    mistake(name, sentence, SYMBOLS, clauses, SAME, cost=FAR_FETCHED)


_miscount(
    "count-off-by-one",
    "A count is off by one. Check whether it includes the intercept, or a deleted case.",
    _off_by_one,
)
_miscount("n-for-p", "The number of cases and the number of coefficients were mixed up.", _n_for_p)
_miscount("degrees-of-freedom", "These are the wrong degrees of freedom.", _other_freedom)

_confusion(
    "residuals-for-errors",
    "The residuals e and the errors ε were mixed up. Only the residuals are orthogonal to X.",
    "e <-> eps",
)
_confusion(
    "estimate-for-parameter",
    "The estimate β̂ and the parameter β were mixed up. The estimate is random; the parameter is not.",
    "betahat <-> beta",
    "betahat_1 <-> beta_1 if partitioned",
    "betahat_2 <-> beta_2 if partitioned",
)
_confusion(
    "estimated-variance",
    "The estimate s² and the error variance σ² were mixed up.",
    "s <-> sigma",
    "MSE <-> sigma^2",
)
_confusion("fitted-for-observed", "The fitted values ŷ and the response y were mixed up.", "yhat <-> y")
_confusion(
    "wrong-projection",
    "One projection stands for another, such as H for I − H.",
    "H <-> M",
    "H_1 <-> M_1 or H if partitioned",
    "H_2 <-> M_2 if partitioned",
    "M <-> M_1 if partitioned",
)
_confusion(
    "wrong-studentisation",
    "The internally and the externally studentised residual were mixed up.",
    "r_i <-> t_i",
)
_confusion(
    "deleted-for-full",
    "A quantity from the fit without one case was mixed up with that from the full fit.",
    "s_(i) <-> s",
    "MSE_(i) <-> MSE",
    "SSE_(i) <-> SSE",
    "betahat_(i) <-> betahat",
)
_confusion(
    "wrong-sum-of-squares",
    "One sum of squares stands for another.",
    "SSE <-> SSR or SST or MSE",
    "SSR <-> SST or MSR",
    "S_xx <-> S_xy or S_yy if simple",
)
