"""Cutting a display or an inline formula into rows, and a row into formulas and the words between them."""

import re
from collections.abc import Iterator
from dataclasses import replace

from verify.documents.brackets import argument, top_level, unclosed
from verify.documents.excerpt import Excerpt, inserted, joined
from verify.documents.pieces import (
    ARROW,
    IMPLICATION,
    OPERATOR,
    RELATION,
    Break,
    Formula,
    Piece,
    Words,
    commands,
    require_short,
)
from verify.documents.vocabulary import is_phrase

# Commands that only decorate: how many arguments each takes, and which one is the mathematics.
_DECORATIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(["label", "tag", "color", "hspace", "vspace", "phantom", "hphantom"], (1, None)),
    **dict.fromkeys(["vphantom", "ref", "eqref", "footnote", "cline", "require"], (1, None)),
    **dict.fromkeys(["boxed", "Aboxed", "fbox", "lefteqn", "ensuremath", "mathrel", "smash"], (1, 0)),
    **dict.fromkeys(["cancel", "bcancel", "xcancel", "shoveleft", "shoveright", "mathclap"], (1, 0)),
    **dict.fromkeys(["textcolor", "colorbox", "cancelto"], (2, 1)),
    **dict.fromkeys(["nonumber", "notag", "qedhere", "qed", "square", "blacksquare", "Box"], (0, None)),
    **dict.fromkeys(["checkmark", "displaystyle", "textstyle", "hfill", "hline", "xspace"], (0, None)),
    **dict.fromkeys(["allowbreak", "displaybreak", "MoveEqLeft"], (0, None)),
}
_DECORATION = re.compile(rf"\\({'|'.join(_DECORATIONS)})(?![A-Za-z])\*?")
_STACKED = re.compile(commands("overset stackrel underset"))
_OVER_EQUALS = {
    r"def|\\triangle|\\Delta": "≝",
    r"!|set|want|FOC": "≛",
    r"\?": "≟",
    r"H_?\{?0": "≞",
    r"^(?:\\[a-z]+\{)?[dD]\}?$": "∼",
}
_LAYOUT = re.compile(
    r"(?:\\left\s*(?:(?P<brace>\\\{)|\.)\s*)?"
    r"\\begin\{(?P<name>aligned|alignedat|align|alignat|split|gathered|gather|eqnarray"
    r"|equation|multline|multlined|array|matrix|cases|dcases)\*?\}(?:\[[tbc]\])?(?:\{[\dlcr|@{} ]*\})?"
)
_ENVIRONMENT_EDGE = re.compile(r"\\(?:(?P<begin>begin)|end)\{[^{}]*\}")
_LAYOUT_END = re.compile(r"\s*\\right\s*(?:\.|\\\})(?:\\ )?")
_ROW_END = re.compile(r"\\\\\*?(?:\[\x01*\])?|" + commands("cr newline"))
_INTERTEXT = re.compile(commands("intertext shortintertext"))
_TEXT = re.compile(
    commands("text textrm textit textbf textsf textnormal emph mbox hbox mathrm") + r"\s*\{\x01*\}"
)
_SPACING = re.compile(r"(?<!\\)\\[,;:! ]|\{\}(?=\s*[-+=&])|(?<=[=&])\{\}|\\(?:enspace|thinspace)\b|[□■∎✓]")
_DIVIDER = re.compile(
    rf"(?P<arrow>{IMPLICATION})|(?P<because>∵|\\because)|(?P<every>∀|\\forall)"
    r"|(?P<stop>(?<!\d),|,(?!\d)|;|(?<!=):(?!=)|\\colon\b|(?<![.\d])(?<!\\right)(?<!\\left)\.(?=\s|$)|(?<=\d)\.(?=\s|$))"
    r"|(?P<gap>(?:\s*(?:&|\\q?quad(?![A-Za-z])))+)"
)
_JOINS_BEFORE = re.compile(rf"(?:{RELATION.pattern}|{OPERATOR})\s*$")
_JOINS_AFTER = re.compile(rf"\s*(?:{RELATION.pattern}|{OPERATOR})")
_SIZERS = re.compile(r"(?:\\left|\\[Bb]igg?l?)?\s*(?P<group>[(\[]\x01*[)\]])\s*$")
_CLOSING_SIZER = re.compile(r"\\(?:right|[Bb]igg?r?)\s*$")
_STEP_ARROW = re.compile("-+>|→|" + commands("to rightarrow longrightarrow"))
_TYPED_TAG = re.compile(r"(?:\\[lc]?dots|\.{3,}|-{2,})\s*\((?:\d+|\*+)\)\s*$")
_OTHERWISE = re.compile(r"\\text\{\s*(?:otherwise|else)\W*\}")
_MARGIN = re.compile(r"\s*&\s*&\s*&")
_BRACE = re.compile(commands("underbrace overbrace"))
_SCRIPT = re.compile(r"\s*[_^]")
_ANGLES = re.compile(r"<([^<>=,\s][^<>=,]*,[^<>=,]*[^<>=,\s-])>")
_TIE = re.compile(r"(?<!\\)~")
_MARKDOWN_ESCAPE = re.compile(r"(?<!\\)\\(?=[_*])")
_DOLLAR = re.compile(r"\$|\\[()]")


