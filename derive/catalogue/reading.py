"""Reading the mathematics in an entry."""

from functools import lru_cache

from derive.catalogue.entry import CatalogueEntry
from derive.errors import Unreadable
from derive.expression.base import Expr
from derive.expression.equation import Equation
from derive.notation.context import Context, read_context
from derive.notation.reader import read_equation, read_expression
from derive.rules.rule import Phrase


def context_of(entry: CatalogueEntry, more: tuple[str, ...] = ()) -> Context:
    with entry.reading("context"):
        return read_context((*more, *entry.context))


@lru_cache(maxsize=1024)
def statement_of(entry: CatalogueEntry, more: tuple[str, ...] = ()) -> Equation | None:
    """`more` holds context lines to put before the entry's own."""
    context = context_of(entry, more)
    with entry.reading("statement"):
        return None if entry.statement is None else read_equation(entry.statement, context)


def read_phrase(text: str, context: Context) -> Phrase:
    """Read words with an expression or an equation between each pair of dollar signs."""
    parts = text.split("$")
    if len(parts) % 2 == 0:
        raise Unreadable("a $ is not closed", source=text, span=range(text.rfind("$"), len(text)))
    return tuple(_mathematics(part, context) if k % 2 else part for k, part in enumerate(parts) if part)


def _mathematics(text: str, context: Context) -> Expr | Equation:
    return read_equation(text, context) if "=" in text else read_expression(text, context)
