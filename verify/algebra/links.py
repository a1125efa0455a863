"""One sign of a document with the members on its two sides, and the chain that it belongs to."""

from dataclasses import dataclass, field
from typing import Any

from derive.errors import NotationError
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.shapes import Index
from derive.expression.traverse import reindex
from derive.notation.lexing.members import Dialect
from derive.notation.reader import link_between
from verify.algebra.marks import Fact, Mark, Status
from verify.algebra.names import Names, Trial
from verify.documents.cues import Cue
from verify.documents.excerpt import Place
from verify.documents.pieces import Relation
from verify.documents.statements import Statement


@dataclass
class Chain:
    opening: Statement
    last: str  # the member that the next is compared with
    links: int = 0
    rows: int = 0
    at_head: bool = True  # `last` is still its first member
    dialect: Dialect = "math"
    members: list[Expr] = field(default_factory=list)  # as they were read
    slip: Place | None = None  # the wrong line that its members now inherit
    before_clash: str | None = None  # while `last` is ill-formed: the last member that was not, or ""
    figure: str = ""  # the member before, if that was only numbers
    is_generic: bool = False
    has_gradient: bool = False
    at_solution: bool = False  # it has passed an "= 0" that set a gradient to zero
    varies_estimate: bool = False  # it differentiates by the estimate, which so stands for any coefficients


@dataclass(frozen=True)
class Restriction:
    """ "for i != j", or "for i = j"."""

    first: str
    second: str
    equal: bool

    @property
    def text(self) -> str:
        return "" if self.equal else f"for {self.first} != {self.second}"

    def applied(self, equation: Equation) -> Equation:
        named = {index.name: index for index in equation.free_indices}
        if not self.equal or not {self.first, self.second} <= named.keys():
            return equation
        merged: dict[Index, Index] = {named[self.second]: named[self.first]}
        return Equation(reindex(equation.left, merged), reindex(equation.right, merged))


@dataclass(frozen=True)
class Link:
    statement: Statement
    number: int  # of the statement in the script
    chain: Chain
    left: str
    sign: Relation
    right: str
    place: Place
    source: str
    opens: bool
    restriction: Restriction | None = None

    @property
    def text(self) -> str:
        return f"{self.left} = {self.right}"

    @property
    def is_whole(self) -> bool:
        """Whether the statement is this link and nothing more."""
        return self.opens and len(self.statement.signs) == 1

    def says(self, *cues: Cue) -> bool:
        return not self.statement.cues.isdisjoint(cues)

    def read(self, names: Names) -> Equation:
        restriction = self.restriction
        clause = restriction.text if restriction else ""
        earlier = self.chain.members[-1] if self.chain.members else None
        left, right = names.spelt(self.left), names.spelt(self.right)
        link = link_between(left, right, names.context, clause, self.chain.dialect)
        equation = names.chooser.meant(link, earlier).equation
        return restriction.applied(equation) if restriction else equation

    def tried(self, names: Names) -> Trial:
        try:
            equation = self.read(names)
        except NotationError as error:
            return Trial(error=error)
        return names.tried(equation)

    def mark(self, status: Status, message: str = "", equation: Equation | None = None, **more: Any) -> Mark:
        return Mark(self.place, self.source, status, message, equation, self.opens, **more)

    def fact(self, equation: Equation, names: Names, premise: bool = False) -> Fact:
        return Fact(equation, names.model, premise)

    def passed(self, trial: Trial, names: Names, remark: str = "") -> Mark:
        """Mark a link that holds, perhaps only as the remark says."""
        assert trial.equation is not None
        message = f"{remark} {trial.message if trial.status == 'tested' else ''}".strip()
        return self.mark(trial.status, message, trial.equation, fact=self.fact(trial.equation, names))
