"""An author's own formulas, cut into rows and cells, with what is at fault picked out."""

import re
from collections.abc import Container, Iterator
from itertools import groupby, pairwise

from derive.notation.candidates import SIZED_BRACKET
from olsproof.document.model import Quoted, Run
from verify.documents.brackets import HIDDEN, top_level
from verify.documents.excerpt import Excerpt
from verify.documents.pieces import COMPUTED, RELATION, SOFT_GAP, commands

LONGEST_UNBROKEN = 60  # characters of TeX
FROM_CODE = "⟨computed⟩"

_ARRANGING = r"(?:align(?:ed)?(?:at)?|split|gather(?:ed)?|eqnarray|equation|multlined?|flalign)\*?"
_COLUMNS = r"(?:\[[tbc]\])?(?:\{[\dlcr|@ ]*\})?"
_WRAPPED = re.compile(
    rf"\s*\\begin\{{(?:{_ARRANGING}|array)\}}{_COLUMNS}(?P<rows>.*)\\end\{{[^{{}}]*\}}[\s.,]*", re.S
)
_ONE_ENVIRONMENT = re.compile(rf"\s*\\{HIDDEN}+\}}[\s.,]*")
_ROW_END = re.compile(r"\\\\")
_TAB = re.compile(r"(?<!\\)&")
_BREAK = re.compile(rf"{RELATION.pattern}|(?<![_^])[-+]|{commands('q?quad')}")
_NESTING = re.compile(rf"(?P<open>\{{|{commands('left begin')})|(?P<close>\}}|{commands('right end')})|\\.")
_WORDS = re.compile(
    r"\\(?:text(?:rm|normal|it|bf)?|mbox|emph|(?:short)?intertext)\s*\{((?:[^{}$]|\$[^$]*\$)*)\}"
)
_RESPELLED = {  # for the converter
    re.escape(COMPUTED): rf"\\text{{{FROM_CODE}}}",
    rf"\\begin\{{{_ARRANGING}\}}{_COLUMNS}": r"\\begin{array}{rl}",
    rf"\\end\{{{_ARRANGING}\}}": r"\\end{array}",
    r"\{[dr]cases\}": "{cases}",
    commands("bm pmb"): r"\\boldsymbol",
    commands("mathbbm mathds"): r"\\mathbb",
    commands("sfrac nicefrac"): r"\\frac",
    r"\\arg(?![A-Za-z])": r"\\operatorname{arg}",
    commands("coloneqq?"): ":=",
    r"\\operatorname\*": r"\\operatorname",
    r"\\ (?=\s*$)|\\$": "",
}


def rows_of(display: Excerpt) -> list[list[Excerpt]]:
    """Cut a display into rows, and each row in two where it is aligned."""
    for _ in range(3):  # as in equation, split, aligned
        wrapped = _WRAPPED.fullmatch(display.text)
        if wrapped and _ONE_ENVIRONMENT.fullmatch(top_level(display.text, tex_only=True)):
            display = display.group(wrapped, "rows")
    rows = display.split(_ROW_END, top_level(display.text, tex_only=True))
    return [_cells(row) for row in rows if row.text.strip("& \n\t")]


def _cells(row: Excerpt) -> list[Excerpt]:
    tabs = [found.start() for found in _TAB.finditer(top_level(row.text, tex_only=True))]
    text = list(row.text)
    for number, tab in enumerate(tabs):
        is_column = number and text[tab - 1] == " " and tabs[number - 1] == tab - 1
        text[tab] = SOFT_GAP if is_column else " "
    row = Excerpt("".join(text), row.offsets)
    return [row[: tabs[0]], row[tabs[0] :]] if tabs and _is_whole(row.text[: tabs[0]]) else [row]


def quoted(formula: Excerpt, faults: Container[int]) -> Quoted:
    """`faults` holds the offsets of what is to be underlined."""
    formula = formula.strip()
    if not _is_whole(formula.text):
        return as_typed(formula, faults)
    terms = (_respelled(_underlined(term, faults)) for term in _terms(formula))
    # An empty group before a sign gives it the spacing that it has after a term.
    spaced = tuple("{}" + term if _BREAK.match(term) or not term else term for term in terms)
    return Quoted(spaced, as_typed(formula, faults).typed)


def as_typed(formula: Excerpt, faults: Container[int]) -> Quoted:
    pairs = zip(formula.text, formula.offsets, strict=True)
    runs = (
        Run("".join(character for character, _ in run).replace(COMPUTED, FROM_CODE), "fault" * is_fault)
        for is_fault, run in groupby(pairs, lambda pair: pair[1] in faults)
    )
    return Quoted((), tuple(runs))


def _terms(formula: Excerpt) -> Iterator[Excerpt]:
    outline = top_level(formula.text) if len(formula) > LONGEST_UNBROKEN else ""
    cuts, depth, done = [0], 0, 0
    for found in _BREAK.finditer(outline):
        depth += sum(_steps(formula.text[done : found.start()]))
        done = found.start()
        if depth == 0 and done - cuts[-1] > 8:
            cuts.append(done)
    return (formula[start:stop] for start, stop in pairwise([*cuts, len(formula)]))


def _steps(text: str) -> Iterator[int]:
    return (bool(found["open"]) - bool(found["close"]) for found in _NESTING.finditer(text))


def _is_whole(text: str) -> bool:
    """Whether it closes all that it opens, and nothing else."""
    depth = 0
    for step in _steps(text):
        if (depth := depth + step) < 0:
            return False
    return depth == 0


def _underlined(term: Excerpt, faults: Container[int]) -> str:
    """Colour the fault, or the least around it that TeX can take as a group."""
    text = term.text
    inside = [at for at, offset in enumerate(term.offsets) if offset in faults and not text[at].isspace()]
    if not inside:
        return text
    start, stop = inside[0], inside[-1] + 1
    if sizer := SIZED_BRACKET.search(text, 0, start):
        start = sizer.start()
    closed = stop + len(text[stop:]) - len(text[stop:].lstrip("}"))
    stop = next((end for end in range(stop, closed + 1) if _is_whole(text[start:end])), stop)
    fault = text[start:stop]
    if not _is_whole(fault) or fault[0] in "^_'" or re.search(r"&|\\\\", top_level(fault, tex_only=True)):
        start, stop = 0, len(text)
    return rf"{text[:start]}{{\color{{red}} {text[start:stop]}}}{text[stop:]}"


def _respelled(latex: str) -> str:
    latex = _WORDS.sub(_words, " ".join(latex.replace(SOFT_GAP, r" \quad ").split()))
    for pattern, new in _RESPELLED.items():
        latex = re.sub(pattern, new, latex)
    return latex


def _words(found: re.Match[str]) -> str:
    """Take the mathematics out of a run of words."""
    parts = enumerate(found[1].split("$"))
    return "{" + "".join(part if at % 2 else rf"\text{{{part}}}" for at, part in parts if part) + "}"
