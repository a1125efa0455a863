"""All the work on one file is counted, and what is left when it runs out is undecided."""

import pytest

from olsproof.verbs.check import check_script
from verify.documents.files import read_text
from verify.marking import allowance

TRUE_LINES = "\n".join(f"tr({k} H) = {k} p" for k in range(2, 9))


def checked(text, context=(), goal=None):
    return check_script(read_text(text), context, goal)


@pytest.mark.parametrize("line", [r"$E(SSH) = \sigma^2$", "Var(SSH) = 2 SSH", "tr(ABH) = tr(SSM)"])
def test_an_unknown_name_made_of_known_letters_takes_little_work(line, monkeypatch):
    monkeypatch.setattr(allowance, "WORK", 10_000)
    result = checked(line)
    assert result.verdict == "review"
    assert result.lines[0].message != allowance.REASON


def test_what_is_left_is_undecided_and_caches_change_nothing(monkeypatch):
    monkeypatch.setattr(allowance, "WORK", 400)
    first, again = checked(f"{TRUE_LINES}\nH = I"), checked(f"{TRUE_LINES}\nH = I")
    assert (first.verdict, len(first.lines), first.lines[0].status) == ("review", 8, "proved")
    assert (first.lines[-1].status, first.lines[-1].message) == ("undecided", allowance.REASON)
    assert first.to_dict() == again.to_dict()


def test_naming_the_rules_gives_way_and_leaves_the_verdict(monkeypatch):
    monkeypatch.setattr(allowance, "WORK", 2_000)
    result = checked(TRUE_LINES)
    assert result.verdict == "correct"
    assert result.lines[0].rules
    assert (result.lines[-1].rules, result.lines[-1].is_leap) == ((), False)


def test_a_goal_that_cannot_be_afforded_is_undecided(monkeypatch):
    monkeypatch.setattr(allowance, "WORK", 2_000)
    result = checked(TRUE_LINES, goal="tr(H) = p")
    assert (result.verdict, result.goal_shown, result.goal_note) == ("review", None, allowance.REASON)


@pytest.mark.parametrize("work", [300, 600, 1_000, 3_000])
def test_no_line_is_refuted_before_every_convention_was_tried(monkeypatch, work):
    monkeypatch.setattr(allowance, "WORK", work)
    assert checked(f"tr(H) = p + 1\n{TRUE_LINES.replace(' p', ' (p + 1)')}").verdict != "wrong"
