"""Word and Excel files are zip archives, which are checked before a library unpacks them."""

import zipfile
from typing import BinaryIO

from brakes.errors import InputError
from brakes.files.text import MEGABYTE

MAX_RATIO = 100
_ANY_RATIO_BYTES = 20 * MEGABYTE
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
    packed = sum(part.compress_size for part in archive.infolist())
    growth = sum(part.file_size for part in archive.infolist()) - packed
    if growth > min(max_bytes, max(MAX_RATIO * packed, _ANY_RATIO_BYTES)):
        raise InputError(f"a {suffix} file may unpack to {max_bytes // MEGABYTE:,} MB, and {MAX_RATIO} times its size")
    # This also catches a part that is larger than the archive says, which would get past the limit.
    if archive.testzip():
        raise InputError("is damaged; save it again")
    return archive
