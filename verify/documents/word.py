"""Word and OpenDocument files, from pandoc's syntax tree.

Pandoc's Markdown would not do: its escapes read as TeX, so that E[y] would open a display. The tree is
written out here with no escapes, a paragraph to a line and a blank line after each.
"""

import io
import json
import re
import shutil
import subprocess
import zipfile
import zlib
from collections.abc import Iterator
from itertools import count, groupby
from typing import Any
from xml.etree import ElementTree

from verify.documents.brackets import groups, top_level
from verify.documents.excerpt import UnreadableFile
from verify.documents.pieces import RELATION

Node = dict[str, Any]
Run = tuple[str, str]  # "_" for a subscript, "^" for a superscript or "" for neither, and the text

OLDEST_PANDOC = (2, 15)  # the first with --sandbox
PANDOC_SECONDS = 30
LARGEST_PART = 100_000_000  # bytes of XML

# What was typed as a character must not become markup that hides its neighbours.
_LITERAL = str.maketrans({"$": r"\$", "`": "ˋ"})
_HIDING = re.compile(r"(?<=~)(?=~)|(?<=<)(?=[!/a-z])")
_EQUATION_PICTURES = (".wmf", ".emf")  # all that pandoc keeps of MathType and the old Equation Editor
_TEX_SPELLINGS = (
    (re.compile(r"\\lbrack(?![A-Za-z])"), "["),
    (re.compile(r"\\rbrack(?![A-Za-z])"), "]"),
    (re.compile(r"\\#.*?(?=\\\\|\\end\{|\Z)", re.DOTALL), " "),  # Word's equation number, a = b #(1)
    (re.compile(r"(?<!\\)\\&"), "&"),  # Word's point of alignment
)
_BRACED_ROWS = re.compile(r"(?:\{\x01*\}){2,}")  # the lines of a display that were parted by Shift+Enter
_UNSEEN = ("}del", "}moveFrom", "}Fallback")  # a fallback repeats the choice before it
_JOINS_NEXT_CELL = re.compile(rf"(?:{RELATION.pattern}|:)(?:\$\$|\\\))?$")
_JOINS_LAST_CELL = re.compile(rf"(?:\$\$|\\\()?\s*(?:{RELATION.pattern})")


def word_text(data: bytes, suffix: str) -> str:
    """Return the file's text, with its equations as TeX between dollars."""
    writer = _Writer()
    try:
        tree = json.loads(_syntax_tree(data, suffix))
        paragraphs = list(writer.blocks(tree["blocks"]))
        for note in writer.notes:
            paragraphs += writer.blocks(note)
        if suffix == ".docx" and _signs_in_tree(tree) < _signs_in_file(data):
            paragraphs.append(_omitted("an equation that pandoc left out, as it does those in text boxes"))
    except RecursionError as error:
        raise UnreadableFile("its lists or tables are nested too deeply") from error
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _omitted(what: str) -> str:
    """Stand for a part that could not be read, so that the file is put before a person."""
    return rf" \input{{{what}}} "


def _signs_in_tree(node: Any) -> int:
    match node:
        case {"t": "Str", "c": str(text)} | {"t": "Math" | "Code" | "CodeBlock", "c": [_, str(text)]}:
            return text.count("=")
        case dict():
            return sum(map(_signs_in_tree, node.values()))
        case list():
            return sum(map(_signs_in_tree, node))
    return 0


