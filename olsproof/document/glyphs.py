"""What the characters of mathematical text are called, for outputs that cannot show them as they are."""

import re
import unicodedata

# A character, its LaTeX in maths mode, and its spelling in ASCII.
SYMBOLS = {
    "−": ("-", "-"),
    "×": (r"\times", "x"),
    "·": (r"\cdot", "*"),
    "⋅": (r"\cdot", "*"),
    "∗": ("*", "*"),
    "∘": (r"\circ", "o"),
    "⊙": (r"\odot", "(.)"),
    "⊗": (r"\otimes", "(x)"),
    "÷": (r"\div", "/"),
    "±": (r"\pm", "+/-"),
    "≠": (r"\ne", "!="),
    "≤": (r"\le", "<="),
    "≥": (r"\ge", ">="),
    "≈": (r"\approx", "~="),
    "≡": (r"\equiv", "=="),
    "≔": (":=", ":="),
    "∼": (r"\sim", "~"),
    "∝": (r"\propto", "prop. to"),
    "⊥": (r"\perp", "_|_"),
    "⊤": (r"\top", "T"),
    "∈": (r"\in", "in"),
    "→": (r"\to", "->"),
    "←": (r"\leftarrow", "<-"),
    "↦": (r"\mapsto", "|->"),
    "⇒": (r"\Rightarrow", "=>"),
    "⟹": (r"\Rightarrow", "=>"),
    "⇔": (r"\Leftrightarrow", "<=>"),
    "∴": (r"\therefore", "so"),
    "∑": (r"\sum", "sum"),
    "∏": (r"\prod", "prod"),
    "√": (r"\surd", "sqrt"),
    "∂": (r"\partial", "d"),
    "∇": (r"\nabla", "grad"),
    "∞": (r"\infty", "inf"),
    "‖": (r"\|", "||"),
    "∥": (r"\|", "||"),
    "⟨": (r"\langle", "<"),
    "⟩": (r"\rangle", ">"),
    "′": ("'", "'"),
    "°": (r"{}^\circ", " deg"),
    "ℓ": (r"\ell", "l"),
    "ℝ": (r"\mathbb{R}", "R"),
    "ϵ": (r"\epsilon", "eps"),
    "ε": (r"\varepsilon", "eps"),
    "⋯": (r"\cdots", "..."),
    "⋮": (r"\vdots", ":"),
    "•": (r"\bullet", "*"),
    "✓": (r"\checkmark", "ok"),
    "✔": (r"\checkmark", "ok"),
    "✗": (r"\times", "x"),
    "✘": (r"\times", "x"),
    "∎": (r"\blacksquare", "QED"),
    "□": (r"\square", "[ ]"),
    "─": (r"\text{---}", "-"),
    "═": ("=", "="),
    "–": (r"\text{--}", "-"),
    "—": (r"\text{---}", "--"),
    "‘": (r"\text{`}", "'"),
    "’": (r"\text{'}", "'"),
    "“": (r"\text{``}", '"'),
    "”": (r"\text{''}", '"'),
}
for _letter in "αβγδζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ":
    _name = unicodedata.name(_letter).split()[-1].replace("LAMDA", "LAMBDA")
    _name = _name.title() if _letter.isupper() else _name.lower()
    SYMBOLS[_letter] = (f"\\{_name}", _name)

# Combining marks that statisticians put on letters, by their LaTeX names.
ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde", "\u0307": "dot"}


def script(character: str) -> str:
    """Return "^" for a raised character, "_" for a lowered one, and "" for any other."""
    kind = unicodedata.decomposition(character).partition(" ")[0]
    return {"<super>": "^", "<sub>": "_"}.get(kind, "")


def width(text: str) -> int:
    """Count the columns that text takes on a terminal.

    >>> width("β̂ = 平均")
    8
    """
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def printable(text: str) -> str:
    """Replace control characters, which could command a terminal or break a file. Line ends stay."""
    if text.isprintable():
        return text
    return re.sub(
        "[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", text.replace("\r\n", "\n")
    ).expandtabs(4)


def spell(text: str, encoding: str) -> str:
    """Spell out whatever an encoding lacks.

    >>> spell("β̂ = (XᵀX)⁻¹Xᵀy", "cp1252")
    "betahat = (X'X)^-1X'y"
    """
    if text.encode(encoding, "ignore").decode(encoding) == text:
        return text
    spelled, level = [], ""
    for character in text.replace("ᵀ", "'"):
        before, level = level, script(character)
        if level:
            spelled.append(level * (level != before) + _ascii(character))
        else:
            spelled.append(character if character.encode(encoding, "ignore") else _ascii(character))
    return "".join(spelled)


def _ascii(character: str) -> str:
    if character in SYMBOLS:
        return SYMBOLS[character][1]
    parts = unicodedata.normalize("NFKD", character)
    return "".join(
        c if c.isascii() else SYMBOLS[c][1] if c in SYMBOLS else ACCENTS.get(c, "?") for c in parts
    )
