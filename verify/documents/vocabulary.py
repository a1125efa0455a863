"""Telling words from the names that people give to quantities."""

import re

from derive.notation.lexing.spellings import listed

_GREEK = "alpha|beta|gamma|delta|epsilon|varepsilon|eps|theta|lambda|lam|sigma|omega|mu|rho|tau|phi|eta|pi"
_ACCENT = "hat|bar|tilde|star"
_STEM = rf"(?:(?:{_GREEK})(?:{_ACCENT})?|[abehprsuxyz](?:{_ACCENT}))"
FUNCTIONS = listed(
    "var cov corr cor tr trace sum mean rank det diag inv solve sqrt log ln exp norm abs grad nabla sd se "
    "bias transpose crossprod tcrossprod eye ones argmin min max cos sin partial"
)
_NAME = re.compile(
    rf"""
      (?i: d?{_STEM}+ ) | [A-Za-z]?[A-Z]*{_STEM}+[A-Z]*    # betahat, dbeta, Xbeta
    | S+[xy]+ | [a-z]?[A-Z]+[a-z]? | [A-Z]{{2,}}[a-z]+     # Sxy, Xd, SSres
    | [a-z]{{1,2}} | [a-zA-Z]*[a-z][A-Z][a-zA-Z]*          # np, XtX
    | h[ij]+ | [xy][ij][xy]?[ij]?                          # hii, xiyi
    """,
    re.VERBOSE,
)
_SHORT_WORDS = listed(
    "am an as at be by do eg eq go ie if in is it no of ok on or pf so to up us vs we "
    "el em en es et il im la le og ou si um un zu"
)
# Prose, if its script is one that mathematics does not use. Greek words are told by their accents.
FOREIGN = r"(?:[\u0400-\u1cff\u3040-\ud7af]+|(?<![Α-ω])[Α-ω]*[ΆΈ-Ώά-ίόύώ][Ά-ώ]*)"
_CAPITALS = listed("QED OLS GLS WLS BLUE PSD FOC WTS RTP NB FWL MLE ANOVA WLOG OK NOTE AND THEN")
_CONNECTIVES = _SHORT_WORDS | listed(
    "and but since because using where with for then thus hence therefore when from otherwise under all"
)


def is_word(letters: str) -> bool:
    """Whether a run of letters is a word of prose.

    >>> [is_word(text) for text in ("so", "hence", "Xd", "betahat", "Sxy", "SSE", "tr")]
    [True, True, False, False, False, False, False]
    """
    if letters in _CAPITALS:
        return True
    if letters.lower() in _SHORT_WORDS:
        return letters[1].islower()
    return letters.lower() not in FUNCTIONS and not _NAME.fullmatch(letters)


def is_phrase(text: str) -> bool:
    r"""Whether the text inside \text{...} is a remark. A lone noun is taken for a name."""
    words = text.replace("\\ ", " ").split()
    if re.search(FOREIGN, text) and text.strip() != text:
        return True
    if len(words) != 1:
        return (
            any(map(is_word, re.findall("[A-Za-zÀ-ɏ]+", text)))
            or bool(re.search(FOREIGN, text))
            or "$" in text
            or ";" in text
            or not words
        )
    word = words[0]
    between_spaces = text[0].isspace() and text[-1].isspace() and word.islower() and word not in FUNCTIONS
    padded = word != text and word.isalpha() and (is_word(word) or between_spaces)
    punctuated = word[0] in "([$" or word[-1] in ".,:;)]"
    return padded or (punctuated and len(word) > 1) or word.lower() in _CONNECTIVES or word == "QED"
