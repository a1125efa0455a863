"""The ways in which a line can hold: outright, from the author's own earlier lines, or in another reading."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile

from derive.expression.build import is_zero, product
from derive.expression.nodes import MOMENTS, Gradient, Trait, Variable
from derive.expression.shapes import ONE, N, Shape
from derive.expression.traverse import reach, substituted
from derive.model.model import SIGMA, Y
from derive.model.quantities import quantities
from derive.model.spelling import split_accents
from derive.notation.context import Context
from derive.notation.naming.subscripts import written
from verify.claims.verdicts import Proved, Tested
from verify.marking.allowance import TESTING
from verify.marking.contexts import name_trees, read_as
from verify.marking.departures import DEPARTURES, LOOSE, RIDGE, SIMPLE, UNHATTED, Departure, toggled
from verify.marking.environment import IN_DOUBT, Definition, Environment, Premise
from verify.marking.figures import is_numeric
from verify.marking.lines import Line, Ruling
from verify.marking.links import EQUALITIES, Link
from verify.marking.marks import Status
from verify.marking.naming import PRIMITIVES, head_of, is_spare
from verify.marking.sections import could_be_misread, is_worth_trying
from verify.marking.symbols import symbols_in
from verify.marking.trials import Trial, judged

MOST_PREMISES, MOST_GRADIENTS, MOST_FREED = 8, 4, 4
OPTIMUM = re.compile(
    r"\s*(?:\\[a-z]+\*?\s*\{)?\\?(?:arg[\s\\,]*)?(?:min|max)\}?\s*(?:\\limits)?\s*_\s*"
    r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-z]+|\w)"
)
MINIMISING = ("minim", "mínim", "optim", "equality", "normal equation")
PARAMETERS = frozenset({"beta", "theta", "w", "b", "gamma", "alpha"})
MOMENT_NAMES = {"mu": "E", "Sigma": "Var"}
# What a square letter may be, with the words that say so in several languages.
TRAITS: tuple[tuple[frozenset[Trait], str, tuple[str, ...]], ...] = (
    (
        frozenset({"positive"}),
        "symmetric",
        ("symmet", "symét", "simétr", "defini", "covar", "diag", "weight"),
    ),
    (frozenset({"symmetric", "idempotent"}), "a projection", ("idempot", "proje")),
    (frozenset({"diagonal", "positive"}), "diagonal", ("diag", "weight")),
)


def passed(line: Line, trial: Trial, note: str = "") -> Ruling | None:
    """Judge in full what a glance has found to hold."""
    assert trial.equation is not None
    verdict = (
        trial.verdict if trial.question.premises else judged(trial.equation, trial.model, line.bench.seed)
    )
    if not isinstance(verdict, Proved | Tested):
        return None
    line.bench.allowance.spend(TESTING * isinstance(verdict, Tested))
    premises = list(trial.givens.values())
    if slip := next((each.place for each in premises if each.kind == "slip"), None):
        return line.ruled(
            "follow-through", f"It follows correctly from {slip}, which is wrong.", trial, follows=slip
        )
    sentence = line.link.statement.position.sentence
    if old := [each for each in premises if each.until[0] == "paragraph" and sentence > each.sentence + 1]:
        return line.ruled("undecided", f"This holds if what {old[0].place} supposes still applies.", trial)
    rests_on = tuple(dict.fromkeys(each.place for each in premises if each.kind != "gradient"))
    message = (
        f"It follows from {' and '.join(map(str, rests_on))}."
        if rests_on
        else verdict.message * isinstance(verdict, Tested)
    )
    if slip := line.slip_before:
        message = f"It follows correctly from {slip}, which is wrong."
    counting = trial.candidate.from_one if trial.candidate else None
    environment = line.environment if counting is None else replace(line.environment, from_one=counting)
    status: Status = "proved" if isinstance(verdict, Proved) else "tested"
    return line.ruled(
        status,
        f"{message} {note}".strip(),
        trial,
        environment,
        model=trial.model,
        rests_on=rests_on,
        follows=slip,
    )


def outright(line: Line) -> Ruling | None:
    ruling = passed(line, line.trial) if line.trial.holds else None
    if ruling and (is_nought(line.question.left) or is_nought(line.question.right)):
        is_gradient = line.question.varied or any(
            each.holds and each.givens for each in under_gradients(line)
        )
        return replace(ruling, mark=replace(ruling.mark, is_given=is_gradient))
    return ruling


def under_one_optimum(line: Line) -> Ruling | None:
    """Equal objectives have the same minimum. Unequal ones may have it too, so they are no slip."""
    left, right = (OPTIMUM.match(side) for side in line.question.pairs[0])
    if not (left and right and left[0].split() == right[0].split()):
        return None
    trial = line.tried(left=left.string[left.end() :], right=right.string[right.end() :], varied=True)
    return passed(line, trial, "The two objectives are equal.") if trial.holds else None


def from_another_member(line: Line) -> Ruling | None:
    """Step over a member that has no value, and try the other chains that a row may go on with."""
    lefts = [rival.text for rival in line.link.rivals]
    for link, mark in zip(line.link.earlier(), line.earlier, strict=False):
        if mark.equation is not None and mark.status != "aside":
            break
        lefts.append(link.left.text)
    for left in lefts[:4]:
        trial = line.tried(left=left)
        if trial.holds and trial.equation and (not is_zero(trial.equation.right) or not line.link.rivals):
            return passed(line, trial)
    return None


def with_what_follows(line: Line) -> Ruling | None:
    """A definition or a condition may come later in the sentence: "e = My, where M = ..."."""
    equalities = (link for link in line.ahead if link.opens and link.sign in EQUALITIES and link.left)
    ahead = list(takewhile(lambda link: not link.says("so"), equalities))
    needed = line.question.symbols.union(*(symbols_in(link.right.text) for link in ahead))
    environment, conditions = line.environment, []
    for link in reversed(ahead):
        left, right = link.left.text, link.right.text
        if _explains(link, needed, read_as(line.bench.task, line.question.reading)):
            environment = environment.defining(left, right, link.statement.position.part)
        elif link.is_a_proviso:
            conditions.append(Premise(left, right, link.place, "hypothesis", ("section", 0)))
    trial = line.tried(environment=environment)
    if conditions and not trial.holds:
        trial = line.tried(environment=environment, premises=(*conditions, *_bearing(line)))
    return passed(line, trial) if trial.holds else None


def _explains(link: Link, needed: frozenset[str], context: Context) -> bool:
    head = head_of(link.left.text, context)
    if head is None or head.name in PRIMITIVES or is_numeric(link.right.text):
        return False
    return head.stem.removesuffix("^2") in needed and (link.statement.role != "shown" or link.says("where"))


def at_the_optimum(line: Line) -> Ruling | None:
    """Once a gradient is known, it may be set to zero, and its variable then stands for the solution."""
    question, candidate, model = line.question, line.trial.candidate, line.trial.model
    is_second = any(
        isinstance(part, Gradient) and isinstance(part.body, Gradient) for part in line.trial.parts
    )
    if (
        candidate
        and question.varied
        and not is_second
        and (is_nought(question.left) or is_nought(question.right))
    ):
        solved = candidate.equation.map(
            lambda side: substituted(side, {model.beta: quantities(model)("betahat")})
        )
        is_true = judged(solved, model, 0).holds and not line.slip_before
        shown = replace(line.trial, equation=solved if is_true else candidate.equation)
        return line.ruled(
            "condition", "It sets a gradient to zero.", shown, model=model if is_true else None, is_given=True
        )
    trial = next((each for each in under_gradients(line) if each.holds), None)
    return passed(line, trial, "It holds where the gradient is zero.") if trial else None


def as_the_solution(line: Line) -> Ruling | None:
    """Where a section minimises, an equation in β and the data alone is one that β is solved from."""
    section, written = line.section, line.question.written
    minimises = "derivative" in section.symbols or any(word in section.words for word in MINIMISING)
    if (
        "lambda" in section.symbols
        or not minimises
        or "beta" not in written
        or not written.isdisjoint(("E", "Var", "Cov", "eps", "sigma"))
    ):
        return None
    is_solved_for = line.link.opens and (line.head is None or line.head.stem == "beta")
    trial = line.tried(reading=toggled(line.question.reading, UNHATTED))
    return passed(line, trial, "Here β stands for the solution.") if is_solved_for and trial.holds else None


def with_sigma_known(line: Line) -> Ruling | None:
    """Some books define a standard error with σ, and not with its estimate."""
    trial = line.trial
    if trial.equation is None or line.question.written.isdisjoint(("SE", "se")):
        return None
    named = quantities(trial.model)
    known = trial.equation.map(partial(substituted, values={named("MSE"): product(SIGMA, SIGMA)}))
    exact = replace(trial, equation=known)
    return (
        passed(line, exact, "Here the standard error has σ in it.")
        if judged(known, trial.model, 0).holds
        else None
    )


def under_gradients(line: Line) -> Iterator[Trial]:
    """Try the line with the latest gradients zero: each alone, and then, for a line's two, together.

    Not so a line of the gradient itself: where both sides vanish, any multiple of it would pass.
    """
    if line.question.varied or any(isinstance(part, MOMENTS) for part in line.trial.parts):
        return
    noted = (
        each for each in line.premises if each.kind == "gradient" or (each.kind, each.right) == ("slip", "0")
    )
    gradients = tuple(islice(noted, MOST_GRADIENTS))
    groups: list[tuple[Premise, ...]] = [(each,) for each in gradients]
    if not line.section.symbols.isdisjoint(("_1", "alpha")):
        groups += [gradients[:count] for count in range(2, len(gradients) + 1)]
    for group in groups:
        yield line.tried(premises=group, varied=True, environment=_with_solution_named(line, group[0]))


def is_nought(text: str) -> bool:
    return symbols_in(text) - {"transpose"} == {"0"}


def _with_solution_named(line: Line, gradient: Premise) -> Environment:
    """The solution may have a name of its own, such as β̂_R or θ̂, which is then the variable."""
    environment, context = line.environment, read_as(line.bench.task, line.question.reading)
    for name, _ in name_trees(line.question.text, context) if context.model.structure != "simple" else ():
        letters, accents = split_accents(name.text)
        variable = "beta" if letters == "b" and "beta" in gradient.symbols else letters
        spelt = f"{name.text}_{{{name.script}}}" if name.script else name.text
        if (
            (name.script or accents)
            and variable in gradient.symbols & PARAMETERS
            and context.is_new_name(spelt)
        ):
            environment = environment.defining(spelt, variable, 0)
    return environment


def from_premises(line: Line) -> Ruling | None:
    for trial in under_premises(line):
        if trial.holds:
            return passed(line, trial)
    return None


def under_premises(line: Line) -> Iterator[Trial]:
    """Try the hypotheses together, and then, as one may contradict another, the latest few alone."""
    bearing, reading = _bearing(line), line.question.reading
    hypotheses = tuple(each for each in bearing if each.kind == "hypothesis")
    groups = [hypotheses, *((each,) for each in bearing[:3] if (each,) != hypotheses)]
    yield from (line.tried(premises=group) for group in groups if group)
    is_about_a_line = any(not each.symbols.isdisjoint(("xbar", "Xbar")) for each in hypotheses)
    if is_about_a_line and SIMPLE not in reading and not line.bench.task.fixes(SIMPLE):
        yield line.tried(premises=hypotheses, reading=toggled(reading, SIMPLE))


def _bearing(line: Line) -> list[Premise]:
    """A doubt or a slip is used with its names opaque, so the line must have all those of one side."""
    symbols = line.question.symbols | {"add", "product", "group", "negative", "transpose", "0"}

    def bears(premise: Premise) -> bool:
        if premise.kind in ("hypothesis", "gradient"):
            return premise.kind == "hypothesis"
        is_mentioned = symbols_in(premise.left) <= symbols or symbols_in(premise.right) <= symbols
        return is_mentioned and premise.place != line.link.place

    return list(filter(bears, line.premises))[:MOST_PREMISES]


def with_traits(line: Line) -> Ruling | None:
    square = [
        each
        for each in line.trial.letters
        if each.shape.rows == each.shape.cols != ONE and each.name[0].isupper()
    ]
    if not square or line.trial.error is not None:
        return None
    names = " and ".join(each.name for each in square)
    for traits, meaning, words in TRAITS:
        trial = line.tried(traits=traits)
        if not trial.holds and (
            premises := tuple(each for each in _bearing(line) if each.kind == "hypothesis")
        ):
            trial = line.tried(traits=traits, premises=premises)
        if trial.holds and trial.equation:
            is_premise = (
                line.link.stands_alone
                and len(trial.letters) == 1
                and len(list(reach(*trial.equation.sides))) < 5
            )
            if is_premise:
                return None  # as in A' = A
            if any(word in line.section.words for word in words):
                return passed(line, trial, f"It takes {names} to be {meaning}.")
            return line.ruled("undecided", f"This holds if {names} is {meaning}.")
    return None


def other_readings(line: Line) -> Iterator[tuple[Departure, Trial]]:
    for departure in DEPARTURES if could_be_misread(line.trial) else ():
        if is_worth_trying(departure, line.question):
            yield departure, line.tried(reading=toggled(line.question.reading, departure))


def without_old_meanings(line: Line) -> Iterator[tuple[list[Definition], Trial]]:
    """Try the line without definitions that may have lapsed: from earlier parts, or of the model's names."""
    context, part = read_as(line.bench.task, line.question.reading), line.link.statement.position.part
    used = [each for each in line.question.definitions if each in line.environment.definitions]
    direct = [each for each in used if each.may_be_used_in(line.question.written)]
    taken = [each for each in direct if each.verb == "let" and not context.is_new_name(each.name)]
    old = [each for each in direct if each.part != part]
    for dropped in dict.fromkeys(map(tuple, (taken, old, *([each] for each in old[-3:])))):
        if dropped and (line.trial.error is None or line.trial.is_parsed):
            yield list(dropped), line.tried(environment=line.environment.without(dropped))


