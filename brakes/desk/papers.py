"""A case's documents as a person looks at them: pages with the evidence boxed, or text with it marked."""

import io
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from brakes.files.scans.pictures import picture_frame
from brakes.schemas.case import Document
from brakes.schemas.decision import Decision, Quote
from brakes.storage.scans import Original, find_original
from brakes.traces.page.highlights import Mark, Stretch, stretches
from brakes.traces.reviews import Review

PIXELS = 1_600
FIRST_PAGES = 3  # shown besides those that hold evidence


class Cited(NamedTuple):
    quote: Quote
    tone: str
    fact: str


class Paper(NamedTuple):
    document: Document
    is_added: bool
    has_original: bool
    length: int  # in pages that can be drawn
    pages: dict[int, list[Cited]]
    text: list[Stretch]


def original_of(review: Review, document: Document) -> Original | None:
    return find_original(review.case.id, document.digest) if document.digest else None


def papers(review: Review, whole: str | None = None) -> Iterator[Paper]:
    """That of the first question comes first. The document named `whole` has every page."""
    cited, told = list(_cited(review.decision)), review.case.told
    leading = [each.quote.document for each in cited[:1]]
    for document in sorted((*review.case.documents, *review.decision.lookups), key=lambda e: e.name not in leading):
        own, original = [each for each in cited if each.quote.document == document.name], original_of(review, document)
        length = len(original.angles) if original else 0
        first = range(1, 1 + (length if document.name == whole else min(length, FIRST_PAGES)))
        shown = sorted({*first, *(each.quote.page for each in own if each.quote.page and length)})
        pages = {page: [each for each in own if each.quote.page == page and each.quote.box] for page in shown}
        text = list(stretches(document.text, [Mark(e.quote.start, e.quote.end, e.tone, e.fact) for e in own]))
        yield Paper(document, bool(told and document.name in told.documents), bool(original), length, pages, text)


def _cited(decision: Decision) -> Iterator[Cited]:
    for missing in decision.missing:
        yield from (Cited(quote, "warn", missing.fact) for quote in missing.conflict)
        if missing.suggestion and not missing.conflict:
            yield from (Cited(quote, "info", missing.fact) for quote in missing.suggestion.quotes)
    yield from (Cited(quote, "good", each.fact) for each in decision.evidence for quote in each.quotes)


def draw(original: Original, page: int) -> bytes:
    """A JPEG of the page, turned as it was to be read, since that is where its boxes stand."""
    from PIL.Image import Resampling

    from brakes.files.pdf.pages import pdf_picture

    is_pdf = b"%PDF-" in original.content[:1024]
    picture = (pdf_picture if is_pdf else picture_frame)(original.content, page, PIXELS)
    quarters = 90 * round((angle := original.angles[page - 1] or 0) / 90)
    picture = picture.rotate(quarters, expand=True).rotate(angle - quarters, Resampling.BICUBIC, fillcolor="white")
    picture.save(file := io.BytesIO(), "JPEG", quality=88)
    return file.getvalue()


def file_name(document: Document) -> str:
    return "".join(filter(str.isprintable, PurePath(document.name).name))
