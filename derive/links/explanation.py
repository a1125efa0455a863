"""The facts and laws that give a link, how large a step they make, and what a teacher would call it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from operator import eq

from derive.expression import nodes as n
from derive.expression.base import Expr
from derive.links.abstraction import abstraction, is_rearrangement
from derive.links.premises import INTERCEPT
from derive.links.trial import LinkTrial
from derive.links.vocabulary import all_parts, changes, names, parts, subjects
from derive.rules.apply import at_each_place
from derive.rules.book import RULES
from derive.rules.fingerprint import alike
from derive.rules.properties import differing_parts
from derive.rules.terms import tidy
from derive.steps.facts import Fact

OperatorLaws = dict[str, tuple[type[Expr], ...]]

# The laws that plain algebra includes, each recognised by the operator that it changes.
INVERSES = "the rules for inverses"
MOMENT_LAWS: OperatorLaws = {
    "the rules for variances and covariances": (n.Variance, n.Covariance),
    "linearity of expectation": (n.Expectation,),
}
LAWS: OperatorLaws = {
    "the rules of differentiation": (n.Gradient,),
    **MOMENT_LAWS,
    "the rules for traces": (n.Trace,),
}
LESSER_LAWS: OperatorLaws = {
    "the rules for sums": (n.Sum,),
    "a squared length is an inner product": (n.Norm,),
    "the rules for transposes": (n.Transpose,),
    "multiplying out and collecting terms": (n.Add,),
}


@dataclass(frozen=True)
class Explanation:
    trial: LinkTrial
    facts: tuple[Fact, ...]

    def count(self, *kinds: str) -> int:
        """How many facts of these kinds a reader would miss if they went unsaid."""
        return sum(fact.role in kinds and not fact.tacit for fact in self.facts)

    @property
    def ideas(self) -> int:
        """How many things a reader must supply. Taking a moment is one, whatever it needs of the errors."""
        takes_moment = self.count("errors") > 0 or any(law in MOMENT_LAWS for law in self.laws)
        others = sum(law not in MOMENT_LAWS for law in self.laws)
        return self.count("assumption", "result") + takes_moment + others

    @property
    def only_recalls(self) -> bool:
        """Whether the link says no more than the definitions or the assumptions do."""
        return bool(self.facts) and not self.laws and all(f.role not in ("own", "result") for f in self.facts)

    @property
    def only_cites(self) -> bool:
        """Whether it puts in known values for what is written, and does nothing else."""
        if self.count("definition") or INTERCEPT in self.facts or self.laws:
            return False
        written = set(all_parts(self.trial.link))
        return self.ideas <= 1 or all(fact.tacit or subjects(fact) & written for fact in self.facts)

    @property
    def only_renames(self) -> bool:
        """Whether the sides are the same once its definitions are written out, with nothing to expand."""
        link = abstraction(self.trial.unfolded(self.facts)).equation(self.trial.link)
        return is_rearrangement(*link.sides)

    @property
    def is_one_step(self) -> bool:
        return self.ideas <= 1 and self.count("definition") <= 1

    @cached_property
    def laws(self) -> tuple[str, ...]:
        return self._changed_by(LAWS) + ((INVERSES,) if self._cancels else ())

    @cached_property
    def cancels_unseen(self) -> bool:
        """Whether it cancels an inverse that the student never wrote, but that a name or a fact brings."""
        written = [Counter(parts(side)) for side in self.trial.link.sides]
        recalled = names(tuple(node for f in self.facts if f.role == "definition" for node in subjects(f)))
        defined = self.trial.unfolded(self.facts) | recalled
        unfolded = [Counter(parts(side, defined)) for side in self.trial.link.sides]

        def is_unseen(inverse: Expr) -> bool:
            fewer, more = sorted((0, 1), key=lambda side: unfolded[side][inverse])
            if not written[fewer][inverse] + written[more][inverse]:
                return True
            return unfolded[more][inverse] > max(unfolded[fewer][inverse], written[more][inverse])

        return any(map(is_unseen, self._inverses)) and self._cancels

    @property
    def reasons(self) -> tuple[str, ...]:
        if self.facts:
            return tuple(dict.fromkeys([*(fact.label for fact in self.facts), *self.laws]))
        return self._single_rule() or self.laws or self._changed_by(LESSER_LAWS)[:1] or ("rearranging",)

    @cached_property
    def _quoted(self) -> set[Expr]:
        unfolded = self.trial.unfolded(self.facts)
        return {node for fact in self.facts for each in fact.equations for node in all_parts(each, unfolded)}

    @cached_property
    def _inverses(self) -> set[Expr]:
        nodes = self._quoted.union(all_parts(self.trial.link, self.trial.unfolded(self.facts)))
        return {node for node in nodes if isinstance(node, n.Inverse) and not node.is_scalar}

    @cached_property
    def _cancels(self) -> bool:
        return bool(self._inverses) and not self.trial.follows_from(self.facts, rigid=(n.Inverse,))

    @cached_property
    def _changed(self) -> list[Expr]:
        """The parts that change and that no fact speaks of. What a fact is put into does not change."""
        sides = differing_parts(*self.trial.link.sides) if self.facts else self.trial.link.sides
        changed = changes(*sides, self.trial.unfolded(self.facts))
        return [node for node in changed if node not in self._quoted]

    def _changed_by(self, laws: OperatorLaws) -> tuple[str, ...]:
        changed = [node for node in self._changed if not _is_trivial(node)]
        return tuple(law for law, kinds in laws.items() if any(isinstance(node, kinds) for node in changed))

    def _single_rule(self) -> tuple[str, ...]:
        """Name a rule that turns one side into the other, used once or wherever it applies."""
        left, right = map(tidy, self.trial.link.sides)
        if left == right:
            return ()
        same = eq if alike(left, right) else alike  # a trace is like its rotations
        model, kinds = self.trial.model, {type(node) for node in self._changed} | {n.Product}
        for rule in (rule for rule in RULES.values() if rule.explains and not kinds.isdisjoint(rule.heads)):
            if any(same(result, right) for result in at_each_place(left, rule, model)):
                return (rule.words,)
        return ()


def _is_trivial(node: Expr) -> bool:
    """Moving the transpose of one letter, or counting the diagonal of I, takes no law."""
    if isinstance(node, n.Transpose):
        return not node.operand.args
    return isinstance(node, n.Trace) and isinstance(node.operand, n.Identity)
