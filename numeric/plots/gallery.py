"""Every plot of a fit, by name, with a note on how to read it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from numeric.errors import DataError
from numeric.fit import Fit
from numeric.plots import diagnostics, geometry
from numeric.plots.canvas import Picture
from numeric.plots.diagnostics import alone
from numeric.plots.view import NoSuchPlot, View


@dataclass(frozen=True)
class Plot:
    draw: Callable[[View], Picture]
    reading: str


PLOTS = {
    "pairs": Plot(
        geometry.pairs,
        "Each variable against each other. A narrow band between two predictors is collinearity.",
    ),
    "triangle": Plot(
        geometry.triangle,
        "The response, its projection and the residual, to scale. The closer the fit, the smaller the angle.",
    ),
    "curve": Plot(
        geometry.curve, "The fitted mean along one predictor. Each point is the curve plus its residual."
    ),
    "plane": Plot(geometry.plane, "The fitted mean over two predictors. Each stem is a residual."),
    "diagnostics": Plot(
        diagnostics.overview,
        "Top left: a bend means that the mean is wrong. Top right: normal errors follow the line. Bottom "
        "left: a slope means unequal variances. Bottom right: the curves join points of equal Cook's "
        "distance.",
    ),
    "residuals": Plot(
        alone(diagnostics.residuals),
        "A bend means that the mean is wrong, and a funnel that the variances differ.",
    ),
    "predictors": Plot(
        diagnostics.predictors, "A bend against one predictor suggests transforming it or adding its square."
    ),
    "qq": Plot(
        alone(diagnostics.qq), "Normal errors follow the line. Ends that turn away from it are heavy tails."
    ),
    "scale-location": Plot(
        alone(diagnostics.scale_location), "The trend is level when the errors have one variance."
    ),
    "leverage": Plot(alone(diagnostics.leverage), "The curves join points of equal Cook's distance D."),
    "influence": Plot(
        alone(diagnostics.influence),
        "Right of the upright line, a case has unusual predictors; outside the level lines, an unusual "
        "response.",
    ),
    "cooks": Plot(alone(diagnostics.cooks), "How far the fit moves when each case is left out."),
    "partial": Plot(
        diagnostics.partial,
        "Each term's share of the fit (black), plus the residuals. Where the smooth (red) leaves it, the "
        "term has the wrong shape.",
    ),
    "extrapolation": Plot(
        geometry.extrapolation,
        "A point inside the box but outside the shaded region is ordinary in each predictor, yet unlike "
        "any case. Where there are more than two predictors, the region is one slice and the cases are "
        "from all slices.",
    ),
}


CHOOSING = (
    "pairs",
    "curve",
    "plane",
    "predictors",
    "partial",
    "extrapolation",
)  # these show chosen predictors


def plot(fit: Fit, name: str = "diagnostics", of: str | Sequence[str] = (), new: Any = None) -> Picture:
    """Draw one of `PLOTS`. `of` chooses its predictors, and `new` maps predictors to values to mark."""
    if name in PLOTS:
        check_choice([name], of)
    return draw(View(fit, [of] if isinstance(of, str) else of, new), name)


def check_choice(names: Sequence[str], of: Sequence[str]) -> None:
    if of and not set(names).intersection(CHOOSING):
        raise DataError(f"predictors can be chosen only for these plots: {', '.join(CHOOSING)}")


def draw(view: View, name: str) -> Picture:
    if name not in PLOTS:
        raise DataError(f"there is no plot {name!r}; choose from {', '.join(PLOTS)}")
    try:
        view.check_range()
        picture = PLOTS[name].draw(view)
    except NoSuchPlot as error:
        raise NoSuchPlot(f"cannot draw the {name} plot: {error}") from None
    picture.caption = PLOTS[name].reading
    return picture
