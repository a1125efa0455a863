"""Expanding the macros that a document defines. Nothing is ever read from another file."""

import re
from dataclasses import dataclass

from verify.documents.brackets import argument
from verify.documents.excerpt import Excerpt, UnreadableFile, inserted, joined

DEEPEST = 60
MOST_GROWTH = 2_000_000  # characters that one file's macros may produce

_COMMAND = re.compile(r"\\(?:begin|end)\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.", re.DOTALL)
_NAME = r"\*?\s*(?:\{\s*(?P<braced>\\[A-Za-z]+|\\.)\s*\}|(?P<bare>\\[A-Za-z]+|\\.))"
_COUNT = r"(?:\s*\[\s*(?P<count>\d)\s*\])?(?:\s*\[(?P<default>[^\]]*)\])?"
_NEWCOMMAND = re.compile(_NAME + _COUNT)
_ENVIRONMENT = re.compile(r"\*?\s*\{(?P<name>[A-Za-z*]+)\}" + _COUNT)
_DEF = re.compile(_NAME + r"\s*(?P<parameters>(?:#\d)*)(?=\s*\{)")
_DOCUMENT_COMMAND = re.compile(_NAME + r"\s*\{(?P<parameters>[m\s]*)\}")
_LET = re.compile(_NAME + r"\s*=?\s*(?P<old>\\[A-Za-z]+)")
_PLAIN_NAME = re.compile(_NAME)
_OPTION = re.compile(r"\s*\[([^\]]*)\]")
_SIZE_OPTION = re.compile(r"\*|\[\\[Bb]igg?\]")
_PARAMETER = re.compile(r"#(\d)")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+\Z")


@dataclass(frozen=True)
class Macro:
    body: str
    parameters: int = 0
    default: str | None = None  # of a first parameter that is optional
    paired: bool = False  # a delimiter pair, which may be starred or sized
    final: bool = False  # \let gave it a meaning from outside the document, so the body is not expanded


@dataclass
class _Input:
    """Text that is being expanded, and how far it has been read."""

    excerpt: Excerpt
    position: int = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.excerpt.text, self.position)
        if match:
            self.position = match.end()
        return match

    def argument(self) -> Excerpt:
        found = argument(self.excerpt.text, self.position)
        if found is None:
            raise UnreadableFile("a macro lacks an argument or a closing brace")
        content, self.position = found
        return self.excerpt[content]

    def body(self) -> str:
        return " ".join(self.argument().text.split())

    @property
    def spent(self) -> bool:
        return self.position == len(self.excerpt)


class Macros:
    """The definitions met so far. One instance serves all the cells of a notebook."""

    def __init__(self) -> None:
        self._known: dict[str, Macro] = {}
        self._growth = 0

    def expand(self, excerpt: Excerpt) -> Excerpt:
        """Return the text with its definitions learnt and removed, and their uses expanded."""
        done: list[Excerpt] = []
        pending = [_Input(excerpt)]
        while pending:
            current = pending[-1]
            command = self._next_command(current)
            done.append(current.excerpt[current.position : command.start() if command else None])
            if command is None:
                pending.pop()
                continue
            current.position = command.end()
            start = current.excerpt.offsets[command.start()]
            if command[0] not in self._known:
                _LEARNERS[command[0]](self._known, current)
                continue
            macro = self._known[command[0]]
            while macro.parameters and pending[-1].spent and len(pending) > 1:
                pending.pop()  # the arguments follow the macro that this one ended
            expansion = _expansion(macro, pending[-1], start)
            self._charge(command[0], len(expansion), len(pending))
            if macro.final:
                done.append(expansion)
            else:
                pending.append(_Input(expansion))
        return joined(done)

    def _next_command(self, current: _Input) -> re.Match[str] | None:
        commands = _COMMAND.finditer(current.excerpt.text, current.position)
        return next((found for found in commands if found[0] in self._known or found[0] in _LEARNERS), None)

    def _charge(self, name: str, length: int, depth: int) -> None:
        self._growth += length + 10
        if depth > DEEPEST or self._growth > MOST_GROWTH:
            raise UnreadableFile(f"the macro {name} expands without end, or to more than a document can hold")


def _expansion(macro: Macro, source: _Input, start: int) -> Excerpt:
    arguments = []
    if macro.paired:
        source.take(_SIZE_OPTION)
    if macro.default is not None:
        option = source.take(_OPTION)
        arguments.append(source.excerpt.group(option, 1) if option else inserted(macro.default, start))
    arguments += [source.argument() for _ in range(macro.parameters - len(arguments))]

    def filled(parameter: re.Match[str]) -> Excerpt:
        number = int(parameter[1])
        return _sealed(arguments[number - 1]) if 0 < number <= len(arguments) else Excerpt()

    if sum(map(len, arguments)) * macro.body.count("#") > MOST_GROWTH:
        raise UnreadableFile("a macro expands to more than a document can hold")
    result = inserted(macro.body, start).sub(_PARAMETER, filled)
    if len(result) > 1:  # so that a quotation of the expansion covers the whole call
        end = source.excerpt.offsets[source.position - 1]
        result = Excerpt(result.text, [start, *result.offsets[1:-1], end])
    return _sealed(result)


def _sealed(excerpt: Excerpt) -> Excerpt:
    """Keep a final command from running into the letter after it."""
    return excerpt + " " if _ENDS_IN_COMMAND.search(excerpt.text[-40:]) else excerpt


def _name(head: re.Match[str]) -> str:
    return head["braced"] or head["bare"]


def _learn_command(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_NEWCOMMAND):
        known[_name(head)] = Macro(source.body(), int(head["count"] or 0), head["default"])


def _learn_if_new(known: dict[str, Macro], source: _Input) -> None:
    provided: dict[str, Macro] = {}
    _learn_command(provided, source)
    known.update({name: macro for name, macro in provided.items() if name not in known})


def _learn_def(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_DEF):
        known[_name(head)] = Macro(source.body(), head["parameters"].count("#"))


def _learn_document_command(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_DOCUMENT_COMMAND):
        known[_name(head)] = Macro(source.body(), head["parameters"].count("m"))


def _learn_alias(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_LET):
        known[_name(head)] = known.get(head["old"], Macro(head["old"], final=True))


def _learn_operator(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_PLAIN_NAME):
        body = source.body()
        known[_name(head)] = Macro(rf"\operatorname{{{body}}}" if body.isalpha() else body)


def _learn_delimiters(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_PLAIN_NAME):
        known[_name(head)] = Macro(rf"\left{source.body()} #1\right{source.body()}", 1, paired=True)


def _learn_environment(known: dict[str, Macro], source: _Input) -> None:
    if head := source.take(_ENVIRONMENT):
        name = head["name"]
        known[rf"\begin{{{name}}}"] = Macro(source.body(), int(head["count"] or 0), head["default"])
        known[rf"\end{{{name}}}"] = Macro(source.body())


_LEARNERS = {
    r"\newcommand": _learn_command,
    r"\renewcommand": _learn_command,
    r"\DeclareRobustCommand": _learn_command,
    r"\providecommand": _learn_if_new,
    r"\def": _learn_def,
    r"\gdef": _learn_def,
    r"\NewDocumentCommand": _learn_document_command,
    r"\let": _learn_alias,
    r"\DeclareMathOperator": _learn_operator,
    r"\DeclarePairedDelimiter": _learn_delimiters,
    r"\newenvironment": _learn_environment,
    r"\renewenvironment": _learn_environment,
}
