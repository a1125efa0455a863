"""`simulate`: a Monte Carlo experiment, with each result beside the theory."""

import inspect
import math
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric.simulation.experiments import EXPERIMENTS
from numeric.simulation.monte_carlo import Comparison, Experiment, require_count
from olsproof.document.model import Document, Figure, Inline, Paragraph, Table
from olsproof.errors import UsageError, require_choice
from olsproof.result import Result

if TYPE_CHECKING:
    import pandas as pd

    from numeric.plots.canvas import Picture


@dataclass(frozen=True, repr=False, eq=False)
class Simulation(Result):
    name: str
    runs: int
    seed: int
    experiment: Experiment

    @property
    def comparisons(self) -> tuple[Comparison, ...]:
        """The results, with those for one quantity together."""
        order = [each.quantity for each in self.experiment.comparisons]
        return tuple(sorted(self.experiment.comparisons, key=lambda each: order.index(each.quantity)))

    def to_dict(self) -> dict[str, Any]:
        results = [asdict(each) | {"z": each.z} for each in self.comparisons]
        return {
            "name": self.name,
            "runs": self.runs,
            "seed": self.seed,
            "setup": self.experiment.setup,
            "results": results,
        }

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.to_dict()["results"]).set_index(["quantity", "case"])

    def plot(self) -> "Picture":
        """Draw the simulated estimates under the normal curves that theory gives them."""
        from numeric.plots.histograms import histograms

        return histograms(self.experiment)

    def document(self) -> Document:
        header = ("quantity", "for", "theory", "simulated", "Monte Carlo error", "z")
        largest = max(abs(each.z) for each in self.comparisons)
        reading = (
            "z is the gap between simulation and theory, in Monte Carlo errors. Chance alone seldom takes it "
            f"past 3; the largest here is {largest:.1f} (seed {self.seed})."
        )
        table = Table(header, tuple(map(_row, self.comparisons)), "ll")
        notes = map(Paragraph, (*self.experiment.notes, reading))
        figure = Figure(
            lambda: self.plot().png(),
            "The simulated values, under the normal curves that they are expected to follow.",
        )
        return Document(self.experiment.title, (Paragraph(self.experiment.setup), table, *notes, figure))


def _row(each: Comparison) -> tuple[Inline, ...]:
    """Show every figure to the second digit of the error."""
    places = max(0, 1 - math.floor(math.log10(each.error or 1)))
    figures = (f"{value:z.{places}f}" for value in (each.theory, each.simulated, each.error))
    return (each.quantity, each.case, *figures, f"{each.z:z.1f}")


def simulate(name: str, runs: int = 5000, seed: int = 0, **settings: Any) -> Simulation:
    """Run an experiment: "coverage", "collinearity", "robust" or "ridge".

    The settings are `n` for all; `level` for coverage and robust; `rho` for collinearity;
    `spread` for robust; and `p` and `penalty` for ridge.
    """
    require_choice("simulation", name, EXPERIMENTS)
    known = list(inspect.signature(EXPERIMENTS[name]).parameters)[2:]
    for setting in settings:
        if setting not in known:
            raise UsageError(f"the {name} simulation has no setting {setting!r}; it has {', '.join(known)}")
    require_count("seed", seed, 0, 2**64)
    experiment = EXPERIMENTS[name](np.random.default_rng(seed), runs, **settings)
    return Simulation(name, int(runs), int(seed), experiment)
