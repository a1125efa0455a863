"""The files that came back, sorted by student. An archive is read in memory and never unpacked."""

import re
import unicodedata
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from olsproof.course.answers import student_named_in
from olsproof.errors import UsageError
from verify.documents.files import LARGEST_FILE, SUFFIXES

MOST_FILES = 50_000
MOST_BYTES = 10**9  # that are read in all
MOST_RATIO, SMALL_FILE = 200, 10**6  # a file above that size may not have been packed more tightly
UNREAD = (".pdf", ".doc", ".png", ".jpg", ".jpeg", ".gif", ".heic", ".tif", ".tiff", ".bmp", ".webp")
DOCUMENTS = tuple(sorted(SUFFIXES.difference(UNREAD)))
PROGRAMS = (".py", ".r")
LEFTOVERS = (".aux", ".log", ".out", ".toc", ".synctex.gz", ".fls", ".fdb_latexmk", ".bib", ".sty", ".pyc")

_MOODLE = re.compile(r"_(\d+)_assignsubmission_")
_CANVAS = re.compile(r"(?:(?:LATE_)?anon_([^_]+)|\D[^_]*(?:_\D[^_]*)*_(\d+)_\d+)_.")


@dataclass(frozen=True)
class File:
    name: str
    data: bytes = b""  # only of documents and programs
    refusal: str = ""  # why it was not read

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


Listed = tuple[File, int, Callable[[], bytes]]  # with its size, and how to read it


def read_files(source: Path) -> list[File]:
    if source.is_dir():
        paths = [path for path in source.rglob("*") if path.is_symlink() or path.is_file()]
        return _read([_on_disk(path, path.relative_to(source).as_posix()) for path in paths], source)
    if source.suffix.lower() != ".zip":
        return _read([_on_disk(source.resolve(strict=True), source.name)], source)
    try:
        with ZipFile(source) as archive:
            return _read([_packed(archive, info) for info in archive.infolist() if not info.is_dir()], source)
    except (BadZipFile, NotImplementedError, UnicodeError) as error:
        raise UsageError(f"{source} is not a whole zip file ({error}); download it again") from None


def _on_disk(path: Path, name: str) -> Listed:
    return File(name, refusal="it is a link" * path.is_symlink()), path.lstat().st_size, path.read_bytes


def _packed(archive: ZipFile, info: ZipInfo) -> Listed:
    name, refusal = info.filename.replace("\\", "/"), ""
    if re.match(r"/|[A-Za-z]:", name) or ".." in name.split("/"):
        refusal = "its path leaves the archive's folder"
    elif info.file_size > max(SMALL_FILE, MOST_RATIO * info.compress_size):
        refusal = f"it is oversized: it would unpack to more than {MOST_RATIO} times its size"
    elif info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others cannot be unpacked within a bound
        refusal = "it is packed by an unusual method"
    return File(name, refusal=refusal), info.file_size, partial(_unpacked, archive, info)


def _unpacked(archive: ZipFile, info: ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _read(listed: list[Listed], source: Path) -> list[File]:
    """The smallest are read first, so that one huge submission cannot crowd out the others."""
    if len(listed) > MOST_FILES:
        raise UsageError(f"{source} holds more than {MOST_FILES:,} files")
    files, total = [], 0
    for file, size, read in sorted(listed, key=lambda each: each[1]):
        if not file.refusal and _is_clutter(file):
            continue
        if not file.refusal and not size:
            file = replace(file, refusal="it is empty")
        if not file.refusal and file.suffix in DOCUMENTS + PROGRAMS:
            total += size
            file = _with_data(file, read, size > LARGEST_FILE or total > MOST_BYTES)
        files.append(replace(file, name=unicodedata.normalize("NFC", file.name)))
    return sorted(files, key=lambda file: file.name)


def _is_clutter(file: File) -> bool:
    parts = PurePosixPath(file.name).parts
    return file.name.lower().endswith(LEFTOVERS) or any(
        part.startswith((".", "__MACOSX", "~$")) for part in parts
    )


def _with_data(file: File, read: Callable[[], bytes], oversized: bool) -> File:
    if oversized:
        limits = f"{LARGEST_FILE // 10**6} MB for a file and {MOST_BYTES // 10**6} MB in all"
        return replace(file, refusal=f"it is oversized: the limits are {limits}")
    try:
        return replace(file, data=read())
    except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        return replace(file, refusal="it is damaged, or locked")


def by_student(files: Iterable[File], students: Collection[str]) -> tuple[dict[str, list[File]], list[str]]:
    """Match by id and never by name. Return each student's files, and a sentence on any that are nobody's."""
    ids = {student.casefold(): student for student in students}
    groups: dict[tuple[str, bool], list[File]] = defaultdict(list)
    for file in files:
        groups[_owner(file.name, ids)].append(file)
    owned: dict[str, list[File]] = defaultdict(list)
    problems = []
    for (owner, is_id), group in groups.items():
        claimed = {owner} if is_id else set(named_students(group))
        if len(claimed) == 1 and (student := ids.get(min(claimed).casefold())):
            owned[student] += [_if_own(file, student, ids) for file in group]
        elif len(claimed) == 1:
            problems.append(f"{group[0].name}: {min(claimed)} is not on the roster, so it is not marked.")
        else:
            why = group[0].refusal or "no one id from the roster is in its name or its text"
            problems.append(f"{group[0].name}: {why}, so it is not marked.")
    return owned, problems


def _if_own(file: File, student: str, ids: Collection[str]) -> File:
    other = next(named_students([file]), student)
    if other.casefold() in ids and other.casefold() != student.casefold():
        return File(file.name, refusal=f"it came from {student}, but it is the sheet of {other}")
    return file


def named_students(files: Iterable[File]) -> Iterator[str]:
    """Yield the id that each copy of the sheet has at its top."""
    return filter(None, (student_named_in(file.data.decode("utf-8", "replace")) for file in files))


def _owner(name: str, ids: Collection[str]) -> tuple[str, bool]:
    """Return the id that a path gives, or else something that one person's files have in common."""
    path = PurePosixPath(name)
    if found := _MOODLE.search(name):
        return found[1], True
    parts = [unquote(part) for part in (*path.parent.parts, path.stem)]
    if exact := [part for part in parts if part.casefold() in ids]:
        return exact[0], True
    if found := _CANVAS.match(path.name):
        return found[1] or found[2], bool(found[2])
    words = {word for part in parts for word in re.split(r"[\s_.()-]+", part.casefold()) if word in ids}
    if len(words) == 1:
        return words.pop(), True
    return str(path.with_suffix("")), False
