"""`olsproof prove`."""

from typing import Literal

import click

from olsproof.cli.shared import Output, context_options, output_options, seed_option


@click.command(context_settings={"ignore_unknown_options": True})  # a claim may start with a minus sign
@click.argument("claim")
@context_options
@click.option(
    "--detail",
    type=click.Choice(["brief", "full"]),
    default="brief",
    show_default=True,
    help="Cite earlier results, or prove them in place.",
)
@seed_option
@output_options
def command(
    claim: str, context: tuple[str, ...], detail: Literal["brief", "full"], seed: int, output: Output
) -> None:
    """Prove an equation in steps, or refute it with a counterexample.

    CLAIM is written in LaTeX, ASCII, Unicode, R or NumPy. It may be a chain, a = b = c.
    An expression with no equals sign is simplified.

    \b
      olsproof prove "Var(e) = sigma^2 (I - H)"
      olsproof prove "H 1 = 1" --with "assume no intercept"
    """
    from olsproof.verbs.prove import prove

    output.emit(prove(claim, context, detail=detail, seed=seed))
