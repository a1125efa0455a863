"""What the words before a formula say about it."""

import re
from typing import Literal

Cue = Literal[
    "let", "where", "goal", "if", "for", "suppose", "null", "requires", "denied", "so", "arrow", "since",
    "rule", "zero", "data", "equals", "variant", "usual",
]  # fmt: skip


def _anywhere(*phrases: str) -> str:
    return rf"\b(?:{'|'.join(phrases)})\b"


def _just_before(*phrases: str) -> str:
    """Match the last words before the formula, but for such as "that" and "now"."""
    filler = "that|also|now|further|first|instead|we|have|additionally|in addition|only"
    filler += "|(?:for|towards?|by way of) (?:a )?contradiction|for simplicity|for now"
    return rf"{_anywhere(*phrases)}(?: (?:{filler}))*[ ,:]*$"


def _unless_after(*words: str) -> str:
    return "".join(rf"(?<!\b{word} )" for word in words)


def _unless_followed_by(*phrases: str) -> str:
    return rf"(?!.*{_anywhere(*phrases)})"


_ASKED = _anywhere("show|prove", _unless_after("we", "i", "may") + "(?:verify|deduce|derive|establish)")
_WORKING = _unless_followed_by(
    r"note|compute|have|consider|start|use|using|write|observe|expand\w*|recall|since|get"
)

# Each is searched for in the sentence so far, from the last equation in it, in lower case.
_CUES: dict[Cue, tuple[str, ...]] = {
    "let": (
        _anywhere(r"let|letting|defin(?:e|es|ed|ing)|denot\w+|introduce")
        + _unless_followed_by("then|so|we have|we get"),
        _unless_after("can", "may") + r"\b(?:put|putting|write|writing|set|setting|take|taking|call)[ :]*$",
        r"\bwrite \S+ for\b",
    ),
    "where": (_anywhere("where|with|here"),),
    "goal": (
        _unless_after("can", "easy to", "will") + _ASKED + r"(?! (?:this|it)\b)" + _WORKING,
        _anywhere("claim|statement|goal|wts|rtp|aim|want|task") + r"[ \d]*[:.]?(?: that)? *$",
        r"^ ?(?:theorem|proposition|lemma)[ \d]*[:.]? *$",
        _just_before("we will show", "we will prove"),
    ),
    "if": (
        _just_before("if|iff|when|whenever|unless|provided|whether|case where|case that"),
        _just_before(r"(?:for|in|with) an? ortho\w+ design", "perfect fit(?: has| gives| means)?"),
    ),
    "for": (r"\b(?:for|at|with|case|case of)[ ,]*$",),
    "suppose": (
        _just_before("suppose|supposing|assume|assuming|assumption|given|under|impose|imposing"),
        _just_before("subject to|constraints?|restrictions?"),
    ),
    "null": (
        r"\b[na]?h(?:_?\{? ?(?:[01a₀₁]\d?|\\text\{\w+\}) ?\}?)? ?:",  # a label, such as H_0: or NH:
        _just_before("(?:hypothesis|null|test|testing|against|versus|vs)(?: is| of)?"),
    ),
    "requires": (
        _anywhere(r"with|where|such that|s\.t|satisf\w+|requir\w+|forces?|needs?|must|unbiased\w*|condition"),
    ),
    "denied": (
        _just_before(r"(?:not|\w+n't) (?:true|the case|imply|mean|give|have|say|write|assume|necessarily)"),
        _just_before(r"(?:not|never|\w+n't) (?:satisfy|follow|conclude|claim|expect|get)", "never write"),
        _just_before(r"(?:wrongly|mistakenly|incorrectly) \w+", r"(?:incorrect|invalid) to \w+"),
        _just_before(
            r"(?:common|frequent|typical|classic) (?:mistake|error|misconception)(?: is)?(?: \w+ing)?"
        ),
        _just_before(r"cannot \w+|false|wrong to \w+|no longer|rather than|instead of"),
        r"\b(?:not|nor|neither|why (?:isn't|is not|doesn't)) *$",
        r"^ ?(?:wrong|incorrect|false) ?: *$",
        _just_before(r"no reason(?: why| to \w+)?", r"tempt(?:ing|ed) to \w+ and \w+"),
        r"\b(?:mistake|error|tempting|tempted) (?:is |would be )?to \w+(?: that)? *$",
        r"^ ?(?:is|does)(?: it true that)? *$",  # a question
    ),
    "so": (
        "⇒",
        _anywhere(r"so|hence|thus|therefore|then|follows|implies|i\.e|that is|equivalently|finally"),
        _anywhere("gives?|giving|get|yields?|obtain|becomes|leaves"),
        _anywhere(r"rearrang\w+|solving|\w*multiply\w*|divid\w+|substitut\w+"),
    ),
    "arrow": ("⇒ *$",),
    "since": (_anywhere("since|because|as|using|use|by|from"),),
    "rule": (
        _anywhere("rule|in general|for any|for all|identity|fact|formula|propert(?:y|ies)|recall|remember"),
    ),
    "zero": (
        _anywhere(r"(?:to|is|are|be|equals?|it) (?:zero|0)|vanish\w*|setting|equat(?:e|ing)"),
        _anywhere("first[- ]order|focs?|stationary|critical point|normal equations?"),
        r"\bat (?:the|a) (?:minim|maxim|optim)",
    ),
    "data": (
        _anywhere(
            r"data|dataset|our|for us|example|table|numbers?|numerically|output|here|plug\w*|in this case"
        ),
    ),
    "equals": (_just_before("(?:this|which|that|it) (?:equals|is equal to|simplifies to|reduces to)"),),
    "variant": (
        _anywhere("ridge|weighted|generali[sz]ed|gls|wls|penali[sz]ed|transformed|standardi[sz]ed?"),
        _anywhere(r"mle|likelihood|moments? estimat\w+|cent(?:e?r)(?:ing|ed)|uncent\w+"),
    ),
    "usual": (_anywhere("hat matrix|projection|projector|annihilator|residuals?|ols|least[- ]squares"),),
}
_PATTERNS = {cue: re.compile("|".join(patterns)) for cue, patterns in _CUES.items()}
_AND = re.compile(r"[ ,;]*(?:and|or|and that|and also)?[ ,;]*")
_SHARED: frozenset[Cue] = frozenset(
    ["let", "where", "goal", "if", "suppose", "null", "requires", "since", "data"]
)


def cues_in(words: str) -> frozenset[Cue]:
    """
    >>> sorted(cues_in("Now suppose that"))
    ['suppose']
    """
    words = words.lower()
    return frozenset(cue for cue, pattern in _PATTERNS.items() if pattern.search(words))


def shared_cues(words: str, earlier: frozenset[Cue]) -> frozenset[Cue]:
    """Return the cues of the equation before that reach this one too, as in "let a = b and c = d"."""
    if _AND.fullmatch(words):
        return earlier & (_SHARED if words.strip(" ,;") else _SHARED - {"if", "suppose", "null"})
    return earlier & {"where", "data"} if re.search(r"\band\b", words) else earlier & {"data"}
