"""The table's false claims are false, which is checked here without the kernel."""

from kernel.tables import CLAIMS, each_of

from verify.claims.judge import on_designs


@each_of(row for row in CLAIMS if row.kind == "false" and not row.note)
def test_the_evaluator_refutes_a_false_claim(row):
    assert on_designs(row.claim, row.context.model).name == "refuted"
