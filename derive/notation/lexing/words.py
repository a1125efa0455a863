"""Letters to names. `Xbetahat_i` is cut into words, and each name gathers its accents and its subscript."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from derive.errors import Unreadable
from derive.notation.lexing import spellings as spelt
from derive.notation.lexing.scanner import Token, closing, flattened
from derive.notation.lexing.spellings import ACCENTS, listed

_SUFFIXES = listed("hat bar tilde star sq adj")
_OPERATOR_WORDS = {"sum": "sum", "Sum": "sum", "SUM": "sum", "partial": "partial", "nabla": "nabla"}
_COMMON_WORDS = frozenset(
    {*spelt.GREEK, *spelt.LETTER_VARIANTS, *spelt.OPERATORS, *_SUFFIXES, *_OPERATOR_WORDS, "i", "j"}
) - listed("nu xi Xi Pi ell rk")
_SQUARED_BY_A_DIGIT = listed("sigma sigmahat sigmatilde s R Rbar adjR")  # sigma2, R2
_OPENERS = ("(", "[", "{", r"\{")
_DELETION = re.compile(r"\(-?[ijkl]\)")
_LONGEST_WORD = 24


@dataclass(frozen=True)
class Lexicon:
    """What the context knows, as far as cutting words needs it."""

    words: frozenset[str]  # every name's letters, without accents or subscript
    bound: frozenset[str]  # those that the user brought
    knows: Callable[[str, str], bool]  # whether a stem with a subscript means something


def split_accents(stem: str) -> tuple[str, tuple[str, ...]]:
    """Return the letters of a stem and its accents, innermost first.

    >>> split_accents("yhatbar")
    ('y', ('hat', 'bar'))
    """
    accents: tuple[str, ...] = ()
    while accent := next((a for a in ACCENTS if stem.endswith(a) and stem != a), None):
        stem, accents = stem.removesuffix(accent), (accent, *accents)
    return stem, accents


@lru_cache(maxsize=2048)
def cut(word: str, known: frozenset[str]) -> tuple[str, ...]:
    """Cut a run of letters into the fewest known words, or leave it whole if it looks like a word itself."""
    best: list[tuple[int, int]] = [(0, 0)]  # for each prefix: its cost, and where its last word starts
    for stop in range(1, len(word) + 1):
        starts = range(max(0, stop - _LONGEST_WORD), stop)
        ways = [(best[s][0] + 1, s) for s in starts if word[s:stop] in known or word[s:stop] in _COMMON_WORDS]
        best.append(min(ways, default=(best[stop - 1][0] + 100, stop - 1)))
    pieces, stop = [], len(word)
    while stop:
        pieces.append(word[best[stop][1] : stop])
        stop = best[stop][1]
    small = "".join("x" if len(p) == 1 and p.islower() and p not in "ij" else " " for p in pieces)
    has_unknown = best[-1][0] >= 100
    return (word,) if "xxx" in small or (has_unknown and len(word) > 2) else tuple(reversed(pieces))


class Assembler:
    """Rewrites scanned tokens. With `whole`, as on the left of a definition, no word is cut."""

    def __init__(self, source: str, tokens: list[Token], lexicon: Lexicon, whole: bool = False) -> None:
        self.source, self.lexicon, self.whole = source, lexicon, whole
        self.tokens, self.at = list(tokens), 0
        self.done: list[Token] = []
        self.has_differential = _has_differential(tokens, lexicon)

    def assembled(self) -> list[Token]:
        while self.at < len(self.tokens):
            token = self.take()
            match token.kind:
                case "word":
                    self.word(token)
                case "letter" | "piece":
                    self.letter(token)
                case "accent":
                    self.accent(token)
                case "numpy":
                    self.numpy(token)
                case "sum":
                    self.sum(token)
                case "number" if token.text in ("0", "1") and self.peek().kind == "_":
                    self.name(token)
                case "_":
                    self.loose_script(token)
                case _:
                    self.done.append(token)
        return self.done

    def peek(self, ahead: int = 0) -> Token:
        place = self.at + ahead
        return self.tokens[place] if place < len(self.tokens) else Token("", "", -1, -1)

    def take(self) -> Token:
        self.at += 1
        return self.tokens[self.at - 1]

    def put_back(self, tokens: list[Token]) -> None:
        self.tokens[self.at : self.at] = tokens

    def touches(self) -> bool:
        return self.peek().start == self.tokens[self.at - 1].stop

    def group(self) -> list[Token]:
        """Take a bracketed group, with its brackets."""
        start, self.at = self.at, closing(self.tokens, self.at) + 1
        return self.tokens[start : self.at]

    def take_letters(self, count: int) -> str:
        """Take the first characters of the next word or numeral, and leave the rest."""
        token = self.take()
        if rest := token.text[count:]:
            middle = min(token.start + count, token.stop)
            self.tokens[self.at - 1] = token._replace(text=token.text[:count], stop=middle)
            self.put_back([token._replace(text=rest, start=middle)])
        return token.text[:count]

    def word(self, token: Token) -> None:
        token = self.joined(token)
        text = token.text
        is_free = text not in self.lexicon.bound
        if is_free and text in spelt.FUNCTIONS and self.peek().kind in _OPENERS and not self.is_product(text):
            self.done.append(token._replace(kind="function", text=spelt.FUNCTIONS[text]))
        elif text in spelt.KEYWORDS and self.peek().kind == "=" and self.done:
            self.done.append(token._replace(kind="keyword", stop=self.take().stop))
        elif text in spelt.CONSTANTS:
            self.done.append(token._replace(kind="constant", text=spelt.CONSTANTS[text]))
        elif text == "grad" and is_free:
            self.done.append(token._replace(kind="nabla"))
        elif len(text) == 1 or text in self.lexicon.words:
            self.letter(token._replace(kind="piece"))
        else:
            self.put_back(self.pieces(token))

    def is_product(self, text: str) -> bool:
        """Whether `c(...)` is an unknown c times a bracket, and not R's way to write a vector."""
        inside = self.tokens[self.at : closing(self.tokens, self.at)]
        return text == "c" and not any(token.kind in (",", "@") for token in inside)

    def joined(self, token: Token) -> Token:
        """Close up `S S E`, unless each of its letters means something alone."""
        letters, found = token.text, 0
        if len(letters) > 1 or self.peek().kind != "word":
            return token
        for ahead in range(8):
            if self.peek(ahead).kind != "word" or len(self.peek(ahead).text) > 1:
                break
            letters += self.peek(ahead).text
            is_word = (
                letters in self.lexicon.words or letters in spelt.OPERATORS or letters in spelt.FUNCTIONS
            )
            if is_word and not all(letter == "E" or self.lexicon.knows(letter, "") for letter in letters):
                found = len(letters)
        if not found or (found == 2 and self.peek(1).kind == "_" and letters[:2] not in self.lexicon.words):
            return token
        self.at += found - 1
        return token._replace(text=letters[:found], stop=self.tokens[self.at - 1].stop)

    def pieces(self, token: Token) -> list[Token]:
        if self.whole:
            base, accents = split_accents(token.text)
            words: tuple[str, ...] = (base, *accents)
        else:
            words = cut(
                token.text, self.lexicon.words | {"d"} if self.has_differential else self.lexicon.words
            )
        pieces, start = [], token.start
        for word in words:
            pieces.append(Token("piece", word, start, min(start + len(word), token.stop)))
            start = pieces[-1].stop
        return pieces

    def letter(self, token: Token) -> None:
        text = token.text
        is_free = text not in self.lexicon.bound and not (self.whole and self.peek().kind not in _OPENERS)
        if text == "d" and self.has_differential and self.peek().kind != "_":
            self.done.append(token._replace(kind="partial"))
        elif (
            text in ("SS", "MS") and is_free and self.peek().kind != "_"
        ):  # S times S, and not the SS of SS_T
            self.put_back([Token("piece", text[k], token.start + k, token.start + k + 1) for k in (0, 1)])
        elif text == "Sigma" and self.is_sum_sign(token):
            self.sum(token)
        elif is_free and text in spelt.OPERATORS:
            self.done.append(token._replace(kind="function", text=spelt.OPERATORS[text]))
        elif is_free and text in _OPERATOR_WORDS:
            self.put_back([token._replace(kind=_OPERATOR_WORDS[text])])
        elif is_free and text in ACCENTS and self.peek().kind in ("(", "{", "word", "piece", "letter"):
            self.accent(token)
        else:
            self.name(token._replace(text=spelt.LETTER_VARIANTS.get(text, text)))

    def is_sum_sign(self, token: Token) -> bool:
        """Whether a capital sigma is a sum, and not a covariance matrix."""
        following = self.peek()
        if following.kind == "_":
            script = self.tokens[self.at + 1 : closing(self.tokens, self.at + 1) + 1]
            is_limit = re.match(r"[ijkl]($|[=≠])", flattened(script))
            return bool(is_limit) or (
                "Sigma" not in self.lexicon.bound and flattened(script) in ("ij", "i,j")
            )
        if "Sigma" in self.lexicon.bound or following.kind not in (
            *_OPENERS,
            "word",
            "letter",
            "accent",
            "frac",
        ):
            return False
        is_character = token.stop - token.start == 1
        starts_term = not self.done or self.done[-1].kind not in ("name", "'", "}")
        return (is_character and starts_term) or any(t.kind == "_" for t in self.tokens[self.at :])

    def numpy(self, token: Token) -> None:
        if token.text in ("pi", "newaxis"):
            self.put_back([token._replace(kind="word")])
        else:
            self.done.append(token._replace(kind="function", text=routine(token, self.source)))

    def accent(self, token: Token) -> None:
        is_grouped = self.peek().kind in ("{", "(")
        group = self.group() if is_grouped else [token, self.take(), token]
        inside = Assembler(self.source, group[1:-1], self.lexicon, self.whole).assembled()
        stop = self.tokens[self.at - 1].stop
        kinds = [part.kind for part in inside]
        is_squared = [part.text for part in inside[1:]] == ["^", "{", "2", "}"]
        is_mean_square = token.text == "bar" and is_squared and inside[0].text != "R"
        if kinds[:1] == ["name"] and (kinds[1:] in ([], ["'"]) or is_squared) and not is_mean_square:
            self.put_back(inside[1:])
            self.name(Token("name", inside[0].text + token.text, token.start, stop, inside[0].script))
        elif token.text == "hat" and flattened(inside) in _ESTIMATED:
            self.done.append(Token("function", _ESTIMATED[flattened(inside)], token.start, stop))
        elif token.text == "bar":
            call = [token._replace(kind="function", text="mean"), group[0]._replace(kind="(")]
            self.done += [*call, *inside, group[-1]._replace(kind=")")]
        else:
            raise Unreadable(f"a {token.text} goes over one name", "", self.source, range(token.start, stop))

    def name(self, token: Token) -> None:
        """Gather all that belongs to a name. Its transposes and powers come after it, whatever their order."""
        name = token._replace(kind="name")
        marks: list[Token] = []
        while longer := self.extended(name, marks):
            if longer is not name:
                name = longer._replace(stop=self.tokens[self.at - 1].stop)
        self.done += [name, *marks]

    def extended(self, name: Token, marks: list[Token]) -> Token | None:
        following = self.peek()
        match following.kind:
            case "'":
                marks.append(self.take())
                return name
            case "_":
                self.take()
                return self.decorated(name, self.script(name), marks)
            case "^" if self.peek(1).kind == "{":
                return self.superscript(name, marks)
            case "word" if following.text in _SUFFIXES and self.peek(1).kind != "(":
                return self.decorated(name, self.take().text, marks)
            case "piece" if following.text in _SUFFIXES and following.text not in self.lexicon.bound:
                return self.decorated(name, self.take().text, marks)
            case "method" if following.text in _SUFFIXES or self.is_dotted_name(name, following.text):
                return self.decorated(name, self.take().text, marks)
            case "(" if _DELETION.fullmatch(
                flattened(self.tokens[self.at : self.at + 4]).partition(")")[0] + ")"
            ):
                return self.deletion(name, marks)
            case "piece" | "number" if self.touches():
                return self.touching(name, marks)
        return None

    def is_dotted_name(self, name: Token, label: str) -> bool:
        return (
            label != "T" and self.peek(1).kind != "(" and (self.whole or self.lexicon.knows(name.text, label))
        )

    def deletion(self, name: Token, marks: list[Token]) -> Token | None:
        """Read the (i) of `s(i)`. As k is also a number, `s(k)` is a product."""
        inside = self.tokens[self.at : closing(self.tokens, self.at)]
        return None if inside[-1].text == "k" else self.decorated(name, flattened(self.group()), marks)

    def touching(self, name: Token, marks: list[Token]) -> Token | None:
        """Read what follows with no underscore, as in `b1`, `hii` and `sigma2`."""
        following = self.peek()
        if name.script or marks:
            return None
        if following.text == "2" and name.text in _SQUARED_BY_A_DIGIT:
            self.take()
            return self.decorated(name, "sq", marks)
        is_index = following.text in ("i", "j") and following.text not in self.lexicon.bound
        count = 2 if is_index and self.peek(1).kind == "piece" and self.peek(1).text in ("i", "j") else 1
        script = flattened(self.tokens[self.at : self.at + count])
        is_script = is_index or (script.isdigit() and name.text not in ("I", "J", "1"))
        if not is_script or not (self.whole or self.lexicon.knows(name.text, script)):
            return None
        self.at += count
        return name._replace(script=script)

    def decorated(self, name: Token, script: str, marks: list[Token]) -> Token:
        if script in ACCENTS or script == "*":
            return name._replace(text=name.text + script.replace("*", "star"))
        if script in ("sq", "squared"):
            last = self.tokens[self.at - 1]
            marks += [last._replace(kind=kind, text=text) for kind, text in _SQUARE]
            return name
        return name._replace(script=f"{name.script},{script}" if name.script else script)

    def superscript(self, name: Token, marks: list[Token]) -> Token:
        """Read a power, or a label that was written above, as in b^{OLS}, b^* or b^{(i)}."""
        mark, group = self.take(), self.group()
        inside, text = group[1:-1], flattened(group)
        is_word = all(token.kind == "word" for token in inside) and (len(text) > 2 or text.isupper())
        if [token.kind for token in inside] == ["*"]:
            return self.decorated(name, "*", marks)
        if (is_word and text not in spelt.GREEK) or _DELETION.fullmatch(text) or text in ("-i", "-j"):
            return self.decorated(name, text, marks)
        marks += [mark, *Assembler(self.source, group, self.lexicon).assembled()]
        return name

    def script(self, name: Token) -> str:
        """Take a subscript. With no braces, it is the longest start of the word that makes a known name."""
        following = self.peek()
        if following.kind not in ("word", "number"):
            return self.bracketed_script()
        text = following.text
        if (
            following.kind == "word"
            and self.peek(1).kind == "number"
            and self.peek(1).start == following.stop
        ):
            with_digits = text + self.peek(1).text
            if self.whole or self.lexicon.knows(name.text, with_digits):
                self.at += 2
                return with_digits
        if following.kind == "number" and "\\" in self.source:
            return self.take_letters(1)
        if self.whole or text in (*_SUFFIXES, "squared"):
            return self.take().text
        before = f"{name.script}," if name.script else ""
        lengths = range(min(len(text), _LONGEST_WORD), 0, -1)
        known = [length for length in lengths if self.lexicon.knows(name.text, before + text[:length])]
        if self.peek(1).kind == "_" and known[:1] == [len(text)] and len(text) == 2:
            known = known[1:] or known  # in x_ik_i, the k is the next name
        usable = (
            n
            for n in known
            if len(text) - n < 3
            or len(cut(text[n:], self.lexicon.words)) > 1
            or text[n:] in self.lexicon.words | _COMMON_WORDS
        )
        length = next(usable, 1 if self.peek(1).kind == "_" and len(text) == 2 else len(text))
        return self.take_letters(length)

    def bracketed_script(self) -> str:
        following = self.peek()
        if following.kind in ("{", "(", "["):
            return flattened(self.group())
        if following.kind == "-" and self.peek(1).kind == "word":
            return self.take().text + self.take_letters(1)
        if following.kind in ("letter", "*"):
            return self.take().text
        raise Unreadable("a subscript is missing here", "", self.source, self.tokens[self.at - 1].span)

    def short_script(self) -> str:
        """Take the subscript of a bracket or a sum: with no braces, only indices or one character."""
        following = self.peek()
        if following.kind not in ("word", "number"):
            return self.bracketed_script()
        indices = re.match(r"[ijkl]{2}|[0-9]{2}(?![0-9])", following.text)
        return self.take_letters(2 if indices else 1)

    def loose_script(self, mark: Token) -> None:
        """Handle a subscript that follows something other than a name."""
        before = self.done[-1].kind if self.done else ""
        is_group = self.peek().kind in ("{", "(")
        inside = self.tokens[self.at : closing(self.tokens, self.at)] if is_group else []
        if before == "nabla" or "nabla" in [token.kind for token in self.done[-5:-4]]:
            self.done.append(mark)
        elif before in ("|", "close|") and inside and flattened(inside) not in ("1", "2", "F"):
            self.done[-1] = self.done[-1]._replace(kind="at")
        else:
            script = self.short_script()
            self.done.append(Token("script", script, mark.start, self.tokens[self.at - 1].stop))

    def sum(self, sign: Token) -> None:
        """Make one token of a sum sign: its script is the lower limit, and its text the upper."""
        lower = upper = ""
        is_word = self.source[sign.start : sign.stop].lower() == "sum"
        while self.peek().kind in ("_", "^") or (lower and not upper and self.peek().kind == "dots"):
            mark = self.take().kind
            limit = self.short_script()
            limit = limit[1:-1] if limit[:1] + limit[-1:] == "()" else limit
            lower, upper = (limit, upper) if mark == "_" else (lower, limit)
        kind = "sum(" if is_word and not lower + upper and self.peek().kind == "(" and self.touches() else "Σ"
        self.done.append(Token(kind, upper, sign.start, self.tokens[self.at - 1].stop, lower))


