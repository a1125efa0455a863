"""The left side of a definition, and what it binds."""

import re
from dataclasses import dataclass, replace

from derive.errors import IllFormed, NotationError, Unreadable
from derive.expression.base import Expr
from derive.expression.nodes import Entry, Named, Trait, Variable
from derive.expression.shapes import ONE, SCALAR, Index, N, Shape, size_symbol
from derive.notation import limits
from derive.notation.errors import OverLimit
from derive.notation.lexing.scanner import Token, flattened, scan
from derive.notation.lexing.words import Assembler, cut, split_accents
from derive.notation.meaning import arrays, calculus
from derive.notation.meaning import vocabulary as words
from derive.notation.meaning.names import Names, family_key, names_of, spelling
from derive.notation.meaning.subscripts import subscript
from derive.notation.reader import read_expression
from derive.notation.scope import Alias, Binding, Scope, Value

_SQUARE = ["^", "{", "2", "}"]
_PARTS_OF_THE_MODEL = ("eps", "y", "X", "beta")
_TRAITS: dict[str, Trait] = {
    "symmetric": "symmetric",
    "diagonal": "diagonal",
    "invertible": "invertible",
    "nonsingular": "invertible",
    "idempotent": "idempotent",
    "positive": "positive",
    "spd": "positive",
    "full": "full rank",
}
_FILLERS = {
    "matrix",
    "vector",
    "fixed",
    "constant",
    "and",
    "definite",
    "rank",
    "row",
    "column",
    "a",
    "an",
    "any",
}
_TRAIT_WORDS = re.compile(
    rf"\b(?:{'|'.join({*_TRAITS, *_FILLERS, 'scalar'})})\b|\bnon-singular\b", re.IGNORECASE
)
_REAL_SPACE = re.compile(r"(?:∈|\\in|in)?R(?:\^(.+))?")


@dataclass(frozen=True)
class Head:
    """A name as written on the left: `A`, `c_i`, `L^2` or `S(beta)`."""

    stem: str
    script: str
    parameters: tuple["Head", ...] = ()

    @property
    def name(self) -> str:
        return spelling(self.stem, self.script)


def head_of(text: str, names: Names) -> Head | None:
    """Return the name that this text is, or None if it is anything more."""
    try:
        tokens = Assembler(text, scan(text), names.lexicon, whole=True).assembled()
    except Unreadable:
        return None
    head, rest = _leading_head(tokens)
    if head is None or not rest:
        return head
    if (rest[0].kind, rest[-1].kind) != ("(", ")"):
        return None
    parameters: list[Head] = []
    while len(rest) > 1 and rest[0].kind in (",;" if parameters else "("):
        parameter, rest = _leading_head(rest[1:])
        if parameter is None:
            return None
        parameters.append(parameter)
    return replace(head, parameters=tuple(parameters)) if len(rest) == 1 else None


def _leading_head(tokens: list[Token]) -> tuple[Head | None, list[Token]]:
    if not tokens or tokens[0].kind != "name" or tokens[0].text in ("0", "1"):
        return None, tokens
    is_squared = [token.text for token in tokens[1:5]] == _SQUARE
    return Head(tokens[0].text + "^2" * is_squared, tokens[0].script), tokens[5 if is_squared else 1 :]


def _is_known(head: Head, names: Names) -> bool:
    stem = head.stem.removesuffix("^2")
    return bool(
        names.lookup(head.stem, head.script)
        or names.lookup(stem, head.script)
        or names.function(stem, head.script)
    )


def is_new(head: Head, text: str, scope: Scope) -> bool:
    """Whether a name means nothing yet, so that an equation with it on the left is a definition."""
    names = names_of(scope)
    if head.parameters:
        is_free = head.stem in words.FUNCTION_STEMS and not head.script
        takes = all(not _is_known(p, names) or _is_parameter(p) for p in head.parameters)
        if names.function(head.stem, head.script) or not takes:
            return False
        return is_free or is_new(replace(head, parameters=()), text, scope)
    if _is_known(head, names):
        is_lent = (
            head.name in words.NEW_POINT or head.stem in ("delta", "iota") or _is_entry_of_own(head, names)
        )
        own = {key.partition("_")[0] for key in names.bound}
        return (
            is_lent
            and head.name not in names.bound
            and (head.name in words.NEW_POINT or head.stem not in own)
        )
    letters = split_accents(head.stem.removesuffix("^2"))[0]
    pieces = cut(letters, names.lexicon.words)
    known = [piece for piece in pieces if names.knows(piece, "")]
    is_product = len(pieces) > 1 and (len(known) == len(pieces) or (len(letters) == 2 and bool(known)))
    return not is_product and not _is_readable(text, scope)


def _is_entry_of_own(head: Head, names: Names) -> bool:
    """Whether this is the w_i of a declared W, which the user may still define otherwise."""
    return head.stem.islower() and head.stem != "h" and head.stem.capitalize() in names.bound


def _is_parameter(head: Head) -> bool:
    return split_accents(head.stem.removesuffix("^2"))[0] in ("beta", "b", "lambda", "sigma")


def _is_readable(text: str, scope: Scope) -> bool:
    try:
        read_expression(text, scope)
    except NotationError as error:
        return isinstance(error, IllFormed)
    return True


