"""Claims and scripts in five textbooks' habits. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from olsproof import check, prove

CASES = Path(__file__).parents[1] / "cases" / "fresh"
VERDICTS = {"true": "proved", "false": "refuted", "ill-formed": "ill-formed"}
OUTCOMES = ("verdict", "first_wrong_line", "first_wrong_cell", "goal_shown")


def rows(name):
    return [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", rows("claims.jsonl"), ids=lambda row: row["id"])
def test_a_claim_gets_its_verdict(row):
    assert prove(row["claim"], context=row["with"]).verdict == VERDICTS[row["truth"]]


@pytest.mark.parametrize("row", rows("solutions.jsonl"), ids=lambda row: row["file"])
def test_a_script_is_marked_as_labelled(row):
    got = check(CASES / "solutions" / row["file"], context=row["with"], goal=row["goal"]).to_dict()
    wanted = {key: row[key] for key in OUTCOMES if row.get(key) is not None}
    assert {key: got[key] for key in wanted} == wanted
