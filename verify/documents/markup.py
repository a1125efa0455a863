"""Walking through LaTeX, Markdown or plain text: dropping comments and code, and finding delimiters."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from verify.documents.brackets import groups, top_level
from verify.documents.excerpt import Excerpt, inserted, joined
from verify.documents.macros import Macros
from verify.documents.pieces import RELATION, Break, Directive, Formula, Omission, Piece, Words
from verify.documents.plain import LIST_MARK, code_lines, line_pieces, reason_column, wrapped_reason
from verify.documents.rows import formula_pieces

Kind = Literal["tex", "markdown", "text"]

_NEWLINE = re.compile("\n")
_LONG_GAP = re.compile(r"[ \t]{81,}")
_TEX_COMMENT = re.compile(r"(?<!\\)(?P<kept>(?:\\\\)*)%.*")
_COMMENT_TRACE = re.compile(r"(?m)^[ \t]*\r\n|\r")  # a line that was all comment ends no paragraph
_TEX_CODE = re.compile(
    r"""
      \\begin\{([Vv]erbatim|lstlisting|minted|comment|tikzpicture|Schunk|knitrout)\*?\}
      .*? (?:\\end\{\1\*?\}|\Z)
    | ^<<[^\n]*>>= .*? (?:^@|\Z)                    # a Sweave chunk
    | \\(?:verb\*?|lstinline) ([^\w\s{]) [^\n]*? \2
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_TEX_UNSAID = re.compile(
    r"\\iffalse\b.*?(?:\\fi\b|\Z)|\\end\{document\}.*|\\(?:url|texttt|sout)\{[^{}]*\}", re.DOTALL
)
_COMPUTED = re.compile(r"`(?:r|\{r\}|\{python\}) [^`\n]+`|\\Sexpr\{[^{}]*\}")  # filled in when it is knitted
_HEADER = re.compile(r"\A\s*---[ \t]*\n(?=[\w-]+:).*?\n(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(
    r"""
    ^[ \t>]* (?P<fence>`{3,}|~{3,}) (?P<language>[^`\n]*) \n
    (?P<body>.*?)
    (?: ^[ \t>]* (?P=fence) [`~]* [ \t]*$ | \Z )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MATH_LANGUAGES = ("math", "{math}", "{=latex}", "{=tex}")
_MARKDOWN_HIDDEN = re.compile(
    r"""
      (?s: <!-- .*? (?:-->|\Z) )
    | (?<!\$) `[^`\n]+` (?!\$)        # code in a sentence
    | (?<=\$)` | `(?=\$)              # but GitHub's $`...`$ is mathematics
    | ~~[^~\n]+~~                     # struck out
    | https?://\S+
    | </?(?:div|span|img|a|p|br|center|font|details|summary|table|tr|td|th)\b [^<>\n]* >
    | (?m: ^(?:[ ]*>(?!=))+ )         # the marks of a quotation
    """,
    re.VERBOSE,
)
_MATH_COMMENT = re.compile(r"(?<![\\*])%(?!\*%|o%).*")
_DELIMITED = re.compile(
    r"""
      \\begin\{ (?P<name> equation | (?:fl)?align | alignat | aligned | gather | multline | split
                        | (?:IEEE)?eqnarray | (?:display|d)?math ) \*?\}
        (?:\{[\drclRCL]+\})?
        (?P<environment> (?:(?!\\begin\{(?P=name)\*?\}).)*? )
      \\end\{(?P=name)\*?\}
    | \$\$ (?P<dollars> .+? ) \$\$
    | \\\[ (?P<square> (?:\\\\|(?!\\\[).)+? ) \\\]
    | \\\( (?P<round> (?:(?!\\\().)+? ) \\\)
    | \$ (?!\d[\d,.]*\s+[a-z]{2,}\s)                    # not a price
        (?P<dollar> (?: [^$\\\n{] | \\. | \n(?![ \t]*\n)  # within one paragraph
                      | \{(?:[^{}$]*\$[^{}$]*\$[^{}$]*\})?  # \text{...} may hold dollars of its own
                    )+? )
      \$
    | \\.                                               # an escaped character opens nothing
    """,
    re.DOTALL | re.VERBOSE,
)
_GROUPS = ("environment", "dollars", "square", "round", "dollar")
_HEADING = re.compile(
    r"""
    \s*(?: \#+\s | \\(?:(?:sub)*section|paragraph|question|part|item\[)
         | (?:\\\w+\{?|\*\*)*  # perhaps in bold
           (?: (?:Problem|Question|Exercise|Part|Task|Q) \s*\(? (?:\d|[a-h]\b) | \(?[a-h]\) ) )
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ITEM = re.compile(r"\s*(?:\\item\b|(?:\\\w+\{|\*\*)*\(?(?:\d+[a-h]?|[ivx]{1,4}|[a-h])[.)](?!\d))")
_TEX_PROSE = re.compile(  # markup among the words
    r"\\(?:begin|end|label|ref|eqref|cite|vspace|hspace)\*?\{[^{}]*\}"
    r"|\\item\[[^\]]*\]|\\[A-Za-z]+\*?|\\.|[{}~*]"
)
_INCLUSION = re.compile(
    r"\\(?:input|include|subfile|includepdf)\b(?:\[[^\]]*\])?\s*\{[^{}]*\}|\{\{< *include [^{}]*>\}\}"
)
_DIRECTIVE = re.compile(  # the context lines that are no equations; the others follow the document's rules
    r"\s*(?:notation (?:auto|p regressors|SSR residual|x_i row)"
    r"|assume (?:no intercept|simple regression|partitioned)|let [^\s:=]+\s*:(?!=)[^=]*)\s*$"
)
_TABLE_ROW = re.compile(r"\s*\| .* \|\s*$")
_BULLET = re.compile(r"\s*[-+]\s+")


def visible(excerpt: Excerpt, kind: Kind, macros: Macros) -> Excerpt:
    """Drop comments, headers and code, and expand the macros."""
    excerpt = excerpt.sub(_COMPUTED, "0.123")  # any number from the data
    if kind == "tex":
        shown = excerpt.sub(_TEX_CODE, " ")
        bare = shown.sub(_TEX_COMMENT, lambda found: shown.group(found, "kept") + "\r")
        excerpt = macros.expand(bare.sub(_COMMENT_TRACE, "").sub(_TEX_UNSAID, " "))
        return excerpt[max(0, excerpt.text.find(r"\begin{document}")) :]
    if header := _HEADER.match(excerpt.text):
        macros.expand(excerpt.group(header))  # header-includes may define some
        excerpt = excerpt[header.end() :]
    if kind == "markdown":
        excerpt = _without_chunks(excerpt).sub(_MARKDOWN_HIDDEN, " ")
    else:
        lines = excerpt.split(_NEWLINE)
        is_code = code_lines([line.text for line in lines])
        excerpt = joined(
            (Excerpt() if code else line) + "\n" for line, code in zip(lines, is_code, strict=True)
        )
    return macros.expand(excerpt)


def _without_chunks(excerpt: Excerpt) -> Excerpt:
    def kept(chunk: re.Match[str]) -> Excerpt:
        language, start = chunk["language"].strip(), excerpt.offsets[chunk.start()]
        if language not in _MATH_LANGUAGES:
            return inserted("\n", start)
        body = excerpt.group(chunk, "body")
        return body if language.startswith("{=") else inserted("$$", start) + body + "$$"

    return excerpt.sub(_FENCE, kept)


def pieces(excerpt: Excerpt, kind: Kind) -> Iterator[Piece]:
    """Cut visible text into words, formulas and breaks."""
    excerpt = excerpt.sub(_LONG_GAP, " " * 80)
    delimited = [found for found in _DELIMITED.finditer(excerpt.text) if found.lastgroup]
    prose = _Prose(kind, loose=bool(delimited) or kind == "tex")
    done = 0
    for found in delimited:
        yield from prose.pieces(excerpt[done : found.start()], opens_line=done == 0, ends_line=False)
        group = next(name for name in _GROUPS if found[name] is not None)
        line_start = excerpt.text.rfind("\n", max(0, found.start() - 30), found.start()) + 1
        before, after = (
            excerpt.text[max(line_start, found.start() - 30) : found.start()],
            excerpt.text[found.end() : found.end() + 30],
        )
        alone = not re.search(
            "[A-Za-z]{2}", _TEX_PROSE.sub("", before) + _TEX_PROSE.sub("", after.partition("\n")[0])
        )
        content = excerpt.group(found, group).sub(_MATH_COMMENT, "")
        for piece in formula_pieces(content, shown=alone or group not in ("round", "dollar")):
            yield replace(piece, delimited=True) if isinstance(piece, Formula) else piece
        done = found.end()
    yield from prose.pieces(excerpt[done:], opens_line=done == 0, ends_line=True)
    yield Break("paragraph")


def _break_before(line: str) -> Break:
    """A numbered item may be a new problem or the next step of a proof, so it ends less than a heading."""
    if _HEADING.match(line):
        return Break("section")
    return Break("item" if _ITEM.match(line) else "line")


def _has_typed_mathematics(line: str) -> bool:
    """Whether it has a sign or a shape outside brackets, or an equation in a remark, as in (since a = b)."""
    remarks = (line[start:stop] for start, stop in groups(line) if not line[start - 1 : start].strip())
    in_remark = any(remark[0] in "([" and "=" in remark for remark in remarks)
    return in_remark or bool(re.search(r"=|≠|[\d\w] [x×] \w", top_level(line)))


class _Prose:
    """Cuts up the text outside delimiters, where more mathematics may be typed."""

    def __init__(self, kind: Kind, loose: bool) -> None:
        self.kind, self.loose = kind, loose
        self.margin: int | None = None  # of the line above, if it was an equation and no list item
        self.reasons_at: int | None = None  # the column of the reason beside the last row

    def pieces(self, text: Excerpt, opens_line: bool, ends_line: bool) -> Iterator[Piece]:
        lines = text.split(_NEWLINE)
        for number, line in enumerate(lines):
            opens = opens_line or number > 0
            whole = opens and (ends_line or number < len(lines) - 1)
            if whole and not line.text.strip():
                self.margin = None
                yield Break("paragraph")
            elif opens:
                yield _break_before(line.text)
            yield from (Omission(line.group(found)) for found in _INCLUSION.finditer(line.text))
            if whole and self.kind == "text" and _DIRECTIVE.match(line.text):
                yield Directive(line.strip())
            elif self.loose and not _has_typed_mathematics(line.text):
                yield Words(_TEX_PROSE.sub(" ", line.text))
            elif line.text.strip():
                yield from self._typed(line, opens)

    def _typed(self, line: Excerpt, opens: bool) -> Iterator[Piece]:
        margin = len(line.text) - len(line.text.lstrip())
        if margin == self.reasons_at:
            yield from wrapped_reason(line)
            return
        self.reasons_at = reason_column(line.text)
        indented = self.margin is not None and margin > self.margin
        bullet = None if indented or not opens else _BULLET.match(line.text)
        if bullet and self.margin is not None and not RELATION.search(top_level(line.text)):
            bullet = None
        if mark := bullet or (opens and LIST_MARK.match(line.text)):
            line = line[mark.end() :]
        cells = line.split(re.compile(r"(?:^|\s)\|(?:\s|$)")) if _TABLE_ROW.match(line.text) else [line]
        found = [piece for cell in cells for piece in (*line_pieces(cell, opens, indented), Words(""))]
        if not RELATION.search(line.text) or bullet:
            self.margin = self.margin if indented else None
        elif not indented:
            self.margin = margin
        yield from (replace(p, loose=self.loose) if isinstance(p, Formula) else p for p in found)
