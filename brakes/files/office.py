"""Word and Excel files are zip archives, which are checked before a library unpacks them."""

import zipfile
from typing import BinaryIO

from brakes.errors import InputError
from brakes.files.text import MEGABYTE

_OLD_OR_ENCRYPTED = b"\xd0\xcf\x11\xe0"


def open_archive(file: BinaryIO, suffix: str, max_bytes: int) -> zipfile.ZipFile:
    """Raises InputError with a cause, to which the caller adds the place."""
    if file.read(4) == _OLD_OR_ENCRYPTED:
        raise InputError(f"has a password, or is in an older format; save it as {suffix} with no password")
    try:
        archive = zipfile.ZipFile(file)
    except zipfile.BadZipFile:
        raise InputError(
            f"is damaged, or is not a real {suffix} file; correct its extension, or save it again"
        ) from None
    # Pictures hardly compress, so what counts is how much a part grows.
    if sum(part.file_size - part.compress_size for part in archive.infolist()) > max_bytes:
        raise InputError(f"a {suffix} file may unpack to {max_bytes // MEGABYTE:,} MB")
    return archive
