"""Write a file that appears whole or not at all, and that only its owner can read."""

import errno
import glob
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from brakes.errors import InputError

_MARK = ".unfinished-"


def create_private(path: Path) -> BinaryIO:
    """A new file. It is an error if the name is taken."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


@contextmanager
def replacing(target: Path, shown: Path) -> Iterator[BinaryIO]:
    """A file that takes the target's place if the block ends well. Until then it has no name, so no kill leaves it."""
    draft = target.with_name(f"{target.stem[:50]}{_MARK}{secrets.token_hex(4)}{target.suffix}")
    try:
        _delete_leftovers(target)
        nameless = _nameless(target.parent)
    except OSError as error:
        raise InputError(f"{shown}: cannot be written: {error.strerror}") from None
    try:
        with nameless:
            with os.fdopen(os.dup(nameless.fileno()), "wb") as file:
                yield file
            _give_name(nameless, draft)
    except BaseException as error:
        draft.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(f"{shown}: cannot be written: {error.strerror}; free some space and run again") from None
        raise
    try:
        # A file that only a group may read was shared on purpose. One that anybody may read is just the usual default.
        if target.is_file() and not target.stat().st_mode & 0o007:
            with suppress(OSError):
                if hasattr(os, "chown"):
                    os.chown(draft, -1, target.stat().st_gid)
                shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{shown}: cannot be replaced: {error.strerror}; the results are in {draft}") from None


def _delete_leftovers(target: Path) -> None:
    """A finished file has a name of its own until it is renamed, which can fail."""
    for path in target.parent.glob(f"{glob.escape(target.stem[:50])}{_MARK}{'[0-9a-f]' * 8}{target.suffix}"):
        with suppress(OSError):
            path.unlink()


def _nameless(folder: Path) -> IO[bytes]:
    if flag := getattr(os, "O_TMPFILE", 0):
        with suppress(OSError):  # Unlike TemporaryFile's, such a file can be given a name later.
            return os.fdopen(os.open(folder, flag | os.O_RDWR, 0o600), "r+b")
    return TemporaryFile(dir=folder)


def _give_name(file: IO[bytes], path: Path) -> None:
    if hasattr(os, "O_TMPFILE"):
        with suppress(OSError):
            os.fsync(file.fileno())
            # Given any descriptor, Python calls linkat, which alone follows this link.
            os.link(f"/proc/self/fd/{file.fileno()}", path, src_dir_fd=file.fileno())
            return
    file.seek(0)
    with create_private(path) as copy:
        shutil.copyfileobj(file, copy)
        copy.flush()
        os.fsync(copy.fileno())