def formula_pieces(excerpt: Excerpt, shown: bool) -> Iterator[Piece]:
    """Cut up what stood between one pair of delimiters."""
    require_short(excerpt)
    excerpt = with_inner_products(excerpt)
    excerpt = _without_layout(_with_plain_signs(_undecorated(excerpt)))
    excerpt = excerpt.sub(_TIE, " ").sub(_MARKDOWN_ESCAPE, "")
    for number, row in enumerate(excerpt.split(_ROW_END, top_level(excerpt.text))):
        if number:
            yield Break("line")
        if (found := _INTERTEXT.search(row.text)) and (text := argument(row.text, found.end())):
            yield from _text_pieces(row[text[0]], note=False)
            row = row[: found.start()] + row[text[1] :]
        yield from _row_pieces(row.sub(_SPACING, " ").sub(_TYPED_TAG, ""), shown or number > 0)


def with_inner_products(excerpt: Excerpt) -> Excerpt:
    """Respell <a, b>, whose brackets would pass for inequalities."""
    return Excerpt(_ANGLES.sub(r"⟨\1⟩", excerpt.text), excerpt.offsets)


def _undecorated(excerpt: Excerpt) -> Excerpt:
    position = 0
    while found := _DECORATION.search(excerpt.text, position):
        count, kept = _DECORATIONS[found[1]]
        arguments, stop = _arguments(excerpt, found.end(), count)
        content = arguments[kept] if kept is not None and len(arguments) == count else Excerpt()
        space = inserted(" ", excerpt.offsets[found.start()])
        excerpt, position = (
            joined([excerpt[: found.start()], space, content, space, excerpt[stop:]]),
            found.start(),
        )
    return excerpt


def _arguments(excerpt: Excerpt, position: int, count: int) -> tuple[list[Excerpt], int]:
    arguments: list[Excerpt] = []
    while len(arguments) < count and (found := argument(excerpt.text, position)):
        arguments.append(excerpt[found[0]])
        position = found[1]
    return arguments, position


def _with_plain_signs(excerpt: Excerpt) -> Excerpt:
    """Respell a sign that has a remark stacked on it."""
    for found in reversed(list(_STACKED.finditer(excerpt.text))):
        arguments, stop = _arguments(excerpt, found.end(), 2)
        if len(arguments) < 2:
            continue
        remark, sign = (part.text.strip() for part in arguments)
        if sign == "=":
            sign = next((new for said, new in _OVER_EQUALS.items() if re.search(said, remark)), sign)
        if RELATION.fullmatch(sign) or re.fullmatch(IMPLICATION, sign):
            excerpt = (
                excerpt[: found.start()]
                + inserted(sign + " ", excerpt.offsets[found.start()])
                + excerpt[stop:]
            )
    return excerpt


