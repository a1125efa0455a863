"""`olsproof prove`."""

from typing import Any

import click

from olsproof.cli.shared import (
    Output,
    catalogue_option,
    context_options,
    detail_option,
    output_options,
    seed_option,
)


class ClaimCommand(click.Command):
    """A claim may start with a minus sign. A space before it keeps click from reading short options in it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        def is_claim(arg: str) -> bool:
            return arg.startswith("-") and not arg.startswith("--") and arg not in ("-h", "-o")

        return super().parse_args(ctx, [f" {arg}" if is_claim(arg) else arg for arg in args])


@click.command(cls=ClaimCommand)
@click.argument("claim")
@context_options
@detail_option
@catalogue_option
@seed_option
@output_options
def command(claim: str, output: Output, **options: Any) -> None:
    """Prove an equation in steps, or refute it with a counterexample.

    CLAIM is written in LaTeX, ASCII, Unicode, R or NumPy. It may be a chain, a = b = c.
    An expression with no equals sign is simplified, and is never called proved.

    \b
      olsproof prove "Var(e) = sigma^2 (I - H)"
      olsproof prove "H 1 = 1" --with "assume no intercept"
    """
    from olsproof.verbs.prove import prove

    output.emit(prove(claim.strip(), **options))
