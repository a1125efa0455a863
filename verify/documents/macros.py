"""Learning the macros that a document defines, and expanding them."""

import re
from collections.abc import Callable
from functools import partial

from verify.documents.excerpt import Excerpt, UnreadableFile
from verify.documents.tex import MOST_GROWTH, Action, Call, Cursor, Macro, rewritten

_NAME = r"\*?\s*(?:\{\s*(?P<braced>\\[A-Za-z@]+|\\.)\s*\}|(?P<bare>\\[A-Za-z@]+|\\.))"
_COUNT = r"(?:\s*\[\s*(?P<count>\d)\s*\])?(?:\s*\[(?P<default>[^\]]{0,200})\])?"
_NEWCOMMAND = re.compile(_NAME + _COUNT)
_ENVIRONMENT = re.compile(r"\*?\s*\{(?P<name>[A-Za-z*]+)\}" + _COUNT)
_DEF = re.compile(_NAME + r"\s*(?P<parameters>(?:#\d)*)(?=\s*\{)")
_DOCUMENT_COMMAND = re.compile(_NAME + r"\s*\{(?P<parameters>[m\s]*)\}")
_LET = re.compile(_NAME + r"\s*=?\s*(?P<old>\\[A-Za-z]+)(?![A-Za-z@])")
_PLAIN_NAME = re.compile(_NAME)
_INTERNAL = re.compile(r"\\[A-Za-z]*@[A-Za-z]")  # a definition that uses LaTeX's insides only typesets
_FILE_NAMES = re.compile(r"\s*(?:\[[^\]]{0,200}\])?\s*\{([^{}]{1,200})\}|[ \t]+([\w./-]{1,200})")

Definitions = dict[str, Macro]
Loader = Callable[[str, str], bool]  # given a name and its usual suffix: was it read, and is nothing left?


class Macros:
    """The definitions met so far. One instance serves all the cells of a notebook."""

    def __init__(self) -> None:
        self.load: Loader = lambda name, suffix: False
        self._known: Definitions = {}
        self._allowance = 300_000  # grows with the text, so that a short bomb is refused at once
        self._growth = 0

    def expand(self, excerpt: Excerpt) -> Excerpt:
        """Return the text with its definitions learnt and removed, and their uses expanded."""
        self._allowance = min(self._allowance + 30 * len(excerpt), MOST_GROWTH)
        return rewritten(excerpt, self._action)

    def _action(self, name: str) -> Action | None:
        if name in _LEARNERS:
            return self._learn
        if name in _INCLUSIONS:
            return self._include
        macro = self._known.get(name)
        return macro if macro is None or macro.final else partial(self._expansion, macro)

    def _learn(self, call: Call) -> Excerpt:
        for name, macro in _LEARNERS[call.name](call.rest, self._known).items():
            if not _INTERNAL.search(macro.body):
                self._known[name] = macro
        return Excerpt()

    def _include(self, call: Call) -> Excerpt | None:
        found = call.rest.take(_FILE_NAMES)
        names = (found[1] or found[2]).split(",") if found else []
        read = [self.load(name.strip(), _INCLUSIONS[call.name]) for name in names]
        return Excerpt() if read and all(read) else None

    def _expansion(self, macro: Macro, call: Call) -> Excerpt | None:
        result = macro(call)
        self._growth += len(result or "") + 20
        if self._growth > self._allowance:
            raise UnreadableFile(f"the macro {call.name} expands to more than a document can hold")
        return result


def _name(head: re.Match[str]) -> str:
    return head["braced"] or head["bare"]


def _body(source: Cursor) -> str:
    if (body := source.argument()) is None:
        raise UnreadableFile("a macro's definition lacks its body or a closing brace")
    return " ".join(body.text.split())


def _with_count(head: re.Match[str], body: str) -> Macro:
    count = int(head["count"] or 0)
    if head["default"] is None:
        return Macro(body, "m" * count)
    return Macro(body, "o" + "m" * (count - 1), head["default"])


def _command(source: Cursor, known: Definitions) -> Definitions:
    head = source.take(_NEWCOMMAND)
    return {_name(head): _with_count(head, _body(source))} if head else {}


def _command_if_new(source: Cursor, known: Definitions) -> Definitions:
    return {name: macro for name, macro in _command(source, known).items() if name not in known}


def _def(source: Cursor, known: Definitions) -> Definitions:
    head = source.take(_DEF)
    return {_name(head): Macro(_body(source), "m" * head["parameters"].count("#"))} if head else {}


def _document_command(source: Cursor, known: Definitions) -> Definitions:
    head = source.take(_DOCUMENT_COMMAND)
    return {_name(head): Macro(_body(source), "m" * head["parameters"].count("m"))} if head else {}


def _alias(source: Cursor, known: Definitions) -> Definitions:
    head = source.take(_LET)
    return {_name(head): known.get(head["old"], Macro(head["old"], final=True))} if head else {}


def _operator(source: Cursor, known: Definitions) -> Definitions:
    if not (head := source.take(_PLAIN_NAME)):
        return {}
    body = _body(source)
    return {_name(head): Macro(rf"\operatorname{{{body}}}" if body.isalpha() else body)}


def _delimiters(source: Cursor, known: Definitions) -> Definitions:
    head = source.take(_PLAIN_NAME)
    return {_name(head): Macro(rf"\left{_body(source)} #1\right{_body(source)}", "*[m")} if head else {}


def _environment(source: Cursor, known: Definitions) -> Definitions:
    if not (head := source.take(_ENVIRONMENT)):
        return {}
    opening, closing = _with_count(head, _body(source)), Macro(_body(source))
    return {rf"\begin{{{head['name']}}}": opening, rf"\end{{{head['name']}}}": closing}


_LEARNERS = {
    **dict.fromkeys([r"\newcommand", r"\renewcommand", r"\DeclareRobustCommand"], _command),
    r"\providecommand": _command_if_new,
    **dict.fromkeys([r"\def", r"\gdef"], _def),
    **dict.fromkeys([r"\NewDocumentCommand", r"\RenewDocumentCommand"], _document_command),
    r"\let": _alias,
    r"\DeclareMathOperator": _operator,
    r"\DeclarePairedDelimiter": _delimiters,
    **dict.fromkeys([r"\newenvironment", r"\renewenvironment"], _environment),
}
_INCLUSIONS = {r"\input": ".tex", r"\include": ".tex", r"\usepackage": ".sty", r"\RequirePackage": ".sty"}
