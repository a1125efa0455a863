"""The report of `prove`."""

from typing import TYPE_CHECKING, Any
from unicodedata import combining

from derive.expression.equation import Equation
from derive.model.model import Notation
from derive.notation.reader import dialect_of
from derive.printing.text import ascii, unicode
from olsproof.document.model import (
    Block,
    Code,
    Display,
    Document,
    Heading,
    Inline,
    Paragraph,
    Table,
    Tone,
    Toned,
    Verbatim,
    plain,
)
from olsproof.reports.derivation import assumption_texts, derivation_blocks
from olsproof.reports.mathematics import math, step_dicts
from verify.claims import verdicts
from verify.claims.counterexample import Counterexample, Rows

if TYPE_CHECKING:
    from olsproof.verbs.prove import Proof

TONES: dict[str, Tone] = {"proved": "good", "tested": "doubt", "undecided": "doubt", "unreadable": "doubt"}


def proof_document(proof: "Proof") -> Document:
    notation = proof.context.notation
    headline = Toned(f"{proof.verdict.capitalize()}.", TONES.get(proof.verdict, "bad"))
    blocks: list[Block]
    if proof.problem is not None:
        where = " In a context line:" if proof.in_context else ""
        blocks = [Paragraph((headline, where)), Verbatim(str(proof.problem))]
    else:
        blocks = [*_claim_blocks(proof), Paragraph((headline, " ", _message(proof)))]
    blocks += map(Paragraph, _advice(proof))
    if proof.derivation is not None and proof.derivation.steps:
        blocks += derivation_blocks(proof.derivation, notation, proof.catalogue)
    if proof.counterexample is not None:
        blocks += [Heading("Counterexample"), *counterexample_blocks(proof.counterexample, notation)]
        in_python = dialect_of(proof.claim) == "numpy"
        if code := proof.counterexample.code("numpy" if in_python else "r"):
            blocks.append(Heading(f"To confirm it in {'NumPy' if in_python else 'R'}"))
            blocks.append(Verbatim(code, "python" if in_python else "r"))
    return Document("Simplification" if proof.simplification else "Claim", tuple(blocks))


def proof_dict(proof: "Proof") -> dict[str, Any]:
    notation = proof.context.notation
    advice = proof.advice
    diagnosis = advice.diagnosis if advice else None
    hints = [plain(hint) for hint in _advice(proof)]
    return {
        "claim": proof.claim,
        "verdict": proof.verdict,
        "message": ("\n" if proof.problem else " ").join([_message(proof), *hints]),
        "links": [
            {"read_as": ascii(link.equation, notation), "verdict": link.verdict.name} for link in proof.links
        ],
        "assumptions": assumption_texts(proof.derivation, notation) if proof.derivation else [],
        "steps": step_dicts(proof.derivation.steps, notation) if proof.derivation else [],
        "counterexample": proof.counterexample and proof.counterexample.to_dict(notation),
        "mistake": diagnosis and diagnosis.name,
        "meant": ascii(diagnosis.meant, notation) if diagnosis and diagnosis.meant else None,
        "hints": hints,
    }


def _claim_blocks(proof: "Proof") -> list[Block]:
    notation = proof.context.notation
    if len(proof.links) == 1:
        equation = proof.links[0].equation
        return [Display(math(equation.left if equation.left is equation.right else equation, notation))]
    rows = tuple(
        (
            str(number),
            math(link.equation, notation),
            Toned(link.verdict.name, TONES.get(link.verdict.name, "bad")),
        )
        for number, link in enumerate(proof.links, 1)
    )
    return [Table(("", "", ""), rows, "rll")]


def _message(proof: "Proof") -> str:
    link = proof.deciding
    if link is None:
        return str(proof.problem)
    message = link.verdict.message
    if isinstance(link.verdict, verdicts.IllFormed):
        message = link.verdict.worded(unicode(link.verdict.culprit, proof.context.notation))
    if proof.simplification is not None and not proof.simplification.steps:
        return "No simpler form was found."
    if len(proof.links) > 1 and proof.verdict != "proved":
        return f"At equals sign {proof.links.index(link) + 1}: {message[0].lower()}{message[1:]}"
    return message


def _advice(proof: "Proof") -> list[Inline]:
    notation, advice = proof.context.notation, proof.advice
    said: list[Inline] = []
    if proof.adopted is not None:
        said.append(f"It was read under the convention that {proof.adopted.meaning}.")
    if advice is None:
        return said
    if advice.slip is not None:
        said.append(advice.slip.sentence)
        if advice.slip.meant is not None:
            said.append(("Probably meant: ", math(advice.slip.meant, notation)))
    if isinstance(advice.assumption, Equation):
        said.append(("It would hold given ", math(advice.assumption, notation), "."))
    elif advice.assumption is not None:
        said.append(f"It would hold if {advice.assumption}.")
    if advice.convention is not None:
        options = " ".join(f'--with "{line}"' for line in advice.convention.lines)
        said.append((f"It holds under the convention that {advice.convention.meaning}: ", Code(options)))
    return said


def counterexample_blocks(example: Counterexample, notation: Notation | None = None) -> list[Block]:
    notation = notation or Notation()
    settings = ", ".join(
        f"{name} = {k}" for name, k in (example.sizes_in(notation) | example.indices).items()
    )
    given = [(unicode(variable, notation), example.values[variable.name]) for variable in example.variables]
    shown = [
        _side_by_side(given),
        _side_by_side([("left side", example.left), ("right side", example.right)]),
        _side_by_side([("difference", example.hidden_gap)] if example.hidden_gap else []),
    ]
    return [Paragraph(f"Take {settings}."), Verbatim("\n\n".join(filter(None, shown)))]


def _side_by_side(matrices: list[tuple[str, Rows]], width: int = 92) -> str:
    """Lay out named matrices in a row, and start another row where that would be too wide."""
    bands: list[list[list[str]]] = [[]]
    for name, rows in matrices:
        block = _bracketed(name, rows)
        if bands[-1] and sum(_width(other[0]) + 4 for other in [*bands[-1], block]) > width:
            bands.append([])
        bands[-1].append(block)
    return "\n\n".join(_joined(band) for band in bands if band)


def _bracketed(name: str, rows: Rows) -> list[str]:
    if len(rows) == len(rows[0]) == 1:
        return [f"{name} = {rows[0][0]}"]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["[ " + "  ".join(map(str.rjust, row, widths)) + " ]" for row in rows]
    return [f"{name} = {lines[0]}", *(" " * (_width(name) + 3) + line for line in lines[1:])]


def _joined(blocks: list[list[str]]) -> str:
    height = max(map(len, blocks))
    padded = [block + [" " * _width(block[0])] * (height - len(block)) for block in blocks]
    return "\n".join("    ".join(pieces).rstrip() for pieces in zip(*padded, strict=True))


def _width(text: str) -> int:
    return sum(not combining(letter) for letter in text)
