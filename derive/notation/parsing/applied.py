"""A function that nobody has defined, with its arguments, is one name: f(x_i), SSE(R), SS(b_2|b_1).

Its index stays outside the name, so f(x_i) and f(x_j) are members i and j of the family f(x_{#}).
"""

from itertools import accumulate

from derive.model.spelling import GREEK, split_accents
from derive.notation.lexing.lexicon import Lexicon
from derive.notation.lexing.spellings import listed
from derive.notation.lexing.tokens import Token, depth_change
from derive.notation.naming.subscripts import PRINTABLE, family_key, spelling, subscript, written
from derive.notation.naming.vocabulary import FUNCTION_STEMS

SUMS_OF_SQUARES = listed("SS SSE SSR RSS ESS SSRes SSres SSReg SSreg")
_MEAN_SQUARES = listed("MS MSE MSR")  # they also multiply matrices, as in MSE(I - H)
_FUNCTION_LETTERS = listed("f g h ell")
_SIGNS = listed("+ - / , | ; ( ) [ ] ' ^ { } =")
_SPELT_SIGNS = {r"\{": "(", r"\}": ")", "dots": "...", "*": "*", "·": "*"}
_WORDS = ("name", "number", "function")


def applied_name(head: list[Token], bracket: list[Token], lexicon: Lexicon) -> tuple[str, str] | None:
    """Return the name and its index, unless this is more likely a product. The head may be s^2."""
    texts, indices = [], set()
    for token in (head[0], *bracket):
        parts = subscript(token.script, lexicon.index_letters)
        indices.update(parts.indices)
        if token.kind not in (*_WORDS, *_SIGNS, *_SPELT_SIGNS) or not PRINTABLE.fullmatch(parts.label):
            return None
        name = family_key(token.text, parts) if parts.indices else spelling(token.text, token.script)
        texts.append(
            f" {written(name)}" if token.kind in _WORDS else _SPELT_SIGNS.get(token.kind, token.kind)
        )
    texts[0] += "^2" * (len(head) > 1)
    name = "".join(texts).strip().replace("( ", "(").replace(", ", ",").replace("| ", "|")
    if len(indices) > 1 or (len(head) > 1 and head[0].script):
        return None
    script = "".join(indices)
    is_opaque = bracket[0].kind == "(" and len(head) == 1 and _is_function(head[0], bracket[1:-1], lexicon)
    is_opaque |= head[0].text == "s" and len(bracket) == 3 and _is_word(bracket[1].text)  # s{pred}
    return (name, script) if is_opaque or lexicon.knows(name, script) else None


def _is_function(head: Token, inside: list[Token], lexicon: Lexicon) -> bool:
    depths = accumulate(map(depth_change, inside))
    outer = [token.kind for token, depth in zip(inside, depths, strict=True) if not depth]
    letters, is_known = split_accents(head.text)[0], lexicon.knows(head.text, head.script)
    if head.text in ("V", "s", "sigma") or not inside:  # these may be moments
        return False
    if outer.count("|") == 1 or ("," in outer and (not is_known or head.text in FUNCTION_STEMS)):
        return True
    is_one_name = [token.kind for token in inside] == ["name"]
    if is_known:
        models = ("R", "F", "X") if head.text in _MEAN_SQUARES else inside[0].text * inside[0].text.isupper()
        return is_one_name and head.text in SUMS_OF_SQUARES | _MEAN_SQUARES and inside[0].text in models
    if subscript(head.script, lexicon.index_letters).places:  # c_i(y_i - ybar)
        return False
    is_macro = letters == "Xi" and bool(head.script)
    return is_one_name or _is_word(letters) or is_macro or letters in _FUNCTION_LETTERS


def _is_word(stem: str) -> bool:
    letters = split_accents(stem)[0]
    return len(letters) > 2 and letters.islower() and letters not in GREEK
