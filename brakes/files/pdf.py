"""Read a PDF as its pages show it: text by its position, and pictures by OCR."""

import io
import logging
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from pypdf import PageObject, PdfReader

from brakes.errors import InputError
from brakes.files.content import Content, Page, Word
from brakes.files.pages import content_of
from brakes.files.pdf_words import Box, Drawn, Frame, around, drawn_words, usual_turns
from brakes.files.pictures import READING_PIXELS, SMALLEST_TEXT, Scanner

MAX_PAGES = 2_000
_SCAN_SCALE = 200 / 72
# PDFium may be used by one thread at a time.
_PDFIUM = threading.Lock()

# Without a handler, pypdf prints each flaw that it has repaired.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_content(content: bytes, scanner: Scanner) -> Content:
    with _PDFIUM, closing(_open(content)) as document:
        if len(document) > MAX_PAGES:
            raise InputError(f"a PDF may have {MAX_PAGES:,} pages")
        read = content_of(_page(document, index, scanner) for index in range(len(document)))
    typed = [line for page in PdfReader(io.BytesIO(content)).pages for line in _typed_in(page)]
    read.text = "\n\n".join(filter(None, [read.text, "\n".join(dict.fromkeys(typed))]))
    return read


def _open(content: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pdfium.FPDF_ERR_PASSWORD:
            raise InputError("needs a password; save a copy without one") from None
        raise


def _page(document: Any, index: int, scanner: Scanner) -> Page:
    with closing(document[index]) as source:
        invisible = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        text_page = source.get_textpage()
        drawn = [w for w in drawn_words(text_page.raw) if pdfium.FPDFTextObj_GetTextRenderMode(w.source) != invisible]
        frame = Frame(source.get_bbox(), usual_turns(drawn, source.get_rotation() // 90))
        page = Page(*frame.size)
        for is_level, run in groupby(drawn, lambda each: each.runs_along(frame)):
            if is_level:
                page.words += [each.word(frame) for each in run]
            else:
                page.asides.append(_aside(list(run), frame))
        return _with_pictures(page, source, frame, scanner)


def _aside(run: list[Drawn], frame: Frame) -> Word:
    return Word(" ".join(each.text for each in run), *frame.box(around([each.box for each in run])))


def _with_pictures(page: Page, source: Any, frame: Frame, scanner: Scanner) -> Page:
    objects = list(source.get_objects())
    # Some printer drivers draw each letter as a shape.
    kinds = (pdfium.FPDF_PAGEOBJ_IMAGE,) if page.words else (pdfium.FPDF_PAGEOBJ_IMAGE, pdfium.FPDF_PAGEOBJ_PATH)
    if not (boxes := [frame.box(_bounds(each)) for each in objects if each.type in kinds]):
        return page
    left, top, right, bottom = around(boxes) if page.words else (0, 0, *frame.size)
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height)
    if min(right - left, bottom - top) * _SCAN_SCALE < SMALLEST_TEXT:
        return page
    if refusal := scanner.refusal():
        page.fault = refusal
        return page
    for each in objects:
        if each.type == pdfium.FPDF_PAGEOBJ_TEXT:
            pdfium.FPDFPageObj_SetIsActive(each.raw, False)
    source.set_rotation(90 * frame.turns)
    scale = min(_SCAN_SCALE, (READING_PIXELS / (right - left) / (bottom - top)) ** 0.5)
    crop = (left, page.height - bottom, page.width - right, top)
    scan, turns = scanner.scan(source.render(scale, crop=crop, grayscale=True, draw_annots=False).to_pil())
    if not (page.words or page.asides):
        return scan

    def placed(word: Word) -> Word:
        x1, y1, x2, y2 = (edge / scale for edge in word[1:5])
        return Word(word.text, left + x1, top + y1, left + x2, top + y2, word.doubtful)

    page.fault = scan.fault
    page.asides += map(placed, scan.asides)
    if turns:
        lines = content_of([Page(scan.width, scan.height, scan.words)])
        page.asides += [Word(lines.text, left, top, right, bottom, bool(lines.doubtful))] if lines.text else []
    else:
        page.words += map(placed, scan.words)
    return page


def _bounds(drawn: Any) -> Box:
    box: Box = drawn.get_bounds()
    while drawn := drawn.container:
        box = drawn.get_matrix().on_rect(*box)
    return box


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
