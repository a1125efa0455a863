"""What `olsproof fit --plot` does."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from numeric.fit import Fit
from numeric.plots.canvas import picture_format
from numeric.plots.gallery import PLOTS, plot
from numeric.plots.view import NoSuchPlot


def save_plots(fit: Fit, requests: Sequence[str], of: Sequence[str], new: list[Any]) -> None:
    for request in requests:
        name, path = _target(request)
        if name != "all":
            picture_format(path)
            _save(fit, name, path, of, new)
            continue
        path.mkdir(parents=True, exist_ok=True)
        for each in PLOTS:
            try:
                _save(fit, each, path / f"{each}.png", of, new)
            except NoSuchPlot as error:
                click.echo(error, err=True)


def _target(request: str) -> tuple[str, Path]:
    """Read NAME, NAME=FILE or FILE. A file that is not named after a plot gets the usual four.

    >>> [_target(text)[0] for text in ("qq", "qq=a.svg", "figures/cooks.pdf", "a.png")]
    ['qq', 'qq', 'cooks', 'diagnostics']
    """
    name, _, file = request.partition("=")
    path = Path(request)
    if file:
        return name, Path(file)
    if not path.suffix:
        return name, Path("plots" if name == "all" else f"{name}.png")
    return path.stem if path.stem in PLOTS else "diagnostics", path


def _save(fit: Fit, name: str, path: Path, of: Sequence[str], new: list[Any]) -> None:
    plot(fit, name, of, new).save(path)
    click.echo(f"wrote {path}", err=True)