def with_moments_named(line: Line) -> Trial | None:
    """Try a line about one random vector with an undefined μ and Σ as its mean and its covariance."""
    question, environment = line.question, line.environment
    unknown = [
        name for name in MOMENT_NAMES if name in question.written and not environment.definition_of(name)
    ]
    names = {name.text for name, _ in name_trees(question.text, line.trial.context) if not name.script}
    vectors = names & {"y", "Y", *line.bench.random} - set(MOMENT_NAMES) or {"y"}
    if not unknown or len(vectors) != 1:
        return None
    for name in unknown:
        environment = environment.defining(name, f"{MOMENT_NAMES[name]}({min(vectors)})", IN_DOUBT)
    return line.tried(environment=environment)


def in_the_plain_case(line: Line) -> Trial | None:
    """Try a formula for one of the fit's names with its weights I, its penalty 0 and its instruments X."""
    trial, environment = line.trial, line.environment
    if line.head is None or is_spare(line.head) or environment.definition_of(line.question.left):
        return None
    variables = {part for part in trial.parts if isinstance(part, Variable)} | set(trial.letters)
    own = sorted(variables - {trial.model.X, trial.model.beta, Y, SIGMA}, key=lambda each: each.name)
    if not own or any(ONE in each.shape and not each.is_scalar for each in own):
        return None
    for letter in own:
        environment = environment.having_had(written(letter.name), _plain_value(letter.shape))
    plain = line.tried(environment=environment)
    return plain if plain.equation or not trial.equation else None


