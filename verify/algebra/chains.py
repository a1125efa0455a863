"""Following chains across rows, displays and the prose between them."""

import re

from derive.errors import NotationError, Unreadable
from derive.expression.build import is_zero
from derive.expression.equation import Equation
from verify.algebra import asides
from verify.algebra.desk import Desk
from verify.algebra.links import Chain, Link, Restriction
from verify.algebra.marks import Mark
from verify.algebra.names import Names
from verify.documents.statements import Statement

KEPT, TRIED = 12, 3  # earlier chains that a row may go on with


def link_at(desk: Desk, number: int, chain: Chain, position: int) -> Link:
    """Return the link that one sign of a statement makes with the chain so far."""
    statement = desk.statements[number]
    (sign, written), right = statement.signs[position], statement.members[position + 1]
    quoted = (written, right) if position else (statement.members[0], written, right)
    place = statement.source.place((right or written).offsets[0])
    source, restriction = statement.source.quote(*quoted), _restriction(desk, number, chain)
    return Link(
        statement, number, chain, chain.last, sign, right.text, place, source, chain.at_head, restriction
    )


def keep(desk: Desk, chain: Chain) -> None:
    """Remember a chain for later rows. A stray letter in a sentence is remembered only until the next."""
    if chain.opening.role != "note":
        desk.chains = [*(kept for kept in desk.chains[-KEPT:] if kept.links and kept is not chain), chain]


def continued(desk: Desk, number: int) -> Chain | None:
    """Find the chain that a row goes on with. Remarks in between, even displayed ones, do not break it."""
    statement = desk.statements[number]
    if not statement.continues or statement.role == "note" or not desk.chains:
        return None
    latest = desk.chains[-1]
    if statement.signs[0][0] != "=" or (not statement.passage.strip(" ,") and latest.opening.role == "shown"):
        return latest
    if not latest.links and (latest.opening.role == "shown" or statement.adjoins):
        return latest
    chains = [chain for chain in reversed(desk.chains) if chain.links]
    if statement.role == "shown":
        chains.sort(key=lambda chain: chain.opening.role != "shown")
    if chains and chains[0].rows > 1:  # a remark takes one row
        return chains[0]
    fitting = (chain for chain in chains[:TRIED] if _fits(desk, number, chain, chain is chains[0]))
    return next(fitting, chains[0] if chains else latest)


def _fits(desk: Desk, number: int, chain: Chain, is_expected: bool) -> bool:
    """A wrong row must not be saved by a remark that happens to end in the same thing."""
    trial = link_at(desk, number, chain, 0).tried(desk.names)
    if trial.equation is None or not trial.holds:
        return False
    return is_expected or not (is_zero(trial.equation.right) or trial.equation.right in chain.members)


def move_on(link: Link, mark: Mark, names: Names) -> None:
    """Choose the member that the next is compared with. One that says nothing general is stepped over."""
    chain = link.chain
    chain.links += 1
    chain.figure = link.right if asides.is_numeric(link.right) else ""
    if mark.equation:
        chain.members += [mark.equation.left, mark.equation.right][bool(chain.members) :]
    if mark.is_false:
        chain.slip = mark.follows or mark.place
    if _steps_over(link, mark, names):
        return
    if mark.status != "ill-formed" or _is_well_formed(names, link.right):
        chain.before_clash = None
    elif chain.before_clash is None:
        chain.before_clash = link.left
    if link.sign in asides.OTHER_SIGNS:
        chain.members, chain.slip = [], None
    chain.last, chain.at_head = link.right, False


def _steps_over(link: Link, mark: Mark, names: Names) -> bool:
    if (
        link.sign in asides.OTHER_SIGNS
        or mark.status not in ("aside", "unreadable", "undecided")
        or _is_usable(names, link.right)
    ):
        return False
    return _is_usable(names, link.left) or (link.opens and names.context.is_name(link.left))


def _is_usable(names: Names, text: str) -> bool:
    if not text or asides.is_unchecked(text):
        return False
    try:
        names.expression(text)
    except NotationError as error:
        return not isinstance(error, Unreadable)
    return True


def _is_well_formed(names: Names, text: str) -> bool:
    value = names.value(text)
    return value is not None and not names.tried(Equation(value, value)).is_false


def _restriction(desk: Desk, number: int, chain: Chain) -> Restriction | None:
    """Find the "for i != j" that goes with a statement, before it or after it."""
    here = desk.statements[number]
    if not re.search("[jklⱼₖ]", here.excerpt.text + chain.last):
        return None
    nearby = desk.statements[max(0, number - 12) : number]
    earlier = [s for s in nearby if s.position.paragraph >= chain.opening.position.paragraph]
    sentence = [s for s in earlier if s.position.sentence == here.position.sentence and s.signs]
    before = [found for s in reversed(earlier) if (found := _on_indices(s))]
    after = [found for s in desk.rest_of_sentence(number) if (found := _on_indices(s))]
    leads = bool(sentence) and _on_indices(sentence[0]) is not None
    nearest = before + after if leads else after + [found for found in before if not found.equal]
    if not nearest and re.search(
        "off[- ]diagonal|distinct|different", f"{chain.opening.before} {here.after}"
    ):
        return Restriction("i", "j", equal=False)
    return nearest[0] if nearest else None


def _on_indices(statement: Statement) -> Restriction | None:
    if len(statement.signs) != 1 or statement.signs[0][0] not in ("=", "≠"):
        return None
    first, second = (member.text for member in statement.members)
    if {first, second} <= set("ijkl"):
        return Restriction(first, second, equal=statement.signs[0][0] == "=")
    return None
