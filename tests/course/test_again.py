"""Running again, after a person has been at the files."""

import re
import shutil
from pathlib import Path

import pytest

import olsproof
from olsproof.errors import UsageError


@pytest.fixture
def marked(assigned):
    """1001 has full marks, 1002 waits for review of question 1, and 1003 handed in nothing."""
    assigned.hand_in({"1001.md": assigned.key(), "1002.md": assigned.answered(1, "See me.", "1002")})
    assigned.mark()
    return assigned


def totals(course, **options):
    """Mark twice, since what is kept once must be kept again."""
    marks = course.mark(**options)
    first = course.bytes_under("marks")
    assert course.mark(**options).to_dict()["students"] == marks.to_dict()["students"]
    assert {k: v for k, v in course.bytes_under("marks").items() if "summary" not in k} == {
        k: v for k, v in first.items() if "summary" not in k
    }
    return [each.total for each in marks.students]


def override(course, rows):
    course.retype("marks/overrides.csv", r"\Z", rows + "\n")


def test_a_mark_typed_into_the_review_list(marked):
    marked.retype("marks/review.csv", "idempotent,,,", 'idempotent,3.5,"Seen, on paper.",')
    assert totals(marked) == [13, 12.5, None]
    assert '1002,idempotent,3.5,"Seen, on paper."' in marked.read("marks/review.csv")
    assert "Seen, on paper." in marked.read("marks/feedback/1002.html")
    assert marked.mark().exit_status == 0
    marked.retype("marks/review.csv", '3.5,"Seen, on paper."', ",")
    assert totals(marked) == [13, None, None]


def test_totals_typed_into_the_gradebook(marked):
    marked.retype("marks/gradebook.csv", "1001,13", "1001,11")
    marked.retype("marks/gradebook.csv", "Student 1003,", "Student 1003,0")
    assert totals(marked) == [11, None, 0]
    assert re.findall(r",([\d.]*)\n", marked.read("marks/gradebook.csv")) == ["11", "", "0"]
    assert "11 out of 13" in marked.read("marks/feedback/1001.html")
    marked.retype("marks/gradebook.csv", "1001,11", "1001,")
    assert totals(marked) == [13, None, 0]


@pytest.mark.parametrize(("cell", "status"), [("EX", 0), ("15", 0), ("", 0), ("07. Mai", 3)])
def test_any_other_entry_in_the_gradebook_stays(marked, cell, status):
    override(marked, "1002,idempotent,4")
    marked.retype("marks/gradebook.csv", "1001,13", f"1001,{cell}")
    assert totals(marked) == [13, 13, None]
    assert f"Student 1001,{cell}\n" in marked.read("marks/gradebook.csv")
    marks = marked.mark()
    assert marks.exit_status == status
    assert "gradebook.csv, line 2" in (*marks.problems, *marks.notes)[0]


def test_marks_typed_into_the_table_of_marks(marked):
    marked.retype("marks/marks.csv", "1002,,2", "1002,1,0.5")
    assert totals(marked) == [13, 8.5, None]


def test_a_table_as_a_spreadsheet_saves_it(marked):
    rows = [
        "ID;Name;Week 3;Seen",
        "1003;Student 1003;2,5;ill",
        "1002;Student 1002;;",
        "1001;Student 1001;13,00;",
    ]
    (marked.folder / "marks/gradebook.csv").write_bytes("\r\n".join(rows).encode("cp1252"))
    override(marked, "1001,flaw,0")
    assert totals(marked) == [11, None, 2.5]
    assert marked.read("marks/gradebook.csv").splitlines() == [
        'id,name,"Week 3",Seen',
        "1001,Student 1001,11,",
        "1002,Student 1002,,",
        "1003,Student 1003,2.5,ill",
    ]


def test_a_typed_mark_outlasts_the_student_s_place_on_the_roster(marked):
    marked.retype("marks/gradebook.csv", "Student 1003,", "Student 1003,5")
    marked.enrol("1001", "1002")
    assert totals(marked) == [13, None]
    assert "1003 is not on the roster" in marked.mark().problems[0]
    marked.enrol("1001", "1002", "1003")
    assert totals(marked) == [13, None, 5]


def test_what_cannot_be_carried_over_is_set_aside(marked):
    marked.retype("marks/gradebook.csv", "^", "Checked on Monday\n")
    assert "gradebook.csv" in marked.mark().problems[0]
    assert "Checked on Monday" in marked.read("marks/earlier/1/gradebook.csv")


def test_two_marks_for_one_thing_stop_the_run(marked):
    marked.retype("marks/gradebook.csv", "1001,13", "1001,11")
    override(marked, "1001,total,12")
    before = marked.bytes_under("marks")
    with pytest.raises(UsageError, match=r"gradebook\.csv, line 2.*overrides\.csv, line 2"):
        marked.mark()
    assert marked.bytes_under("marks") == before


def test_a_mark_that_is_saved_while_the_class_is_being_marked(marked):
    def typing(students, count):
        marked.retype("marks/review.csv", "idempotent,,,", "idempotent,1,,")
        return students

    assert marked.mark(progress=typing).students[1].total == 10


def test_edited_feedback_stays_and_is_reported_once_it_is_out_of_date(marked):
    marked.retype("marks/feedback/1001.html", "</h1>", "</h1>Well done.")
    assert marked.mark().problems == ()
    override(marked, "1001,flaw,0")
    for _ in range(2):
        assert "feedback/1001.html" in marked.mark().problems[0]
    assert "11 out of 13" in marked.read("marks/newer/feedback/1001.html")
    shutil.rmtree(marked.folder / "marks/newer")
    assert marked.mark().problems == ()
    assert "Well done." in marked.read("marks/feedback/1001.html")