def _plain_value(shape: Shape) -> str:
    if shape.rows == shape.cols:
        return "0" if shape.rows == ONE else f"I_{shape.rows}"
    return "X" if shape.rows == N else "0 X'" if shape.cols == N else "0 X"


def about_moments(line: Line) -> Ruling | None:
    trial = with_moments_named(line)
    return passed(line, trial, "Here μ is the mean and Σ the covariance.") if trial and trial.holds else None


def with_usual_meanings(line: Line) -> Ruling | None:
    for dropped, trial in without_old_meanings(line):
        if trial.holds:
            names = " and ".join(each.name for each in dropped)
            is_restated = line.head in (head_of(each.name, trial.context) for each in dropped)
            has_lapsed = all(each.part != line.link.statement.position.part for each in dropped)
            ruling = passed(line, trial) if is_restated or has_lapsed else None
            ruling = ruling or line.ruled("undecided", f"This holds if {names} no longer means what it did.")
            is_guess = all(each.part == IN_DOUBT for each in dropped) and not is_restated
            return ruling if is_guess else replace(ruling, environment=trial.question.environment)
    return None


def in_another_reading(line: Line) -> Ruling | None:
    """Names that have no sense in the section's reading force another. Mere falsehood does not."""
    is_forced = line.trial.error is not None or bool(line.trial.letters)
    doubt = None
    for departure, trial in other_readings(line):
        if not trial.holds or line.bench.task.fixes(departure):
            continue
        if (departure.scope == "model" or departure.within) and any(
            mark.model not in (None, trial.model) for mark in line.earlier
        ):
            continue  # a chain keeps to one
        if departure is UNHATTED and line.head and "derivative" in line.section.symbols:
            continue  # it may name the objective
        meaning = (
            departure.meaning
            if departure not in line.question.reading
            else f"it is not so that {departure.meaning}"
        )
        if (
            is_forced or departure in {LOOSE, RIDGE} - line.question.reading
        ) and departure.scope != "convention":
            ruling = passed(line, trial, f"Here {meaning}.")
            return (
                replace(ruling, reading=trial.question.reading)
                if ruling and departure.scope == "model"
                else ruling
            )
        if departure.scope == "model" and (line.is_undone or line.slip_before):
            continue
        may_be_sloppy = departure is UNHATTED and not (line.bench.task.is_set or line.is_undone)
        if departure.merges_two_of(line.section.names) and not may_be_sloppy:
            continue
        may_change = departure.scope != "convention" and line.link.opens and line.link.stands_alone
        if doubt is None and (may_change or not line.section.contradicts(departure, line.bench)):
            doubt = line.ruled("undecided", f"This holds if {meaning}.")
    return doubt


