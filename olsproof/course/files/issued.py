"""The record of what was handed out, kept beside the sheet.

Marking reads the variants from here, so that editing the sheet or upgrading cannot change a question
under a student. Nothing is ever dropped from it.
"""

import json
from pathlib import Path

from olsproof.course.kinds.question import Facts
from olsproof.errors import UsageError

VERSION = 1

Issued = dict[str, dict[str, Facts]]  # to one student: by question, then by reference


def record_path(sheet: Path) -> Path:
    return sheet.with_suffix(".issued.json")


def read_record(sheet: Path) -> dict[str, Issued]:
    path = record_path(sheet)
    if not path.exists():
        return {}
    try:
        record = json.loads(path.read_bytes())
        version, students = record["version"], dict(record["students"])
    except (ValueError, KeyError, TypeError):
        raise UsageError(f"{path} is damaged; restore it, or delete it and run assign again") from None
    if version != VERSION:
        raise UsageError(f"{path} has version {version}, and this release reads version {VERSION}")
    return students


def record_text(students: dict[str, Issued]) -> str:
    return json.dumps({"version": VERSION, "students": students}, indent=1, sort_keys=True) + "\n"
