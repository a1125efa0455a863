"""Finding a few facts from which plain algebra gives a link."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import P
from derive.kernel.certify import holds
from derive.links.blinkers import Blinkers, follows
from derive.links.facts import INTERCEPT, KINDS, Fact, Instances, definition
from derive.links.vocabulary import ABBREVIATIONS, all_parts, names, operators, parts, words
from derive.model.model import Model

MOST_TRIES = 60  # calls of the kernel for one link
MOST_OF_A_KIND = 8  # facts offered to it at once
SHORTHAND = ABBREVIATIONS - {"H", "H_1", "H_2", "h_00"}  # written out, those need no result
ALWAYS_AT_HAND = frozenset({"X", "beta", "sigma"})

# The laws that plain algebra includes, each recognised by the operator that it changes.
LAWS: dict[tuple[type[Expr], ...], str] = {
    (n.Gradient,): "the rules of differentiation",
    (n.Variance, n.Covariance): "the rules for variances and covariances",
    (n.Expectation,): "linearity of expectation",
    (n.Trace,): "the rules for traces",
    (n.Inverse,): "the rules for inverses",
}
LESSER_LAWS: dict[tuple[type[Expr], ...], str] = {
    (n.Sum,): "the rules for sums",
    (n.Norm,): "a squared length is an inner product",
    (n.Transpose,): "the rules for transposes",
    (n.Add,): "multiplying out and collecting terms",
}


@dataclass(frozen=True)
class Explanation:
    facts: tuple[Fact, ...]
    laws: tuple[str, ...]
    lesser_laws: tuple[str, ...]

    def count(self, *kinds: str) -> int:
        return sum(fact.kind in kinds for fact in self.facts)

    @property
    def ideas(self) -> int:
        """How many things a reader must supply, definitions and the student's own lines apart."""
        return self.count("assumption", "result") + len(self.laws)

    @property
    def only_defines(self) -> bool:
        return not self.laws and 0 < len(self.facts) == self.count("definition")

    @property
    def reasons(self) -> tuple[str, ...]:
        labels = [*(fact.label for fact in self.facts), *self.laws] or self.lesser_laws[:1] or ["rearranging"]
        return tuple(dict.fromkeys(labels))


def explain(
    link: Equation, known: Sequence[Fact], model: Model, accept: Callable[[Explanation], bool]
) -> Explanation | None:
    """Return the first acceptable explanation, trying small sets of facts before large ones.

    Of facts that would serve equally well, those earlier in `known` are preferred.
    """
    search = _Search(link, model)
    for facts in search.proposals(known):
        if search.suffice(facts):
            explanation = search.explanation(search.needed((), facts))
            if accept(explanation):
                return explanation
    return None


