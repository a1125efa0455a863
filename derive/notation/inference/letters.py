"""Which unknown names are free letters, and what their use and the habits of the field allow them to be."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from derive.model.spelling import GREEK
from derive.notation.naming.names import Names
from derive.notation.naming.subscripts import Subscript, spelling, subscript
from derive.notation.parsing.syntax import Tree

LetterKind = Literal["matrix", "vector", "scalar"]

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec)\s*\{?$")
_BRACKET = re.compile(r"\}?\s*(?:\\left)?[(\[](?P<one_name>\\?\w+(?:\\right)?[)\]])?")
_MAY_BE_PRODUCT = re.compile(r"(?!SS|MS)[A-Za-z]{3,}")


@dataclass(frozen=True)
class Mention:
    """A name in its place."""

    name: Tree
    parent: Tree
    parts: Subscript
    source: str

    def letter(self, free: Collection[str]) -> str:
        """Return what would have to be declared: a for a_i and abar, A for a_ij, and A_1 for itself."""
        stem, spelt = self.name.text, spelling(self.name.text, self.name.script)
        if spelt in free or self.name.script.isdigit():
            return spelt
        return stem.capitalize() if len(self.parts.places) == 2 else stem.removesuffix("bar")

    def kinds(self, letter: str) -> set[LetterKind]:
        """The z_i of z_i z_i' and the A_i of A_i B_i are no entries, so they can be nothing."""
        parent = self.parent.kind, self.parent.text
        if spelling(self.name.text, self.name.script) != letter:
            if len(self.parts.places) == 2:
                return {"matrix"}
            return {"vector"} if letter.islower() and self.parent.kind != "transpose" else set()
        is_array = parent in (
            ("transpose", ""),
            ("norm", "‖"),
            ("call", "transpose"),
            ("call", "tr"),
            ("call", "det"),
        )
        is_bold = _BOLD.search(self.source, max(self.name.start - 20, 0), self.name.start)
        return (
            {"matrix", "vector"}
            if is_array or is_bold or self.opens_outer_product
            else {"matrix", "vector", "scalar"}
        )

    @property
    def opens_outer_product(self) -> bool:
        """Whether this is the u of uv'. The c of cv' is a constant, as is a Greek letter."""
        *before, last = self.parent.children
        ends_in_row = last.kind == "transpose" and last.children[0].text.islower()
        is_constant = self.name.text == "c" or self.name.text in GREEK
        return self.parent.kind == "product" and ends_in_row and before[-1] is self.name and not is_constant

    @property
    def may_be_function(self) -> bool:
        bracket = _BRACKET.match(self.source, self.name.stop)
        return bracket is not None and (self.name.text.islower() or bool(bracket["one_name"]))

    @property
    def follows_matrix(self) -> bool:
        *before, last = self.parent.children
        names = (part for factor in before for part in factor.walk() if part.kind == "name")
        return self.parent.kind == "product" and last is self.name and any(n.text.isupper() for n in names)

    @property
    def is_inverted(self) -> bool:
        first, *rest = self.parent.children
        is_inverse = self.parent.kind == "power" and rest[0].bare.kind == "negative"
        return first is self.name and (is_inverse or self.parent.text in ("inv", "solve"))


def mentions_in(member: Tree, source: str, names: Names) -> Iterator[Mention]:
    """Yield the names that can be letters. The R of R^2 is none, nor is a name with a case deleted."""
    for parent in Tree("all", member.start, member.stop, (member,)).walk():
        for name in (child for child in parent.children if child.kind == "name"):
            is_squared = parent.kind == "power" and parent.children[1].bare.text == "2"
            parts = subscript(name.script, names.letters)
            if not parts.deleted and not (is_squared and names.lookup(name.text + "^2", name.script)):
                yield Mention(name, parent, parts, source)


def free_letters(mentions: Sequence[Mention], names: Names, free: Collection[str]) -> list[str]:
    """Return the unknown single letters. ABC is a product if its letters come up in other words too."""
    unknown = dict.fromkeys(
        mention.letter(free)
        for mention in mentions
        if mention.name.text in free or not names.lexicon.knows(mention.name.text, mention.name.script)
        if mention.parts.label[:1] in names.letters  # a_iy is cut once a is known, and r_xy is a name
    )
    words = [word for word in unknown if _MAY_BE_PRODUCT.fullmatch(word) and word not in GREEK]
    uses = Counter(letter for word in unknown if word in words or len(word) == 1 for letter in set(word))
    for word in words:
        if all(uses[letter] > 1 or names.lexicon.knows(letter, "") for letter in word):
            unknown.update(dict.fromkeys(word))

    def is_letter(name: str) -> bool:
        stem = name.partition("_")[0]
        is_single = stem in GREEK or (len(stem) == 1 and stem.isalpha() and stem not in "Eijl")
        return stem in free or (is_single and not names.lexicon.knows(stem, ""))

    return list(dict.fromkeys([*filter(is_letter, unknown), *free]))


def likely_kinds(letter: str, mentions: Sequence[Mention]) -> list[LetterKind]:
    """A capital is a matrix if it can be. A small letter is a number, unless a matrix acts on it."""
    order: list[LetterKind] = ["scalar", "vector"]
    if letter[0].isupper():
        is_a_member = any(mention.parent.kind == "all" for mention in mentions)  # as in Q = e'e
        order = ["matrix", "vector", "scalar"] if is_a_member else ["matrix", "vector"]
    elif any(mention.follows_matrix for mention in mentions):
        order.reverse()
    if all(mention.may_be_function for mention in mentions):
        return []
    return [kind for kind in order if all(kind in mention.kinds(letter) for mention in mentions)]
