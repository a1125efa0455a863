"""`prove` beside SymPy, and how long a command takes to start."""

from collections.abc import Iterator
from random import Random

from cases.data import counted
from timing import Call, Case, olsproof, script

SYMPY = """
import sympy as sp
n, p = sp.symbols("n p", integer=True, positive=True)
X, y, I = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.Identity(n)
H = X * (X.T * X).I * X.T
M = I - H
def settle(left, right):
    assert sp.simplify((left - right).doit().expand()).is_ZeroMatrix
"""
OURS = """
from olsproof import prove
str(prove("X'M y = 0"))
"""


def sides(rng: Random, terms: int) -> tuple[str, str]:
    """Return a sum of quadratic forms and its value, in a notation that Python and olsproof both read."""
    forms, on_fit, on_rest = [], 0, 0
    for _ in range(terms):
        a, b, c, d = (rng.randint(2, 9) for _ in range(4))
        forms.append(f"y.T @ ({a}*I - {b}*H) @ ({c}*H + {d}*M) @ y")
        on_fit, on_rest = on_fit + (a - b) * c, on_rest + a * d
    return " + ".join(forms), f"{on_fit} * y.T @ H @ y + {on_rest} * y.T @ M @ y"


def prove(rng: Random) -> Iterator[Case]:
    peer_setup = f"{SYMPY}settle(X.T @ M @ y, 0 * X.T @ y)"
    claims = {terms: sides(rng, terms) for terms in (1, 3, 30)}
    for terms, (left, right) in claims.items():
        claim, peer = f"{left} = {right}", f"settle({left}, {right})"
        yield Case(
            f"{counted(terms, 'term')}, to the verdict",
            python=(Call(OURS, f"assert prove({claim!r}).verdict == 'proved'"), Call(peer_setup, peer)),
        )
        yield Case(
            f"{counted(terms, 'term')}, with the steps",
            (olsproof("prove", claim), script(SYMPY, peer)),
            (Call(OURS, f"str(prove({claim!r}))"),),
        )


def start(rng: Random) -> Iterator[Case]:
    k, floor = rng.randint(2, 9), script("import sympy")
    yield Case("`--help`", (olsproof("--help"), floor))
    for label, claim, status in (
        ("true", f"Cov(y - {k} yhat, e) = sigma^2 (I - H)", 0),
        ("false", f"Var({k} y - yhat) = {k * k} sigma^2 I + sigma^2 H", 1),
        ("hard", f"{k} (SSE - SSE_(i)) = {k} e_i (y_i - x_i' betahat_(i))", 0),
    ):
        yield Case(f"`prove`, a {label} claim", (olsproof("prove", claim, statuses=(status,)), floor))
