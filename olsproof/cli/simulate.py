"""`olsproof simulate`."""

from pathlib import Path
from typing import Any

import click

from olsproof.cli.shared import Output, output_options, seed_option


@click.command()
@click.argument("name", type=click.Choice(["coverage", "collinearity", "robust", "ridge"]), metavar="NAME")
@click.option("--runs", default=5000, show_default=True, help="How many data sets to draw and fit.")
@click.option("-n", "--n", type=int, help="Rows in each.  [default: 80; ridge: 20]")
@click.option("--level", type=float, help="coverage, robust: the confidence level.  [default: 0.95]")
@click.option("--rho", type=float, multiple=True, help="collinearity: a correlation.  [default: 0.2, 0.98]")
@click.option("--spread", type=float, help="robust: the errors' deviation is 1 + SPREAD |x|.  [default: 1]")
@click.option("-p", "--p", type=int, help="ridge: the number of columns.  [default: 35]")
@click.option("--penalty", type=float, multiple=True, help="ridge: a penalty.  [default: 0, 1, 10, 100]")
@click.option(
    "--plot",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Draw the estimates in a .png, .svg or .pdf file.",
)
@seed_option
@output_options
def command(name: str, plot: Path | None, output: Output, **options: Any) -> None:
    """Run a Monte Carlo experiment beside its theory.

    \b
    NAME is one of:
      coverage      unbiasedness, and the coverage of t intervals
      collinearity  slopes and predictions as two predictors come to agree
      robust        classical against HC3 errors under unequal variances
      ridge         more columns than rows, and the ridge penalty

    --rho and --penalty can be repeated.
    """
    from olsproof.verbs.simulate import simulate

    result = simulate(name, **{key: value for key, value in options.items() if value not in (None, ())})
    if plot:
        result.plot().save(plot)
    output.emit(result)
