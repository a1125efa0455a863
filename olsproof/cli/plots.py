"""What `olsproof fit --plot` does."""

from collections.abc import Sequence
from pathlib import Path

import click

from numeric.plots.canvas import picture_format
from numeric.plots.gallery import PLOTS, check_choice, draw
from numeric.plots.view import NoSuchPlot, View
from olsproof.errors import UsageError


def save_plots(view: View, requests: Sequence[str]) -> None:
    targets = [_target(request) for request in requests]
    if all(name in PLOTS for name, _ in targets):
        check_choice([name for name, _ in targets], view.chosen)
    paths = [path for _, path in targets]
    if repeated := [path for path in paths if paths.count(path) > 1]:
        raise UsageError(f"two plots would be saved as {repeated[0]}; give each a file of its own")
    for name, path in targets:
        if name != "all":
            picture_format(path)
            _save(view, name, path)
            continue
        path.mkdir(parents=True, exist_ok=True)
        for each in PLOTS:
            try:
                _save(view, each, path / f"{each}.png")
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


def _save(view: View, name: str, path: Path) -> None:
    draw(view, name).save(path)
    click.echo(f"wrote {path}", err=True)
