"""The catalogue's statements as rules, and the ways in which the search should use each."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from derive.catalogue.entry import CatalogueError, Entry
from derive.catalogue.library import Catalogue, built_in
from derive.catalogue.reading import context_of, read_phrase, statement_of
from derive.expression.base import Expr
from derive.expression.build import unsigned
from derive.expression.equation import Equation
from derive.expression.nodes import (
    Add,
    Named,
    Negative,
    Number,
    Product,
    Sum,
    Trace,
    Transpose,
    Unit,
    Variable,
)
from derive.expression.shapes import Index
from derive.expression.traverse import reach
from derive.kernel.theorem import is_certified
from derive.model.model import LAMBDA, NEW_ERROR, SIGMA, SPHERICAL, Model, Y
from derive.rules.apply import rewrite_all
from derive.rules.facts import depth, flipped, has_operator, marks, names_in, size
from derive.rules.fingerprint import alike
from derive.rules.laws.algebra import write_out_power
from derive.rules.pattern import Pattern, can_rewrite, heads_of
from derive.rules.rule import Phrase, Rule
from derive.rules.terms import is_unit, letters, plus, terms_of, tidy, times
from derive.steps.relevance import relevant


@dataclass(frozen=True, eq=False)
class Fact:
    """A true equation, to be used in either direction."""

    name: str
    equation: Equation
    model: Model
    variables: frozenset[Expr] = frozenset()
    preface: Phrase = ()  # to the equation, in the reason for a line

    @cached_property
    def sides(self) -> tuple[Expr, Expr]:
        return tidy(self.equation.left), tidy(self.equation.right)

    @cached_property
    def forwards(self) -> Rule:
        return self.rule(*self.sides)

    @cached_property
    def backwards(self) -> Rule:
        return self.rule(*reversed(self.sides))

    def rule(self, before: Expr, after: Expr) -> Rule:
        usable = can_rewrite(before, after, self.variables)
        pattern = Pattern(before, after, self.variables)
        return Rule(
            self.name,
            (*self.preface, self.equation),
            pattern,
            heads_of(before) if usable else (),
            needs=pattern.needs,
        )

    @cached_property
    def at_once(self) -> Rule | None:
        """The direction that always helps, if there is one."""
        left, right = self.sides
        if _always_helps(left, right):
            return self.forwards
        return self.backwards if has_operator(right) and _always_helps(right, left) else None

    @cached_property
    def worth_trying(self) -> tuple[Rule, ...]:
        rules = [] if self.at_once else [self.forwards, self.backwards]
        return tuple(rule for rule in (*rules, *self.solved) if rule.heads)

    @cached_property
    def solved(self) -> tuple[Rule, ...]:
        """From b - b_(i) = d, also know that b_(i) = b - d."""
        left, right = self.sides
        named = [term for term in terms_of(left) if _is_name(unsigned(term))]
        if not isinstance(left, Add) or not named or _is_name(right):
            return ()
        term = max(named, key=lambda term: (len(term.free_indices), depth(term)))
        others = [other for other in left.terms if other != term]
        if isinstance(term, Negative):
            return (self.rule(term.operand, plus([*others, *map(Negative, terms_of(right))], left.shape)),)
        return (self.rule(term, plus([right, *map(Negative, others)], left.shape)),)


def _is_name(expr: Expr) -> bool:
    """Whether it is one symbol as written, such as e or e_i."""
    visible = [letter for letter in letters(expr) if not is_unit(letter)]
    return isinstance(expr, Named | Variable) or (len(visible) == 1 and size(expr) == 1)


def _always_helps(before: Expr, after: Expr) -> bool:
    if isinstance(before, Transpose) and before.operand == after:
        return True
    if has_operator(before) or has_operator(after):
        return not has_operator(after)
    if isinstance(before, Trace | Sum) and size(after) <= 3 and depth(after) == 0:
        return True
    return (
        size(after) < size(before) and not _is_name(before) and set(names_in(after)) <= set(names_in(before))
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Lemma(Fact):
    """A catalogue result. Its rules fire only where it holds under the model."""

    entry: Entry
    home: Model  # the model that it is stated for
    keeps_names: bool = False

    @cached_property
    def sides(self) -> tuple[Expr, Expr]:
        """The entry's own names mean nothing elsewhere, and HH is what a search meets, not H^2."""
        if self.keeps_names:
            return tidy(self.equation.left), tidy(self.equation.right)
        left, right = (_without_own_names(side) for side in self.equation.sides)
        return rewrite_all(left, write_out_power, self.model), rewrite_all(right, write_out_power, self.model)

    @property
    def has_own_names(self) -> bool:
        return any(not name.builtin for side in self.equation.sides for name in names_in(side))

    @cached_property
    def literal(self) -> "Lemma":
        """The result in its own names, for an entry that has the same ones."""
        return replace(self, variables=frozenset(), keeps_names=True)

    def rule(self, before: Expr, after: Expr) -> Rule:
        plain = super().rule(before, after)

        def cited(node: Expr, model: Model) -> Iterator[Expr]:
            return (result for result in plain.rewrite(node, model) if self._applies(node, result))

        with self.entry.reading("says"):
            says = read_phrase(self.entry.says, context_of(self.entry)) if self.entry.says else ()
        name = "symmetric" if before == Transpose(after) else self.name
        return replace(plain, name=name, sentence=says or plain.sentence, rewrite=cited, cites=self.name)

    def states(self, claim: Equation) -> bool:
        """Whether the claim is just this result, perhaps in other letters."""
        pattern = Pattern(*self.sides, self.variables)
        for side, other in ((claim.left, claim.right), (claim.right, claim.left)):
            if self.forwards.needs <= marks(tidy(side)):
                side, other = (rewrite_all(each, write_out_power, self.model) for each in (side, other))
                found = pattern.matcher.whole(self.sides[0], side, {})
                if any(alike(pattern.matcher.fill(self.sides[1], binding), other) for binding in found):
                    return True
        return False

    def _applies(self, node: Expr, result: Expr) -> bool:
        if self._conditional:
            return node.shape == result.shape and is_certified(Equation(node, result), self.model)
        return self._holds_here

    @cached_property
    def _conditional(self) -> bool:
        """Whether it asks more of its letters than matching can see."""
        traits = {
            trait for letter in self.variables if isinstance(letter, Variable) for trait in letter.traits
        }
        return bool(self.home.givens or self.equation.distinct or traits - {"symmetric", "invertible"})

    @cached_property
    def _holds_here(self) -> bool:
        return is_certified(self.equation, self.model)


