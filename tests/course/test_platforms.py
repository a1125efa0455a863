"""Whose a file is, and gradebooks as Moodle and Canvas will read them."""

import csv
import io
import re

import pytest

from olsproof.errors import UsageError

# The headings, the word before a participant's number, and the maximum.
WORKSHEETS = {
    "English": ("Identifier|Full name|Status|Grade|Maximum grade|Grade can be changed|Last modified (grade)|"
                "Feedback comments", "Participant ", "13.00"),
    "German": ("ID|Vollständiger Name|Status|Bewertung|Bestwertung|Bewertung kann geändert werden|"
               "Zuletzt geändert (Bewertung)|Feedback als Kommentar", "Teilnehmer/in", "13,00"),
    "unknown": ("Aa|Bb|Cc|Dd|Ee|Ff|Gg（Dd）|Hh", "Участник", "13"),
}  # fmt: skip


def worksheet(course, language="English", separator=",", grades=("", ""), comments=("", ""), most=None):
    headings, word, maximum = WORKSHEETS[language]
    rows = [
        [f"{word}{1001 + k}", f"Student {'AB'[k]}", "x", grades[k], most or maximum, "y", "-", comments[k]]
        for k in range(2)
    ]
    with course.roster.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([headings.split("|"), *rows])


def filled(course, separator=","):
    return list(csv.reader(io.StringIO(course.read("marks/gradebook.csv")), delimiter=separator))


def in_moodle(course, *students):
    course.hand_in({f"Student_{each}_assignsubmission_file/a.md": course.key(each) for each in students})


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("language", WORKSHEETS)
def test_a_worksheet_in_any_language_is_filled_with_decimal_points(assigned, language, separator):
    worksheet(assigned, language, separator)
    given = assigned.assign()
    assert ([(s.id, s.name) for s in given.students], given.problems) == (
        [("1001", "Student A"), ("1002", "Student B")],
        (),
    )
    in_moodle(assigned, "1001", "1002")
    assigned.mark()
    assigned.retype("marks/overrides.csv", r"\Z", f"{WORKSHEETS[language][1]}1001,total,7.5,n < p\n")
    assert assigned.mark().problems == ()
    header, first, second = filled(assigned, separator)
    assert header == WORKSHEETS[language][0].split("|")
    assert (first[3], first[7], second[3]) == ("7.5", "n &lt; p", "13")
    assert second[7].startswith("Question 1: 4 out of 4.")


def test_a_comma_typed_into_the_worksheet_becomes_a_point(assigned):
    worksheet(assigned, separator=";")
    in_moodle(assigned, "1001")
    assigned.mark()
    assigned.retype("marks/gradebook.csv", "x;13;", "x;7,5;")
    assigned.retype("marks/gradebook.csv", 'Question 1[^"]*', "Too late.")
    assert assigned.mark().students[0].total == 7.5
    assert filled(assigned, ";")[1][3::4] == ["7.5", "Too late."]


def test_a_later_download_keeps_what_was_changed_on_the_platform(assigned):
    worksheet(assigned)
    in_moodle(assigned, "1001", "1002")
    assigned.mark()
    ours = filled(assigned)[1][7]
    worksheet(assigned, grades=("13.00", "9.00"), comments=(f"{ours} Well done.", ours))
    assigned.retype("marks/overrides.csv", r"\Z", "1001,flaw,0\n")
    assert "had 9.00 for 1002" in assigned.mark().problems[0]
    assert [(row[3], row[7]) for row in filled(assigned)[1:]] == [
        ("11", f"{ours} Well done."),
        ("9.00", ours),
    ]


@pytest.mark.parametrize("language", ["English", "German"])
@pytest.mark.parametrize(("most", "words"), [("100.00", "out of 100.00"), ("Fail\nPass", "takes no points")])
def test_another_scale_is_found_before_the_sheets_go_out(assigned, language, most, words):
    worksheet(assigned, language, most=most)
    assert words in assigned.assign().problems[0]


def test_the_need_for_a_column_is_said_before_the_sheets_go_out(assigned):
    assigned.roster.write_text("Student,ID,Section,A (1),B (2)\n Points Possible,,,5,13\nX,1001,S,,\n")
    assert "--column" in assigned.assign().notes[0]


@pytest.mark.parametrize("rows", ["Matrikel,Name\n1001,A", "id\n1001.0", "id\n1E+07", 'id\n"1,001,002"'])
def test_a_roster_without_sound_ids_is_refused(course, rows):
    course.roster.write_text(rows)
    with pytest.raises(UsageError, match=r"roster\.csv"):
        course.assign()


def test_a_rule_or_a_fence_is_no_student(assigned):
    assigned.roster.write_text("```\nid,name\n---,---\n1001,A\n```\n")
    assert [each.id for each in assigned.assign().students] == ["1001"]


def test_ids_with_letters_are_no_moodle_worksheet(course):
    course.roster.write_text("id,name,mark,year\nstudent01,A,,2\nstudent02,B,,2\n")
    assert [each.id for each in course.assign().students] == ["student01", "student02"]


def test_an_id_that_has_lost_its_zeros_keeps_its_variant(course):
    course.enrol("0012")
    course.assign()
    course.enrol("12")
    assert course.marked(course.key("0012"), "0012.md")["total"] == 13


def test_the_worksheet_of_another_assignment_is_reported(assigned):
    worksheet(assigned)
    marked = assigned.marked(assigned.key(), "Student A_555_assignsubmission_file/a.md")
    assert marked["total"] == 13
    assert "another assignment" in assigned.mark().problems[0]


@pytest.mark.parametrize("has_line", [True, False])
@pytest.mark.parametrize(
    "name",
    [
        "hw_3_1001_x.md",
        "hw_1001_3_x.md",
        ". Student_1001_assignsubmission_file/a.md",
        ". Student_1001_assignsubmission_file_a.md",
        ".Student_1001_assignsubmission_file/a.md",
        "Student_1001_assignsubmission_file/.answers.md",
        "week 3/[1001] a.md",
    ],
)
def test_an_id_in_the_path(assigned, name, has_line):
    text = assigned.key() if has_line else assigned.key().replace("Student ID: 1001", "")
    assert assigned.marked(text, name)["total"] == 13


def test_the_name_from_the_report(course):
    course.enrol("1001", "3")
    course.assign(to="tex")
    assert course.marked(course.key(suffix=".tex"), "hw_3_1001_x.tex")["total"] == 13


@pytest.mark.parametrize("name", ["hw_3_2027_final.md", "homework.md", "A_77_assignsubmission_file/a.md"])
@pytest.mark.parametrize("line", ["Student ID: 1001", "**Student ID**: 1001."])
def test_the_id_on_the_sheet(assigned, name, line):
    assert assigned.marked(assigned.key().replace("Student ID: 1001", line), name)["total"] == 13


@pytest.mark.parametrize(("own", "name"), [("ab-12", "hw_ab-12_v2.md"), ("AB 12", "homework.md")])
def test_an_id_of_several_words(course, own, name):
    course.enrol(own)
    course.assign()
    assert course.marked(course.key(own.replace(" ", "%20")), name)["total"] == 13


def test_a_file_with_no_id_goes_with_the_sheet_beside_it(assigned):
    text = re.sub(r"Gap B: .*", "Gap B:", assigned.key())
    assigned.hand_in({"a/scan.png": "picture", "b/sheet.md": assigned.key("1002")})
    marked = assigned.marked(text, "a/sheet.md")
    assert (marked["files"], marked["total"]) == (["a/sheet.md", "a/scan.png"], None)
