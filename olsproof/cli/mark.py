"""`olsproof mark`."""

from typing import Any

import click

from olsproof.cli.shared import EXISTING_FILE, Output, progress
from olsproof.document.formats import RENDERERS


@click.command()
@click.argument("sheet", type=EXISTING_FILE)
@click.argument("submissions", type=click.Path(exists=True))
@click.option("--roster", type=EXISTING_FILE, help="A downloaded gradebook, or a CSV with an id column.")
@click.option("-o", "--output", type=click.Path(file_okay=False), help="The folder for marks and feedback.")
@click.option("--student", metavar="ID", help="With no roster: whose single submission this is.")
@click.option("--column", metavar="HEADING", help="Where the marks go in the gradebook.")
@click.option(
    "--overrides", type=EXISTING_FILE, help="Your own marks, beside overrides.csv in the -o folder."
)
@click.option("--run-code", is_flag=True, help="Run the students' code, with your rights and no sandbox.")
@click.option("--same-sheet", is_flag=True, help="The -o folder is this sheet's, from before it was renamed.")
@click.option(
    "--to",
    type=click.Choice(list(RENDERERS)),
    default="html",
    show_default=True,
    help="The format of the feedback.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(as_json: bool, **arguments: Any) -> None:
    """Mark what a class handed in.

    SUBMISSIONS is a folder, a Canvas zip or a Moodle zip. With no roster it is one student's work, and
    Gradescope's results.json is written.
    """
    from olsproof.course.mark import mark

    result = mark(**arguments, progress=lambda marked, total: progress(marked, "marking", total))
    Output("json" if as_json else "text", None).emit(result)
