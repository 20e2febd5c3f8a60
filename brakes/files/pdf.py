"""The text of a PDF, with what was typed into its form, and which of its pages are scans."""

import io
import logging
from collections.abc import Iterator
from typing import Any

from pypdf import PageObject, PdfReader
from pypdf.errors import LimitReachedError

from brakes.errors import InputError
from brakes.files.text import MEGABYTE
from brakes.wording import excerpt

MAX_PAGES = 2_000
MAX_UNPACKED = 50 * MEGABYTE
_TOO_LARGE = f"a PDF may have {MAX_PAGES:,} pages, which may unpack to {MAX_UNPACKED // MEGABYTE} MB without pictures"
# A scanning app stamps a few words on each page. A logo is far smaller than a scan.
_STAMP_WORDS = 12
_SCAN_PIXELS = 400_000
_BLANK_PAGE_BYTES = 2_000
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\0": ""})

# Without a handler, pypdf prints each flaw that it has repaired.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_text(content: bytes) -> tuple[str, str | None]:
    """The text, and a cause if some pages have none to read."""
    reader = PdfReader(io.BytesIO(content))
    # Many PDFs are encrypted with an empty password, only to forbid editing.
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError("needs a password; save a copy without one")
    try:
        pages = [(page, size, page.extract_text().strip()) for page, size in _sized_pages(reader)]
    except LimitReachedError:
        raise InputError(_TOO_LARGE) from None
    scans = [number for number, page in enumerate(pages, 1) if _is_scan(*page)]
    if scans and len(scans) == len(pages):
        raise InputError("is a scanned PDF with no text; run OCR on it, with ocrmypdf for example")
    typed = [line for page in reader.pages for line in _typed_in(page)]
    text = "\n\n".join(filter(None, [*(text for _, _, text in pages), "\n".join(dict.fromkeys(typed))]))
    listed = excerpt(", ".join(map(str, scans)))
    which = f"page {listed} is" if len(scans) == 1 else f"pages {listed} are"
    return text.translate(_LIGATURES), f"{which} scanned, with no text; run OCR on it" if scans else None


def _sized_pages(reader: PdfReader) -> list[tuple[PageObject, int]]:
    if len(reader.pages) > MAX_PAGES:
        raise InputError(_TOO_LARGE)
    pages, total = [], 0
    for page in reader.pages:
        size = 0 if (contents := page.get_contents()) is None else len(contents.get_data())
        if (total := total + size) > MAX_UNPACKED:
            raise InputError(_TOO_LARGE)
        pages.append((page, size))
    return pages


def _is_scan(page: PageObject, size: int, text: str) -> bool:
    if text:
        return len(text.split(maxsplit=_STAMP_WORDS)) <= _STAMP_WORDS and sum(_pixels(page)) >= _SCAN_PIXELS
    # Some printer drivers draw each letter as a shape.
    return size > _BLANK_PAGE_BYTES or len(page.images) > 0


def _pixels(holder: Any, depth: int = 0) -> Iterator[int]:
    resources = holder["/Resources"] if "/Resources" in holder else {}  # noqa: SIM401 (`get` leaves references unresolved)
    for reference in resources["/XObject"].values() if "/XObject" in resources else ():
        drawn = reference.get_object()
        if "/Width" in drawn:
            yield drawn["/Width"] * drawn["/Height"]
        elif depth < 2:
            yield from _pixels(drawn, depth + 1)


def _typed_in(page: PageObject) -> Iterator[str]:
    """Form fields and comments lie on top of a page, and are no part of its text."""
    for reference in page.annotations or ():
        note = reference.get_object()
        field = note if "/T" in note or "/Parent" not in note else note["/Parent"]
        if note.get("/Subtype") == "/Widget":
            if "/V" in field and isinstance(value := field["/V"], str) and value.strip() and value != "/Off":
                label = next((field[key] for key in ("/TU", "/T") if key in field), "Field")
                yield f"{label}: {value.removeprefix('/')}"
        elif note.get("/Subtype") in ("/FreeText", "/Text") and "/Contents" in note:
            yield str(note["/Contents"])
