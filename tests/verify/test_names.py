"""Each name's definition, which is all that the kernel knows of it, against the mpmath fit."""

from dataclasses import replace

import pytest

from derive.expression.build import number, product
from derive.expression.equation import Equation
from derive.expression.nodes import Named
from derive.expression.shapes import Index, N
from derive.model.model import Model
from derive.model.quantities import quantities
from verify.claims.judge import judge
from verify.claims.verdicts import Disagreement
from verify.derivations import confirm_lines

MODELS = {
    "general": Model(),
    "simple": Model(structure="simple"),
    "origin": Model(structure="simple", intercept=False),
    "partitioned": Model(structure="partitioned"),
}
GENERAL = quantities(Model()).table
NAMES = [
    (label, key)
    for label, model in MODELS.items()
    for key, quantity in quantities(model).table.items()
    if label == "general" or quantity is not GENERAL.get(key)
]


def named(model, key):
    q = quantities(model)
    letters = zip("ij", q.table[key].indices, strict=False)
    return q(key, *(Index(letter, N if size == "n" else model.columns) for letter, size in letters))


def written_out(expr):
    return written_out(expr.definition) if isinstance(expr, Named) else expr.map(written_out)


@pytest.mark.parametrize(("label", "key"), NAMES)
def test_a_definition_agrees_with_the_fit_to_40_digits(label, key):
    name = named(MODELS[label], key)
    confirmation = confirm_lines([(Equation(name, written_out(name)), MODELS[label])])
    assert confirmation.ok
    assert confirmation.real_designs >= 3


@pytest.mark.parametrize(("label", "key"), [pair for pair in NAMES if pair != ("origin", "k")])
def test_a_wrong_definition_proves_nothing(label, key):
    name = named(MODELS[label], key)
    doubled = product(number(2), name.definition)
    with pytest.raises(Disagreement):
        judge(Equation(replace(name, definition=doubled), doubled), MODELS[label])
