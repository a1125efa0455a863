"""The formats of a document, and saving one. Each renderer is imported when it is first used."""

import os
from importlib import import_module
from pathlib import Path

from olsproof.document.model import Document, Figure
from olsproof.errors import UsageError, require_choice

RENDERERS = {"text": "text", "md": "markdown", "tex": "latex", "html": "html", "ipynb": "notebook"}
EXTENSIONS = {
    ".txt": "text",
    ".md": "md",
    ".markdown": "md",
    ".tex": "tex",
    ".html": "html",
    ".htm": "html",
    ".ipynb": "ipynb",
    ".json": "json",
}


def render(document: Document, to: str) -> str:
    require_choice("format", to, RENDERERS)
    rendered: str = import_module(f"olsproof.document.{RENDERERS[to]}").render(document)
    return rendered


def format_of(path: Path) -> str:
    """Return the format that a file's extension names."""
    if path.suffix.lower() not in EXTENSIONS:
        hint = "write a .tex file and run pdflatex on it" if path.suffix.lower() == ".pdf" else ""
        raise UsageError(f"cannot tell the format of {path}; {hint or 'end it in ' + ', '.join(EXTENSIONS)}")
    return EXTENSIONS[path.suffix.lower()]


def suffix_of(to: str) -> str:
    """Return the usual extension of a format, which is the first listed."""
    require_choice("format", to, RENDERERS)
    return next(suffix for suffix, named in EXTENSIONS.items() if named == to)


def save(document: Document, path: Path, to: str | None = None) -> None:
    """Write a document. Markdown and LaTeX cannot hold pictures, so theirs go in a folder beside it."""
    to = to or format_of(path)
    if to == "md":
        from olsproof.document import markdown

        write_atomically(path, markdown.render(document, embed=False))
    else:
        write_atomically(path, render(document, to))
    for block in document.blocks:
        if isinstance(block, Figure) and to in ("md", "tex"):
            picture = path.parent / block.file
            picture.parent.mkdir(exist_ok=True)
            write_atomically(picture, block.data)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace a file in one step, so that a failure leaves the old one as it was."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a device or a pipe cannot be replaced
        path.write_bytes(data)
        return
    if not path.parent.is_dir():
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    path = path.resolve()
    draft = path.with_name(f".olsproof-{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
