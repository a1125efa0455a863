"""Whole scripts with known verdicts. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

import olsproof

CASES = Path(__file__).parents[1] / "cases"
ROWS = [json.loads(line) for line in (CASES / "solutions.jsonl").read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_verdict_first_wrong_line_and_slips(row):
    path = CASES / "solutions" / row["file"]
    got = olsproof.check(path, context=row["with"], goal=row.get("goal")).to_dict()
    keys = ("verdict", "first_wrong_line", "first_wrong_cell", "goal_shown")
    wanted = {key: row[key] for key in keys if row.get(key) is not None}
    assert {key: got[key] for key in wanted} == wanted
    if row["mistake"]:
        is_undone = "two errors cancel" in row["mistake"] and row["file"] != "s003.md"  # whose `= 0` is right
        assert got["slips"] == (2 if is_undone or row["file"] == "m032.qmd" else 1)
