"""The options that verbs share, and the printing of their results."""

import codecs
import functools
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from numeric.tables.text import decode, read_bytes
from olsproof.cli.streams import show
from olsproof.document import formats, text
from olsproof.document.model import Document, join
from olsproof.errors import UsageError
from olsproof.result import Result, Status, json_text

T = TypeVar("T")
Command = Callable[..., Any]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
WIDEST = 120  # columns; prose is hard to read beyond it
PATIENCE = 1.0  # seconds before a progress bar appears


@dataclass(frozen=True)
class Output:
    """Where a command's result goes, and in which format."""

    format: str
    path: Path | None

    def emit(self, result: Result | Sequence[Result], data: Callable[[], Any] | None = None) -> NoReturn:
        """Print or save one result or several, and exit. `data` replaces `to_dict` as the source of JSON."""
        results = [result] if isinstance(result, Result) else result
        if self.format == "json":
            self._write_json(data() if data else _data(result))
        else:
            documents = [each.document() for each in results]
            self._write(documents[0] if len(documents) == 1 else join("Results", documents))
        sys.exit(int(Status.worst(each.exit_status for each in results)))

    def _write_json(self, data: Any) -> None:
        if self.path:
            formats.write_atomically(self.path, json_text(data))
        else:
            show(json_text(data, ascii_only=_encoding() != "utf-8"))

    def _write(self, document: Document) -> None:
        if self.path:
            formats.save(document, self.path, self.format)
        elif self.format == "text":
            show(text.render(document, _terminal()))
        else:
            show(formats.render(document, self.format).encode("utf-8", "replace"))


def _data(result: Result | Sequence[Result]) -> Any:
    return result.to_dict() if isinstance(result, Result) else [each.to_dict() for each in result]


def _encoding() -> str:
    return codecs.lookup(sys.stdout.encoding or "utf-8").name


def _terminal() -> text.Terminal:
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    columns = shutil.get_terminal_size((text.Terminal.width, 0)).columns
    return text.Terminal(min(columns, WIDEST), colour, _encoding())


def _refuse_to_overwrite_input(path: Path, arguments: Iterable[Any]) -> None:
    for argument in arguments:
        for given in argument if isinstance(argument, tuple) else (argument,):
            if isinstance(given, str | Path) and os.path.isfile(given) and path.samefile(given):  # noqa: PTH113
                raise UsageError(f"-o would overwrite the input file {given}")


def output_options(command: Command) -> Command:
    """Add --to, -o and --json, which reach the command as one `output` argument."""

    @click.option(
        "--to", type=click.Choice(list(formats.RENDERERS)), help="The output format.  [default: text]"
    )
    @click.option(
        "-o",
        "--output",
        "output_path",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write to this file, in the format that its extension names.",
    )
    @click.option("--json", "output_json", is_flag=True, help="Print the result as JSON.")
    @functools.wraps(command)
    def wrapper(to: str | None, output_path: Path | None, output_json: bool, **arguments: Any) -> Any:
        if output_json and to:
            raise click.UsageError("give --json or --to, not both")
        if output_path and output_path.exists():
            given = dict(click.get_current_context().params, output_path=None)
            _refuse_to_overwrite_input(output_path, given.values())
        chosen = "json" if output_json else to or (formats.format_of(output_path) if output_path else "text")
        return command(output=Output(chosen, output_path), **arguments)

    return wrapper


def context_options(command: Command) -> Command:
    """Add --with and --with-file, which reach the command as one `context` argument."""

    @click.option(
        "--with",
        "with_lines",
        multiple=True,
        metavar="LINE",
        help='A context line, such as "assume no intercept". Repeatable.',
    )
    @click.option(
        "--with-file",
        "with_files",
        multiple=True,
        type=EXISTING_FILE,
        help="A file of context lines.",
    )
    @functools.wraps(command)
    def wrapper(with_lines: tuple[str, ...], with_files: tuple[Path, ...], **arguments: Any) -> Any:
        from_files = [line for path in with_files for line in _context_lines(path)]
        return command(context=(*from_files, *with_lines), **arguments)

    return wrapper


def _context_lines(path: Path) -> list[str]:
    lines = [line.strip() for line in decode(read_bytes(path)).splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


catalogue_option = click.option(
    "--catalogue",
    "catalogues",
    multiple=True,
    type=EXISTING_FILE,
    help="A file of your own results. Repeatable.",
)

detail_option = click.option(
    "--detail",
    type=click.Choice(["brief", "full"]),
    default="brief",
    show_default=True,
    help="Cite earlier results, or prove them first.",
)

seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="Changes the random draws."
)


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items. Once that has taken a while, show a bar on standard error, if it is a terminal."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    remaining = iter(items)
    start = time.monotonic()
    for done, item in enumerate(remaining, start=1):
        yield item
        if time.monotonic() - start > PATIENCE and sys.stderr.isatty():
            yield from _with_bar(remaining, label, done, total)


def _with_bar(items: Iterator[T], label: str, done: int, total: int | None) -> Iterator[T]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(label), total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
