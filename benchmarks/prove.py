"""`prove` beside SymPy on the same claims, and the time that each part of an answer takes."""

import json
import statistics
import time
from pathlib import Path

import sympy as sp
from sympy.core.cache import clear_cache

import olsproof

CASES = Path(__file__).parents[1] / "tests/cases/claims.jsonl"

n, p = sp.symbols("n p", integer=True, positive=True)
X, y, beta = sp.MatrixSymbol("X", n, p), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("beta", p, 1)
G = (X.T * X).I
H, b = X * G * X.T, G * X.T * y
M, e, eps = sp.Identity(n) - H, y - X * b, y - X * beta

# Each claim, and the difference of its sides for SymPy. The first warms both up and is not counted.
DIFFERENCES = {
    "H X = X": lambda: H * X - X,
    "M X = 0": lambda: M * X,
    "M H M = 0": lambda: M * H * M,
    "e = M eps": lambda: e - M * eps,
    "b - beta = (X'X)^-1 X'eps": lambda: b - beta - G * X.T * eps,
    "y'H y = b'X'X b": lambda: y.T * H * y - b.T * X.T * X * b,
    "e'eps = e'e": lambda: e.T * eps - e.T * e,
    "eps'eps = e'e + eps'H eps": lambda: eps.T * eps - e.T * e - eps.T * H * eps,
    "(I - 2H)(I - 2H) = I": lambda: (M - H) * (M - H) - sp.Identity(n),
    "tr(H H) = p": lambda: sp.trace(H * H) - p,
}


def timed(job, *arguments):
    start = time.process_time()
    result = job(*arguments)
    return result, 1000 * (time.process_time() - start)


def beside_sympy():
    rows = []
    for claim, difference in DIFFERENCES.items():
        clear_cache()
        rest, theirs = timed(lambda build: sp.simplify(build().doit().expand()), difference)
        clear_cache()
        proof, ours = timed(olsproof.prove, claim)
        rows.append((claim, ours, proof.verdict, theirs, rest == 0 or getattr(rest, "is_ZeroMatrix", False)))
    print(f"{'claim':30}{'olsproof':>11}  {'verdict':8}{'SymPy':>10}  settled")
    for claim, ours, verdict, theirs, settled in rows[1:]:
        print(f"{claim:30}{ours:8.2f} ms  {verdict:8}{theirs:7.1f} ms  {'yes' if settled else 'no'}")
    print(f"median ratio: {statistics.median(row[3] / row[1] for row in rows[1:]):.1f}x\n")


def labelled_claims():
    times = {}
    for line in CASES.read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        proof, verdict = timed(olsproof.prove, case["claim"], case["with"])
        times.setdefault(proof.verdict, []).append((verdict, timed(proof.to_dict)[1]))
    print(f"{'verdict':12}{'claims':>7}{'to the verdict: median, worst':>36}{'report: median, worst':>28}")
    for name, pairs in times.items():
        (verdict, worst), (report, slowest) = (
            (statistics.median(t), max(t)) for t in zip(*pairs, strict=True)
        )
        print(f"{name:12}{len(pairs):7}{verdict:22.2f} ms{worst:8.1f} ms{report:14.1f} ms{slowest:8.0f} ms")


def main():
    beside_sympy()
    labelled_claims()
    found, milliseconds = timed(olsproof.verify)
    print(f"\nverify: {len(found.results)} results in {milliseconds / 1000:.1f} s of CPU time")


if __name__ == "__main__":
    main()
