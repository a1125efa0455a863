"""A number as a student writes it, and how near to the truth that claims to be."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from numeric.tables.decimals import MAX_EXPONENT, parse

FEWEST_DIGITS = 2  # significant ones, in an answer that is not exact
NOISE = Fraction(5, 10**6)  # relative. Beyond it, digits are a computer's or a calculator's own
NOISE_AT_ZERO = Fraction(1, 10**9)

_GOES_ON = r"\s*(?:[-+*/=≈&]|\\approx)"
_DRESS = re.compile(r"\\(?:boxed|mathbf|textbf|mathrm|text|emph|underline|displaystyle|[,;! ])|&|\*\*")
_FRACTION = re.compile(r"\\(?:[dtcs]|nice)?frac\s*(\{[^{}]*\}|\d)\s*(\{[^{}]*\}|\d)")
_VULGAR = re.compile("[¼-¾⅐-⅞]")
_MIXED = re.compile(r"(-?)(\d{1,9}) +(\d{1,9}) ?/ ?(\d{1,9})")
_POWER = re.compile(r"\s*(?:\\times|\\cdot|[×x*·])\s*10\s*\^\s*\(?([-+]?\d+)\)?$")
_ANY_NUMBER = re.compile(r"(?<![\w.^{])-?\d+(?:\.\d+|/\d+)?")


@dataclass(frozen=True)
class Given:
    text: str
    value: Fraction
    rounding: Fraction = Fraction(0)  # half a unit in the last place; a fraction is exact
    digits: int = 0  # significant ones
    otherwise: Fraction | None = None  # what it could also mean

    def is_exactly(self, exact: Fraction) -> bool:
        return abs(self.value - exact) <= (NOISE * abs(exact) or NOISE_AT_ZERO)

    def agrees_with(self, exact: Fraction) -> bool:
        return abs(self.value - exact) <= self.rounding or self.is_exactly(exact)


def first_line(entry: str) -> str:
    """With any lines that go on from it."""
    return re.split(rf"\n(?!{_GOES_ON})", entry)[0]


def read_number(entry: str) -> Given | None:
    r"""Read a decimal, a percentage, a fraction or a mixed number, which may end a chain of working.

    >>> str(read_number(r"S_{xy}/S_{xx} = -1\frac{1}{2}").value), read_number("1.5, as Sxy = 12")
    ('-3/2', None)
    """
    *working, text = re.split(r"=|≈|\\approx", first_line(entry))
    if any(re.search(r"[,;]|\d\s+[A-Za-z]{2}", member) for member in working):
        return None  # a remark follows the answer
    text = _plain(text)
    if mixed := _MIXED.fullmatch(text):
        sign, (whole, top, bottom) = -1 if mixed[1] else 1, map(int, mixed.groups()[1:])
        if top >= bottom:
            return None
        part = Fraction(top, bottom)
        return Given(text, sign * (whole + part), otherwise=sign * whole * part)
    if "/" in text:
        above, below = (_decimal(side.strip()) for side in text.split("/", 1))
        is_clear = not re.search(r"\d \d", text)  # else a gap may part thousands, or two numbers
        return (
            Given(text, above.value / below.value) if above and below and below.value and is_clear else None
        )
    return _decimal(text)


def numbers_in(entry: str) -> Iterator[Given]:
    """Yield each member of a chain that is a number, and each number that opens a member."""
    for member in re.split(r"=|≈|\\approx", entry):
        opening = _ANY_NUMBER.match(_plain(member))
        if given := read_number(member) or (opening and read_number(opening[0])):
            yield given


def _plain(text: str) -> str:
    """A fraction is set off by gaps, so that it never runs into a digit beside it."""
    text = _FRACTION.sub(r" \1/\2 ", _DRESS.sub("", text))
    text = _VULGAR.sub(lambda found: " " + unicodedata.normalize("NFKC", found[0]), text)
    text = re.sub("[⁻⁰¹²³⁴-⁹]+", lambda found: "^" + unicodedata.normalize("NFKC", found[0]), text)
    text = re.sub(r"\}\s*\{", " ", text).translate(str.maketrans("−–⁄~", "--/ ", "{}")).replace("\\%", "%")
    text = " ".join(text.split()).removesuffix(".").strip("*_ ")
    return _POWER.sub(r"e\1", re.sub(r"^-\s*", "-", text))


def _decimal(text: str) -> Given | None:
    digits = text.rstrip("% ")
    found = parse(digits, "," if "," in digits else ".")
    ambiguous = "," in digits and parse(digits, ".")  # as 1,500 is
    if found is None or ambiguous or abs(found[1]) > MAX_EXPONENT:
        return None
    mantissa, exponent = found
    unit, figures = Fraction(10) ** (exponent - 2 * text.endswith("%")), str(abs(mantissa))
    given = Given(text, mantissa * unit, unit / 2, len(figures))
    if digits.lstrip("+-").isdigit():  # 120 is 123.4 to two digits
        zeros = len(figures) - max(FEWEST_DIGITS, len(figures.rstrip("0")))
        return replace(given, rounding=given.rounding * 10 ** max(0, zeros))
    return given
