"""A name that one problem defined, met again in a later problem, part or list item."""

import re
from dataclasses import replace
from functools import partial

from derive.expression.base import Expr
from derive.expression.nodes import Named, Variable
from derive.model.model import Y
from derive.notation.context import Context
from derive.notation.scope import Alias, BoundValue
from verify.algebra.definitions import bare, define, naming_a_part
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Trial
from verify.algebra.substitution import depends_on
from verify.documents.cues import cues_in
from verify.documents.statements import Statement
from verify.mistakes.diagnosis import diagnose

_LETTER = re.compile(r"[A-Za-z](?:_?[ijᵢⱼ]{1,2})?")
_ANY = r"\b(?:[Aa]ny|[Ee]very|[Ff]or an?) (?:[\w,]+ ){0,3}(?:matrix|vector) "
_BACK_TO_USUAL = re.compile(r"\b(?:ols|ordinary|usual)\b", re.IGNORECASE)


def note_use(desk: Desk, link: Link, mark: Mark) -> None:
    """A true line that uses a name brings its meaning into the present part."""
    if mark.holds and mark.equation:
        for node in (*mark.equation.left.walk(), *mark.equation.right.walk()):
            if node in desk.used_in:
                desk.used_in[node] = link.statement.position


def _has_lapsed(desk: Desk, statement: Statement, name: Expr) -> bool:
    return desk.used_in.get(name, statement.position).part < statement.position.part


def _lapsed_keys(desk: Desk, statement: Statement) -> list[str]:
    bindings = desk.names.context.bindings
    return [
        key for key, to in bindings if isinstance(to, BoundValue) and _has_lapsed(desk, statement, to.expr)
    ]


def release_generic(desk: Desk, statement: Statement) -> None:
    """Free an earlier part's letter where the text says "for any matrix A" or "let A be any ..."."""
    sentence = f"{statement.before} {statement.excerpt.text} {statement.after}"
    for key in _lapsed_keys(desk, statement):
        name = re.escape(key)
        is_declared = re.search(rf"\b[Ll]et {name} be an?y? ", sentence)
        if is_declared or re.search(rf"{_ANY}{name}(?:[ ,]|$)", statement.before):
            desk.names = desk.names.changed(partial(_without, key))


def as_fresh_start(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Define a name anew where a later part opens with it, with or without "let"."""
    if not link.opens or link.says("goal", "if", "denied") or not trial.is_false:
        return None
    old, new = desk.names.value(link.left), desk.names.value(link.right)
    if not isinstance(old, Named) or new is None or not desk.names.context.is_name(link.left):
        return None
    if not _has_lapsed(desk, link.statement, old) or depends_on(old, new):
        return None
    if link.says("so") and old.shape == new.shape:  # it is drawn from the old meaning
        return None
    is_doubtful = link.says("so") or _may_restate(desk, link, old, new)
    mark = define(desk, link, link.left, link.right)
    if is_doubtful and mark.status == "definition":
        doubt = "It differs from what the name meant in an earlier part: a new meaning, or a slip."
        return replace(mark, status="undecided", message=doubt, fact=None)
    return mark


def _may_restate(desk: Desk, link: Link, old: Named, new: Expr) -> bool:
    """Whether the new meaning is near enough to the old to be a botched copy of it."""
    is_built_alike = bool(_parts(old.definition)) and _parts(old.definition) <= _parts(new)
    if old.shape != new.shape:
        return is_built_alike and (old.shape.rows, old.shape.cols) == (new.shape.cols, new.shape.rows)
    is_distinctive = not _LETTER.fullmatch(bare(link.left))
    model, is_next_step = desk.names.model, desk.used_in[old].section == link.statement.position.section
    is_alike = all(depends_on(data, old) == depends_on(data, new) for data in (model.X, Y))
    is_worked_on = is_alike and (is_next_step or depends_on(Y, old))
    return is_built_alike or is_distinctive or is_worked_on or diagnose(old, new, model) is not None


def _parts(expr: Expr) -> set[Expr]:
    return {node for node in expr.walk() if isinstance(node, Named | Variable)}


def naming_a_part_anew(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Let `y = X beta + u` name the errors, though an earlier part had another use for u."""
    names = desk.names
    if trial.status != "ill-formed" or names.value(link.left) != Y:
        return None
    for key in _lapsed_keys(desk, link.statement):
        desk.names = names.changed(partial(_without, key))
        mark = naming_a_part(desk, link, link.tried(desk.names))
        if mark and isinstance(dict(desk.names.context.bindings).get(key), Alias):
            return mark
    desk.names = names
    return None


def with_usual_meaning(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge a false line as if an earlier part had not taken one of the model's names for its own use."""
    if not trial.is_false:
        return None
    for key in _lapsed_keys(desk, link.statement):
        names = desk.names.changed(partial(_without, key))
        there, words = link.tried(names), link.statement.passage
        if not there.holds:
            continue
        if _BACK_TO_USUAL.search(words) and "variant" not in cues_in(words):
            desk.names = names
            return link.passed(there, names, f"{key} has its usual meaning again.")
        doubt = f"It holds if {key} has its usual meaning again, but not with the one from an earlier part."
        return link.mark("undecided", doubt, there.equation)
    return None


def _without(key: str, context: Context) -> Context:
    return replace(context, bindings=tuple(pair for pair in context.bindings if pair[0] != key))
