"""Equations that the words around them deny, or confine to a case that the model leaves out."""

import re
from dataclasses import replace

from verify.algebra import hypotheses
from verify.algebra.definitions import bare
from verify.algebra.desk import Desk
from verify.algebra.links import Link
from verify.algebra.marks import Mark
from verify.algebra.names import Trial

_DENIED_AFTER = re.compile(
    r"""
    [ ,(—–-]* (?:(?:but\ |and\ )?(?:which|this|that)\ )?
    (?: (?:is|was|would\ be)\ (?:\w+ly\ |in\ general\ )?
            (?:false|wrong|incorrect|untrue|a\ (?:common\ )?(?:mistake|error))
      | (?:is\ not|isn't)\ (?:\w+ly\ |always\ )?(?:true|correct|right|valid|the\ case)
      | (?:does\ not|doesn't|need\ not|cannot|no\ longer)\ (?:\w+ly\ |always\ )?(?:holds?|follows?)
      | fails ) \b
    (?P<flatly> \ *(?:$|[,;:)]|in\ general|here|because|since|as\b|unless) )?
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CALLED_FALSE = re.compile(r"\b(?:not true|not the case|false) that$", re.IGNORECASE)
_DUMMY = re.compile(r"[DdXxZz](?:_?[\dij,ᵢⱼ]+)?")
_CODING = re.compile(r"\b(?:dumm(?:y|ies)|indicator|coded?|otherwise)\b", re.IGNORECASE)
_SPECIAL = (  # what no design or response has in general
    r"orthonormal|(?<!are )(?<!is )orthogonal (?:design|columns|regressors|predictors)|(?<!un)balanced"
    r"|(?:columns|regressors|predictors|design)(?: of \S+)? (?:are|is) (?:\w+ )?(?:orthogonal|uncorrelated)"
    r"|x is (?:a )?square|saturated|(?:perfect|exact)(?:ly)? fit|fits? (?:is )?(?:perfect|exact)|noiseless"
    r"|\by (?:lies|is) in the (?:column|span|range)|\bwere\b[^.]*\bwould"
)
_SPECIAL_CASE = re.compile(
    rf"\b(?:if|when|whenever|provided|suppose|assum\w+|(?:for|in|with) an?)\b[^,;]*?(?P<case>{_SPECIAL})"
    r"|\bon average[ ,]*;|\b(?:without|there (?:is|was|were) no) (?:any )?(?:noise|errors?)(?: term)?,"
)
_SUPPOSING = re.compile(r"\b(?:suppose|assume)\b.*")
_EDGE_OF_THE_MODEL = re.compile(r"p=1|k=0|n=[12]|n=p\+1")


def as_denied(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    after = _DENIED_AFTER.match(link.statement.after)
    if not link.is_whole or not (after or link.says("denied")):
        return None
    if after and after["flatly"] is None and not link.says("denied"):
        doubt = "The text says that it fails in some case, and it is not true in general either."
        return link.mark("undecided", doubt, trial.equation)
    return link.mark("aside", "The text denies it.", trial.equation)


def is_called_false(link: Link) -> bool:
    return link.is_whole and bool(_CALLED_FALSE.search(link.statement.before))


def as_coding(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Set aside "D_i = 1 for the treated, and 0 otherwise"."""
    statement = link.statement
    is_level = link.is_whole and link.right in ("0", "1", "-1") and _DUMMY.fullmatch(bare(link.left))
    if not is_level:
        return None
    sentence = f"{statement.before} {link.text} {statement.after}"
    levels = set(re.findall(rf"{re.escape(link.left)}\s*=\s*(-?[01])", sentence))
    if len(levels) > 1 or _CODING.search(sentence):
        return link.mark("aside", "It says how a dummy variable is coded.")
    return None


def at_the_edge(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Leave to a person what is said of a size that no design is drawn in, as in "if p = 1, ..."."""
    if not trial.is_false or not link.statement.before:
        return None
    sentence = link.chain.opening.position.sentence
    first = sentence - bool(re.match(r"then|in (?:that|this) case", link.statement.before, re.IGNORECASE))
    for earlier in desk.statements[max(0, link.number - 12) : link.number]:
        is_supposed = earlier.position.sentence >= first and earlier.cues & {"if", "for", "suppose", "let"}
        if is_supposed and _EDGE_OF_THE_MODEL.fullmatch(bare(earlier.excerpt.text)):
            return link.mark("undecided", f"It is about the case {earlier.quotation}, which is not checked.")
    return None


def in_case_described(desk: Desk, link: Link, trial: Trial) -> Mark | None:
    """Judge a line whose hypothesis is all in words, as in "if the columns are orthonormal, ..."."""
    if not trial.is_false:
        return None
    opening, paragraph = link.chain.opening, desk.paragraph_so_far(link.number)
    supposed = _SUPPOSING.search(paragraph)
    carries_on = re.match(r"then|in (?:that|this) case", opening.before, re.IGNORECASE)
    nearby = (
        opening.before,
        opening.passage if carries_on else "",
        link.statement.after.partition("=")[0],
        supposed[0] if supposed else "",
    )
    found = _SPECIAL_CASE.search("; ".join(nearby).lower())
    if found is None:
        return None
    if found["case"] == "orthonormal" and trial.equation:
        there = hypotheses.tried_orthonormal(desk.names, link.statement, trial.equation)
        if there.holds:
            mark = link.passed(there, desk.names, "It holds when the columns of X are orthonormal.")
            return replace(mark, equation=trial.equation, fact=None)
    doubt = "It is false in general, and could not be judged in the case that the words describe."
    return link.mark("undecided", doubt, trial.equation)
