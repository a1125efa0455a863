"""Time `olsproof check` on a class's worth of different scripts, as a user runs it."""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random

from derive.catalogue.library import built_in
from derive.expression.build import product
from derive.expression.equation import Equation
from derive.expression.nodes import Named, Number, Variable
from derive.expression.traverse import reach
from derive.model.model import SIGMA, Model, Notation, Y
from derive.printing.latex import latex
from derive.printing.text import ascii, unicode
from derive.steps.derivation import Step
from derive.steps.script import derive_entry
from verify.mistakes.planting import plant

STEPS = 20  # in each script
SIZES = (50, 100, 200)
SHARE_WRONG = 0.5


def derivations() -> list[tuple[Step, ...]]:
    """Return the catalogue's derivations that need no context."""
    found = (derive_entry(name, detail=detail) for name in built_in().entries for detail in ("brief", "full"))
    return list(
        dict.fromkeys(
            each.steps for each in found if each.steps and not each.context and _is_plain(each.steps)
        )
    )


def _is_plain(steps: tuple[Step, ...]) -> bool:
    nodes = (node for step in steps for node in reach(step.equation.left, step.equation.right))
    own = (Model().X, Model().beta, Y, SIGMA)
    return all(
        node.builtin if isinstance(node, Named) else node in own
        for node in nodes
        if isinstance(node, Named | Variable)
    )


def scaled(step: Step, factor: int) -> Step:
    """Multiply both sides by a number, so that no two scripts share a line and no cache can help."""
    left, right = (product(Number(factor), side) for side in (step.equation.left, step.equation.right))
    return replace(step, equation=Equation(left, right, step.equation.distinct))


def chosen_steps(pool: list[tuple[Step, ...]], rng: Random, factor: int) -> list[Step]:
    steps: list[Step] = []
    while len(steps) < STEPS:
        steps += rng.choice(pool)[: STEPS - len(steps)]
    steps = [scaled(step, factor) for step in steps]
    if rng.random() < SHARE_WRONG:
        at = rng.randrange(len(steps))
        equation = steps[at].equation
        if slip := next(plant(equation.right, Model(), rng), None):
            steps[at] = replace(steps[at], equation=Equation(equation.left, slip.wrong, equation.distinct))
    return steps


def written(steps: list[Step], suffix: str, rng: Random) -> str:
    printer = rng.choice([ascii, unicode]) if suffix == "txt" else latex
    rows = []
    for step in steps:
        left = "" if step.kind == "continues" else printer(step.equation.left, Notation())
        proviso = " for i != j" if step.equation.distinct else ""
        rows.append((left, printer(step.equation.right, Notation()), proviso))
    if suffix == "txt":
        return "\n".join(f"{left} = {right}{proviso}" for left, right, proviso in rows)
    opening, closing = (r"\[", r"\]") if suffix == "tex" else ("$$", "$$")
    return "\n\n".join(f"{opening} {left} = {right} {closing}{proviso}" for left, right, proviso in rows)


def write_class(folder: Path, count: int, pool: list[tuple[Step, ...]]) -> None:
    folder.mkdir()
    for number in range(count):
        rng = Random(number)
        suffix = rng.choice(["tex", "md", "txt"])
        text = written(chosen_steps(pool, rng, factor=number + 2), suffix, rng)
        (folder / f"script-{number:03}.{suffix}").write_text(text + "\n", encoding="utf-8")


def timed(*arguments: str) -> float:
    start = time.perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name("olsproof"), "check", *arguments], capture_output=True
    )
    if done.returncode == 2 or done.stderr:
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - start


def main() -> None:
    pool = derivations()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "class"
        write_class(folder, max(SIZES), pool)
        files = [str(path) for path in sorted(folder.iterdir())]
        runs = [("one script, full report", 1, timed(files[0]))]
        runs += [("summary", size, timed(*files[:size])) for size in SIZES]
        runs.append(("with the rule of every step", min(SIZES), timed(*files[: min(SIZES)], "--details")))
    print(f"{'olsproof check':<30}{'scripts':>8}{'seconds':>9}{'ms a step':>11}")
    for label, count, seconds in runs:
        print(f"{label:<30}{count:>8}{seconds:>9.1f}{1000 * seconds / (count * STEPS):>11.1f}")


if __name__ == "__main__":
    main()
