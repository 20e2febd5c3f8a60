"""What Word and Excel files share: a zip archive, checked before a library unpacks it, and drawings."""

import zipfile
from typing import Any, BinaryIO

from brakes.errors import InputError
from brakes.files.opening import MEGABYTE

MAX_RATIO = 100
_ANY_RATIO_BYTES = 20 * MEGABYTE
_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_STRUCK = ("sngStrike", "dblStrike")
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


def drawing_text(root: Any, *, with_values: bool = True) -> str:
    """The words in a shape, a diagram or a chart, and the figures that a chart plots."""
    lines = []
    for paragraph in root.iter(f"{_DRAWING}p"):
        # A form control has a hidden shape as its twin.
        if not any(shape.find("*/{*}cNvPr[@hidden='1']") is not None for shape in paragraph.iterancestors("{*}sp")):
            runs = (run for run in paragraph if not any(each.get("strike") in _STRUCK for each in run))
            lines.append("".join(" " if run.tag.endswith("}br") else run.findtext("{*}t", "") for run in runs))
    for series in root.iter("{*}ser") if with_values else ():
        labels = {point.get("idx"): point.findtext("{*}v") for point in series.iterfind("{*}cat//{*}pt")}
        lines += [name.text or "" for name in series.iterfind("{*}tx//{*}v")]
        points = (point for kind in ("val", "yVal") for point in series.iterfind(f"{{*}}{kind}//{{*}}pt"))
        lines += [f"{labels.get(point.get('idx'), '(blank)')} | {point.findtext('{*}v')}" for point in points]
    return "\n".join(filter(None, lines))
