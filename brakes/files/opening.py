"""Open the files that users name, with one clear error for each way in which that fails."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from brakes.errors import InputError

MEGABYTE = 1_000_000
MAX_LINE = 20 * MEGABYTE
HOLDS_NULS = "holds NUL characters, so it is not plain text; save it as UTF-8, or pass --encoding utf-16"
# Text that was copied from a chat or a README comes with these lines around it.
FENCE = "```"


def codec(encoding: str) -> str:
    """UTF-8 may start with a byte-order mark."""
    try:
        "".encode(encoding)
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding: {encoding!r} is not an encoding; try cp1252 or utf-16") from None
    return "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding


def not_text(encoding: str) -> str:
    return f"not {encoding.upper()} text; save it as UTF-8, or pass --encoding, such as cp1252 or utf-16"


@contextmanager
def os_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None


@contextmanager
def open_text(path: Path, encoding: str, newline: str | None = None) -> Iterator[TextIO]:
    try:
        with os_errors(path), path.open(encoding=codec(encoding), newline=newline) as file:
            yield file
    except UnicodeError:
        raise InputError(f"{path}: {not_text(encoding)}") from None


def count_lines(path: Path, encoding: str) -> int:
    """Decodes the whole file, so that a bad byte near its end is found before anything is paid for."""
    lines = unended = 0
    with open_text(path, encoding) as file:
        while block := file.read(MEGABYTE // 4):
            if "\0" in block:
                raise InputError(f"{path}: {HOLDS_NULS}")
            lines += block.count("\n")
            unended = len(block) - block.rfind("\n") - 1 + (0 if "\n" in block else unended)
            if unended > MAX_LINE:
                raise InputError(f"{path}:{lines + 1}: a line may have {MAX_LINE:,} characters")
    return lines + bool(unended)
