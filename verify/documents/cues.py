"""What the words before a formula say about it. Only the commonest are known, as the mathematics decides."""

import re
from typing import Literal

Cue = Literal["let", "where", "goal", "if", "for", "suppose", "null", "requires", "denied", "so", "since"]

_THAT = "that|dass|daß|que|che"


def _anywhere(words: str) -> str:
    return rf"\b(?:{words})\b"


def _just_before(words: str) -> str:
    """Match the last words before the formula, but for such as "that" and "now"."""
    return rf"{_anywhere(words)}(?:,? (?:{_THAT}|also|now|further|instead|we|have))*[ ,:]*$"


def _capitalised(words: str) -> str:
    """In mid-sentence "soit" and "o sea" mean "that is", and "se" is a standard error."""
    return f"(?-i:{words})"


# "d'où" and "de donde" mean "hence"
_WHERE = _just_before(r"wobei|(?<!d['’])où|(?<!\bde )donde|onde") + "|^[ ,]*dove *$"

# Each is searched for in the sentence so far, from the last equation in it.
_CUES: dict[Cue, tuple[str, ...]] = {
    "let": (
        _anywhere(r"let|letting|defin(?:e|es|ed|ing)|denot\w+") + r"(?!.*\b(?:then|so|we have|we get)\b)",
        r"(?<!\bcan )\b(?:put|write|writing|set|setting|take)[ :]*$",
        _just_before("sei|seien|posons|" + _capitalised("Soit|Soient|Sean?|Sejam?|Sia|Siano")),
    ),
    "where": (_anywhere("where|with|here"), _WHERE),
    "goal": (
        r"(?<!\bcan )(?<!\beasy to )\b(?:show|prove|(?<!\bwe )(?:verify|derive))\b(?! (?:this|it)\b)"
        r"(?!.*\b(?:note|compute|have|use|using|write|since|get)\b)",
        _anywhere("claim|goal|want|^ ?(?:theorem|proposition|lemma)") + r"[ \d]*[:.]?(?: that)? *$",
        _just_before("zeigen sie|zu zeigen|montre[rz]|demuestre|demostrar|mostre|dimostrare"),
    ),
    "if": (_just_before("if|iff|when|unless|whether|wenn|" + _capitalised("[Ss]i|Se")),),
    "for": (r"\b(?:for|at|with|case)[ ,]*$",),
    "suppose": (
        _just_before("suppose|assume|assuming|assumption|given|under|subject to|constraint|restriction"),
        _just_before("angenommen|supposons|suponga(?:mos)?|suponha(?:mos)?|supponiamo"),
    ),
    "null": (
        r"\bh(?:_?\{? ?(?:[01a₀₁]\d?|\\text\{\w+\}) ?\}?)? ?:",  # a label, such as H_0:
        _just_before("(?:hypothesis|null|test|testing|against|versus|vs)(?: is)?"),
    ),
    "requires": (
        _anywhere(r"with|where|such that|satisf\w+|requir\w+|needs?|must|unbiased\w*|condition"),
        _WHERE,
    ),
    "denied": (
        _just_before(r"(?:not|\w+n't) (?:true|the case|imply|mean|have|follow|satisfy)|cannot \w+|false"),
        _just_before(r"common (?:mistake|error)|(?:wrong|mistake|tempting)(?: is)? to \w+(?: and \w+)?"),
        r"\b(?:not|nor|neither|why isn't|no reason why|wrong ?:) *$",
    ),
    "so": ("⇒", _anywhere(r"so|hence|thus|therefore|then|follows|implies|i\.e|gives?|get|yields?|obtain")),
    "since": (_anywhere("since|because|as|using|by|from"),),
}
_PATTERNS = {cue: re.compile("|".join(patterns), re.IGNORECASE) for cue, patterns in _CUES.items()}
_AND = re.compile(r"[ ,;]*(?:and|or|and that|and also)?[ ,;]*")
_SHARED: frozenset[Cue] = frozenset(["let", "where", "goal", "if", "suppose", "null", "requires", "since"])


def cues_in(words: str) -> frozenset[Cue]:
    """
    >>> sorted(cues_in("Now suppose that"))
    ['suppose']
    """
    return frozenset(cue for cue, pattern in _PATTERNS.items() if pattern.search(words))


def shared_cues(words: str, earlier: frozenset[Cue]) -> frozenset[Cue]:
    """Return the cues of the equation before that reach this one too, as in "let a = b and c = d"."""
    if _AND.fullmatch(words):
        return earlier & (_SHARED if words.strip(" ,;") else _SHARED - {"if", "suppose", "null"})
    return earlier & {"where"} if re.search(r"\band\b", words) else frozenset()
