"""Read a PDF as its pages show it: text by its position, forms by their answers, and pictures by OCR."""

import ctypes
import hashlib
import io
import logging
import math
import threading
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image
from pypdf import PdfReader
from pypdf.errors import LimitReachedError

from brakes.errors import InputError
from brakes.files.layout.content import Box, Content, InnerFile, Page, PenMark, Word, around, overlap
from brakes.files.layout.marks import TICKS
from brakes.files.layout.pixels import busy_parts
from brakes.files.layout.reading_order import content_of
from brakes.files.opening import MEGABYTE
from brakes.files.pdf.canvas import Canvas
from brakes.files.pdf.drawings import drawn_boxes, pen_marks, rules_before, unstruck
from brakes.files.pdf.forms import Overlay, overlay_of, with_fields
from brakes.files.pdf.glyphs import Drawn, Frame, drawn_words, usual_turns
from brakes.files.scans.pictures import MAX_PIXELS, MAX_SCANS, READING_PIXELS, SMALLEST_TEXT, Scanner

MAX_PAGES = 2_000
MAX_UNPACKED = 50 * MEGABYTE
MAX_PAGE_BYTES = 10 * MEGABYTE
_TOO_LARGE = (
    f"a PDF may have {MAX_PAGES:,} pages, which may unpack to {MAX_UNPACKED // MEGABYTE} MB without pictures, "
    f"and {MAX_PAGE_BYTES // MEGABYTE} MB each"
)
_Boxed = TypeVar("_Boxed", Word, PenMark)
_SCAN_SCALE = 250 / 72
# PDFium may be used by one thread at a time.
_PDFIUM = threading.Lock()

# Without a handler, pypdf prints each flaw that it has repaired.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_content(content: bytes, scanner: Scanner) -> Content:
    """PDFium draws the pages, and pypdf gives the structure of their forms."""
    structures = _structures(content)
    with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
        if len(document) > MAX_SCANS:
            scanner.expect(_count_scans(document))
        attached = (document.get_attachment(index) for index in range(document.count_attachments()))
        parts = [InnerFile(each.get_name(), bytes(each.get_data())) for each in attached]
        pages = (_page(document, index, structures[index], scanner, parts) for index in range(len(document)))
        read = content_of(pages)
        read.parts = parts
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            read.unread.append("its form is of a kind that only Adobe Reader shows; print it to a PDF from there")
    return read


def pdf_picture(content: bytes, number: int, pixels: int) -> Image.Image:
    """A page as a viewer shows it, with this many pixels along its longer side."""
    with _PDFIUM, closing(pypdfium2.PdfDocument(content)) as document:
        document.init_forms()
        with closing(document[number - 1]) as page, closing(page.render(pixels / max(page.get_size()))) as bitmap:
            picture: Image.Image = bitmap.to_pil().convert("RGB")
    return picture


def _structures(content: bytes) -> list[Any]:
    reader = PdfReader(io.BytesIO(content))
    # Many PDFs are encrypted with an empty password, only to forbid editing.
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError("needs a password; save a copy without one")
    if len(reader.pages) > MAX_PAGES:
        raise InputError(_TOO_LARGE)
    total = 0
    for page in reader.pages:
        try:
            size = 0 if (drawing := page.get_contents()) is None else len(drawing.get_data())
        except LimitReachedError:
            raise InputError(_TOO_LARGE) from None
        if (total := total + size) > MAX_UNPACKED or size > MAX_PAGE_BYTES:
            raise InputError(_TOO_LARGE)
    return list(reader.pages)


def _count_scans(document: Any) -> int:
    seen = set()
    for page in document:
        with closing(page):
            for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
                if overlap(image.get_bounds(), page.get_bbox(), of_larger=True) > 0.5:
                    seen.add(hashlib.sha256(image.get_data()).digest())
    return len(seen)


