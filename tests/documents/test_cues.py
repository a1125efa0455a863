"""The words before a formula, in the languages that are known."""

import pytest

from verify.documents.files import read_text

SAID = {
    "let": ["Let", "Es sei", "Soit", "Sea", "Seja", "Sia"],
    "suppose": [
        "Assume that",
        "Angenommen,",
        "Supposons que",
        "Supongamos que",
        "Suponha que",
        "Supponiamo che",
    ],
    "if": ["If", "Wenn", "Si", "Esto vale si", "Se"],
    "where": ["$a = b$, " + word for word in ("where", "wobei", "où", "donde", "onde", "dove")],
    "goal": ["Show that", "Zeigen Sie, dass", "Montrer que", "Demuestre que", "Mostre que", "Dimostrare che"],
}


def cues_after(words):
    return read_text(f"{words} $A = X'X$.", "tex").statements[-1].cues


@pytest.mark.parametrize(("cue", "words"), [(cue, words) for cue, ways in SAID.items() for words in ways])
def test_a_cue_is_known_in_six_languages(cue, words):
    assert cues_after(words) - {"requires"} == {cue}


@pytest.mark.parametrize(
    "words",
    [
        "The SE",
        "Its se",
        "It falls",
        "The curve dove",
        "D'où",
        "De donde",
        "O sea",
        "Ou seja,",
        "$a = b$, soit",
    ],
)
def test_the_same_word_in_another_sense_is_no_cue(words):
    assert not cues_after(words)
