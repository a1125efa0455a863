"""Text files as bytes and as text."""

from pathlib import Path

from numeric.errors import DataError

MAX_FILE_BYTES = 2 * 10**9


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DataError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**9} GB")
        return path.read_bytes()
    except OSError as error:
        raise DataError(f"cannot read {path}: {error.strerror}") from None


def decode(data: bytes, encoding: str | None = None) -> str:
    """Read by the encoding given, or by the byte-order mark, or as UTF-8, or else as Windows-1252."""
    if encoding:
        try:
            return data.decode(encoding).removeprefix("\ufeff")
        except (LookupError, UnicodeError) as error:
            raise DataError(f"cannot read the file as {encoding}: {error}") from None
    if not data.strip(b"\xef\xbb\xbf\xfe\xff\0"):  # a byte-order mark at most
        return ""
    from bs4 import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
