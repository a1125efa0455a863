"""`olsproof validate`."""

from pathlib import Path

import click

from olsproof.cli.shared import EXISTING_FILE, Output, output_options, progress, seed_option
from olsproof.cli.streams import show

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("targets", nargs=-1, metavar="[TARGET]...")
@click.option(
    "--command", "program", metavar="COMMAND", help="A program to run on each design, in place of TARGET."
)
@click.option(
    "--results",
    type=EXISTING_FILE,
    help="Numbers already computed for --data and --formula, in place of TARGET.",
)
@click.option("--data", help="Add your own design: a file or a built-in name.")
@click.option("--formula", help="The model for --data, such as 'y ~ x1 + x2'.")
@click.option("--weights", metavar="COLUMN", help="The column of --data that holds weights.")
@click.option(
    "--suite",
    type=click.Choice(["default", "edge", "all", "none"]),
    default="default",
    show_default=True,
    help="edge has aliased columns, leverage 1, no intercept and weights; none leaves only --data.",
)
@click.option(
    "--timeout", type=float, default=30.0, show_default=True, help="Seconds allowed for each design."
)
@click.option(
    "--ignore", multiple=True, metavar="KEY", help="A returned key that is not to be judged. Repeatable."
)
@click.option(
    "--save-failing", type=FOLDER, help="Write the smallest failing design and its exact answer here."
)
@click.option("--export", type=FOLDER, help="Run nothing; write the designs and their exact answers here.")
@seed_option
@output_options
def command(
    targets: tuple[str, ...],
    program: str | None,
    results: Path | None,
    data: str | None,
    formula: str | None,
    weights: str | None,
    suite: str,
    timeout: float,
    ignore: tuple[str, ...],
    save_failing: Path | None,
    export: Path | None,
    seed: int,
    output: Output,
) -> None:
    """Judge regression code against exact results.

    TARGET is my_ols.py:fit, my_ols.R:fit or package.module:fit, a function of (X, y). Several targets
    are compared in one table. The code runs in a child process, with your permissions: this is no sandbox.
    """
    from olsproof.verbs.validate import Comparison, designs, export_designs, validate

    if export:
        if targets or program or results:
            raise click.UsageError("--export runs no code; give it alone")
        written = export_designs(export, designs(suite, seed, data, formula, weights))
        show(f"Wrote {len(written)} designs and their exact answers to {export}\n")
        return
    if output.path and output.path.resolve() in [Path(each.rpartition(":")[0]).resolve() for each in targets]:
        raise click.UsageError(f"-o would overwrite the input file {output.path}")
    validations = [
        validate(
            target,
            command=program,
            results=results,
            data=data,
            formula=formula,
            weights=weights,
            suite=suite,
            seed=seed,
            timeout=timeout,
            ignore=ignore,
            progress=lambda answers, total: progress(answers, "validating", total),
        )
        for target in targets or (None,)
    ]
    for validation in validations:
        if save_failing and (path := validation.save_failing(save_failing)):
            click.echo(f"Wrote {path} and its exact answer, {path.with_suffix('.json')}", err=True)
    output.emit(validations[0] if len(validations) == 1 else Comparison(tuple(validations)))