def with_plain_letters(line: Line) -> Ruling | None:
    """A shape clash may come from our meaning for a letter, such as a λ that is a vector."""
    if not line.trial.is_misshapen and not (line.trial.error and line.trial.is_parsed):
        return None
    if "derivative" in line.question.written and line.question.definitions:
        return None  # the gradient of a free letter is zero
    context = line.trial.context
    known = dict.fromkeys(name.text for name, _ in name_trees(line.question.text, context) if not name.script)
    spare = [name for name in known if name not in ("I", "1", "0", "X", "y", "beta", "sigma", "n", "eps")]
    hypotheses = tuple(each for each in _bearing(line) if each.kind == "hypothesis")
    for free in (
        *((name,) for name in spare[:MOST_FREED]),
        tuple(name for name in known if name not in "I10"),
    ):
        environment = line.environment.without(
            each for name in free if (each := line.environment.definition_of(name))
        )
        trial = line.tried(free=free, environment=environment)
        if not trial.holds and hypotheses and trial.equation:
            trial = line.tried(free=free, environment=environment, premises=hypotheses)
        if trial.holds and free:
            sentence = f"{', '.join(free)} may be any matrices that conform"
            if "X" in free or (not line.link.opens and set(free) & line.section.fixed_names):
                return (
                    None
                    if not line.link.opens or "^" in line.question.text
                    else line.ruled("undecided", f"This holds if {sentence}.")
                )
            return passed(line, trial, f"Here {sentence}.")
    return None