def _without_layout(excerpt: Excerpt) -> Excerpt:
    """Open the environments that only arrange equations. A matrix with no sign in it stays as it is."""
    position = 0
    while found := _LAYOUT.search(excerpt.text, position):
        position = found.end()
        if (end := _matching_end(excerpt.text, position)) is None:
            continue
        before, rows = excerpt[: found.start()], excerpt[position : end.start()]
        has_cases = found["name"].endswith("cases") or found["brace"]
        if found["name"] in ("array", "matrix") and not RELATION.search(top_level(rows.text)):
            continue
        if has_cases and re.search(r"=[\s&]*$", before.text):
            rows = _one_row_a_case(before, rows)
        closing = _LAYOUT_END.match(excerpt.text, end.end()) or end
        excerpt, position = joined([before, rows, excerpt[closing.end() :]]), found.start()
        require_short(excerpt)
    return excerpt


def _matching_end(text: str, position: int) -> re.Match[str] | None:
    depth = 1
    for edge in _ENVIRONMENT_EDGE.finditer(text, position):
        depth += 1 if edge["begin"] else -1
        if depth == 0:
            return edge
    return None


def _one_row_a_case(before: Excerpt, rows: Excerpt) -> Excerpt:
    """Turn `a = cases(b & i = j, c & i != j)` into one equation for each case."""
    left = before.split(_ROW_END, top_level(before.text))[-1].text.strip().lstrip("&")
    left = left if left.rstrip("=& ") else "="
    parts: list[Excerpt] = []
    for row in filter(Excerpt.strip, rows.split(_ROW_END, top_level(rows.text))):
        case = row.strip().sub(_OTHERWISE, r"i \ne j").sub(re.compile("&"), r"\text{ for }")
        parts.append(inserted(rf"\\ {left} ", case.offsets[0]) + case if parts else case)
    return joined(parts)


def _row_pieces(row: Excerpt, shown: bool) -> Iterator[Piece]:
    pieces: list[Piece] = []
    outline, done = top_level(row.text), 0
    in_margin = bool(_MARGIN.match(outline))  # from here on, the row only annotates
    for found in _TEXT.finditer(outline):
        content = row[row.text.index("{", found.start()) + 1 : found.end() - 1]
        before, after = row.text[done : found.start()], row.text[found.end() : found.end() + 40]
        if _is_prose(found[0], content.text, before, after):
            pieces += [*split_run(row[done : found.start()], in_margin), *_text_pieces(content, note=True)]
            in_margin |= unclosed(content.text) > 0 or bool(re.search(r"=.*&\s*&\s*$", before, re.DOTALL))
            done = found.end()
    pieces += split_run(row[done:], in_margin)
    yield from placed(pieces, shown, indented=bool(re.match(r"\s*&?\s*\\q?quad", row.text)))


def _is_prose(command: str, content: str, before: str, after: str) -> bool:
    r"""Whether a \text{...} holds words, and not a name such as Var or a subscript such as OLS."""
    if before.rstrip().endswith(("_", "^")):
        return False
    if content.strip() in ("[", "]", ";", ",", "."):
        return True
    if command.startswith(r"\mathrm"):
        return is_phrase(content) and not re.match(r"\s*[(\[_^]|\s*\\left", after) and len(content) > 2
    set_apart = re.search(r"\S.*(?:&|quad)\s*$", before, re.DOTALL) and not _JOINS_BEFORE.search(
        before.rstrip("& ")
    )
    return is_phrase(content) or bool(set_apart and not after.strip(" \n.,"))


def _text_pieces(text: Excerpt, note: bool) -> Iterator[Piece]:
    for number, part in enumerate(text.split(_DOLLAR)):
        if number % 2:
            yield from split_run(part, note)
        else:
            yield Words(part.text)