def _page(document: Any, index: int, structure: Any, scanner: Scanner, parts: list[InnerFile]) -> Page:
    with closing(document[index]) as source:
        with closing(source.get_textpage()) as text_page:
            drawn = list(drawn_words(text_page.raw))
        inked = (each for each in drawn if each.pen.mode != pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        as_shown = source.get_rotation()
        frame = Frame(source.get_bbox(), usual_turns(inked, as_shown // 90))
        overlay = overlay_of(structure, frame)
        parts += overlay.parts
        page, canvas = Page(*frame.size, asides=overlay.comments), Canvas(source, frame)
        if any(math.prod(image.get_px_size()) > MAX_PIXELS for image in canvas.images):
            page.fault = f"could not be read, as a picture may have {MAX_PIXELS // 1_000_000} million pixels"
            return page
        _choose_notes(source, overlay)
        pictures = [*map(canvas.box_of, canvas.images), *overlay.drawings.values()]
        is_bare_scan = pictures and not (drawn or canvas.paths)
        unknown = set() if is_bare_scan else _add_text(page, drawn, canvas, overlay.strikes, pictures)
        typeset = set(page.words)
        is_alone = not (page.words or page.asides or overlay.fields or overlay.typed or overlay.strikes)
        if pictures:
            page = _with_scan(page, canvas, None if is_alone else around(pictures), unknown, scanner)
            page.words = [word for word in page.words if all(overlap(word.box, box) < 0.5 for box in overlay.strikes)]
        if page.words and not is_alone and (overlay.has_shapes or canvas.has_freehand()):
            page.pen_marks += pen_marks(canvas, [*page.words, *page.asides], typeset)
        page.words = with_fields(page.words, overlay, frame)
        page.fault = page.fault or overlay.fault
        page.angle += as_shown - 90 * frame.turns
        return page


def _add_text(page: Page, drawn: list[Drawn], canvas: Canvas, strikes: list[Box], pictures: list[Box]) -> set[int]:
    """Adds to `pictures` whatever else may be writing, and gives the text objects that only OCR can read."""
    bare = canvas.draw(())
    seen = canvas.seen([(each, word) for each in drawn if (word := each.word(canvas.frame)).text], bare)
    legible: list[tuple[Drawn, Word]] = []
    unknown: list[tuple[Drawn, Word]] = []
    for each, word in unstruck(seen, canvas, bare, strikes):
        (legible if each.is_legible(word.text) else unknown).append((each, word))
    for is_level, run in groupby(legible, lambda pair: pair[0].runs_along(canvas.frame)):
        if is_level:
            page.words += [word for _, word in run]
        else:
            page.asides.append(_as_one([word for _, word in run]))
    # A lone unknown shape is a bullet or a box.
    boxes = drawn_boxes(canvas, page.words, [word for _, word in unknown if len(word.text) == 1])
    unknown = [(each, word) for each, word in unknown if len(word.text) > 1 or len(unknown) > len(legible)]
    for box in boxes:
        bare[canvas.place(box.box)] = 255
    page.words = [*(word for word in page.words if not _is_tick_in(word, boxes)), *boxes]
    page.words += list(rules_before(page.words, canvas, bare))
    pictures += [(word.left - 4, word.top - 4, word.right + 4, word.bottom + 4) for _, word in unknown]
    pictures += busy_parts(bare, canvas.scale)
    return {source for each, _ in unknown for source in each.sources}


def _choose_notes(page: Any, overlay: Overlay) -> None:
    for index in (*overlay.undrawn, *overlay.drawings):
        note = pdfium.FPDFPage_GetAnnot(page, index)
        if index not in overlay.drawings:
            pdfium.FPDFAnnot_SetFlags(note, pdfium.FPDF_ANNOT_FLAG_HIDDEN)
        elif pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_WIDGET:
            # PDFium draws a field only along with the whole form.
            pdfium.FPDFAnnot_SetStringValue(note, b"Subtype", (ctypes.c_ushort * 6)(*b"Stamp"))
        pdfium.FPDFPage_CloseAnnot(note)


def _as_one(words: list[Word]) -> Word:
    return Word(" ".join(word.text for word in words), *around([word.box for word in words]))


def _is_tick_in(word: Word, boxes: list[Word]) -> bool:
    return word.text in TICKS and any(overlap(word.box, box.box) > 0.3 for box in boxes)


def _with_scan(page: Page, canvas: Canvas, within: Box | None, texts: set[int], scanner: Scanner) -> Page:
    """Adds what OCR reads in a part of the page, or in the whole of one that has nothing else."""
    left, top, right, bottom = within or (0, 0, page.width, page.height)
    left, top, right, bottom = max(left, 0), max(top, 0), min(right, page.width), min(bottom, page.height)
    if min(right - left, bottom - top) * _SCAN_SCALE < SMALLEST_TEXT:
        return page
    if refusal := scanner.refusal(0):
        page.fault = refusal
        return page
    scale = min(_SCAN_SCALE, (READING_PIXELS / (right - left) / (bottom - top)) ** 0.5)
    scan, turns = scanner.scan(Image.fromarray(canvas.draw(texts, scale, (left, top, right, bottom))))
    if within is None:
        return replace(scan)

    def placed(each: _Boxed) -> _Boxed:
        x1, y1, x2, y2 = (edge / scale for edge in each.box)
        return each._replace(left=left + x1, top=top + y1, right=left + x2, bottom=top + y2)

    page.fault = scan.fault
    if turns:
        page.turned.append(scan)
        return page
    page.asides += map(placed, scan.asides)
    page.pen_marks += map(placed, scan.pen_marks)
    # A box, or a word beside one in an unknown font, may have been read already.
    known = [word for word in page.words if texts or not word.text.isascii()]
    fresh = map(placed, scan.words)
    page.words += [word for word in fresh if not any(overlap(word.box, other.box) > 0.6 for other in known)]
    return page
