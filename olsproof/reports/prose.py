"""The words of a LaTeX or Markdown document, without their markup.

Both are first brought to one form: plain text, in which a few private characters carry the structure.
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from olsproof.document.model import Run
from verify.documents.excerpt import Excerpt, Source, UnreadableFile, inserted
from verify.documents.markup import Kind
from verify.documents.tex import Action, Call, Macro, rewritten

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PRIVATE = re.compile("[\ue000-\ue006\U000f0000-\U0010ffff]")
STRONG, EMPHASIS, PLAIN, CELL, PARAGRAPH, HEADING, ITEM = map(chr, range(0xE000, 0xE007))
FIRST_SLOT = 0xF0000  # a slot is one character, so that no markup can split it

_STYLES = {PARAGRAPH: "paragraph", HEADING: "heading", ITEM: "item"}
_FONTS = {STRONG: "strong", EMPHASIS: "emphasis"}
_OPENING = re.compile(f"([{PARAGRAPH}{HEADING}{ITEM}])")
_INSIDE = re.compile(f"({PRIVATE.pattern})")
_TEX_SIGNS = {
    r"\n[ \t]*\n": PARAGRAPH,
    r"(?<!\\)&": CELL,
    r"(?<!\\)~": " ",
    "``|''": '"',
    "---": "—",
    "--": "–",
}
_TEX_LEFTOVER = re.compile(r"\\([^A-Za-z])|[{}]")
_ACCENTS = dict(
    zip("`'^~\"=.cvuH", "\u0300\u0301\u0302\u0303\u0308\u0304\u0307\u0327\u030c\u0306\u030b", strict=True)
)
_SYMBOLS = {
    "ss": "ß",
    "o": "ø",
    "l": "ł",
    "i": "i",
    "ae": "æ",
    "aa": "å",
    "S": "§",
    "dots": "…",
    "ldots": "…",
}
_SETTINGS = re.compile(r"(?:\[[^\]\n]*\]|\{(?:[^{}]|\{[^{}]*\})*\})*")
_STATEMENTS = (
    "theorem lemma corollary proposition definition example exercise problem question solution proof remark"
)


class Passage(NamedTuple):
    style: str
    cells: list[list[Run | int]]  # a number stands for what was put in that slot


def slot(number: int) -> str:
    return chr(FIRST_SLOT + number)


def passages(text: str, kind: Kind) -> Iterator[Passage]:
    if kind == "text":
        return (Passage("typed", _cells(line)) for line in text.split("\n"))
    if kind == "tex":
        for pattern, new in _TEX_SIGNS.items():
            text = re.sub(pattern, new, text)
    with suppress(UnreadableFile):  # nested too deeply, so the commands stay
        text = rewritten(Source(text).whole(), _in_tex if kind == "tex" else _in_markdown).text
    if kind == "tex":
        text = _TEX_LEFTOVER.sub(lambda found: found[1] or "", text)
    else:
        text = "".join(_from_markdown(_markdown().parse(text)))
    return _split(text)


def _split(text: str) -> Iterator[Passage]:
    parts = _OPENING.split(PARAGRAPH + text)[1:]
    for opening, words in zip(parts[::2], parts[1::2], strict=True):
        style = "table" if CELL in words else _STYLES[opening]
        yield Passage(style, _cells(" ".join(words.split())))


def _cells(text: str) -> list[list[Run | int]]:
    cells: list[list[Run | int]] = [[]]
    fonts: list[str] = []
    for part in filter(None, _INSIDE.split(text)):
        if part == CELL:
            cells.append([])
        elif part in _FONTS:
            fonts.append(_FONTS[part])
        elif part == PLAIN:
            del fonts[-1:]
        elif PRIVATE.match(part):
            cells[-1].append(ord(part) - FIRST_SLOT)
        else:
            cells[-1].append(Run(part, " ".join(sorted(set(fonts)))))
    return cells


@cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable("table").disable(["code", "reference"])


_TOKENS = {
    "heading_open": HEADING,
    "paragraph_close": PARAGRAPH,
    "heading_close": PARAGRAPH,
    "tr_close": PARAGRAPH,
    "strong_open": STRONG,
    "em_open": EMPHASIS,
    "strong_close": PLAIN,
    "em_close": PLAIN,
    "softbreak": " ",
    "hardbreak": PARAGRAPH,
}


def _from_markdown(tokens: "list[Token]") -> Iterator[str]:
    for at, token in enumerate(tokens):
        if token.children:
            yield from _from_markdown(token.children)
        elif token.type == "list_item_open":
            yield f"{ITEM}{token.info + token.markup if token.info else '•'} "
        elif token.type in ("td_open", "th_open"):
            yield CELL * (tokens[at - 1].type != "tr_open")
        else:
            yield _TOKENS.get(token.type, token.content)


def _environment(call: Call) -> Excerpt:
    edge, name = call.name[1:].rstrip("*}").split("{")
    if edge == "end":
        return inserted(PARAGRAPH, call.offset)
    settings = call.rest.take(_SETTINGS)
    given = settings[0] if settings else ""
    if name == "frame" and given.endswith("}"):
        return inserted(f"{HEADING}{given[given.index('{') :]}{PARAGRAPH}", call.offset)
    if name.lower() in _STATEMENTS.split():
        title = re.sub(r"[][{}]+", " ", given).strip()
        return inserted(f"{PARAGRAPH}{STRONG}{f'{name.capitalize()} {title}'.strip()}.{PLAIN} ", call.offset)
    is_layout = re.search("tab|figure|minipage|enumerate|itemize|col|list|document", name)
    return inserted(PARAGRAPH + ("" if is_layout else re.sub(r"^\[.*?\]", "", given) + " "), call.offset)


def _accented(call: Call) -> Excerpt | None:
    letter = call.rest.argument()
    if not letter:
        return None
    accented = letter.text.lstrip("\\") + _ACCENTS[call.name[1:]]
    return inserted(unicodedata.normalize("NFC", accented), call.offset)


def _other(call: Call) -> Excerpt:
    """Drop a command and its options, and leave its arguments as words. A symbol's name gives the symbol."""
    from latex2mathml.symbols_parser import convert_symbol

    code = convert_symbol(call.name)
    Macro("", "*<d" if code else "*<[d")(call)
    return inserted(_SYMBOLS.get(call.name[1:], chr(int(code, 16)) if code else ""), call.offset)


