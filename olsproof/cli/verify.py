"""`olsproof verify`."""

from typing import Any

import click

from olsproof.cli.shared import Output, catalogue_option, output_options, progress, seed_option


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--data", help="A file or a built-in name, to use instead of the standard designs.")
@click.option("--formula", help="The model to fit to the data. A built-in set has a usual one.")
@catalogue_option
@seed_option
@output_options
def command(names: tuple[str, ...], output: Output, **options: Any) -> None:
    """Check every line of derivations at 50 digits. With no NAME, check the whole catalogue.

    \b
      olsproof verify
      olsproof verify cooks-distance --data mtcars --formula "mpg ~ wt + hp"
    """
    from olsproof.verbs.verify import verify

    output.emit(verify(*names, progress=lambda items, total: progress(items, "verifying", total), **options))