def bound(scope: Scope, key: str, binding: Binding) -> Scope:
    if len(scope.bindings) >= limits.MAX_CONTEXT_NAMES:
        raise OverLimit(f"at most {limits.MAX_CONTEXT_NAMES} names can be defined")
    return replace(scope, bindings=(*(pair for pair in scope.bindings if pair[0] != key), (key, binding)))


def defined(scope: Scope, head: Head, right: str | Expr) -> Scope:
    if head.parameters:
        return _with_function(scope, head, right)
    body = read_expression(right, scope) if isinstance(right, str) else right
    names = names_of(scope)
    standing = [reading.expr for reading in names.lookup(head.stem, head.script)]
    if any(body in (known, getattr(known, "definition", None)) for known in standing[:1]):
        return scope
    key = arrays.key_of(body, names.q)
    if key in _PARTS_OF_THE_MODEL and not head.script and head.stem == split_accents(head.stem)[0]:
        return bound(scope, head.stem, Alias(key))
    named = _family(head, body, names) or Named(head.name, body)
    limits.check_extent(named)
    is_family = bool(named.indices)
    return bound(
        scope,
        family_key(head.stem, subscript(head.script, names.letters)) if is_family else head.name,
        Value(named),
    )


def _family(head: Head, body: Expr, names: Names) -> Named | None:
    """Return c_i as a family, if each index letter on the left is free on the right."""
    parts = subscript(head.script, names.letters)
    letters = [label for label in (*parts.places, parts.deleted) if label.isalpha()]
    free = {index.name: index for index in body.free_indices}
    if letters == ["i"] and not free and body.is_scalar:  # weights such as w_i = 1/n
        free = {"i": Index("i", N)}
    if not letters or not set(letters) <= set(free):
        return None
    key = family_key(head.stem, parts)
    is_plain = key == spelling(head.stem, "#" * len(letters))
    return Named(head.stem if is_plain else key, body, tuple(free[letter] for letter in letters))


def _with_function(scope: Scope, head: Head, right: str | Expr) -> Scope:
    """Bind S(beta). A parameter that is not yet known takes the first shape that makes sense."""
    names = names_of(scope)
    if unknown := [parameter for parameter in head.parameters if not _is_known(parameter, names)]:
        clashes = []
        for shape in (names.q.beta.shape, SCALAR, Shape(N, ONE)):
            variable = Value(Variable(unknown[0].name, shape))
            try:
                return _with_function(bound(scope, unknown[0].name, variable), head, right)
            except IllFormed as clash:
                clashes.append(clash)
        raise clashes[0]
    body = read_expression(right, scope) if isinstance(right, str) else right
    parameters = [read_expression(_written(parameter), scope) for parameter in head.parameters]
    return bound(scope, head.name + "()", calculus.function_of(names.q, head.name, body, parameters))


def _written(head: Head) -> str:
    return f"{head.stem}_{{{head.script}}}" if head.script else head.stem


def declared(scope: Scope, head: Head, description: str) -> Scope:
    """Bind a name to any fixed matrix of a shape, such as "n x n diagonal positive"."""
    said = [word.lower().replace("-", "") for word in _TRAIT_WORDS.findall(description)]
    traits = frozenset(_TRAITS[word] for word in said if word in _TRAITS)
    written = flattened(
        [token for token in scan(_TRAIT_WORDS.sub(" ", description)) if token.kind not in ",."]
    )
    if space := _REAL_SPACE.fullmatch(written):
        written = space[1] or "1"
    scope = _with_size_letters(scope, written)
    names = names_of(scope)
    shape = SCALAR if "scalar" in said and not written else names.shape(written.replace("by", "×"))
    if shape is None:
        hint = "Write a shape and then any properties, as in `n x n symmetric`, or `scalar`."
        raise Unreadable("this is not a shape", hint, description, range(len(description)))
    if shape.rows != shape.cols and traits - {"full rank"}:
        problem = f"only a square matrix can be {min(traits - {'full rank'})}"
        raise IllFormed(problem, "", description, range(len(description)))
    standing = [reading.expr for reading in names.lookup(head.stem, head.script)[:1]]
    is_model_part = head.name in ("X", "y", "Y", "beta", "eps", "sigma", "sigma^2", "lambda", "x_0")
    if is_model_part and any(known.shape == shape for known in standing):
        return scope
    if shape == SCALAR and head.script == "i":
        case = Index("i", N)
        member = Named(head.stem, Entry(Variable(head.stem, Shape(N, ONE)), case), (case,))
        if not traits:
            return bound(
                bound(scope, head.stem, Value(member.definition.args[0])), f"{head.stem}_#", Value(member)
            )
    return bound(scope, head.name, Value(Variable(head.name, shape, traits)))


def _with_size_letters(scope: Scope, written: str) -> Scope:
    names = names_of(scope)
    letters = re.findall(r"[A-Za-wyz](?:_?[0-9](?![0-9]))?", written.replace("by", "×"))
    new = [size_symbol(letter) for letter in dict.fromkeys(letters) if names.size(letter) is None]
    if len(scope.size_letters) + len(new) > limits.MAX_SIZE_LETTERS:
        raise OverLimit(f"at most {limits.MAX_SIZE_LETTERS} new size letters can be used")
    return replace(scope, size_letters=(*scope.size_letters, *new))
