"""What is remembered while one document is read."""

from dataclasses import dataclass, field
from typing import Literal

from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.expression.nodes import Gradient
from derive.model.model import Model
from verify.algebra.links import Chain
from verify.algebra.names import Names
from verify.algebra.substitution import Values
from verify.documents.excerpt import Place
from verify.documents.statements import Position, Statement


@dataclass(frozen=True)
class Belief:
    """A false equation that the author goes on to rely on."""

    equation: Equation
    slip: Place
    is_passing: bool = False  # a later member of the same chain will take its place


@dataclass
class Optimum:
    """The gradients that were taken, and how far the author has got with setting them to zero."""

    gradients: list[Gradient] = field(default_factory=list)
    objective: Expr | None = None  # the last function of beta that was defined
    stage: Literal["none", "differentiated", "set to zero", "solved"] = "none"
    isolated: dict[Expr, bool] = field(
        default_factory=dict
    )  # coefficients solved for, and whether explicitly
    is_lost: bool = False  # what was last differentiated could not be read
    last: Statement | None = None  # the latest to take part


@dataclass(frozen=True)
class Hypothesis:
    statement: Statement
    reach: Literal["sentence", "section", "on mention"]
    equation: Equation | None = None
    values: Values | None = None  # what to put for X, y or beta to get just the designs that meet it
    covariance: Expr | None = None

    @property
    def is_exact(self) -> bool:
        """Whether a claim can be judged in just the designs that meet it."""
        return self.values is not None or self.covariance is not None


@dataclass
class Desk:
    statements: tuple[Statement, ...]
    names: Names
    chains: list[Chain] = field(default_factory=list)  # that a later row may go on with, the latest last
    beliefs: list[Belief] = field(default_factory=list)
    shown: dict[Expr, Expr] = field(default_factory=dict)  # the head of each true chain, and its last member
    last_clash: Place | None = None  # an ill-formed line that the next may be drawn from
    optimum: Optimum = field(default_factory=Optimum)
    hypotheses: list[Hypothesis] = field(default_factory=list)
    other_model: Model | Literal["unknown"] | None = None  # one that the document wrote out
    declared: set[Expr] = field(default_factory=set)  # matrices that the document gave a shape
    used_in: dict[Expr, Position] = field(
        default_factory=dict
    )  # where each own name was last defined or used

    def rest_of_sentence(self, number: int) -> list[Statement]:
        sentence = self.statements[number].position.sentence
        return [s for s in self.statements[number + 1 : number + 40] if s.position.sentence == sentence]

    def paragraph_so_far(self, number: int) -> str:
        paragraph = self.statements[number].position.paragraph
        nearby = self.statements[max(0, number - 12) : number + 1]
        return " ".join(s.passage for s in nearby if s.position.paragraph == paragraph).lower()