_SQUARE = (("^", "^"), ("{", "{"), ("number", "2"), ("}", "}"))
_ESTIMATED = {"Var": "Varhat", "var": "Varhat", "Cov": "Covhat", "cov": "Covhat", "se": "se", "SE": "se"}


def routine(token: Token, source: str) -> str:
    """Return the function that a NumPy routine or method stands for."""
    for table in (spelt.NUMPY_FUNCTIONS, spelt.OPERATORS, spelt.FUNCTIONS):
        if token.text in table and token.text != "cov":
            return table[token.text]
    raise Unreadable(f"the function {token.text} is not one that can be read", "", source, token.span)


def _has_differential(tokens: list[Token], lexicon: Lexicon) -> bool:
    """Whether d is the d of a derivative: it starts a denominator, and an earlier word too."""
    starts = [place for place, token in enumerate(tokens) if token.kind == "word" and token.text[0] == "d"]
    for place in starts[1:]:
        word, before = tokens[place].text, [token.kind for token in tokens[place - 2 : place]]
        in_denominator = before[-1:] == ["/"] or before == ["}", "{"] or before == ["/", "("]
        following = tokens[place + 1].kind if place + 1 < len(tokens) else ""
        has_variable = word[1:] in lexicon.words or (
            word == "d" and following in ("letter", "word", "accent", "(")
        )
        if in_denominator and (has_variable or word.startswith(("dbeta", "dsigma", "dlam", "dbhat"))):
            return "d" not in lexicon.bound or word != "d" or tokens[place - 2].text == "d"
    return False
