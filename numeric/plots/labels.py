"""Put names beside points, so that none covers another name or leaves the plot, and few cover data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox
from numpy.typing import NDArray

DISTANCES = (6, 13, 22, 34, 48, 66, 90)  # pixels from the point; a leader line joins all but the nearest
DIRECTIONS = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
COVERED_POINT, CROSSED_LINE = 60, 12  # what each costs, in pixels of distance
INK = "#222831"


@dataclass(frozen=True)
class Label:
    text: str
    x: float
    y: float
    margin: float = 0  # pixels to keep clear, for a large marker


def place(axes: Axes, labels: Sequence[Label]) -> None:
    """Place labels in order of importance. One that has no free spot is left out."""
    axes.apply_aspect()
    axes.autoscale_view()
    points, strokes = _ink(axes)
    taken = [artist.get_window_extent() for artist in (*axes.texts, axes.get_legend()) if artist]
    for label in labels:
        anchor = axes.transData.transform((label.x, label.y))
        text = axes.text(0, 0, label.text, fontsize=7.5, color=INK, ha="center", va="center", in_layout=False)
        spots = [
            (distance + _clutter(box, points, strokes), distance, box)
            for distance, box in _spots(anchor, text.get_window_extent().padded(label.margin))
            if _is_free(box, anchor, axes.bbox, taken)
        ]
        if not spots:
            text.remove()
            continue
        _, distance, box = min(spots, key=lambda spot: spot[0])
        to_data = axes.transData.inverted().transform
        text.set_position(tuple(to_data(box.get_points().mean(axis=0))))
        taken.append(box.padded(1.5))
        if distance > DISTANCES[0]:
            leader = np.array([anchor, np.clip(anchor, *box.padded(1).get_points())])
            axes.plot(*to_data(leader).T, color=INK, linewidth=0.5, scalex=False, scaley=False)
            strokes = np.vstack([strokes, np.linspace(leader[0], leader[1], 60)])


def _spots(anchor: NDArray[np.float64], size: Bbox) -> Iterator[tuple[int, Bbox]]:
    half = np.array(size.size) / 2
    for distance, angle in product(DISTANCES, DIRECTIONS):
        direction = np.array([np.cos(angle), np.sin(angle)])
        centre = anchor + distance * direction + half * np.clip(3 * direction, -1, 1)
        yield distance, Bbox([centre - half, centre + half])


def _clutter(box: Bbox, points: NDArray[np.float64], strokes: NDArray[np.float64]) -> int:
    return COVERED_POINT * _count(box.padded(3), points) + CROSSED_LINE * min(3, _count(box, strokes))


def _is_free(box: Bbox, anchor: NDArray[np.float64], frame: Bbox, taken: Sequence[Bbox]) -> bool:
    """Is the box inside the frame, with neither it nor its leader line on another text?"""
    if _count(frame.padded(-2), box.get_points()) < 2:
        return False
    leader = np.linspace(anchor, np.clip(anchor, box.min, box.max), 12)[2:]
    return not any(box.overlaps(other) or _count(other, leader) for other in taken)


def _count(box: Bbox, points: NDArray[np.float64]) -> int:
    return int(((points >= box.min) & (points <= box.max)).all(axis=1).sum())


def _ink(axes: Axes) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the pixels at which there are markers, and pixels along the lines."""
    points, strokes = [np.empty((0, 2))], [np.empty((0, 2))]
    for line in axes.lines:
        pixels = line.get_transform().transform(line.get_xydata())
        if line.get_linestyle() == "None":
            points.append(np.unique(np.round(pixels / 3), axis=0) * 3)
        elif len(pixels) > 1:
            strokes.append(np.linspace(pixels[:-1], pixels[1:], max(2, 400 // len(pixels))).reshape(-1, 2))
    return np.vstack(points), np.vstack(strokes)
