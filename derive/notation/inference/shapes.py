"""The most general shapes that make a list of texts conform.

>>> from derive.notation.context import Context
>>> for letter in infer_shapes(["Var(Ay + c) = sigma^2 AA'", "X'X = X", "tr(AB)"], Context()).guessed:
...     print(letter, letter.shape)
A m×n
c m×1
B n×m
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import cycle, islice, pairwise, product
from typing import NamedTuple, cast

from sympy import Dummy

from derive.errors import NotationError
from derive.expression.nodes import Trait, Variable
from derive.expression.shapes import ONE, SCALAR, N, Shape, Size, size_symbol
from derive.notation import limits
from derive.notation.context import Context
from derive.notation.definitions import with_size_letters
from derive.notation.errors import OverLimit
from derive.notation.inference.letters import LetterKind, Mention, free_letters, likely_kinds, mentions_in
from derive.notation.inference.unification import Sizes, Unifier
from derive.notation.lexing.members import Dialect
from derive.notation.meaning.functions import HANDLERS
from derive.notation.meaning.interpreter import Interpreter
from derive.notation.naming.names import names_of
from derive.notation.naming.vocabulary import INDEX_LETTERS
from derive.notation.parsing.syntax import Tree
from derive.notation.passage import passage_of

MAX_TRIALS = 64  # of kinds for the new letters of one text
_SIZE_NAMES = ("m", "q", "r", *(f"{stem}_{number}" for stem in "mqw" for number in range(1, 10)))


class ParsedMember(NamedTuple):
    tree: Tree
    mentions: list[Mention]
    reader: Interpreter


def infer_shapes(texts: Sequence[str], context: Context, free: Collection[str] = ()) -> Context:
    """Declare the free letters of these chains and expressions, and list them in `.guessed`.

    Names in `free`, such as "b", "b_W" or "betatilde", are letters too, whatever they mean in the context.
    Earlier texts settle shapes first. A member that cannot be read, or clashes, constrains nothing.
    """
    parsed = [member for text in texts for member in _parsed(text, context, context)]
    context = _with_written_sizes(context, parsed)
    mentions = [mention for member in parsed for mention in member.mentions]
    letters = free_letters(mentions, names_of(context), free)[
        : limits.MAX_CONTEXT_NAMES - len(context.bindings)
    ]
    if not letters:
        return context
    stand_ins = [Variable(letter, Shape(N, N if letter[0].isupper() else ONE)) for letter in letters]
    splitting = context.guessing(stand_ins)
    chains = [list(_parsed(text, splitting, context)) for text in texts]
    mentions = [mention for chain in chains for member in chain for mention in member.mentions]
    solver = _Solver(letters, mentions, free)
    for chain in chains:
        if not solver.fits(chain):
            for members in (*pairwise(chain), *zip(chain)):
                solver.fits(members)
    return context.guessing(solver.variables(_spare_sizes(context, solver, mentions, texts)))


def _parsed(text: str, splitting: Context, context: Context) -> Iterator[ParsedMember]:
    """Parse with the names of `splitting`, to be interpreted with those of `context`."""
    with suppress(NotationError):
        passage = passage_of(text)
        names, lexicon = (
            names_of(context, passage.index_letters),
            names_of(splitting, passage.index_letters).lexicon,
        )
        dialect: Dialect = "sympy" if passage.dialect == "python" else passage.dialect
        reader = Interpreter(text, names, dialect, HANDLERS)
        for member in passage.members:
            with suppress(NotationError):
                tree = passage.tree(member, lexicon, dialect)
                yield ParsedMember(tree, list(mentions_in(tree, text, names)), reader)


def _with_written_sizes(context: Context, members: list[ParsedMember]) -> Context:
    """The m of I_m, or of a sum up to m, is a size."""
    for part in (part for member in members for part in member.tree.walk()):
        size = part.text if part.kind == "sum" else part.script if part.text in ("I", "J", "1", "0") else ""
        if len(size) == 1 and size not in INDEX_LETTERS and not names_of(context).lexicon.knows(size, ""):
            with suppress(OverLimit):
                context = cast(Context, with_size_letters(context, size))
    return context


class _Solver:
    def __init__(self, letters: list[str], mentions: list[Mention], free: Collection[str]) -> None:
        self.free, self.sizes = free, Sizes()
        self.mentions: dict[str, list[Mention]] = {letter: [] for letter in letters}
        for mention in mentions:
            if letter := self.letter_of(mention):
                self.mentions[letter].append(mention)
        self.kinds = {letter: likely_kinds(letter, uses) for letter, uses in self.mentions.items()}
        self.shapes: dict[str, Shape] = {}

    def letter_of(self, mention: Mention) -> str:
        letter = mention.letter(self.free)
        return letter if letter in self.mentions and (letter in self.free or not mention.parts.label) else ""

    def fits(self, members: Sequence[ParsedMember]) -> bool:
        """Take the likeliest kinds under which these members have one shape, or leave all as it was."""
        uses = {
            m.name: letter for member in members for m in member.mentions if (letter := self.letter_of(m))
        }
        new = [letter for letter in dict.fromkeys(uses.values()) if letter not in self.shapes]
        new.sort(key=lambda letter: (letter[0].islower(), letter))  # so that small letters give way first
        for kinds in islice(product(*(self.kinds[letter] for letter in new)), MAX_TRIALS if uses else 0):
            tried, settled = dict(zip(new, map(_any_shape, kinds), strict=True)), len(self.sizes.equal_to)
            letters = {
                name: (letter, tried.get(letter) or self.shapes[letter]) for name, letter in uses.items()
            }
            unifier = Unifier(self.sizes, members[0].reader, letters)
            try:
                unifier.alike([shape for member in members if (shape := unifier.shape(member.tree))])
            except NotationError:
                while len(self.sizes.equal_to) > settled:
                    self.sizes.equal_to.popitem()
            else:
                self.shapes |= tried
                return True
        return not uses

    def variables(self, spare: Iterator[Size]) -> list[Variable]:
        """Name the sizes that are still unknown. Left to itself, a sum runs over the cases."""
        named = {size: N for size in map(self.sizes.resolved, self.sizes.summed) if isinstance(size, Dummy)}
        found = []
        for letter, shape in self.shapes.items():
            sizes = [self.sizes.resolved(size) for size in shape]
            named |= {
                size: next(spare)
                for size in dict.fromkeys(sizes)
                if isinstance(size, Dummy) and size not in named
            }
            is_inverted = sizes[0] != ONE and any(mention.is_inverted for mention in self.mentions[letter])
            traits: frozenset[Trait] = frozenset(
                {"invertible"} if is_inverted and sizes[0] == sizes[1] else ()
            )
            found.append(Variable(letter, Shape(*(named.get(size, size) for size in sizes)), traits))
        return found


def _any_shape(kind: LetterKind) -> Shape:
    return SCALAR if kind == "scalar" else Shape(Dummy(), Dummy() if kind == "matrix" else ONE)


def _spare_sizes(
    context: Context, solver: _Solver, mentions: list[Mention], texts: Sequence[str]
) -> Iterator[Size]:
    """The n of det(cA) = c^n det(A) comes first. Past the limit on size letters, they are used again."""
    names = names_of(context)
    written = {mention.name.text for mention in mentions}
    taken = {solver.sizes.resolved(size) for shape in solver.shapes.values() for size in shape}
    counts = [names.size_letters[letter] for letter in "np" if letter in written]
    yield from [size for size in counts if size not in taken and size.is_Symbol][:1]
    written |= {word for text in texts for word in re.findall(r"\b[a-z]\b", text)}
    unused = [name for name in _SIZE_NAMES if name[0] not in written and not names.lexicon.knows(name[0], "")]
    room = limits.MAX_SIZE_LETTERS - len(context.size_letters)
    yield from cycle([*map(size_symbol, unused[:room])] or [N])
