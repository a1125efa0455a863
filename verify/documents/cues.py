"""What the words before a formula say about it."""

import re
from typing import Literal

Cue = Literal[
    "let", "where", "goal", "if", "for", "suppose", "null", "requires", "denied", "so", "arrow", "since",
    "rule", "zero", "data", "equals", "variant", "usual",
]  # fmt: skip

_FILLER = r"(?: (?:that|also|now|further|first|instead|we|have|additionally|in addition|only))*[ ,:]*$"

# Each is searched for in the sentence so far, from the last equation in it, in lower case.
_CUES: dict[Cue, str] = {
    "let": r"\b(?:let|letting|defin(?:e|es|ed|ing)|denot\w+|introduce)\b(?!.*\b(?:then|so|we (?:have|get))\b)"
    r"|(?<!can )(?<!may )\b(?:put|putting|write|writing|set|setting|take|taking|call)[ :]*$|\bwrite \S+ for\b",
    "where": r"\b(?:where|with|here)\b",
    "goal": r"(?<!can )(?<!easy to )(?<!will )\b(?:show|prove|(?<!we )(?<!\bi )(?<!may )(?:verify|deduce|derive|establish))\b"
    r"(?! (?:this|it)\b)(?!.*\b(?:note|compute|have|consider|start|use|using|write|observe|expand\w*|recall|since|get)\b)"
    r"|\b(?:claim|statement|goal|wts|rtp|aim|want|theorem|proposition|lemma|task)\b[ \d]*[:.]?(?: that)? *$|\bwe will (?:show|prove)"
    + _FILLER,
    "if": r"\b(?:if|iff|when|whenever|unless|provided|whether|case|case of|case where)" + _FILLER,
    "for": r"\b(?:for|at|with) *$",
    "suppose": r"\b(?:suppos(?:e|ing)|assum(?:e|ing|ption)|given|under|impos(?:e|ing)|subject to|constraint|restriction)"
    + _FILLER,
    "null": r"\bh_?\{? ?(?:[01a₀₁]|\\text\{\w+\}) ?\}? ?:|\b(?:hypothesis|null|test|testing|against|versus|vs\.?)(?: is| of)?"
    + _FILLER,
    "requires": r"\b(?:with|where|such that|s\.t\.|satisf\w+|requir\w+|forces?|needs?|must|unbiased\w*|condition)\b",
    "denied": r"(?:\bnot (?:true|the case|imply|mean|give|have|say|write|assume|necessarily)|n't (?:true|mean|have|say|write|assume)"
    r"|\bcannot \w+|\bfalse|\bwrong to \w+|\bno longer(?: have)?|\bnot|\bnor|\brather than|\binstead of)"
    + _FILLER,
    "so": r"⇒|\b(?:so|hence|thus|therefore|then|gives?|giving|get|yields?|obtain|follows|implies|rearrang\w+|solving"
    r"|i\.e|that is|becomes|equivalently|finally|\w*multiply\w*|divid\w+|substitut\w+|leaves)\b",
    "arrow": r"⇒ *$",
    "since": r"\b(?:since|because|as|using|use|by|from)\b",
    "rule": r"\b(?:rule|in general|for any|for all|identity|fact|formula|property|properties|recall|remember)\b",
    "zero": r"\b(?:to|is|are|be|equals?|it) (?:zero|0)\b|\bvanish|\bfirst[- ]order|\bfocs?\b|\bstationary|\bcritical point"
    r"|\bnormal equations?|\bat (?:the|a) (?:minim|maxim|optim)|\bsetting\b|\bequat(?:e|ing)\b",
    "data": r"\b(?:data|dataset|our|for us|example|table|numbers?|numerically|output|here|plug\w*|in this case)\b",
    "equals": r"\b(?:this|which|that|it) (?:equals|is equal to|simplifies to|reduces to)[ :]*$",
    "variant": r"\b(?:ridge|weighted|generali[sz]ed|gls|wls|mle|likelihood|cent(?:e?r)(?:ing|ed)|uncent\w+|restricted|reduced|partial"
    r"|full model|penali[sz]ed|transformed|standardi[sz]e)",
    "usual": r"\b(?:hat matrix|projection|projector|residual[- ]maker|annihilator|residuals?|ols|least[- ]squares)\b",
}
_PATTERNS = {cue: re.compile(pattern) for cue, pattern in _CUES.items()}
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
