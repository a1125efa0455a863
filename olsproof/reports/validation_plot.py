"""Correct digits against the condition number, a panel for each quantity."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from numeric.plots.canvas import GREEN, GREY, RED, drawing, grid
from verify.code.judge import Quantity
from verify.code.marks import MAX_DIGITS, Mark, Verdict

STYLES = {
    "accurate": (GREEN, "o"),
    "unstable": ("#d98200", "^"),
    "wrong": (RED, "x"),
    "error": ("#6a1b9a", "s"),
}
MAX_POWER = 16


def digits_plot(quantities: Sequence[Quantity]) -> bytes:
    columns = min(3, len(quantities))
    rows = math.ceil(len(quantities) / columns)
    seen = {_shown_as(mark, each) for each in quantities for mark in each.marks}
    handles = [
        Line2D([], [], color=colour, marker=marker, ls="", label=name)
        for name, (colour, marker) in STYLES.items()
        if name in seen
    ]
    handles.append(Line2D([], [], color=GREY, marker="_", ls="", label="a stable method"))
    with drawing(7.5, 3.8 if len(quantities) < 3 else 1.9 * rows + 0.8) as picture:
        for axes, quantity in zip(grid(picture, len(quantities), columns), quantities, strict=True):
            _panel(axes, quantity)
        picture.legend(handles=handles, loc="outside upper center", ncols=len(handles))
        picture.supxlabel("condition number", fontsize="medium", fontweight="normal")
        picture.supylabel("correct digits", fontsize="medium", fontweight="normal")
    return picture.png()


def _shown_as(mark: Mark, quantity: Quantity) -> Verdict:
    """A wrong formula misses on hard designs too, and that is not instability."""
    return "wrong" if (mark.verdict, quantity.verdict) == ("unstable", "wrong") else mark.verdict


def _panel(axes: Axes, quantity: Quantity) -> None:
    points = [
        (
            min(math.log10(mark.design.condition), MAX_POWER),
            mark.digits,
            mark.stable_digits or 0,
            _shown_as(mark, quantity),
        )
        for mark in quantity.marks
        if mark.digits is not None
    ]
    axes.plot([x for x, *_ in points], [stable for _, _, stable, _ in points], "_", color=GREY, markersize=7)
    for verdict, (colour, marker) in STYLES.items():
        if chosen := [point[:3] for point in points if point[3] == verdict]:
            x, digits, stable = zip(*chosen, strict=True)
            if verdict != "accurate":
                axes.vlines(x, digits, stable, color=colour, linewidth=0.6, alpha=0.35)
            axes.plot(x, digits, marker, color=colour, markersize=3.5)
    powers = range(0, MAX_POWER + 1, 4)
    axes.set_xticks(powers, [f"1e{power}" if power else "1" for power in powers])
    axes.set(
        xlim=(-0.5, max(x for x, *_ in points) + 0.7), ylim=(-0.7, MAX_DIGITS + 0.7), yticks=[0, 5, 10, 15]
    )
    axes.set_title(quantity.key)
