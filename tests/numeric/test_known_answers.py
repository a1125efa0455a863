"""R's lm on real data, and NIST's certified values."""

import json
from decimal import Context, Decimal
from pathlib import Path

import pytest

import olsproof

CASES = Path(__file__).parents[1] / "cases" / "fits"


def cases(name):
    rows = [json.loads(line) for line in (CASES / name).read_text(encoding="utf-8").splitlines()]
    return pytest.mark.parametrize("case", rows, ids=[row["id"] for row in rows])


def pairs(case):
    path = CASES / case["data"]
    data = path if path.exists() else path.stem.replace("_", "-")
    got = olsproof.fit(case["formula"], data, weights=case["weights"]).to_dict(rows=True)
    for key, want in case["want"].items():
        for ours, theirs in (
            zip(got[key], want, strict=True) if isinstance(want, list) else [(got[key], want)]
        ):
            yield key, ours, theirs


@cases("r.jsonl")
def test_agrees_with_r(case):
    for key, ours, theirs in pairs(case):
        if key == "terms" or theirs is None:
            assert ours == theirs, key
        else:
            floor = 0 if key.endswith("p_value") else 1e-12
            assert float(ours) == pytest.approx(float(theirs), rel=1e-7, abs=floor), key


@cases("nist.jsonl")
def test_gives_every_certified_digit(case):
    for key, ours, theirs in pairs(case):
        assert Context(prec=15).create_decimal(ours) == Decimal(theirs), key