def _signs_in_file(data: bytes) -> int:
    """Count the equals signs that Word shows in the body and the notes."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = filter(
                re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml").fullmatch, archive.namelist()
            )
            return sum(
                _signs_in(ElementTree.fromstring(archive.open(name).read(LARGEST_PART))) for name in names
            )
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError) as error:
        raise UnreadableFile("the Word file is damaged, or too large") from error


def _signs_in(element: ElementTree.Element) -> int:
    if element.tag.endswith("}t"):
        return (element.text or "").count("=")
    return 0 if element.tag.endswith(_UNSEEN) else sum(map(_signs_in, element))


def _syntax_tree(data: bytes, suffix: str) -> bytes:
    if shutil.which("pandoc") is None:
        raise UnreadableFile("a Word file is read through pandoc, which is not installed")
    try:
        return _pandoc("--sandbox", "--from", suffix[1:], "--to", "json", "+RTS", "-M1g", "-RTS", data=data)
    except subprocess.TimeoutExpired as error:
        raise UnreadableFile(f"pandoc did not finish reading it in {PANDOC_SECONDS} seconds") from error
    except subprocess.CalledProcessError as error:
        raise UnreadableFile(_fault_of_pandoc() or "pandoc could not read this as a Word file") from error


def _pandoc(*arguments: str, data: bytes = b"") -> bytes:
    command = ["pandoc", *arguments]
    return subprocess.run(command, input=data, capture_output=True, timeout=PANDOC_SECONDS, check=True).stdout


def _fault_of_pandoc() -> str | None:
    try:
        found = re.search(r"(\d+)\.(\d+)[.\d]*", _pandoc("--version").decode(errors="replace"))
    except subprocess.SubprocessError:
        return "a Word file is read through pandoc, which is installed but does not run"
    if found is None or (int(found[1]), int(found[2])) >= OLDEST_PANDOC:
        return None
    oldest = ".".join(map(str, OLDEST_PANDOC))
    return f"a Word file needs pandoc {oldest} or later, and the one installed is {found[0]}"


class _Writer:
    def __init__(self) -> None:
        self.notes: list[list[Node]] = []  # footnotes, which go at the end

    def blocks(self, nodes: list[Node]) -> Iterator[str]:
        for node in nodes:
            yield from self._block(node["t"], node.get("c"))

    def _block(self, kind: str, content: Any) -> Iterator[str]:
        match kind:
            case "Para" | "Plain":
                yield self._line(content)
            case "Header":
                yield f"{'#' * content[0]} {self._line(content[2])}"
            case "LineBlock":
                yield "\n".join(map(self._line, content))
            case "CodeBlock":
                yield f"```\n{content[1]}\n```"
            case "BlockQuote":
                yield from self.blocks(content)
            case "Div":
                yield from self.blocks(content[1])
            case "Figure":
                yield from self.blocks(content[2] + content[1][1])
            case "BulletList":
                yield from (self._item("*", item) for item in content)
            case "OrderedList":
                (start, style, _), items = content
                yield from map(self._item, (_label(number, style["t"]) for number in count(start)), items)
            case "DefinitionList":
                for term, meanings in content:
                    yield self._line(term)
                    yield from self.blocks([block for meaning in meanings for block in meaning])
            case "Table":
                yield from self._table(*content[1:])
            case "HorizontalRule" | "Null" | "RawBlock":
                pass
            case _:
                raise UnreadableFile(f"pandoc found a kind of block that is not known here, {kind}")

    def _item(self, label: str, blocks: list[Node]) -> str:
        return f"{label} " + "\n\n".join(self.blocks(blocks))

    def _table(self, caption: Any, _columns: Any, head: Any, bodies: Any, foot: Any) -> Iterator[str]:
        yield from self.blocks(caption[1])
        rows = [*head[1], *(row for body in bodies for row in body[2] + body[3]), *foot[1]]
        yield "\n".join(_row(["\n".join(self.blocks(cell[4])) for cell in cells]) for _, cells in rows)

    def _line(self, nodes: list[Node]) -> str:
        """Word cuts a subscript into runs wherever its font changes, so neighbours are joined first."""
        levels = groupby(self._runs(nodes, ""), key=lambda run: run[0])
        return "".join(_script(level, "".join(text for _, text in runs)) for level, runs in levels).strip()

    def _runs(self, nodes: list[Node], level: str) -> Iterator[Run]:
        for node in nodes:
            content = node.get("c", [])
            match node["t"]:
                case "Subscript" | "Superscript":
                    yield from self._runs(content, "_" if node["t"] == "Subscript" else "^")
                case "Emph" | "Strong" | "Underline" | "SmallCaps":
                    yield from self._runs(content, level)
                case "Span" | "Link" | "Cite":
                    yield from self._runs(content[1], level)
                case "Quoted":
                    yield from [(level, "“"), *self._runs(content[1], level), (level, "”")]
                case "Note":
                    self.notes.append(content)
                case kind:
                    yield level, _leaf(kind, content)


def _leaf(kind: str, content: Any) -> str:
    match kind:
        case "Str":
            return _HIDING.sub(" ", content.translate(_LITERAL))
        case "Space" | "SoftBreak" | "Strikeout" | "RawInline":
            return " "
        case "LineBreak":
            return "\n"
        case "Code":
            return f"`{content[1]}`"
        case "Math":
            return _equation(content[1], shown=content[0]["t"] == "DisplayMath")
        case "Image":
            is_equation = content[2][0].lower().endswith(_EQUATION_PICTURES)
            return _omitted("an equation that is stored as a picture") if is_equation else "![picture]"
    raise UnreadableFile(f"pandoc found a kind of text that is not known here, {kind}")


def _script(level: str, text: str) -> str:
    core = text.strip()
    if not level or not core.strip("'′’"):  # a prime is raised already
        return text
    return f"{level}{{{core}}}{text[len(text.rstrip()) :]}"


def _equation(tex: str, shown: bool) -> str:
    tex = "\\\\\n".join(_lines_of(tex))
    for pattern, spelling in _TEX_SPELLINGS:
        tex = pattern.sub(spelling, tex)
    if not tex.strip():
        return " "
    return f"$${tex}$$" if shown else rf"\({tex}\)"  # a dollar before a number would pass for a price


def _lines_of(tex: str) -> list[str]:
    """Find the line breaks that were typed in an equation. Pandoc's TeX does not show them as rows."""
    outline = top_level(tex)
    if _BRACED_ROWS.fullmatch(outline) and RELATION.search(tex):
        return [tex[start + 1 : stop - 1].strip("\n") for start, stop in groups(tex)]
    return [tex[slice(*line.span())] for line in re.finditer(".+", outline)]


def _label(number: int, style: str) -> str:
    return f"({chr(ord('a') + (number - 1) % 26)})" if style.endswith("Alpha") else f"{number}."


def _row(cells: list[str]) -> str:
    """Keep cells apart, unless the table only lines up the parts of an equation, or a label and its entry."""
    row = ""
    for cell in filter(None, cells):
        joins = not row or _JOINS_NEXT_CELL.search(row[-30:]) or _JOINS_LAST_CELL.match(cell)
        row += f" {cell}" if joins else f" ; {cell}"
    return row.strip()
