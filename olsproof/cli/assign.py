"""`olsproof assign`."""

from importlib.resources import files
from pathlib import Path

import click

from olsproof.cli.shared import EXISTING_FILE, Output, progress
from olsproof.document.formats import RENDERERS


def _print_example(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        click.echo((files("olsproof.course") / "example.toml").read_bytes(), nl=False)
        context.exit()


@click.command()
@click.argument("sheet", type=EXISTING_FILE)
@click.option(
    "--roster", type=EXISTING_FILE, required=True, help="A downloaded gradebook, or a CSV with an id column."
)
@click.option("-o", "--output", type=click.Path(file_okay=False), required=True, help="The folder to write.")
@click.option("--to", type=click.Choice(list(RENDERERS)), help="The format, in place of the sheet's own.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--example",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_example,
    help="Print a sheet to start from.",
)
def command(sheet: Path, roster: Path, output: str, to: str | None, as_json: bool) -> None:
    """Write a sheet and a key for each student of a class."""
    from olsproof.course.assign import assign

    result = assign(sheet, roster, output, to=to, progress=lambda students: progress(students, "writing"))
    Output("json" if as_json else "text", None).emit(result)
