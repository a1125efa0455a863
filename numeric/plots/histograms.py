"""The sampling distributions that a simulation found."""

import numpy as np

from numeric.plots.canvas import BLUE, RED, Picture, drawing, grid
from numeric.simulation.monte_carlo import Experiment


def histograms(experiment: Experiment) -> Picture:
    """Draw all on one scale, so that their spreads can be compared."""
    samples = experiment.samples
    columns = 2 if len(samples) == 4 else min(3, len(samples))
    reach = 4 * max(sample.sd for sample in samples)
    with drawing(7.6 if columns > 1 else 5, 0.4 + 2.5 * -(-len(samples) // columns)) as picture:
        picture.suptitle(experiment.title)
        for axes, sample in zip(grid(picture, len(samples), columns), samples, strict=True):
            z = np.linspace(-4, 4, 161)
            axes.hist(sample.values, bins=50, density=True, color=BLUE, alpha=0.55, histtype="stepfilled")
            axes.plot(
                sample.mean + sample.sd * z, np.exp(-z * z / 2) / (sample.sd * np.sqrt(2 * np.pi)), color=RED
            )
            axes.set(xlabel=sample.name, yticks=[], xlim=(sample.mean - reach, sample.mean + reach))
            axes.spines["left"].set_visible(False)
    return picture