def split_run(run: Excerpt, note: bool = False) -> list[Piece]:
    """Cut a run of mathematics at its arrows, punctuation and wide gaps."""
    pieces: list[Piece] = []
    run = _with_arrows(run)
    outline, done = top_level(run.text), 0
    for found in _DIVIDER.finditer(outline):
        before, after = outline[done : found.start()], outline[found.end() :]
        beside = found[0].count("&") > 1 and bool(RELATION.search(before))
        if found["gap"] and not beside and _is_only_spacing(found[0], before, after):
            continue
        pieces += _formulas(run[done : found.start()], note)
        words = {"arrow": ARROW, "because": "because", "every": "for all", "gap": ""}
        pieces.append(Words(words.get(found.lastgroup or "", found[0].replace(r"\colon", ":"))))
        done, note = found.end(), not found["arrow"] and (note or beside)
    return pieces + _formulas(run[done:], note)


def _is_only_spacing(gap: str, before: str, after: str) -> bool:
    if _JOINS_BEFORE.search(before[-30:]) or _JOINS_AFTER.match(after):
        return True
    return gap.strip() == "&" and not (RELATION.search(before) and RELATION.search(after))


def _with_arrows(run: Excerpt) -> Excerpt:
    """Read -> as an implication where it opens a run or stands between equations, and not as a limit."""
    first, *others = run.split(_STEP_ARROW, top_level(run.text))
    if (
        others
        and all("=" in top_level(part.text) for part in others)
        and ("=" in first.text or not first.text.strip(" &\n"))
    ):
        return joined([first, *(inserted(ARROW, part.offsets[0]) + part for part in others)])
    return run


def _formulas(run: Excerpt, note: bool) -> list[Piece]:
    run = _unaligned(run).strip()
    outline = top_level(run.text)
    if (last := _SIZERS.search(outline)) and not outline[: last.start()].rstrip().endswith(
        ("_", "^", "sum", "Σ")
    ):
        inside = run[last.start("group") + 1 : last.end("group") - 1].sub(_CLOSING_SIZER, "")
        if _is_remark(inside.text):
            remark = [
                replace(p, note=True) if isinstance(p, Formula) else p for p in _row_pieces(inside, False)
            ]
            return [*_formulas(run[: last.start()], note), Words("("), *remark, Words(")")]
    if re.fullmatch(r"\{\x01*\}", outline) and RELATION.search(top_level(run.text[1:-1])):
        return split_run(run[1:-1])
    return [*_braced_notes(run), Formula(run, note=note)] if run else []


def _is_remark(inside: str) -> bool:
    outline = top_level(inside)
    if re.search(r"\||\\mid", outline):  # E(y | x = 0)
        return False
    texts = (
        inside[inside.index("{", found.start()) + 1 : found.end() - 1] for found in _TEXT.finditer(outline)
    )
    return bool(RELATION.search(outline)) or any(map(is_phrase, texts))


def _unaligned(run: Excerpt) -> Excerpt:
    """Blank the alignment marks and gaps at the top level. Those of a matrix stay."""
    text = list(run.text)
    for found in re.finditer(r"&|\\q?quad(?![A-Za-z])", top_level(run.text)):
        text[found.start() : found.end()] = " " * len(found[0])
    return Excerpt("".join(text), run.offsets)


def _braced_notes(run: Excerpt) -> Iterator[Formula]:
    """Yield `a = b` for each brace that is drawn under `a` and labelled `= b` or with a bare name."""
    for found in _BRACE.finditer(run.text):
        body = argument(run.text, found.end())
        script = body and _SCRIPT.match(run.text, body[1])
        label = script and argument(run.text, script.end())
        if not body or not label:
            continue
        said = run[label[0]].sub(_SPACING, " ").strip()
        if re.fullmatch(r"[A-Z]", said.text):
            said = inserted("≡", said.offsets[0]) + said
        if RELATION.match(said.text):
            first = next(_row_pieces(said, False), None)
            if isinstance(first, Formula):
                yield Formula(run[body[0]] + " " + first.excerpt, note=True)


def placed(pieces: list[Piece], shown: bool, indented: bool) -> Iterator[Piece]:
    """Mark which formulas of a row carry its argument: the first, and each that an arrow leads to."""
    opening = True
    for piece in pieces:
        if piece == Words(ARROW):
            opening = True
        elif isinstance(piece, Formula) and opening and not piece.note:
            piece = replace(piece, shown=shown, indented=indented)
            opening = not RELATION.search(top_level(piece.excerpt.text))
        yield piece