class _Search:
    def __init__(self, link: Equation, model: Model) -> None:
        self.link, self.model = link, model
        self._outcomes: dict[frozenset[Fact], bool] = {}
        self._blinkers: dict[frozenset[str], Blinkers] = {}

    def proposals(self, known: Sequence[Fact]) -> Iterator[tuple[Fact, ...]]:
        left, right = parts(self.link.left), parts(self.link.right)
        one_sided, named = names(left) ^ names(right), names(left + right)
        deeper = named | names(all_parts(self.link, named))
        intercept = (INTERCEPT,) if self.model.intercept and self.model.columns == P else ()
        yield ()
        yield self._definitions(names(left) - names(right))
        yield self._definitions(names(right) - names(left))
        direct = self._bearing(known, frozenset())
        yield _substitutions(direct, [node for node in left if node not in right])
        yield _substitutions(direct, [node for node in right if node not in left])
        yield from ((fact,) for fact in direct[:2])
        yield self._definitions(one_sided)
        yield tuple(fact for fact in direct if fact.kind != "result")
        yield direct
        for name in sorted(one_sided):
            yield self._definitions(frozenset({name})) + direct[:3]
        for unfolded in (one_sided, named, deeper, deeper | names(all_parts(self.link, deeper))):
            yield self._definitions(unfolded)
            yield self._definitions(unfolded) + self._bearing(known, unfolded) + intercept
            yield self._bearing(known, unfolded) + intercept + self._definitions(unfolded)
        for name in sorted(named):
            yield self._definitions(frozenset({name})) + self._bearing(known, frozenset({name}))

    def _definitions(self, unfolded: frozenset[str]) -> tuple[Fact, ...]:
        return tuple(definition(name, self.model) for name in sorted(unfolded))

    def _with_absent(self, unfolded: frozenset[str]) -> frozenset[str]:
        """Write out the abbreviations that the link lacks: a fact about e serves a link about y - yhat."""
        return unfolded | (SHORTHAND - names(all_parts(self.link, unfolded)))

    def _bearing(self, known: Sequence[Fact], unfolded: frozenset[str]) -> tuple[Fact, ...]:
        """Choose the facts that speak only of what the link does, those about what it changes first."""
        left, right = parts(self.link.left, unfolded), parts(self.link.right, unfolded)
        at_hand = words(all_parts(self.link) + left + right + parts(self.model.covariance)) | ALWAYS_AT_HAND
        before, after = Counter(left), Counter(right)
        changed, present = (before - after) + (after - before), operators(left + right)

        absent = SHORTHAND - at_hand
        changed_words = words(tuple(part for node in changed for part in parts(node, unfolded)))

        def bears(fact: Fact) -> bool:
            used, needed = _profile(fact, absent)
            fits = used <= at_hand and needed <= present and bool(used & changed_words)
            return fits and (fact.kind != "result" or _is_true(fact, self.model))

        def remoteness(fact: Fact) -> tuple[int, int]:
            sides = [parts(side, unfolded | absent)[0] for each in fact.equations for side in each.sides]
            return -sum(side in changed for side in sides), len(_profile(fact, absent)[0] ^ changed_words)

        nearest = sorted(filter(bears, known), key=remoteness)
        chosen = {fact for kind in KINDS for fact in [f for f in nearest if f.kind == kind][:MOST_OF_A_KIND]}
        return tuple(fact for fact in nearest if fact in chosen)

    def suffice(self, facts: tuple[Fact, ...]) -> bool:
        key = frozenset(facts)
        if key not in self._outcomes:
            self._outcomes[key] = len(self._outcomes) < MOST_TRIES and self._follows_from(facts)
        return self._outcomes[key]

    def _follows_from(self, facts: tuple[Fact, ...]) -> bool:
        unfolded = self._with_absent(frozenset(fact.unfolds for fact in facts))
        blinkers = self._blinkers.setdefault(unfolded, Blinkers(unfolded))
        instances = Instances(self.link, blinkers)
        stated = (each for fact in facts for equation in fact.equations for each in instances.of(equation))
        model = self.model if self.model.columns != P else replace(self.model, intercept=INTERCEPT in facts)
        return follows(blinkers.equation(self.link), tuple(dict.fromkeys(stated)), model)

    def needed(self, kept: tuple[Fact, ...], facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        """Drop by halves the facts that are not needed beside `kept`, later ones first."""
        if not facts or self.suffice(kept):
            return ()
        if len(facts) == 1:
            return facts
        early, late = facts[: len(facts) // 2], facts[len(facts) // 2 :]
        late = self.needed(kept + early, late)
        return self.needed(kept + late, early) + late

    def explanation(self, facts: tuple[Fact, ...]) -> Explanation:
        unfolded = self._with_absent(frozenset(fact.unfolds for fact in facts))
        before, after = (Counter(parts(side, unfolded)) for side in (self.link.left, self.link.right))
        quoted = {node for fact in facts for each in fact.equations for node in all_parts(each, unfolded)}
        changed = [node for node in (before - after) + (after - before) if node not in quoted]
        changed = [node for node in changed if not isinstance(node, n.Transpose) or node.operand.args]

        def used(laws: dict[tuple[type[Expr], ...], str]) -> tuple[str, ...]:
            return tuple(law for kinds, law in laws.items() if any(isinstance(c, kinds) for c in changed))

        return Explanation(facts, used(LAWS), used(LESSER_LAWS))


def _substitutions(facts: Sequence[Fact], gone: Sequence[Expr]) -> tuple[Fact, ...]:
    """Choose, for each of the outermost parts that a link replaces, the first fact that gives its value."""
    chosen: dict[Fact, None] = {}
    covered: set[Expr] = set()
    for node in gone:
        for fact in facts:
            if node not in covered and any(
                parts(side)[0] == node for e in fact.equations for side in e.sides
            ):
                chosen[fact] = None
                covered.update(parts(node))
    return tuple(chosen)


@lru_cache(maxsize=20_000)
def _profile(fact: Fact, unfolded: frozenset[str]) -> tuple[frozenset[str], frozenset[type[Expr]]]:
    nodes = tuple(node for equation in fact.equations for node in all_parts(equation, unfolded))
    return words(nodes), operators(nodes)


@lru_cache(maxsize=4096)
def _is_true(result: Fact, model: Model) -> bool:
    """A result of the catalogue may need more than this model gives."""
    return all(holds(equation, model) for equation in result.equations)
