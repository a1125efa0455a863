"""Run the lectures and write each as one offline HTML file."""

import argparse
import ast
import io
import re
from contextlib import redirect_stdout
from dataclasses import replace
from html import escape
from pathlib import Path
from typing import Any

import jupytext
import pandas as pd
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from numeric.plots.canvas import Picture
from olsproof.document import html
from olsproof.document.mathml import mathml
from olsproof.document.model import Block, Figure, Heading, Table, Verbatim
from olsproof.result import Result

HERE = Path(__file__).parent
LECTURES = sorted(HERE.glob("[0-9]*.md"))


def run(source: str, names: dict[str, Any], where: str) -> tuple[Block, ...]:
    """Run a cell as Jupyter does, and return what it prints followed by its last value."""
    body = ast.parse(source, where)
    last = body.body[-1] if isinstance(body.body[-1], ast.Expr) else None
    if last:
        body.body.pop()
    with redirect_stdout(io.StringIO()) as printed:
        exec(compile(body, where, "exec"), names)
        value = eval(compile(ast.Expression(last.value), where, "eval"), names) if last else None
    return (Verbatim(printed.getvalue()), *shown(value)) if printed.getvalue() else shown(value)


def shown(value: Any) -> tuple[Block, ...]:
    match value:
        case None:
            return ()
        case Result():
            blocks = value.document().titled
            return tuple(replace(b, level=b.level + 2) if isinstance(b, Heading) else b for b in blocks)
        case Picture():
            return (Figure(value.png, value.caption),)
        case pd.DataFrame():
            header = ("", *map(str, value.columns))
            return (Table(header, tuple(tuple(map(_cell, row)) for row in value.itertuples())),)
    return (Verbatim(repr(value)),)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if pd.isna(value) else f"{value:.6g}"
    return str(value)


def prose(source: str) -> str:
    """Render Markdown with its mathematics, and point links between lectures at the built pages."""
    reader = MarkdownIt().enable("table")
    reader.use(dollarmath_plugin, renderer=lambda latex, options: mathml(latex, options["display_mode"]))
    linked = re.sub(r"\]\((\d[\w-]*)\.md\)", r"](\1.html)", source)
    return str(reader.render(linked)).replace('class="math block"', 'class="display"')


def page(path: Path, names: dict[str, Any]) -> str:
    """Run a lecture, leaving its variables in `names`."""
    parts = []
    cells = jupytext.read(path).cells
    for number, cell in enumerate(cells, start=1):
        if cell.cell_type == "markdown":
            parts.append(prose(cell.source))
            continue
        parts.append(f"<pre>{escape(cell.source)}</pre>")
        if blocks := run(cell.source, names, f"{path.name}, cell {number}"):
            parts.append(f'<div class="output">{html.fragment(blocks)}</div>')
    return html.page(cells[0].source.splitlines()[0].lstrip("# "), "\n".join(parts))


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    contents = prose((HERE / "README.md").read_text(encoding="utf-8"))
    (folder / "index.html").write_text(html.page("Linear regression", contents), encoding="utf-8")
    for path in LECTURES:
        target = folder / f"{path.stem}.html"
        target.write_text(page(path, {}), encoding="utf-8")
        print(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HERE.parent / "build" / "lectures")
    main(parser.parse_args().folder)
