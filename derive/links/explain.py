"""Finding a few facts from which plain algebra gives a link, trying first those that a teacher would."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import P
from derive.links.explanation import Explanation
from derive.links.facts import INTERCEPT, Fact, definition
from derive.links.trial import Trial
from derive.links.vocabulary import SHORTHAND, all_parts, changes, names, operators, parts, words
from derive.model.model import Model
from derive.rules.apply import at_root
from derive.rules.facts import marks
from derive.rules.terms import tidy

MOST_OF_A_KIND = {"definition": 4, "errors": 6, "assumption": 8, "result": 8, "own": 6}  # offered at once
RECENT = 2  # of the student's own lines, which a new one may follow from whatever it speaks of
ALWAYS_AT_HAND = frozenset({"X", "beta", "sigma"})

Facts = tuple[Fact, ...]
Names = frozenset[str]


def explain(
    link: Equation,
    known: Sequence[Fact],
    model: Model,
    accept: Callable[[Explanation], bool],
    deep: bool = True,
) -> Explanation | None:
    """Return the first acceptable explanation. Of equally good facts, the earlier in `known` is preferred."""
    trial, proposals = Trial(link, model), _Proposals(link, known, model)

    def explanations(sets: Iterator[Facts]) -> Iterator[Explanation]:
        enough = filter(trial.suffice, (tuple(dict.fromkeys(facts)) for facts in sets))
        return filter(accept, (Explanation(trial, trial.needed(facts)) for facts in enough))

    second_best = None
    for found in explanations(proposals.visible()):
        if not found.cancels_unseen:
            return found
        second_best = second_best or found
    return second_best or next(explanations(proposals.deeper()), None) if deep else None


class _Proposals:
    """Sets of facts to try: first for what the link visibly replaces, then looking ever deeper into names."""

    def __init__(self, link: Equation, known: Sequence[Fact], model: Model) -> None:
        self.link, self.known, self.model = link, known, model
        self.left, self.right = parts(link.left), parts(link.right)
        self.one_sided = names(self.left) ^ names(self.right)
        self._found: dict[tuple[Names, Facts], Facts] = {}

    def visible(self) -> Iterator[Facts]:
        left, right = self.left, self.right
        yield self._definitions(names(left) - names(right))
        yield self._definitions(names(right) - names(left))
        direct = self._bearing()
        gone, lost = _substitutions(direct, left, right)
        come, gained = _substitutions(direct, right, left)
        yield gone
        yield come
        yield from ((fact,) for fact in direct[:2])
        yield self._definitions(self.one_sided)
        yield gone + self._with_errors(lost & self.one_sided)
        yield tuple(fact for fact in direct if fact.kind in ("own", "errors", "assumption"))
        yield gone + come + self._with_errors((lost | gained) & self.one_sided)
        yield direct

    def deeper(self) -> Iterator[Facts]:
        yield tuple(self._in_other_letters())
        own = [fact for fact in self.known if fact.kind == "own"]
        if recent := tuple(own[:RECENT]):
            spoken = words(self.left + self.right) - ALWAYS_AT_HAND
            related = (fact for fact in own[1:] if spoken & _profile(fact, frozenset())[0])
            yield from ((own[0], fact) for fact in islice(related, RECENT))
            yield recent + self._bearing(beside=recent)
            yield recent + self._bearing(self.one_sided, recent) + self._definitions(self.one_sided)
        named = names(self.left + self.right)
        deeper = named | names(all_parts(self.link, named))
        intercept = (INTERCEPT,) if self.model.intercept and self.model.columns == P else ()
        for name in sorted(self.one_sided):
            yield self._definitions(frozenset({name})) + self._bearing()[:3]
        for unfolded in (self.one_sided, named, deeper, deeper | names(all_parts(self.link, deeper))):
            yield self._with_errors(unfolded)
            yield self._definitions(unfolded) + self._bearing(unfolded) + intercept
            yield self._bearing(unfolded) + intercept + self._definitions(unfolded)
        for name in sorted(named):
            yield self._definitions(frozenset({name})) + self._bearing(frozenset({name}))

    def _in_other_letters(self) -> Iterator[Fact]:
        """State each general result, such as Sherman-Morrison, for the parts of the link that it fits."""
        side = tidy(self.link.left)
        for fact in self.known:
            if fact.rule is not None and fact.rule.needs <= marks(side):
                for node in side.walk():
                    for value in islice(at_root(node, fact.rule, self.model), 1):
                        if fact.is_citable():
                            yield replace(fact, equations=(Equation(node, value),))

    def _definitions(self, unfolded: Names) -> Facts:
        return tuple(definition(name, self.model) for name in sorted(unfolded))

    def _with_errors(self, unfolded: Names) -> Facts:
        """Return these definitions, and what the model says of the errors that they bring out."""
        errors = tuple(fact for fact in self._bearing(unfolded) if fact.kind == "errors")
        return self._definitions(unfolded) + errors

    def _bearing(self, unfolded: Names = frozenset(), beside: Facts = ()) -> Facts:
        if (unfolded, beside) not in self._found:
            self._found[unfolded, beside] = self._nearest(unfolded, beside)
        return self._found[unfolded, beside]

    def _nearest(self, unfolded: Names, beside: Facts) -> Facts:
        """Choose the facts that speak only of what the link does, those about what it changes first."""
        brought = tuple(node for fact in beside for each in fact.equations for node in all_parts(each))
        nodes = all_parts(self.link, unfolded) + brought
        at_hand = words(self.left + self.right + nodes + parts(self.model.covariance)) | ALWAYS_AT_HAND
        changed, present = changes(*self.link.sides, unfolded), operators(nodes)
        changed_words = words(brought + tuple(part for node in changed for part in parts(node, unfolded)))
        absent = SHORTHAND - at_hand

        def bears(fact: Fact) -> bool:
            used, needed = _profile(fact, absent)
            return used <= at_hand and needed <= present and not used.isdisjoint(changed_words)

        def remoteness(fact: Fact) -> tuple[int, int]:
            sides = [parts(side, unfolded | absent)[0] for each in fact.equations for side in each.sides]
            return -sum(side in changed for side in sides), len(_profile(fact, absent)[0] ^ changed_words)

        nearest = sorted(filter(bears, self.known), key=remoteness)
        chosen: set[Fact] = set()
        for kind, most in MOST_OF_A_KIND.items():
            chosen.update(islice((f for f in nearest if f.kind == kind and f.is_citable()), most))
        return tuple(fact for fact in nearest if fact in chosen)


def _substitutions(facts: Facts, side: Sequence[Expr], other: Sequence[Expr]) -> tuple[Facts, Names]:
    """Choose a fact for each outermost part that only this side has. Also return the names left over."""
    chosen: dict[Fact, None] = {}
    covered = set(other)
    for node in side:
        if node not in covered and (fact := next((f for f in facts if node in f.subjects), None)):
            chosen[fact] = None
            covered.update(parts(node))
    return tuple(chosen), names(tuple(node for node in side if node not in covered))


@lru_cache(maxsize=50_000)
def _profile(fact: Fact, unfolded: Names) -> tuple[Names, frozenset[type[Expr]]]:
    nodes = tuple(node for equation in fact.equations for node in all_parts(equation, unfolded))
    return words(nodes), operators(nodes)