def test_an_edited_sheet_stays_and_its_new_lines_are_not_the_student_s(assigned):
    assigned.retype("out/students/1001/sheet.md", "### Answer 4", "Hint: n = 5.\n\n### Answer 4")
    assert assigned.assign().problems == ()
    assert "Hint" in assigned.blank()
    text = re.sub("Slope: ", "Slope: 99", assigned.blank())
    assert assigned.marked(text)["marks"]["by-hand"] == 0
    assigned.edit("marks = 3", "marks = 5")
    assert "students/1001/sheet.md" in assigned.assign().problems[0]
    assert "Hint" in assigned.blank()
    assert "5 marks" in assigned.blank("1002")
    assert "5 marks" in assigned.read("out/newer/students/1001/sheet.md")


@pytest.mark.parametrize("change", ["title", "file"])
def test_another_sheet_is_refused_this_folder(marked, change):
    override(marked, "1001,total,0")
    before = marked.bytes_under("marks")
    if change == "title":
        marked.edit("Week 3", "Week 4")
    else:
        marked.sheet = Path(shutil.copy(marked.sheet, marked.folder / "week4.toml"))
    with pytest.raises(UsageError, match=r'"Week 3" \(sheet.toml\).*--same-sheet'):
        marked.mark()
    with pytest.raises(UsageError, match="--same-sheet"):
        olsproof.mark(
            marked.sheet, marked.folder / "in", marked.roster, overrides=marked.folder / "marks/overrides.csv"
        )
    assert marked.bytes_under("marks") == before


def test_a_renamed_sheet_keeps_its_marks(marked):
    marked.retype("marks/review.csv", "idempotent,,,", "idempotent,1,,")
    marked.retype("marks/gradebook.csv", "1001,13", "1001,11")
    marked.edit("Week 3", "Week three")
    marked.mark(same_sheet=True)
    assert totals(marked) == [11, 10, None]
    assert marked.read("marks/gradebook.csv").startswith('id,name,"Week three"\n1001,Student 1001,11\n')


@pytest.mark.parametrize("student", ["1001", "1003"])
def test_new_questions_under_the_old_name_do_not_get_the_old_overrides(marked, student):
    override(marked, f"{student},total,0")
    marked.edit("seed = 7", "seed = 8")
    marked.assign()
    marked.hand_in({f"{each}.md": marked.key(each) for each in ("1001", "1002", "1003")})
    with pytest.raises(UsageError, match="line 2 may be for an earlier sheet"):
        marked.mark()
    assert 0 in [each.total for each in marked.mark(same_sheet=True).students]


def test_a_row_that_names_another_sheet_is_not_used(marked):
    override(marked, "1001,other-question,0,,,Week 2")
    marks = marked.mark()
    assert marks.students[0].total == 13
    assert "for the sheet Week 2" in marks.problems[0]


def test_work_that_arrives_after_its_override_is_reported(marked):
    override(marked, "1003,total,0,Nothing was handed in.")
    marked.mark()
    marked.hand_in({"1003.md": marked.key("1003")})
    marks = marked.mark()
    assert marks.students[2].total == 0
    assert "1003 have changed" in marks.problems[0]
    assert "add up to 13" in marks.notes[0]


@pytest.mark.parametrize("cell", ["1001.0", '"1,001"', "1 001", "001001"])
def test_an_id_as_a_spreadsheet_respells_it(marked, cell):
    override(marked, f"{cell},flaw,0")
    assert marked.mark().students[0].total == 11


def test_a_comment_needs_no_mark(marked):
    override(
        marked, "1001,flaw,,Neatly put.\n1001,flaw,,Twice.\n1001,total,,Good work.\n1002,idempotent,,Soon."
    )
    assert totals(marked) == [13, None, None]
    assert re.search("Good work.*Neatly put. Twice.", marked.read("marks/feedback/1001.html"), re.DOTALL)
    assert "Soon." in marked.read("marks/feedback/1002.html")


def test_a_named_file_of_overrides_adds_to_the_folder_s(marked):
    override(marked, "1001,flaw,0")
    (marked.folder / "mine.csv").write_text("student,question,mark\n1002,idempotent,1\n")
    assert totals(marked, overrides=marked.folder / "mine.csv") == [11, 10, None]


@pytest.mark.parametrize("row", ["1001,flaw,1,5", "1001,flaw,1,Good, but brief."])
def test_a_comma_without_quotes_is_refused(marked, row):
    override(marked, row)
    with pytest.raises(UsageError, match=r"line 2.*quotes"):
        marked.mark()


@pytest.mark.parametrize("moves", range(1, 7))
def test_a_run_that_breaks_off_among_the_files_makes_none_look_edited(marked, monkeypatch, moves):
    marked.hand_in({"1001.md": re.sub(r"squares: .*", "squares: 999", marked.key())})
    replace, left = Path.replace, iter(range(moves))

    def locked(path, target):
        if next(left, None) is None:
            raise PermissionError
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        marked.hand_in({"1002.md": marked.key("1002")})
        with pytest.raises(PermissionError):
            marked.mark()
    marked.hand_in({"1001.md": marked.key()})
    marks = marked.mark()
    assert ([each.total for each in marks.students], marks.problems, marks.notes) == ([13, 13, None], (), ())
