"""Walking through TeX command by command. Macros, layout and guesses are all rules for this one walk."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from verify.documents.excerpt import TOKEN, Excerpt, UnreadableFile, inserted, joined

DEEPEST = 60  # expansions within expansions
MOST_GROWTH = 4_000_000  # characters that one file's macros may produce

COMMAND = re.compile(r"\\(?:begin|end)\{[A-Za-z*]+\}|\\[A-Za-z]+|\\.", re.DOTALL)
LENGTH = r"[-+]?\s*(?:[\d.]+\s*(?:pt|em|ex|mm|cm|in|mu|bp|pc|px)|[\d.]*\\(?:baselineskip|jot|[a-z]+width))"
_ARGUMENT = re.compile(rf"\s*(?!\}})({TOKEN.pattern})", re.DOTALL)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_REST = re.compile(r"\s*\Z")
_PARAMETER = re.compile(r"#(#|\d)")
_ENDS_IN_COMMAND = re.compile(r"(?<!\\)(?:\\\\)*\\[A-Za-z]+\Z")
_OPTION = re.compile(r"\s*\[([^\]]{0,200})\]")
_SKIPPED = {  # what may follow a command and is no argument
    "*": re.compile(r"\*"),
    "[": _OPTION,
    "<": re.compile(r"<[\d+.|,\- ]+>"),  # the slides on which it shows
    "d": re.compile(rf"\s*=?\s*{LENGTH}"),
}


@dataclass
class Cursor:
    """Text that is being read, and how far."""

    excerpt: Excerpt
    position: int = 0
    depth: int = 0

    @cached_property
    def _partners(self) -> dict[int, int]:
        partners, opened = {}, []
        for brace in _BRACE.finditer(self.excerpt.text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                partners[opened.pop()] = brace.start()
        return partners

    def sees(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.excerpt.text, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := self.sees(pattern):
            self.position = match.end()
        return match

    def argument(self) -> Excerpt | None:
        """Take a group's content or a single token."""
        token = self.sees(_ARGUMENT)
        if token is None or token[1].isspace():
            return None
        if token[1] != "{":
            self.position = token.end()
            return self.excerpt.group(token, 1)
        if (end := self._partners.get(token.start(1))) is None:
            return None
        self.position = end + 1
        return self.excerpt[token.end() : end]


class Call(NamedTuple):
    name: str  # with its backslash
    offset: int
    before: str  # the last few characters before it
    rest: Cursor


Action = Callable[[Call], Excerpt | None]  # what replaces the call, or None to leave it as it is


@dataclass(frozen=True)
class Macro:
    """A template. In its signature, m is an argument, o an optional one, and a key of _SKIPPED is dropped."""

    body: str
    signature: str = ""
    default: str = ""  # of an optional argument
    final: bool = False  # the result is not read again

    def __call__(self, call: Call) -> Excerpt | None:
        arguments = []
        for kind in self.signature:
            if kind in _SKIPPED:
                call.rest.take(_SKIPPED[kind])
            elif kind == "o":
                given, text = call.rest.take(_OPTION), call.rest.excerpt
                arguments.append(text.group(given, 1) if given else inserted(self.default, call.offset))
            elif (argument := call.rest.argument()) is not None:
                arguments.append(argument)
            else:
                return None
        if sum(map(len, arguments)) * self.body.count("#") > MOST_GROWTH // 10:
            raise UnreadableFile(f"the macro {call.name} expands to more than a document can hold")
        filling = {"#": inserted("#", call.offset), **{str(n): each for n, each in enumerate(arguments, 1)}}
        result = glued(
            filling.get(part, Excerpt()) if number % 2 else inserted(part, call.offset)
            for number, part in enumerate(_PARAMETER.split(self.body))
        )
        if arguments and len(result) > 1:  # so that a quotation of the result covers the whole call
            end = call.rest.excerpt.offsets[call.rest.position - 1]
            return Excerpt(result.text, [call.offset, *result.offsets[1:-1], end])
        return result


def rewritten(excerpt: Excerpt, rule: Callable[[str], Action | None]) -> Excerpt:
    r"""Replace each command for which the rule has an action, and read the result again.

    >>> rewritten(inserted(r"\hat\twice{y}", 0), {r"\twice": Macro("#1#1", "m")}.get).text
    '\\hat yy'
    """
    done = [Excerpt()]
    pending = [Cursor(excerpt)]
    while pending:
        current = pending[-1]
        commands = COMMAND.finditer(current.excerpt.text, current.position)
        command, action = next(((c, a) for c in commands if (a := rule(c[0]))), (None, None))
        if passed := current.excerpt[current.position : command.start() if command else None]:
            done.append(passed)
        if command is None or action is None:
            pending.pop()
            continue
        if current.depth > DEEPEST:
            raise UnreadableFile(
                f"the macro {command[0]} expands without end, or to more than a document can hold"
            )
        current.position = command.end()
        while len(pending) > 1 and pending[-1].sees(_REST):
            pending.pop()  # the arguments follow the macro that this one ended
        rest, resume = pending[-1], pending[-1].position
        result = action(Call(command[0], current.excerpt.offsets[command.start()], done[-1].text[-10:], rest))
        if result is None:
            rest.position = resume
            done.append(current.excerpt.group(command))
        elif isinstance(action, Macro) and action.final:
            done.append(result)
        else:
            pending.append(Cursor(result, depth=current.depth + 1))
    return glued(done)


def glued(parts: Iterable[Excerpt]) -> Excerpt:
    """Join, and keep a command from running into a letter after it."""
    whole: list[Excerpt] = []
    for part in filter(None, parts):
        if whole and part.text[0].isalpha() and _ENDS_IN_COMMAND.search(whole[-1].text[-40:]):
            whole.append(inserted(" ", part.offsets[0]))
        whole.append(part)
    return joined(whole)
