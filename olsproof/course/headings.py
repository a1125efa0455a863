"""Telling the headings that part a document into answers from the numbers inside an answer.

Only the surest style that a document has parts it: a reference, a word such as "Question", a title that
is a number, or a line that opens with a number. Whatever is less sure is a subheading or a step.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from verify.documents.excerpt import Place

Lines = Sequence[tuple[Place, str]]

_TITLE = r"\s*(?P<title>#+|\\(?:sub)*section\*?\{|\\paragraph\*?\{)"
_DECORATION = r"(?:[\s#*_{]|\\item\[|\\[a-z]+)*"
_WORD = r"(?P<word>(?P<answer>answer|solution)(?: to| for)?(?: question| q)?|question|problem|exercise|q)"
_NUMBER = r"(?P<number>\d{1,3})"
_PATTERNS = (
    re.compile(rf"{_DECORATION}{_WORD}[ ~]*{_NUMBER}\s*(?=$|[:(*}}\]–—-]|\\?[.)](?!\d))", re.I),
    re.compile(rf"{_TITLE}[\s*]*{_WORD}?[ ~(]*{_NUMBER}(?!\w|\.\d)", re.I),
    re.compile(rf"{_DECORATION}(?:\\?\()?{_NUMBER}(?:\*\*)?\\?[.)]\)?(?=$|[\s*_}}\]$])"),
)
_REFERENCE = re.compile(r"\(ref\s+([0-9a-f]{6})\)")
_TRIMMINGS = re.compile(r"^\s*(?:\((?:ref|\d[\d.]* \w)[^()]*\))?(?:\\?[.)]|[\s:*}\]])*(?:\\label\{[^{}]*\})?")


@dataclass(frozen=True)
class Heading:
    place: Place
    number: int
    reference: str
    is_worded: bool
    says_answer: bool
    depth: int  # of a title, from 1; 0 for any other line
    style: str  # what stands around the number
    rest: str  # of its line


def numbered_lines(lines: Lines) -> Iterator[Heading]:
    """Yield every line that could be a heading."""
    for place, line in lines:
        if not line:
            continue
        found = next(filter(None, (pattern.match(line[:200]) for pattern in _PATTERNS)), None)
        if found:
            groups, stamp = found.groupdict(), _REFERENCE.search(line)
            title = groups.get("title") or ""
            yield Heading(
                place,
                int(found["number"]),
                reference=stamp[1] if stamp else "",
                is_worded=bool(groups.get("word")),
                says_answer=bool(groups.get("answer")),
                depth=title.count("#") or title.count("sub") + bool(title) + 3 * ("paragraph" in title),
                style=re.sub(r"\d", "", found[0]),
                rest=_TRIMMINGS.sub("", line[found.end() :]),
            )


def chosen(found: Sequence[Heading]) -> list[Heading]:
    """Return the headings that part the document."""
    if worded := [each for each in found if each.is_worded or each.reference]:
        return list(_without_mentions(worded))
    titles = [each for each in found if each.depth]
    if titles and (found[0].depth or titles[0].number <= found[0].number):  # else they lie inside an answer
        top = min(each.depth for each in titles)
        return [each for each in titles if each.depth == top]
    alike = [each for each in found if each.style == found[0].style]
    if _rise(alike):
        return alike
    alone = [each for each in alike if not each.rest.strip()]
    return alone if alone[:1] == alike[:1] and _rise(alone) else []


def _without_mentions(worded: Sequence[Heading]) -> Iterator[Heading]:
    """Under a reference, a student may well open a line with the number of another question."""
    stamped = {each.number for each in worded if each.reference}
    seen: set[int] = set()
    under_reference = False
    for heading, following in zip(worded, [*worded[1:], None], strict=True):
        leads_in = following is not None and following.reference and following.number == heading.number
        is_new = heading.number not in seen and heading.number not in stamped
        if heading.reference or not under_reference or leads_in or is_new:
            seen.add(heading.number)
            under_reference = bool(heading.reference)
            yield heading


def _rise(headings: Sequence[Heading]) -> bool:
    return all(first.number < second.number for first, second in pairwise(headings))


def may_be_steps(headings: Sequence[Heading]) -> bool:
    """Whether headings that are only numbers may have cut one answer into pieces."""
    if len(headings) < 2 or any(each.is_worded or each.reference for each in headings):
        return False
    return not _rise(headings) or all("=" in each.rest for each in headings)
