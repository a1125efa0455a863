"""Reading the mathematics in an entry."""

from functools import lru_cache

from derive.catalogue.entry import CatalogueEntry
from derive.errors import Unreadable
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.kernel.theorem import is_certified
from derive.notation.context import Context, read_context
from derive.notation.reader import read_chain, read_equation, read_expression
from derive.rules.rule import Phrase


def context_of(entry: CatalogueEntry, more: tuple[str, ...] = ()) -> Context:
    with entry.reading("context"):
        return read_context((*more, *entry.context))


@lru_cache(maxsize=1024)
def statement_of(entry: CatalogueEntry, more: tuple[str, ...] = ()) -> Equation | None:
    """`more` holds context lines to put before the entry's own."""
    context = context_of(entry, more)
    with entry.reading("statement"):
        return None if entry.statement is None else _meant(entry.statement, context)


def _meant(text: str, context: Context) -> Equation:
    """Where an equation has several readings, as tr(I) = p has, an entry states the one that is true."""
    plainest, [link] = read_equation(text, context), read_chain(text, context)
    readings = [candidate.equation for candidate in link.candidates if candidate.doubt is None]
    true = (reading for reading in readings if len(readings) > 1 and is_certified(reading, link.model))
    return next(true, plainest)


def read_phrase(text: str, context: Context) -> Phrase:
    """Read words with an expression or an equation between each pair of dollar signs."""
    parts = text.split("$")
    if len(parts) % 2 == 0:
        raise Unreadable("a $ is not closed", source=text, span=range(text.rfind("$"), len(text)))
    return tuple(_mathematics(part, context) if k % 2 else part for k, part in enumerate(parts) if part)


def _mathematics(text: str, context: Context) -> Expr | Equation:
    return _meant(text, context) if "=" in text else read_expression(text, context)
