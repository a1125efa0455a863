"""TOML files that people write by hand, with LaTeX in their strings."""

import re
import tomllib
from pathlib import Path
from typing import Any

LARGEST_FILE = 1_000_000  # bytes
SWALLOWED = re.compile(r"[\b\f]|\t(op|ilde|ext|imes)")  # what TOML makes of \beta, \frac and \top in "..."
BACKSLASHES = "Text goes in straight quotes. Put LaTeX between three single quotes: '''\\hat\\beta'''."


def read_toml(path: Path, refusal: type[ValueError]) -> dict[str, Any]:
    """Raise `refusal`, with the cause, if the file cannot be read."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise refusal(f"{path} is larger than {LARGEST_FILE:,} bytes")
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise refusal(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise refusal(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise refusal(f"{path} is not valid TOML: {error}\n{BACKSLASHES}") from None