def _without_own_names(expr: Expr) -> Expr:
    if isinstance(expr, Named) and not expr.builtin:
        return _without_own_names(expr.definition)
    return expr.map(_without_own_names)


@lru_cache(maxsize=4096)
def lemma(entry: Entry, model: Model) -> Lemma | None:
    """Return the result as it reads under this model, unless it is about another kind of model."""
    if entry.statement is None:
        return None
    home = context_of(entry).model
    if home.structure not in ("general", model.structure) or home.covariance not in (
        SPHERICAL,
        model.covariance,
    ):
        return None
    equation = statement_of(entry)
    if equation is not None and model.structure == "simple" and home.X != model.X:
        simple = ("assume simple regression",) + (() if model.intercept else ("assume no intercept",))
        try:
            equation = statement_of(entry, simple)
        except CatalogueError:  # x_i is a scalar here, and so on
            return None
    if equation is None:
        return None
    fixed = {model.X, model.beta, model.new_row, Y, SIGMA, LAMBDA, NEW_ERROR, *reach(home.covariance)}
    variables = {node for node in reach(equation.left, equation.right) if isinstance(node, Variable)}
    return Lemma(entry.name, equation, model, frozenset(variables - fixed), entry=entry, home=home)


@dataclass(frozen=True, eq=False)
class OffDiagonal(Fact):
    """The entry of I at two places that are known to differ. It says nothing about any other indices."""

    def rule(self, before: Expr, after: Expr) -> Rule:
        def vanishes(node: Expr, model: Model) -> Iterator[Expr]:
            if letters(node) in (letters(before), flipped(letters(before))):
                yield after

        return Rule(self.name, ("I is 0 off its diagonal",), vanishes, (Product,), needs=marks(before))

    @cached_property
    def at_once(self) -> Rule:
        return self.forwards


def hypotheses(model: Model, distinct: frozenset[frozenset[Index]] = frozenset()) -> list[Fact]:
    """Return what is given, and what follows from indices being different."""
    facts = [Fact("given", given, model, preface=("given: ",)) for given in model.givens]
    for first, second in (sorted(pair, key=lambda index: index.name) for pair in distinct if len(pair) == 2):
        if first.size == second.size:
            entry = times(Transpose(Unit(first)), Unit(second))
            facts.append(OffDiagonal("distinct", Equation(entry, Number(0), distinct), model))
    return facts


def lemmas_for(claim: Iterable[Expr], model: Model, entries: Iterable[Entry]) -> list[Lemma]:
    """Return those of the results that may bear on these expressions, the most particular first.

    One that is about a name of its own is cited only for that very name, or its reason would puzzle.
    """
    found = [result for entry in relevant(entries, claim, model) if (result := lemma(entry, model))]
    return [result.literal if result.has_own_names else result for result in reversed(found)]


@lru_cache(maxsize=64)
def lemmas(model: Model, catalogue: Catalogue | None = None) -> tuple[Lemma, ...]:
    entries = (catalogue or built_in()).entries.values()
    return tuple(found for entry in entries if (found := lemma(entry, model)))
