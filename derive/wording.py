"""Pieces of English that messages are made of."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches


def counted(number: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(words: Sequence[str], most: int = 99) -> str:
    """
    >>> listing(["a", "b", "c"]), listing(["a", "b", "c"], most=2)
    ('a, b and c', 'a, b and 1 more')
    """
    shown = [*words[:most], f"{len(words) - most} more"] if len(words) > most else list(words)
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a hint that names the closest choices, if any is close."""
    word, choices = re.sub(r"[\W_]+", "-", word.lower().replace("'", "")), list(choices)
    close = [choice for choice in choices if word in choice][:3] or get_close_matches(word, choices, n=3)
    return f"Did you mean {' or '.join(close)}?" if close else ""
