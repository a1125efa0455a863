"""Goals, hints, reports, batches and exit statuses."""

import json

import pytest
from click.testing import CliRunner

import olsproof
from olsproof.cli import main
from olsproof.verbs.check import check_script
from verify.documents.files import read_text

TRACE = "tr(H) = tr(X (X'X)^-1 X')\n = tr((X'X)^-1 X'X)\n = tr(I_p)\n = p\n"
SIGN = "(I - H)(I - H) = I - H - H - H H\n = I - 3H\n"


def run(*arguments, text=None):
    return CliRunner().invoke(main, ["check", *map(str, arguments)], input=text)


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [
        (TRACE, [], 0),
        (TRACE, ["--goal", "hat-trace"], 0),
        (TRACE, ["--goal", "tr(H) = p"], 0),
        ("tr(H) = p", ["--goal", "hat-trace"], 1),
        (SIGN, [], 1),
        ("e'e = y'Q y", [], 3),
        ("Show that tr(H) = p.", [], 3),
        (TRACE, ["--goal", "hat-trase"], 2),
        (TRACE, ["--goal", "tr(H) ="], 2),
        (TRACE, ["--goal", "tr(Q) = p"], 2),
        (TRACE, ["--with", "assume nothing"], 2),
    ],
)
def test_exit_status(text, options, status):
    assert run("-", *options, text=text).exit_code == status


def test_a_missing_file_is_bad_usage(tmp_path):
    result = run(tmp_path / "absent.tex")
    assert result.exit_code == 2
    assert "absent.tex" in result.output


def test_a_right_step_has_its_rule_and_a_wrong_one_its_evidence():
    assert all(mark.rules for mark in check_script(read_text(TRACE)).lines)
    slip, carried = check_script(read_text(SIGN)).to_dict()["lines"]
    assert slip["mistake"]
    assert slip["counterexample"]["left"] != slip["counterexample"]["right"]
    assert (carried["status"], carried["follows_line"]) == ("proved", 1)


def test_a_catalogue_goal_is_read_in_its_own_notation():
    script = read_text(TRACE.replace("I_p", "I_{p+1}").replace("= p\n", "= p + 1\n"))
    result = check_script(script, ["notation p regressors"], "hat-trace")
    assert (result.verdict, result.goal_shown) == ("correct", True)


def test_the_files_own_assumption_does_not_earn_the_goal():
    text = "assume simple regression\n" + TRACE
    assert check_script(read_text(text), goal="hat-trace").goal_shown is False


def test_conventions_are_found_unless_the_teacher_fixed_them():
    script = read_text("SSR = e'e\ntr(H) = p + 1\ntr(M) = n - p - 1")
    assert check_script(script).to_dict()["conventions"] == ["notation p regressors", "notation SSR residual"]
    fixed = check_script(script, ["notation SSR regression"])
    assert "under `notation SSR residual`" in fixed.slips[0].message


@pytest.mark.parametrize("to", ["text", "html", "json"])
def test_hints_keep_the_answer_back(to):
    full, hinted = (check_script(read_text(SIGN), hints=hints) for hints in (False, True))
    diagnosis = full.slips[0].diagnosis
    report = " ".join(hinted.render(to).split())
    assert hinted.slips[0].place == full.slips[0].place
    assert diagnosis.kind in report
    assert diagnosis.sentence not in report
    assert "Without the slip" not in report
    assert hinted.slips[0].counterexample is None


def test_a_students_text_stays_text():
    text = "$H = \\text{<script>}alert(1) \\write18{x}$ and $<img src=x onerror=f()> = 1$"
    result = check_script(read_text(text, "tex"), name="<b>work</b>")
    page = result.render("html")
    assert not any(tag in page for tag in ("<script", "<img", "<b>"))
    assert "&lt;script&gt;" in page
    assert "\\write18" not in result.render("tex")


def test_a_folder_is_summarised_and_one_bad_file_stops_nothing(tmp_path):
    for number in range(6):
        (tmp_path / f"work-{number}.txt").write_text(SIGN if number % 2 else TRACE)
    (tmp_path / "late").mkdir()
    (tmp_path / "late" / "scan.pdf").write_bytes(b"%PDF")
    (tmp_path / ".hidden.txt").write_text(SIGN)
    (tmp_path / "data.csv").write_text("x = 1")
    result = run(tmp_path, tmp_path / "absent.tex", "--json")
    got = json.loads(result.output)
    assert result.exit_code == 1
    assert got["verdicts"] == {"correct": 3, "wrong": 3, "review": 2}
    assert [mistake["files"] for mistake in got["mistakes"]] == [3]
    assert got["files"][1] == olsproof.check(tmp_path / "work-0.txt").to_dict()
    assert "The commonest mistakes" in run(tmp_path).output


def test_an_empty_folder_is_bad_usage(tmp_path):
    assert run(tmp_path).exit_code == 2