_COMMANDS: dict[str, Action] = {
    r"(?:begin|end)\{.*": _environment,
    "(?:sub)*section chapter paragraph (?:frame)?title": Macro(f"{HEADING}#1{PARAGRAPH}", "*[m"),
    "item question part subpart": Macro(f"{ITEM}#1 ", "<o", "•"),
    "textbf": Macro(f"{STRONG}#1{PLAIN}", "m"),
    "emph textit textsl underline": Macro(f"{EMPHASIS}#1{PLAIN}", "m"),
    "texttt textrm textsf textsc": Macro("#1", "m"),
    "par newline linebreak (?:v|small|med|big)skip": Macro(PARAGRAPH, "d"),
    "author date caption": Macro(f"{PARAGRAPH}#1{PARAGRAPH}", "[m"),
    "footnote": Macro(" (#1)", "[m"),
    "(?:eq|auto|page|[cC])?ref cite[a-z]*": Macro("[#1]", "*[m"),
    "includegraphics": Macro("[figure]", "*[m"),
    "begin end label [hv]space [hv]?phantom index color [a-z]*pagestyle pagenumbering documentclass "
    "usepackage bibliography[a-z]* [lcr](?:head|foot) [a-z]+set(?:up)? geometry cline "
    "linespread": Macro(" ", "*[m"),
    "(?:set|addto)(?:length|counter) rule fontsize newtheorem": Macro(" ", "*[mm["),
    "textcolor colorbox href parbox (?:scale|raise)box hyper(?:target|link) texorpdfstring": Macro(
        "#2", "[mm"
    ),
    "multicolumn multirow resizebox fcolorbox definecolor addcontentsline": Macro("#3", "mmm"),
    "(?:La)?TeX": lambda call: inserted(call.name[1:], call.offset),
    "q?quad hfill": Macro(" "),
}
_ACTIONS = list(_COMMANDS.values())
_NAMES = re.compile("|".join(rf"(\\(?:{'|'.join(names.split())}))" for names in _COMMANDS))
_ONLY_LAYOUT = re.compile(r"\\(?:[a-z]+(?:page|break|skip|size|indent)|centering|hline|small|tiny|[Ll]arge)")


def _in_markdown(name: str) -> Action | None:
    """Pandoc lets TeX stand in Markdown. Any other backslash is Markdown's own."""
    found = _NAMES.fullmatch(name)
    if found and found.lastindex:
        return _ACTIONS[found.lastindex - 1]
    return Macro("", "d") if _ONLY_LAYOUT.fullmatch(name) else None


def _in_tex(name: str) -> Action | None:
    if name == "\\\\":
        return Macro(PARAGRAPH, "*[")
    if name[1:] in _ACCENTS:
        return _accented
    if name[1] in ",;:!/-@":
        return Macro(" " * (name[1] in ",;:"))
    return _in_markdown(name) or (_other if name[1].isalpha() else None)
